//! Adjusting a fitted model until its own games have its teacher's figures.
//!
//! Each round plays a little in the teacher's conditions. In the first rounds every run moves all
//! adjustments up or down, in a pattern from which the effect of each on each figure can be read.
//! A Gauss-Newton step then closes the gaps. A gap counts by how well the teacher's figure is
//! known, so few recorded games move little.

use rayon::prelude::*;
use stackbout_bots::BotError;
use stackbout_engine::Stream;

use crate::adjustments::Adjustments;
use crate::conditions::{Practice, RUNS};
use crate::figures::Count;
use crate::{Conditions, Figures, Imitator};

const ADJUSTMENTS: usize = Adjustments::COUNT;

/// How far each adjustment is expected to lie from 0.
const DEVIATIONS: [f64; ADJUSTMENTS] = [0.4, 0.3, 0.4, 0.6, 0.6, 0.6, 0.3, 0.3, 1.0];

/// What is matched, for each piece, and the share of it that is not worth closing.
const TARGETS: [(Count, f64); 11] = [
    (Count::Deaths, 0.08),
    (Count::NewHoles, 0.02),
    (Count::Height, 0.02),
    (Count::Holes, 0.08),
    (Count::Bumpiness, 0.05),
    (Count::HighStacks, 0.15),
    (Count::Singles, 0.1),
    (Count::Quads, 0.03),
    (Count::TSpins, 0.03),
    (Count::Holds, 0.02),
    (Count::Attack, 0.05),
];

type ByTarget<T = f64> = [T; TARGETS.len()];

const EXPLORING_ROUNDS: usize = 18;
const SETTLING_ROUNDS: usize = 12;
pub(crate) const ROUNDS: usize = EXPLORING_ROUNDS + SETTLING_ROUNDS;
/// How far a run moves each adjustment, in deviations.
const PROBE: f64 = 0.5;
/// What is left of a round's evidence after the next, which is played with other adjustments.
const MEMORY: f64 = 0.88;

/// Running means over the rounds.
#[derive(Default)]
struct Evidence {
    /// The change in each figure for a deviation of each adjustment.
    slopes: ByTarget<[f64; ADJUSTMENTS]>,
    /// Of one run's figures.
    variances: ByTarget,
    weight: f64,
    squared_weight: f64,
}

impl Evidence {
    fn add(&mut self, runs: &[(ByTarget, [f64; ADJUSTMENTS])], mean: &ByTarget) {
        self.weight = MEMORY * self.weight + 1.0;
        self.squared_weight = MEMORY * MEMORY * self.squared_weight + 1.0;
        for (target, mean) in mean.iter().enumerate() {
            let mut unexplained: f64 = runs.iter().map(|run| (run.0[target] - mean).powi(2)).sum();
            for (adjustment, known) in self.slopes[target].iter_mut().enumerate() {
                let effects =
                    runs.iter().map(|(figures, signs)| figures[target] * signs[adjustment]);
                let effect = effects.sum::<f64>() / RUNS as f64;
                unexplained -= RUNS as f64 * effect * effect;
                *known += (effect / PROBE - *known) / self.weight;
            }
            let variance = unexplained.max(0.0) / (RUNS - 1 - ADJUSTMENTS) as f64;
            self.variances[target] += (variance - self.variances[target]) / self.weight;
        }
    }

    /// The slopes, with those that may be noise shrunk towards 0.
    fn trusted_slopes(&self, target: usize) -> [f64; ADJUSTMENTS] {
        let runs = RUNS as f64 * self.weight * self.weight / self.squared_weight;
        let noise = self.variances[target] / (runs * PROBE * PROBE);
        self.slopes[target]
            .map(|slope| slope * (1.0 - 1.5 * noise / (slope * slope + 1e-18)).max(0.0))
    }
}

