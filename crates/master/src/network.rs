//! The evaluation: a small network that says what a position will earn, and how likely it is to lose.
//!
//! It uses only sums and products in a fixed order, so every processor gives the same bits.

use multiversion::multiversion;

use crate::inputs::{QueueInputs, StateInputs};

pub(crate) const FIRST: usize = 64;
pub(crate) const SECOND: usize = 16;
/// What 1 is in the first layer and its weights in the second, which are whole numbers for speed.
pub(crate) const UNIT: f32 = 1024.0;
/// The slope of the second layer's units below 0.
pub(crate) const LEAK: f32 = 0.125;
/// The attack rows for an output of 1.
pub(crate) const ATTACK_SCALE: f32 = 4.0;
/// What the next placement counts for, against this one.
pub(crate) const DISCOUNT: f32 = 0.97;

/// The layers after the first. A row for each of its units is followed by these.
pub(crate) type Dense = [[f32; SECOND]; FIRST + 4];
pub(crate) const SECOND_BIAS: usize = FIRST;
/// Two rows: the weights for the attack, and for the risk.
pub(crate) const OUTPUTS: usize = FIRST + 1;
pub(crate) const OUTPUT_BIAS: usize = FIRST + 3;

/// What one case of an input adds to the first layer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub(crate) struct Row(pub(crate) [i16; FIRST]);

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Network {
    pub(crate) rows: Vec<Row>,
    pub(crate) dense: Dense,
    /// The weights of each unit of the second layer, from `dense`.
    second: [Row; SECOND],
}

/// Both are discounted sums over the placements to come.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Value {
    /// Attack rows, beyond those of an average position.
    pub(crate) attack: f32,
    /// The chance of topping out.
    pub(crate) risk: f32,
}

impl Value {
    pub(crate) const LOST: Self = Self { attack: 0.0, risk: 1.0 };
}

impl Network {
    pub(crate) fn new(rows: Vec<Row>, dense: Dense) -> Self {
        let weights = |unit: usize| Row(std::array::from_fn(|from| to_whole(dense[from][unit])));
        Self { rows, dense, second: std::array::from_fn(weights) }
    }

    /// The part of the first layer that all lines of one length share.
    pub(crate) fn context(&self, inputs: &QueueInputs) -> Row {
        self.add(Row([0; FIRST]), inputs)
    }

    #[inline(always)]
    fn add(&self, mut sum: Row, cases: &[u16]) -> Row {
        for case in cases {
            let row = &self.rows[usize::from(*case)];
            for unit in 0..FIRST {
                sum.0[unit] = sum.0[unit].wrapping_add(row.0[unit]);
            }
        }
        sum
    }

    #[inline(always)]
    pub(crate) fn evaluate(&self, context: &Row, inputs: &StateInputs) -> Value {
        evaluate(self, context, inputs)
    }
}

/// A function of its own, since the compiler vectorises it poorly inside a larger one.
#[multiversion(targets("x86_64+avx2"))]
#[inline(never)]
fn evaluate(network: &Network, context: &Row, inputs: &StateInputs) -> Value {
    let mut first = network.add(*context, inputs);
    for unit in &mut first.0 {
        *unit = (*unit).max(0);
    }
    let mut sums = [0i32; SECOND];
    for (sum, weights) in sums.iter_mut().zip(&network.second) {
        for (unit, weight) in first.0.iter().zip(&weights.0) {
            *sum = sum.wrapping_add(i32::from(*unit) * i32::from(*weight));
        }
    }
    let mut second = network.dense[SECOND_BIAS];
    for (unit, sum) in second.iter_mut().zip(sums) {
        *unit = activate(*unit + sum as f32 / (UNIT * UNIT));
    }
    outputs(&network.dense, &second)
}

#[inline(always)]
pub(crate) fn activate(sum: f32) -> f32 {
    if sum > 0.0 { sum } else { LEAK * sum }
}

pub(crate) fn to_whole(real: f32) -> i16 {
    (real * UNIT + 0.5f32.copysign(real)) as i16
}

#[inline(always)]
pub(crate) fn outputs(dense: &Dense, second: &[f32; SECOND]) -> Value {
    let attack = dot(&dense[OUTPUTS], second) + dense[OUTPUT_BIAS][0];
    let log_odds = dot(&dense[OUTPUTS + 1], second) + dense[OUTPUT_BIAS][1];
    Value { attack: ATTACK_SCALE * attack, risk: 1.0 / (1.0 + exp(-log_odds)) }
}

#[inline(always)]
pub(crate) fn add_scaled<const N: usize>(sum: &mut [f32; N], row: &[f32; N], scale: f32) {
    for at in 0..N {
        sum[at] += scale * row[at];
    }
}

#[inline(always)]
pub(crate) fn dot(a: &[f32; SECOND], b: &[f32; SECOND]) -> f32 {
    let mut sums = [0.0; 4];
    for at in 0..4 {
        let product = |quarter: usize| a[4 * quarter + at] * b[4 * quarter + at];
        sums[at] = (product(0) + product(2)) + (product(1) + product(3));
    }
    (sums[0] + sums[2]) + (sums[1] + sums[3])
}

/// Roughly. The standard library's differs between systems.
#[inline(always)]
pub(crate) fn exp(x: f32) -> f32 {
    let mut power = 1.0 + x.clamp(-20.0, 20.0) / 64.0;
    for _ in 0..6 {
        power *= power;
    }
    power
}
