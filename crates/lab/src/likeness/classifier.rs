//! Telling two players apart by the figures of a short stretch of play.

use std::time::Duration;

use stackbout_engine::{Game, Placement, Rules};
use stackbout_imitate::{Figure, Figures};
use stackbout_learner::Episode;

use super::games::percent;
use crate::measured::Measured;

const WINDOW: u64 = 50;
const FOLDS: usize = 5;
const UNTIMED: [Figure; 9] = {
    use Figure::*;
    [NewHoles, Height, Singles, Doubles, Triples, Quads, TSpins, Holds, Attack]
};
const TIMED: [Figure; 2] = [Figure::Speed, Figure::MedianThink];

/// Cuts games into stretches of [`WINDOW`] placements. What is left of a game is dropped.
#[derive(Default)]
pub(super) struct Windows {
    pub(super) full: Vec<Figures>,
    open: Figures,
}

impl Windows {
    pub(super) fn of(episode: &Episode) -> Vec<Figures> {
        let mut windows = Self::default();
        for it in &episode.decisions {
            windows.note(&episode.rules, &it.game, it.placement, it.think);
        }
        windows.full
    }

    pub(super) fn note(&mut self, rules: &Rules, game: &Game, placed: Placement, think: Duration) {
        if game.tally.pieces == 0 {
            self.open = Figures::default();
        }
        self.open.note(rules, game, placed, think);
        if self.open.pieces() == WINDOW {
            self.full.push(std::mem::take(&mut self.open));
        }
    }
}

/// The percentage of windows whose player is guessed right. None if there are too few, or if times
/// are asked for and one side has none.
pub(super) fn accuracy(sides: [&[Figures]; 2], timed: bool) -> Option<Measured> {
    let has_times = |side: &&[Figures]| side.iter().any(|it| it.get(Figure::Speed).is_some());
    let count = sides[0].len().min(sides[1].len());
    if count < 2 * FOLDS || (timed && !sides.iter().all(has_times)) {
        return None;
    }
    let inputs = |window: &Figures| {
        let times = TIMED.into_iter().filter(|_| timed).map(|it| window.get(it).map(f64::ln));
        let figures = UNTIMED.into_iter().map(|figure| window.get(figure));
        figures.chain(times).map(|value| value.unwrap_or(0.0)).collect()
    };
    // As many of each, so that guessing is right half the time.
    let even =
        |side: &[Figures]| (0..count).map(|it| inputs(&side[it * side.len() / count])).collect();
    Some(cross_validate(sides.map(even)))
}

/// Logistic regression on two sides of one length. A fold is a run of neighbours, which keeps
/// most games whole.
fn cross_validate(mut sides: [Vec<Vec<f64>>; 2]) -> Measured {
    let count = sides[0].len();
    standardize(sides.iter_mut().flatten().collect());
    let mut right = 0;
    for fold in 0..FOLDS {
        let part = |is_tested: bool| {
            let indices = (0..count).filter(|index| (index * FOLDS / count == fold) == is_tested);
            let pair = |index: usize| [(&sides[0][index][..], -1.0), (&sides[1][index][..], 1.0)];
            indices.flat_map(pair).collect::<Vec<_>>()
        };
        let weights = fit(&part(false));
        let is_right = |(row, side): &&(&[f64], f64)| (dot(&weights, row) > 0.0) == (*side > 0.0);
        right += part(true).iter().filter(is_right).count();
    }
    percent(right as f64, 2.0 * count as f64)
}

/// Gives each input a mean of 0 and a deviation of 1, and adds a constant one.
fn standardize(mut rows: Vec<&mut Vec<f64>>) {
    let count = rows.len() as f64;
    for input in 0..rows[0].len() {
        let mean = rows.iter().map(|row| row[input]).sum::<f64>() / count;
        let variance = rows.iter().map(|row| (row[input] - mean).powi(2)).sum::<f64>() / count;
        for row in &mut rows {
            row[input] = (row[input] - mean) / variance.sqrt().max(1e-9);
        }
    }
    for row in rows {
        row.push(1.0);
    }
}

fn dot(weights: &[f64], row: &[f64]) -> f64 {
    weights.iter().zip(row).map(|(weight, input)| weight * input).sum()
}

/// Gradient descent, with a standard normal prior on each weight.
fn fit(examples: &[(&[f64], f64)]) -> Vec<f64> {
    let mut weights = vec![0.0; examples[0].0.len()];
    for _ in 0..300 {
        let mut gradient = weights.clone();
        for (row, side) in examples {
            let error = side / (1.0 + (side * dot(&weights, row)).exp());
            for (slope, input) in gradient.iter_mut().zip(*row) {
                *slope -= error * input;
            }
        }
        for (weight, slope) in weights.iter_mut().zip(gradient) {
            *weight -= 0.5 * slope / examples.len() as f64;
        }
    }
    weights
}

#[cfg(test)]
mod tests {
    use stackbout_bots::normal;
    use stackbout_engine::Stream;

    use super::*;

    #[test]
    fn it_is_about_as_often_right_as_two_normal_distributions_allow() {
        let stream = &mut Stream::new(1, 0);
        // Means that lie two deviations apart can be told apart 84 times in 100.
        for (apart, best) in [(0.0, 50.0), (2.0, 84.1)] {
            let mut row = |mean: f64| vec![100.0 * (mean + normal(stream)), normal(stream), 7.0];
            let sides = [0.0, apart].map(|mean| (0..1000).map(|_| row(mean)).collect());
            let found = cross_validate(sides).value;
            assert!((found - best).abs() < 5.0, "{found}");
        }
    }
}