/// Returns the adjustments, and the figures of the last rounds. A run has `run_length` placements.
pub(crate) fn calibrate(
    imitator: &Imitator,
    (teacher, conditions): (&Figures, &Conditions),
    run_length: usize,
    stream: &mut Stream,
    round_done: &(dyn Fn() + Sync),
) -> Result<(Adjustments, Figures), BotError> {
    let wanted = TARGETS.map(|(count, _)| teacher.per_piece(count));
    // Games go on from round to round, so that long ones are seen whole.
    let new_run = |_| (Practice::new(conditions, stream.next_u64()), imitator.clone());
    let mut runs: Vec<_> = (0..RUNS).map(new_run).collect();
    // In deviations.
    let mut position = [0.0; ADJUSTMENTS];
    let adjustments = |position: [f64; ADJUSTMENTS]| {
        Adjustments(std::array::from_fn(|index| (position[index] * DEVIATIONS[index]) as f32))
    };
    let (mut evidence, mut settled) = (Evidence::default(), Figures::default());

    for round in 0..ROUNDS {
        let settling = round.checked_sub(EXPLORING_ROUNDS);
        let probe = if settling.is_some() { 0.0 } else { PROBE };
        let signs = orthogonal_signs(stream);
        let play = |((practice, bot), signs): (&mut (Practice, Imitator), &[f64; ADJUSTMENTS])| {
            bot.adjustments =
                adjustments(std::array::from_fn(|it| position[it] + probe * signs[it]));
            let mut figures = Figures::default();
            for _ in 0..run_length {
                practice.step(bot, &mut figures, |_, _, _| ())?;
            }
            Ok(figures)
        };
        let played: Vec<_> =
            runs.par_iter_mut().zip(&signs).map(play).collect::<Result<_, BotError>>()?;
        let per_piece = |figures: &Figures| TARGETS.map(|(count, _)| figures.per_piece(count));
        let each: Vec<_> = played.iter().map(per_piece).zip(signs).collect();
        let all: Figures = played.into_iter().sum();
        let mean = per_piece(&all);
        match settling {
            None => evidence.add(&each, &mean),
            Some(_) => settled.merge(&all),
        }

        let equations = std::array::from_fn(|target| {
            // A rare event's variance is at least that of a count.
            let of_a_run =
                evidence.variances[target].max(wanted[target].min(1.0) / run_length as f64);
            let of_teacher = of_a_run * run_length as f64 / teacher.pieces().max(1) as f64;
            let error =
                (of_teacher + (TARGETS[target].1 * wanted[target]).powi(2)).sqrt().max(1e-4);
            let slopes = evidence.trusted_slopes(target).map(|slope| slope / error);
            (slopes, (wanted[target] - mean[target]) / error)
        });
        // Ever smaller steps average the noise of the last rounds away.
        let gain = settling.map_or(0.5, |round| 1.5 / (round + 3) as f64);
        let step = gauss_newton_step(&equations, &position);
        for (position, step) in position.iter_mut().zip(step) {
            *position = (*position + gain * step.clamp(-1.5, 1.5)).clamp(-6.0, 6.0);
        }
        if crate::learn::knob("TRACE", 0.0) > 0.0 {
            eprintln!("{round:2} {position:5.2?} {:5.1?}", equations.map(|it| it.1));
        }
        round_done();
    }
    Ok((adjustments(position), settled))
}

/// For each run a sign for each adjustment, from random columns of a Hadamard matrix.
fn orthogonal_signs(stream: &mut Stream) -> Vec<[f64; ADJUSTMENTS]> {
    let mut columns: Vec<_> = (1..RUNS).collect();
    stream.shuffle(&mut columns);
    let flips = stream.next_u64();
    let sign = |run: usize, index: usize| {
        let is_odd = ((run & columns[index]).count_ones() as u64 ^ flips >> index) & 1 == 1;
        if is_odd { -1.0 } else { 1.0 }
    };
    (0..RUNS).map(|run| std::array::from_fn(|index| sign(run, index))).collect()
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
