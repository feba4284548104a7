//! The network that scores placements: a linear part, and one hidden layer.
//!
//! Sums are taken in a fixed order and without fused multiplications, so a model makes the same
//! moves on every processor.

use std::ops::Range;

use multiversion::multiversion;
use stackbout_engine::Stream;

use crate::choices::{COLUMNS, Choices, SURROUNDINGS};
use crate::inputs::{Context, Move, Sparse, UNIT};
use crate::slips::KINDS;

const HIDDEN: usize = 48;

type Units = [f32; HIDDEN];

const fn after(earlier: Range<usize>, length: usize) -> Range<usize> {
    earlier.end..earlier.end + length
}

/// The parts of the head: the weights in which one player differs from another.
pub(crate) mod head {
    use super::*;

    pub(crate) const LINEAR: Range<usize> = 0..Move::END;
    pub(crate) const BIAS: Range<usize> = after(LINEAR, HIDDEN);
    pub(crate) const OUTPUT: Range<usize> = after(BIAS, HIDDEN);
    /// The logarithm of a factor for the linear part and the output.
    pub(crate) const SCALE: Range<usize> = after(OUTPUT, 1);
    pub(crate) const OPENER: Range<usize> = after(SCALE, 1);
    /// The log odds of each kind of slip.
    pub(crate) const SLIPS: Range<usize> = after(OPENER, KINDS);
    /// What full danger adds to those.
    pub(crate) const SLIPS_IN_DANGER: Range<usize> = after(SLIPS, 1);
    pub(crate) const COLUMN: Range<usize> = after(SLIPS_IN_DANGER, COLUMNS);
    pub(crate) const SURROUNDING: Range<usize> = after(COLUMN, SURROUNDINGS);
    pub(crate) const LENGTH: usize = SURROUNDING.end;
}

/// The hidden layer has a row for each input of a placement, and then for each of the situation.
pub(crate) const BODY_LENGTH: usize = (Move::END + Context::END) * HIDDEN;

#[derive(Clone, Debug, PartialEq, bincode::Encode, bincode::Decode)]
pub(crate) struct Network {
    pub(crate) body: Vec<f32>,
    pub(crate) head: Vec<f32>,
}

/// What scoring a position leaves for the gradient.
#[derive(Default)]
pub(crate) struct Scores {
    pub(crate) scores: Vec<f32>,
    hidden: Vec<Units>,
    scaled_parts: Vec<f32>,
}

impl Network {
    pub(crate) fn zero() -> Self {
        Self { body: vec![0.0; BODY_LENGTH], head: vec![0.0; head::LENGTH] }
    }

    /// Where the prior's training starts.
    pub(crate) fn random(stream: &mut Stream) -> Self {
        let mut network = Self::zero();
        for weight in network.body.iter_mut().chain(&mut network.head[head::OUTPUT]) {
            *weight = 0.08 * stackbout_bots::normal(stream) as f32;
        }
        // The prior never sees these inputs, so they are to start at 0 for a teacher.
        let rows = network.body.as_chunks_mut::<HIDDEN>().0;
        for number in (0..Move::END).filter(|number| Move::looks_ahead(*number)) {
            rows[number].fill(0.0);
        }
        network.head[head::SLIPS].fill(-5.0);
        network
    }

    /// Whether it has its shape, and no weight that could make a score overflow.
    pub(crate) fn is_sound(&self) -> bool {
        (self.body.len(), self.head.len()) == (BODY_LENGTH, head::LENGTH)
            && self.body.iter().chain(&self.head).all(|weight| weight.abs() < 1e4)
            && self.head[head::SCALE.start].abs() < 10.0
    }

    pub(crate) fn slip_log_odds(&self, danger: f32) -> [f32; KINDS] {
        let in_danger = danger * self.head[head::SLIPS_IN_DANGER.start];
        std::array::from_fn(|kind| self.head[head::SLIPS.start + kind] + in_danger)
    }

    /// `familiarity` has each candidate's as an opener.
    pub(crate) fn score(&self, choices: &Choices, familiarity: &[f32], out: &mut Scores) {
        score(self, choices, familiarity, out);
    }

    /// Adds to `gradient` that of a loss whose slope in each score is given.
    pub(crate) fn add_gradient(
        &self,
        (choices, familiarity): (&Choices, &[f32]),
        scored: &Scores,
        slopes: &[f32],
        gradient: &mut Self,
    ) {
        add_gradient(self, choices, familiarity, scored, slopes, gradient);
    }
}

