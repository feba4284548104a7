//! How long a player takes over a placement.
//!
//! The logarithm of the time is linear in the network's inputs and in how hard the choice was. What
//! that leaves is drawn from the teacher's own residuals, which keeps their pauses. A part of it
//! carries over, as fast and slow stretches do.

use std::time::Duration;

use linfa_linalg::cholesky::SolveCInplace;
use ndarray::Array2;
use stackbout_engine::Stream;

use crate::choices::Choices;
use crate::inputs::{Context, Input, Move, UNIT};
use crate::{Figure, Figures};

/// After the placement's inputs and the situation's.
const ENTROPY: usize = Move::END + Context::END;
const SURPRISE: usize = ENTROPY + 1;
const CONSTANT: usize = SURPRISE + 1;
const INPUTS: usize = CONSTANT + 1;

const QUANTILES: usize = 101;
/// So many of the highest count as pauses.
const PAUSES: usize = 10;
/// The weight of the latest residual in the running mean.
const RECENCY: f32 = 0.15;
/// A longer time is an interruption.
const LONGEST: Duration = Duration::from_secs(30);
/// Below this a time is a program's, and no pace.
const SHORTEST_MEDIAN: Duration = Duration::from_millis(10);

#[derive(Clone, Debug, PartialEq, bincode::Encode, bincode::Decode)]
pub(crate) struct ThinkTime {
    weights: Vec<f32>,
    /// How much of the running mean of the residuals the next one has.
    carry_over: f32,
    residuals: Vec<f32>,
}

/// What the time of one placement depends on.
pub(crate) struct Causes(Vec<(usize, f32)>);

impl Causes {
    /// `intentions` has the chance that the player means each candidate.
    pub(crate) fn new(choices: &Choices, intentions: &[f32], placed: usize) -> Self {
        let input = |first: usize| {
            move |&(number, value): &(u8, i8)| {
                (first + usize::from(number), UNIT * f32::from(value))
            }
        };
        let likely = intentions.iter().filter(|chance| **chance > 1e-3);
        let entropy = likely.map(|chance| -chance * libm::logf(*chance)).sum();
        let surprise = -libm::logf(intentions[placed].max(0.02));
        let inputs = choices.inputs(&choices.candidates[placed]).iter().map(input(0));
        let inputs = inputs.chain(choices.context.iter().map(input(Move::END)));
        Self(inputs.chain([(ENTROPY, entropy), (SURPRISE, surprise), (CONSTANT, 1.0)]).collect())
    }
}

/// The running mean of a game's residuals.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Form(f32);

impl Form {
    fn update(&mut self, residual: f32) {
        self.0 += RECENCY * (residual - self.0);
    }
}

fn log_seconds(time: Duration) -> f32 {
    libm::logf(time.clamp(Duration::from_millis(1), LONGEST).as_secs_f32())
}

impl ThinkTime {
    /// From placements in the order of play, unless they have no times of a pace.
    pub(crate) fn fit(timed: &[(Causes, Duration)]) -> Option<Self> {
        let mut times: Vec<_> = timed.iter().map(|it| it.1).collect();
        times.sort_unstable();
        if *times.get(times.len() / 2)? < SHORTEST_MEDIAN {
            return None;
        }
        let timed: Vec<_> = timed.iter().filter(|it| !it.1.is_zero()).collect();
        let weights =
            ridge_regression(timed.iter().map(|(causes, time)| (causes, log_seconds(*time))))?;
        let mut model = Self { weights, carry_over: 0.0, residuals: Vec::new() };

        let mut form = Form::default();
        let with_form = |(causes, time): &&(Causes, Duration)| {
            let (before, residual) = (form.0, log_seconds(*time) - model.expected(causes));
            form.update(residual);
            (before, residual)
        };
        let pairs: Vec<_> = timed.iter().map(with_form).collect();
        let product: f32 = pairs.iter().map(|(form, residual)| form * residual).sum();
        let square: f32 = pairs.iter().map(|(form, _)| form * form).sum();
        model.carry_over = (product / (square + 1e-3)).clamp(0.0, 0.9);
        let mut rest: Vec<_> =
            pairs.iter().map(|(form, it)| it - model.carry_over * form).collect();
        rest.sort_unstable_by(f32::total_cmp);
        let quantile = |index: usize| rest[(2 * index + 1) * rest.len() / (2 * QUANTILES)];
        model.residuals = (0..QUANTILES).map(quantile).collect();
        Some(model)
    }

