//! The order of work: the scout, the shortlists, the settings, and the final fits.

use rayon::prelude::*;
use stackbout_bots::best_by;
use stackbout_engine::Placement;

use super::forest::{Forest, MOST_TREES};
use super::row::{Position, Scout, sketches};
use super::svm::{Question, Svms, fit_plain};
use super::{Ranker, prior, zeal};
use crate::lesson::Example;
use crate::progress::Meter;
use crate::{Method, Options, Stage};

/// The SVMs' C is the one of these that does best on the validation decisions.
const COSTS: [f32; 4] = [0.0005, 0.0025, 0.01, 0.04];
/// The scout has so few weights that more decisions would not improve it.
const SCOUTED: usize = 3000;
const SCOUT_COST: f32 = 0.005;
/// Every fifth stretch of so many training decisions is for validation.
const STRETCH: usize = 40;

/// The work for each decision, roughly in microseconds.
const MEASURING: u64 = 60;
const FITTING: u64 = 10;
const GROWING: u64 = 3;
/// And for each model.
const CALIBRATING: u64 = 400_000;

/// What [`learn`] will report in all.
pub(crate) fn work(decisions: usize, options: &Options) -> u64 {
    let trees = if options.method == Method::Boost { 2 * MOST_TREES as u64 } else { 0 };
    decisions as u64 * (MEASURING + FITTING * (COSTS.len() as u64 + 2) + GROWING * trees)
        + 2 * CALIBRATING
}

/// The position, and the placement as the learner lists it: with its best spin, and without a hold
/// that brings the same piece.
fn position(Example { rules, decision }: Example<'_>) -> (Position<'_>, Placement) {
    let (game, mut chosen) = (&decision.game, decision.placement);
    if rules.spins {
        let mut listed = rules.placements(&game.board, chosen.piece()).into_iter();
        chosen = listed.find(|it| it.bare() == chosen.bare()).unwrap_or(chosen);
    }
    (Position { rules, game }, chosen.with_hold(game.piece() != Some(chosen.piece())))
}

fn fit_scout(training: &[Example], seed: u64) -> Scout {
    let question = |example: &Example| {
        let (position, chosen) = position(*example);
        let mut all = sketches(&position);
        let at = all.iter().position(|(placement, _)| *placement == chosen)?;
        all.swap(0, at);
        Some(all.into_iter().map(|(_, sketch)| sketch).collect())
    };
    let questions: Vec<_> = training
        .par_iter()
        .step_by(training.len().div_ceil(SCOUTED).max(1))
        .filter_map(question)
        .collect();
    let previews = training.iter().filter(|example| example.decision.game.queue.len() > 1).count();
    Scout {
        weights: fit_plain(&questions, &prior::sketch_weights(), SCOUT_COST, seed),
        reads_preview: 2 * previews > training.len(),
    }
}

/// A placement that loses, or that our rules cannot reach, teaches nothing.
fn questions(scout: &Scout, examples: &[Example], meter: &Meter) -> Vec<Question> {
    let question = |example: &Example| {
        let (position, chosen) = position(*example);
        Some(scout.shortlist(&position, Some(chosen), 0.0))
            .filter(|rows| rows.len() > 1 && rows[0].placement == chosen)
    };
    let batch = |batch: &[Example]| {
        meter.advance(Stage::Measuring, MEASURING * batch.len() as u64);
        batch.iter().filter_map(question).collect::<Vec<_>>()
    };
    examples.par_chunks(256).flat_map_iter(batch).collect()
}

/// How well the SVMs rank: the log of the chance that a softmax gives the chosen placements, at the
/// sharpness that suits them best. On few decisions that is far steadier than counting hits.
fn merit(svms: &Svms, questions: &[&Question]) -> f64 {
    let scores: Vec<Vec<f32>> =
        questions.iter().map(|rows| rows.iter().map(|row| svms.score(row)).collect()).collect();
    let at = |sharpness: f32| {
        let surprise = |scores: &Vec<f32>| {
            scores
                .iter()
                .map(|score| f64::from(sharpness * (score - scores[0])).exp())
                .sum::<f64>()
                .ln()
        };
        -scores.iter().map(surprise).sum::<f64>()
    };
    [1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 7.0, 10.0].map(at).into_iter().fold(f64::MIN, f64::max)
}

/// The ranker of all the examples, and that of `training` alone. Nothing in the second has seen
/// `held_out`: the scout and the settings come from `training`.
pub(crate) fn learn(
    training: &[Example],
    held_out: &[Example],
    options: &Options,
    meter: &Meter,
) -> [Ranker; 2] {
    let (seed, decisions) = (options.seed, (training.len() + held_out.len()) as u64);
    meter.advance(Stage::Measuring, 0);
    let scout = fit_scout(training, seed);
    let (seen, unseen) = (questions(&scout, training, meter), questions(&scout, held_out, meter));
    let (trial, whole): (Vec<_>, Vec<_>) =
        (seen.iter().collect(), seen.iter().chain(&unseen).collect());
    let part = |validates: bool| -> Vec<_> {
        trial
            .chunks(STRETCH)
            .enumerate()
            .filter(|(index, _)| (index % 5 == 2) == validates)
            .flat_map(|(_, it)| it)
            .copied()
            .collect()
    };
    let (practice, validation) = (part(false), part(true));

    let prior = prior::weights(scout.reads_preview);
    let fit = |questions: &[&Question], cost, stage| {
        let svms = Svms::fit(questions, &prior, cost, seed);
        meter.advance(stage, FITTING * decisions);
        svms
    };
    let tried: Vec<_> = COSTS
        .par_iter()
        .map(|cost| fit(&practice, *cost, Stage::Choosing))
        .map(|svms| (merit(&svms, &validation), svms))
        .collect();
    let best = best_by(0..COSTS.len(), |index| tried[index].0).unwrap_or(0);
    let (whole_svms, trial_svms) = rayon::join(
        || fit(&whole, COSTS[best], Stage::Fitting),
        || fit(if held_out.is_empty() { &[] } else { &trial }, COSTS[best], Stage::Fitting),
    );

    let grow = |questions: &[&Question], validation: &[&Question], svms: &Svms, trees| {
        let grown = std::cell::Cell::new(0);
        let forest = Forest::grow(questions, validation, svms, trees, seed, &|| {
            grown.set(grown.get() + 1);
            meter.advance(Stage::Fitting, GROWING * decisions);
        });
        meter.advance(Stage::Fitting, GROWING * decisions * (MOST_TREES as u64 - grown.get()));
        forest
    };
    // The trial's trees are those that found the number of trees, and so have not seen the validation decisions.
    let trial_forest = (options.method == Method::Boost)
        .then(|| grow(&practice, &validation, &tried[best].1, MOST_TREES));
    let whole_forest =
        trial_forest.as_ref().map(|forest| grow(&whole, &[], &whole_svms, forest.0.len()));

    let trial_svms = if trial_forest.is_some() { tried[best].1.clone() } else { trial_svms };
    let finish = |svms, forest, examples: &[Example]| {
        let comfort = prior::comfort(
            examples.iter().map(|it| prior::fullness(&it.decision.game.board)).collect(),
        );
        let ranker = Ranker { scout: scout.clone(), svms, forest, comfort, zeal: 0.0 };
        let zeal = zeal::calibrate(&ranker, examples, seed);
        meter.advance(Stage::Calibrating, CALIBRATING);
        Ranker { zeal, ..ranker }
    };
    [
        finish(whole_svms, whole_forest, &[training, held_out].concat()),
        finish(trial_svms, trial_forest, if held_out.is_empty() { &[] } else { training }),
    ]
}
