//! The network in real numbers, and gradient descent on it with RMSprop.

use multiversion::multiversion;
use stackbout_engine::Stream;

use crate::inputs::{self, QueueInputs, StateInputs};
use crate::model::Model;
use crate::network::{
    ATTACK_SCALE, Dense, FIRST, LEAK, Network, OUTPUT_BIAS, OUTPUTS, Row, SECOND, SECOND_BIAS,
    UNIT, Value, activate, add_scaled, dot, outputs, to_whole,
};
use crate::policy::{self, Policy};

pub(super) const BATCH: usize = 256;
/// What an error in the risk weighs against one in the attack.
const RISK_WEIGHT: f32 = 6.0;

/// A position, and what came of it.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub(super) state: StateInputs,
    pub(super) queue: QueueInputs,
    pub(super) target: Value,
}

pub(super) fn random_model(stream: &mut Stream) -> Model {
    let mut within = |bound: f32| bound * (stream.below(2001) as f32 / 1000.0 - 1.0);
    // A rare case must add nothing until it has been seen.
    let mut rows = vec![Row([0; FIRST]); inputs::CASES];
    for row in &mut rows[inputs::LOCAL_CASES..] {
        row.0 = row.0.map(|_| within(0.05 * UNIT) as i16);
    }
    let mut dense: Dense = [[0.0; SECOND]; _].map(|row| row.map(|_| within(0.25)));
    (dense[SECOND_BIAS], dense[OUTPUT_BIAS]) = ([0.0; SECOND], [0.0; SECOND]);
    Model { network: Network::new(rows, dense), policy: Policy(vec![0.0; policy::CASES]) }
}

/// Some weights' slopes in this batch, and the running mean of their squares.
#[derive(Clone, Copy)]
struct Slopes<const N: usize> {
    sum: [f32; N],
    square: [f32; N],
}

impl<const N: usize> Slopes<N> {
    const NEW: Self = Self { sum: [0.0; N], square: [1.0; N] };

    #[inline(always)]
    fn descend(&mut self, weights: &mut [f32; N], rate: f32) {
        for (at, weight) in weights.iter_mut().enumerate() {
            let slope = std::mem::take(&mut self.sum[at]);
            // The constant keeps the steps for rare cases small.
            self.square[at] = 0.99 * self.square[at] + 0.01 * (slope * slope + 0.01);
            *weight -= rate * slope / self.square[at].sqrt();
        }
    }
}

pub(super) struct Learner {
    rows: Vec<[f32; FIRST]>,
    dense: Dense,
    row_slopes: Vec<Slopes<FIRST>>,
    dense_slopes: Vec<Slopes<SECOND>>,
    /// The rows that this batch has used.
    is_used: Vec<bool>,
}

impl Learner {
    pub(super) fn new(Model { network, .. }: &Model) -> Self {
        Self {
            rows: network.rows.iter().map(|row| row.0.map(|it| f32::from(it) / UNIT)).collect(),
            dense: network.dense,
            row_slopes: vec![Slopes::NEW; network.rows.len()],
            dense_slopes: vec![Slopes::NEW; network.dense.len()],
            is_used: vec![false; network.rows.len()],
        }
    }

    pub(super) fn learn(&mut self, batch: &[Sample], rate: f32) {
        learn(self, batch, rate);
    }

    pub(super) fn network(&self) -> Network {
        Network::new(self.rows.iter().map(|reals| Row(reals.map(to_whole))).collect(), self.dense)
    }

    #[inline(always)]
    fn add_slopes(&mut self, Sample { state, queue, target }: &Sample) {
        let mut first = [0.0; FIRST];
        for cases in [&state[..], queue] {
            for case in cases {
                add_scaled(&mut first, &self.rows[usize::from(*case)], 1.0);
            }
        }
        for unit in &mut first {
            *unit = if *unit > 0.0 { *unit } else { 0.0 };
        }
        let second = second_sums(&self.dense, &first).map(activate);
        let value = outputs(&self.dense, &second);

        // Of the squared error for the attack, and of the cross-entropy for the risk.
        let errors = [
            (value.attack - target.attack) / ATTACK_SCALE,
            RISK_WEIGHT * (value.risk - target.risk),
        ];
        let mut second_slopes = [0.0; SECOND];
        for (output, error) in errors.into_iter().enumerate() {
            self.dense_slopes[OUTPUT_BIAS].sum[output] += error;
            add_scaled(&mut self.dense_slopes[OUTPUTS + output].sum, &second, error);
            add_scaled(&mut second_slopes, &self.dense[OUTPUTS + output], error);
        }
        for (slope, unit) in second_slopes.iter_mut().zip(second) {
            *slope *= if unit > 0.0 { 1.0 } else { LEAK };
        }
        add_scaled(&mut self.dense_slopes[SECOND_BIAS].sum, &second_slopes, 1.0);
        let mut first_slopes = [0.0; FIRST];
        for (at, unit) in first.into_iter().enumerate() {
            add_scaled(&mut self.dense_slopes[at].sum, &second_slopes, unit);
            first_slopes[at] = dot(&self.dense[at], &second_slopes) * f32::from(unit > 0.0);
        }
        for cases in [&state[..], queue] {
            for case in cases {
                add_scaled(&mut self.row_slopes[usize::from(*case)].sum, &first_slopes, 1.0);
                self.is_used[usize::from(*case)] = true;
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
#[inline(never)]
fn second_sums(dense: &Dense, first: &[f32; FIRST]) -> [f32; SECOND] {
    let mut sums = dense[SECOND_BIAS];
    for (weights, unit) in dense.iter().zip(first) {
        add_scaled(&mut sums, weights, *unit);
    }
    sums
}

#[multiversion(targets("x86_64+avx2"))]
fn learn(learner: &mut Learner, batch: &[Sample], rate: f32) {
    for sample in batch {
        learner.add_slopes(sample);
    }
    for (case, is_used) in learner.is_used.iter_mut().enumerate() {
        if std::mem::take(is_used) {
            learner.row_slopes[case].descend(&mut learner.rows[case], rate);
        }
    }
    for (slopes, weights) in learner.dense_slopes.iter_mut().zip(&mut learner.dense) {
        slopes.descend(weights, rate / 2.0);
    }
}
