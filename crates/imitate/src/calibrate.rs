//! Adjusting a fitted model until its own games have its teacher's figures.
//!
//! Each round plays a little in the teacher's conditions, and a Gauss-Newton step then closes a part
//! of the gaps, by the adjustments that change the fitted chances least. A gap counts by how well
//! the teacher's figure is known, so few recorded games move little.

use linfa_linalg::cholesky::SolveCInplace;
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;
use stackbout_engine::Stream;

use crate::adjustments::{Adjustment, Adjustments};
use crate::conditions::{Practice, RUNS};
use crate::figures::Count;
use crate::inputs::Move;
use crate::slopes::{Run, Sums};
use crate::{Conditions, Figures, ImitateError, Imitator};

/// How far each named adjustment is expected to lie from 0.
const DEVIATIONS: [f64; Adjustments::NAMED] =
    [0.6, 0.5, 0.3, 0.5, 0.7, 0.6, 0.6, 0.3, 0.3, 0.7, 0.7];

/// The same for any adjustment. The inputs from looking ahead are the surest way to play better.
fn deviation(index: usize) -> f64 {
    match index.checked_sub(Adjustments::NAMED) {
        None => DEVIATIONS[index],
        Some(input) if Move::looks_ahead(input) => 0.5,
        Some(_) => 0.3,
    }
}

/// A count for each piece that is to match the teacher's.
struct Target {
    count: Count,
    /// Added before the logarithm is taken, so that gaps between tiny counts stay small.
    offset: f64,
    /// The gap between the logarithms that is not worth closing.
    tolerance: f64,
}

const fn target(count: Count, offset: f64, tolerance: f64) -> Target {
    Target { count, offset, tolerance }
}

const TARGETS: [Target; 12] = [
    target(Count::Deaths, 0.001, 0.08),
    target(Count::NewHoles, 0.02, 0.03),
    target(Count::Height, 6.0, 0.02),
    target(Count::Holes, 1.0, 0.20),
    target(Count::Bumpiness, 0.1, 0.10),
    target(Count::HighStacks, 0.05, 0.30),
    target(Count::Singles, 0.02, 0.08),
    target(Count::Triples, 0.01, 0.08),
    target(Count::Quads, 0.005, 0.03),
    target(Count::TSpins, 0.004, 0.03),
    target(Count::Holds, 0.03, 0.02),
    target(Count::Attack, 0.02, 0.05),
];

pub(crate) const ROUNDS: usize = 24;
/// After so many rounds the steps shrink, which averages the noise of the later rounds away.
const FULL_STEPS: usize = 10;
/// How much of the earlier rounds' slopes still counts in the next.
const MEMORY: f64 = 0.9;
/// The largest step, as the deviation of the change in the logarithms of the chances.
const LARGEST_STEP: f64 = 0.15;
/// What a change of the chances costs, beside gaps of one standard error.
const CHANGE_COST: f64 = 4.0;

