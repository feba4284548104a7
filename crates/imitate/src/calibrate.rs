//! Adjusting a fitted model until its own games have its teacher's figures.
//!
//! Each round plays a little in the teacher's conditions, and a Gauss-Newton step then closes a part
//! of the gaps. A gap counts by how well the teacher's figure is known, so few recorded games move
//! little. The slopes are a fixed table: measured anew for each model, they are too noisy to follow.

use rayon::prelude::*;
use stackbout_bots::BotError;
use stackbout_engine::Stream;

use crate::adjustments::Adjustments;
use crate::conditions::{Practice, RUNS};
use crate::figures::Count;
use crate::{Conditions, Figures, Imitator};

const ADJUSTMENTS: usize = Adjustments::COUNT;

/// How far each adjustment is expected to lie from 0.
const DEVIATIONS: [f64; ADJUSTMENTS] = [0.6, 0.5, 0.3, 0.5, 0.7, 0.6, 0.6, 0.3, 0.3, 1.0];

/// A count for each piece that is to match the teacher's.
struct Target {
    count: Count,
    /// Added before the logarithm is taken, so that gaps between tiny counts stay small.
    offset: f64,
    /// The gap between the logarithms that is not worth closing.
    tolerance: f64,
    /// The change in the logarithm, in hundredths, for a deviation of each adjustment. These are
    /// rounded from imitators of a noisy bot, of NES players and of a versus player.
    slopes: [i8; ADJUSTMENTS],
}

const fn target(count: Count, offset: f64, tolerance: f64, slopes: [i8; ADJUSTMENTS]) -> Target {
    Target { count, offset, tolerance, slopes }
}

#[rustfmt::skip]
const TARGETS: [Target; 11] = [
    //                                   holes overh. flat  low quads spins hold sharp danger slips
    target(Count::Deaths,     0.001, 0.08, [-20, -15, -10, -30,  10,   0,   0, -35, -20,   5]),
    target(Count::NewHoles,   0.02,  0.02, [-30, -20,  -5,  -7,   5,   0,   0, -32, -12,  10]),
    target(Count::Height,     6.0,   0.05, [ -2,  -1,  -3,  -5,   5,   1,   0,  -5,   0,   0]),
    target(Count::Holes,      1.0,   0.40, [-15,  -7,  -3,   0,   8,   0,   0, -12,   0,   4]),
    target(Count::Bumpiness,  0.1,   0.12, [  9,  -3,  -9, -10,   5,   0,   0,  -5,  -2,   0]),
    target(Count::HighStacks, 0.05,  0.50, [ -8,  -5,  -6, -11,   8,   0,   0, -12,   0,   0]),
    target(Count::Singles,    0.02,  0.12, [ -6,   4,   4,  20, -10,   0,   0,   8,   5,   0]),
    target(Count::Quads,      0.005, 0.02, [  8,  -6,   5, -24,  24,  -3,   0,   6,   0,  -3]),
    target(Count::TSpins,     0.004, 0.03, [  0,   0,   0, -10,  -5,  38,   0,  10,   0,   0]),
    target(Count::Holds,      0.03,  0.02, [  0,   0,   0,   0,   0,   0,  26,  -5,  -3,   0]),
    target(Count::Attack,     0.02,  0.08, [ 10,   0,   4,  -3,   8,   5,   0,  13,   7,  -3]),
];

type ByTarget<T> = [T; TARGETS.len()];

pub(crate) const ROUNDS: usize = 24;
/// After so many rounds the steps shrink, which averages the noise of the later rounds away.
const FULL_STEPS: usize = 8;

/// Returns the adjustments, and the figures of the last rounds. A run has `run_length` placements.
pub(crate) fn calibrate(
    imitator: &Imitator,
    (teacher, conditions): (&Figures, &Conditions),
    run_length: usize,
    stream: &mut Stream,
    round_done: &(dyn Fn() + Sync),
) -> Result<(Adjustments, Figures), BotError> {
    // Games go on from round to round, so that long ones are seen whole.
    let new_run = |_| (Practice::new(conditions, stream.next_u64()), imitator.clone());
    let mut runs: Vec<_> = (0..RUNS).map(new_run).collect();
    // In deviations.
    let mut position = [0.0; ADJUSTMENTS];
    let adjustments = |position: [f64; ADJUSTMENTS]| {
        Adjustments(std::array::from_fn(|index| (position[index] * DEVIATIONS[index]) as f32))
    };
    // Of the logarithm of each figure, for a single piece.
    let mut variances: ByTarget<f64> = Default::default();
    let mut settled = Figures::default();

    for round in 0..ROUNDS {
        let play = |(practice, bot): &mut (Practice, Imitator)| {
            bot.adjustments = adjustments(position);
            let mut figures = Figures::default();
            for _ in 0..run_length {
                practice.step(bot, &mut figures, |_, _, _| ())?;
            }
            Ok(figures)
        };
        let played: Vec<_> = runs.par_iter_mut().map(play).collect::<Result<_, BotError>>()?;
        let all: Figures = played.iter().cloned().sum();
        if round >= FULL_STEPS {
            settled.merge(&all);
        }

        let equations = std::array::from_fn(|index| {
            let Target { count, offset, tolerance, slopes } = TARGETS[index];
            let (wanted, got) = (teacher.per_piece(count), all.per_piece(count));
            let scale = wanted.max(got) + offset;
            let square = |run: &Figures| ((run.per_piece(count) - got) / scale).powi(2);
            let variance = played.iter().map(square).sum::<f64>() / (RUNS - 1) as f64;
            variances[index] +=
                (run_length as f64 * variance - variances[index]) / (round + 1).min(6) as f64;
            let error =
                (variances[index] / teacher.pieces().max(1) as f64 + tolerance * tolerance).sqrt();
            // What neither player ever does, such as holding without a hold, nothing changes.
            let response = (1.3 * wanted.max(got) / scale).min(1.0);
            let gap = libm::log((wanted + offset) / (got + offset));
            (slopes.map(|slope| response * f64::from(slope) / 100.0 / error), gap / error)
        });
        let gain = 0.6 / (1.0 + round.saturating_sub(FULL_STEPS) as f64 / 3.0);
        let step = gauss_newton_step(&equations, &position);
        for (position, step) in position.iter_mut().zip(step) {
            *position = (*position + gain * step.clamp(-1.5, 1.5)).clamp(-6.0, 6.0);
        }
        round_done();
    }
    Ok((adjustments(position), settled))
}

/// The step that makes least the squares of the gaps that remain, of the new position, and of the
/// step itself. Each equation has slopes and a gap.
fn gauss_newton_step(
    equations: &ByTarget<([f64; ADJUSTMENTS], f64)>,
    position: &[f64; ADJUSTMENTS],
) -> [f64; ADJUSTMENTS] {
    const DAMPING: f64 = 1.0;
    let (mut step, mut gaps) = ([0.0; ADJUSTMENTS], equations.map(|(_, gap)| gap));
    for _ in 0..300 {
        for index in 0..ADJUSTMENTS {
            let slopes = equations.map(|(slopes, _)| slopes[index]);
            let push: f64 = slopes.iter().zip(&gaps).map(|(slope, gap)| slope * gap).sum();
            let curvature: f64 = slopes.iter().map(|slope| slope * slope).sum();
            let pull = position[index] + (1.0 + DAMPING) * step[index];
            let change = (push - pull) / (curvature + 1.0 + DAMPING);
            step[index] += change;
            for (gap, slope) in gaps.iter_mut().zip(slopes) {
                *gap -= slope * change;
            }
        }
    }
    step
}