    /// For a player of whom only the speed is known: more keys and harder choices take longer.
    pub(crate) fn typical(pieces_a_second: f32) -> Self {
        let mut weights = vec![0.0; INPUTS];
        let keys =
            [(Move::Shifts, 0.15), (Move::Rotates, 0.1), (Move::Hold, 0.25), (Move::Tuck, 0.6)];
        for (input, weight) in keys {
            weights[usize::from(input.scaled(0).0)] = weight;
        }
        weights[ENTROPY] = 0.2;
        // What those and the residuals add on average is taken off again.
        weights[CONSTANT] = -libm::logf(pieces_a_second) - 0.4;
        let logistic = |index: usize| {
            let share = (index as f32 + 0.5) / QUANTILES as f32;
            0.18 * libm::logf(share / (1.0 - share))
        };
        Self { weights, carry_over: 0.5, residuals: (0..QUANTILES).map(logistic).collect() }
    }

    pub(crate) fn is_sound(&self) -> bool {
        let mut numbers = self.weights.iter().chain(&self.residuals);
        (self.weights.len(), self.residuals.len()) == (INPUTS, QUANTILES)
            && numbers.all(|number| number.abs() < 1e3)
            && (0.0..1.0).contains(&self.carry_over)
    }

    /// Makes all times so many times as long.
    pub(crate) fn stretch(&mut self, factor: f32) {
        self.weights[CONSTANT] += libm::logf(factor);
    }

    /// Gives the teacher's median time to a model whose own games have shown `got`, and then their mean too,
    /// which decides a match in free pace.
    pub(crate) fn calibrate(&mut self, teacher: &Figures, got: &Figures) -> Option<()> {
        let ratio = |figure| Some((teacher.get(figure)? / got.get(figure)?) as f32);
        let (median, speed) = (ratio(Figure::MedianThink)?, ratio(Figure::Speed)?);
        self.stretch(median);
        self.stretch_pauses(1.0 / (speed * median));
        Some(())
    }

    /// Makes the mean time so many times as long, by the longest times alone, so that the median stays.
    fn stretch_pauses(&mut self, factor: f32) {
        let sum = |residuals: &[f32]| residuals.iter().map(|it| libm::expf(*it)).sum::<f32>();
        let added = (factor - 1.0) * sum(&self.residuals);
        let pauses = &mut self.residuals[QUANTILES - PAUSES..];
        let longer = libm::logf((1.0 + added / sum(pauses)).clamp(0.7, 2.0));
        for pause in pauses {
            *pause += longer;
        }
    }

    fn expected(&self, causes: &Causes) -> f32 {
        causes.0.iter().map(|(input, value)| self.weights[*input] * value).sum()
    }

    /// The median time for such a placement.
    pub(crate) fn predict(&self, causes: &Causes) -> Duration {
        time_of(self.expected(causes) + self.residuals[QUANTILES / 2])
    }

    pub(crate) fn draw(&self, causes: &Causes, form: &mut Form, stream: &mut Stream) -> Duration {
        let residual = self.carry_over * form.0 + self.residuals[stream.below(QUANTILES)];
        form.update(residual);
        time_of(self.expected(causes) + residual)
    }
}

fn time_of(log_seconds: f32) -> Duration {
    Duration::from_micros((1e6 * libm::expf(log_seconds)) as u64)
        .clamp(Duration::from_millis(1), LONGEST)
}

/// Least squares with a penalty on every weight but the constant.
fn ridge_regression<'a>(samples: impl Iterator<Item = (&'a Causes, f32)>) -> Option<Vec<f32>> {
    const PENALTY: f64 = 60.0;
    let (mut products, mut with_target) =
        (Array2::eye(INPUTS) * PENALTY, Array2::zeros((INPUTS, 1)));
    products[(CONSTANT, CONSTANT)] = 0.0;
    for (Causes(inputs), target) in samples {
        for &(row, value) in inputs {
            with_target[(row, 0)] += f64::from(value * target);
            for &(column, other) in inputs {
                products[(row, column)] += f64::from(value * other);
            }
        }
    }
    Some(products.solvec_into(with_target).ok()?.iter().map(|weight| *weight as f32).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn longer_pauses_raise_the_mean_and_leave_the_median() {
        let mean_and_median = |model: &ThinkTime| {
            let (mut stream, causes) = (Stream::new(1, 0), Causes(Vec::new()));
            let draw = |_| model.draw(&causes, &mut Form::default(), &mut stream).as_secs_f32();
            let mut times: Vec<_> = (0..5000).map(draw).collect();
            times.sort_by(f32::total_cmp);
            (times.iter().sum::<f32>() / 5000.0, times[2500])
        };
        let mut model = ThinkTime::typical(1.0);
        let (mean, median) = mean_and_median(&model);
        model.stretch_pauses(1.08);
        let longer = mean_and_median(&model);
        assert!((longer.0 / mean - 1.08).abs() < 0.01 && longer.1 == median, "{longer:?}");
    }
}