/// Returns the adjustments, and the figures of the last rounds. A run has `run_length` placements.
pub(crate) fn calibrate(
    imitator: &Imitator,
    (teacher, conditions): (&Figures, &Conditions),
    run_length: usize,
    stream: &mut Stream,
    round_done: &(dyn Fn() + Sync),
) -> Result<(Adjustments, Figures), ImitateError> {
    let counts = TARGETS.map(|target| target.count);
    let new_run =
        |_| Run::new(Practice::new(conditions, stream.next_u64()), imitator.clone(), &counts);
    let mut runs: Vec<_> = (0..RUNS).map(new_run).collect();
    let rates = |it: &Figures| -> Array1<f64> {
        TARGETS.iter().map(|target| it.per_piece(target.count) + target.offset).collect()
    };
    let adjustments =
        |position: &Array1<f64>| Adjustments(std::array::from_fn(|it| position[it] as f32));
    let mut position = Array1::zeros(Adjustments::COUNT);
    // Of the logarithms of the figures, for a single piece.
    let mut covariance = Array2::<f64>::zeros((TARGETS.len(), TARGETS.len()));
    let (mut settled, mut earlier) = (Figures::default(), None);
    let wanted = rates(teacher);
    let mut scale = wanted.clone();

    for round in 0..ROUNDS {
        let play = |run: &mut Run| run.play(adjustments(&position), run_length);
        let played: Vec<_> = runs.par_iter_mut().map(play).collect::<Result<_, _>>()?;
        let (played, sums): (Vec<Figures>, Vec<Sums>) = played.into_iter().unzip();
        let all: Figures = played.iter().cloned().sum();
        if round >= FULL_STEPS {
            settled.merge(&all);
        }
        let Some(mut sums) = sums.into_iter().reduce(|sum, it| sum.plus(1.0, &it)) else { break };
        if let Some(earlier) = &earlier {
            sums = sums.plus(MEMORY, earlier);
        }

        let got = rates(&all);
        let recent = 1.0 / (round + 1).min(6) as f64;
        scale = &scale * (1.0 - recent) + &got * recent;
        covariance *= 1.0 - recent;
        for run in &played {
            let gap = ((rates(run) - &got) / &scale).insert_axis(Axis(1));
            covariance
                .scaled_add(recent * run_length as f64 / (RUNS - 1) as f64, &gap.dot(&gap.t()));
        }
        let gaps = (&wanted / &got).mapv(libm::log);
        let error = error(&covariance, teacher.pieces());
        let step = gauss_newton_step(&sums, &scale, error, &gaps, &position)?;
        let gain = 0.4 / (1.0 + round.saturating_sub(FULL_STEPS) as f64 / 3.0);
        let size = step.dot(&sums.fisher().dot(&step)).abs().sqrt();
        position.scaled_add(gain.min(LARGEST_STEP / size), &step);
        for (index, position) in position.iter_mut().enumerate() {
            *position = position.clamp(-6.0 * deviation(index), 6.0 * deviation(index));
        }
        earlier = Some(sums);
        round_done();
    }
    Ok((adjustments(&position), settled))
}

/// The covariance of the gaps that are to be left.
fn error(covariance: &Array2<f64>, teacher_pieces: u64) -> Array2<f64> {
    let pieces = teacher_pieces.max(1) as f64;
    // In a few games a gap is mostly the teacher's luck, and in many mostly the model's fault.
    let luck = (600.0 / pieces).clamp(0.1, 2.0);
    let tolerances: Array1<f64> = TARGETS.iter().map(|it| it.tolerance.powi(2)).collect();
    covariance * luck / pieces + Array2::from_diag(&tolerances)
}

/// The step to the adjustments that best trade the gaps against their own size and against the
/// change in the chances. `scale` has each count's usual rate.
fn gauss_newton_step(
    sums: &Sums,
    scale: &Array1<f64>,
    error: Array2<f64>,
    gaps: &Array1<f64>,
    position: &Array1<f64>,
) -> linfa_linalg::Result<Array1<f64>> {
    let slopes = sums.slopes()? / scale;
    let mut cost = sums.fisher() * CHANGE_COST;
    // Being surer of the same best placement is hardly a change of style.
    for index in [Adjustment::Sharpness, Adjustment::SharpnessInDanger].map(|it| it as usize) {
        cost.row_mut(index).mapv_inplace(|it| 0.3 * it);
        cost.column_mut(index).mapv_inplace(|it| 0.3 * it);
    }
    for (index, own) in cost.diag_mut().iter_mut().enumerate() {
        *own += deviation(index).powi(-2);
    }
    // For each count, the cheapest way to raise it.
    let directions = cost.solvec_into(slopes.clone())?;
    let unadjusted_gaps = (gaps + slopes.t().dot(position)).insert_axis(Axis(1));
    let amounts = (slopes.t().dot(&directions) + error).solvec_into(unadjusted_gaps)?;
    Ok(directions.dot(&amounts).remove_axis(Axis(1)) - position)
}