#[inline(always)]
fn add_scaled(sum: &mut Units, units: &Units, factor: f32) {
    for (sum, unit) in sum.iter_mut().zip(units) {
        *sum += factor * unit;
    }
}

#[inline(always)]
fn units(head: &[f32], part: Range<usize>) -> Units {
    let mut units = [0.0; HIDDEN];
    units.copy_from_slice(&head[part]);
    units
}

#[inline(always)]
fn values(inputs: &Sparse) -> impl Iterator<Item = (usize, f32)> {
    inputs.iter().map(|&(number, value)| (number.into(), UNIT * f32::from(value)))
}

#[multiversion(targets("x86_64+avx2"))]
fn score(network: &Network, choices: &Choices, familiarity: &[f32], out: &mut Scores) {
    let (rows, weights) = (network.body.as_chunks::<HIDDEN>().0, &network.head[..]);
    let (output, scale) = (units(weights, head::OUTPUT), libm::expf(weights[head::SCALE.start]));
    let mut situation = units(weights, head::BIAS);
    for (number, value) in values(&choices.context) {
        add_scaled(&mut situation, &rows[Move::END + number], value);
    }
    out.scores.clear();
    out.hidden.clear();
    out.scaled_parts.clear();
    for (candidate, familiarity) in choices.candidates.iter().zip(familiarity) {
        let (mut hidden, mut linear) = (situation, 0.0);
        for (number, value) in values(choices.inputs(candidate)) {
            add_scaled(&mut hidden, &rows[number], value);
            linear += weights[head::LINEAR.start + number] * value;
        }
        let mut sums = [0.0; 8];
        for unit in 0..HIDDEN {
            hidden[unit] = if hidden[unit] > 0.0 { hidden[unit] } else { 0.0 };
            sums[unit % 8] += hidden[unit] * output[unit];
        }
        let scaled = scale * (linear + sums.iter().sum::<f32>());
        let habits = weights[head::COLUMN.start + usize::from(candidate.column)]
            + weights[head::SURROUNDING.start + usize::from(candidate.surroundings)]
            + weights[head::OPENER.start] * familiarity;
        out.scores.push(scaled + habits);
        out.hidden.push(hidden);
        out.scaled_parts.push(scaled);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_gradient(
    network: &Network,
    choices: &Choices,
    familiarity: &[f32],
    scored: &Scores,
    slopes: &[f32],
    gradient: &mut Network,
) {
    let (rows, weights) = (gradient.body.as_chunks_mut::<HIDDEN>().0, &mut gradient.head[..]);
    let output = units(&network.head, head::OUTPUT);
    let scale = libm::expf(network.head[head::SCALE.start]);
    let (mut to_situation, mut to_output) = ([0.0; HIDDEN], [0.0; HIDDEN]);
    for (index, (candidate, &slope)) in choices.candidates.iter().zip(slopes).enumerate() {
        if slope == 0.0 {
            continue;
        }
        let hidden = &scored.hidden[index];
        let to_hidden: Units = std::array::from_fn(|unit| {
            if hidden[unit] > 0.0 { slope * scale * output[unit] } else { 0.0 }
        });
        for (number, value) in values(choices.inputs(candidate)) {
            add_scaled(&mut rows[number], &to_hidden, value);
            weights[head::LINEAR.start + number] += slope * scale * value;
        }
        add_scaled(&mut to_situation, &to_hidden, 1.0);
        add_scaled(&mut to_output, hidden, slope * scale);
        weights[head::SCALE.start] += slope * scored.scaled_parts[index];
        weights[head::OPENER.start] += slope * familiarity[index];
        weights[head::COLUMN.start + usize::from(candidate.column)] += slope;
        weights[head::SURROUNDING.start + usize::from(candidate.surroundings)] += slope;
    }
    for (number, value) in values(&choices.context) {
        add_scaled(&mut rows[Move::END + number], &to_situation, value);
    }
    for unit in 0..HIDDEN {
        weights[head::BIAS.start + unit] += to_situation[unit];
        weights[head::OUTPUT.start + unit] += to_output[unit];
    }
}

/// Turns scores into chances.
pub(crate) fn softmax(scores: &mut [f32]) {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    let mut total = 0.0;
    for score in &mut *scores {
        // The floor keeps every placement possible, and saves the time of most exponentials.
        *score = if *score - highest > -13.8 { libm::expf(*score - highest) } else { 1e-6 };
        total += *score;
    }
    for score in scores {
        *score /= total;
    }
}
