//! Matching the teacher's rate of attack.
//!
//! An imitator can agree with most single placements and still attack quite differently, since its
//! own small errors lead it to other boards than the teacher's. One number, found by letting it
//! play, makes up for that.

use super::Ranker;
use crate::Style;
use crate::episode::{Example, style_of};
use crate::features::{Input, Inputs};

/// Each trial is so many games of so many pieces, which measures the rate to about 1.5.
const TRIAL: (u64, u64) = (4, 1000);
/// A smaller gap in attack rows per 100 lines is within the noise.
const TOLERANCE: f64 = 2.5;
/// Fewer lines than this say too little of a teacher's rate.
const LEAST_LINES: u64 = 300;
/// The values that are tried, in the needed direction. More would drown what was learned.
const STEPS: [f64; 4] = [0.15, 0.35, 0.7, 1.2];

/// From -0.5 for one row to 1 for four, and 0 for none.
pub(super) fn size_of_clear(inputs: &Inputs) -> f32 {
    let rows = inputs[Input::RowsCleared];
    if rows > 0.0 { rows / 2.0 - 1.0 } else { 0.0 }
}

/// The bias at which the ranker attacks as the teacher does in `examples`.
pub(super) fn calibrate(ranker: &Ranker, examples: &[Example], seed: u64) -> f32 {
    let teacher = style_of(examples.iter().copied());
    if teacher.lines < LEAST_LINES {
        return 0.0;
    }
    let mut rules = examples[examples.len() / 2].rules.without_goal();
    rules.max_pieces = TRIAL.1.try_into().ok();
    let attack = |bias: f64| {
        let biased = Ranker { attack_bias: bias as f32, ..ranker.clone() };
        Style::of_bot(&biased, rules, TRIAL.0, !seed).map_or(0.0, |style| style.attack())
    };
    let own = attack(0.0);
    let gap = teacher.attack() - own;
    if gap.abs() < TOLERANCE {
        return 0.0;
    }
    // The bias so far, and how much of the gap it closes.
    let (mut best, mut best_closed) = (0.0, 0.0);
    for bias in STEPS.map(|step| step.copysign(gap)) {
        let closed = (attack(bias) - own) / gap;
        if closed >= 1.0 {
            return (best + (bias - best) * (1.0 - best_closed) / (closed - best_closed)) as f32;
        } else if closed > best_closed {
            (best, best_closed) = (bias, closed);
        }
    }
    best as f32
}
