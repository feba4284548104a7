//! The order of work: the prefilter, the shortlists, the settings, and the final fits.

use rayon::prelude::*;
use stackbout_bots::best_by;
use stackbout_engine::{Placement, View};

use super::forest::{Forest, MOST_TREES};
use super::shortlist::{Prefilter, measure_all};
use super::svm::{Query, Svms, fit_plain};
use super::{Ranker, attack_bias, prior};
use crate::episode::Example;
use crate::progress::ProgressCounter;
use crate::{Method, Options, Stage};

/// The SVMs' C is the one of these that does best on the validation decisions.
const COSTS: [f32; 4] = [0.0005, 0.0025, 0.01, 0.04];
/// The prefilter has so few weights that more decisions would not improve it.
const PREFILTER_DECISIONS: usize = 3000;
const PREFILTER_COST: f32 = 0.005;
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
fn position(Example { rules, decision }: Example<'_>) -> Option<(View<'_>, Placement)> {
    let (game, mut chosen) = (&decision.game, decision.placement);
    if rules.spins {
        let mut listed = rules.placements(&game.board, chosen.piece()).into_iter();
        chosen = listed.find(|it| it.bare() == chosen.bare()).unwrap_or(chosen);
    }
    Some((View::solo(rules, game)?, chosen.with_hold(game.piece() != Some(chosen.piece()))))
}

fn fit_prefilter(training: &[Example], seed: u64) -> Prefilter {
    let query = |example: &Example| {
        let (view, chosen) = position(*example)?;
        let mut all = measure_all(&view);
        let at = all.iter().position(|(placement, _)| *placement == chosen)?;
        all.swap(0, at);
        Some(all.into_iter().map(|(_, base)| base).collect())
    };
    let stride = training.len().div_ceil(PREFILTER_DECISIONS).max(1);
    let queries: Vec<_> = training.par_iter().step_by(stride).filter_map(query).collect();
    let previews = training.iter().filter(|example| example.decision.game.queue.len() > 1).count();
    Prefilter {
        weights: fit_plain(&queries, &prior::base_weights(), PREFILTER_COST, seed),
        reads_preview: 2 * previews > training.len(),
    }
}

/// A placement that loses, or that our rules cannot reach, teaches nothing.
fn queries(prefilter: &Prefilter, examples: &[Example], counter: &ProgressCounter) -> Vec<Query> {
    let query = |example: &Example| {
        let (view, chosen) = position(*example)?;
        let rows = prefilter.shortlist(&view, Some(chosen), 0.0);
        (rows.len() > 1 && rows[0].placement == chosen).then_some(rows)
    };
    let batch = |batch: &[Example]| {
        counter.advance(Stage::Measuring, MEASURING * batch.len() as u64);
        batch.iter().filter_map(query).collect::<Vec<_>>()
    };
    examples.par_chunks(256).flat_map_iter(batch).collect()
}

/// How well the SVMs rank: the log of the chance that a softmax gives the chosen placements, at the
/// inverse_temperature that suits them best. On few decisions that is far steadier than counting hits.
fn log_likelihood(svms: &Svms, queries: &[&Query]) -> f64 {
    let scores: Vec<Vec<f32>> =
        queries.iter().map(|rows| rows.iter().map(|row| svms.score(row)).collect()).collect();
    let at = |inverse_temperature: f32| {
        let surprise = |scores: &Vec<f32>| {
            let odds = |score: &f32| f64::from(inverse_temperature * (score - scores[0])).exp();
            scores.iter().map(odds).sum::<f64>().ln()
        };
        -scores.iter().map(surprise).sum::<f64>()
    };
    [1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 7.0, 10.0].map(at).into_iter().fold(f64::MIN, f64::max)
}

/// The ranker of all the examples, and that of `training` alone. Nothing in the second has seen
/// `held_out`: the prefilter and the settings come from `training`.
pub(crate) fn learn(
    training: &[Example],
    held_out: &[Example],
    options: &Options,
    counter: &ProgressCounter,
) -> [Ranker; 2] {
    let (seed, decisions) = (options.seed, (training.len() + held_out.len()) as u64);
    counter.advance(Stage::Measuring, 0);
    let prefilter = fit_prefilter(training, seed);
    let [seen, unseen] = [training, held_out].map(|part| queries(&prefilter, part, counter));
    let trial: Vec<_> = seen.iter().collect();
    let whole: Vec<_> = seen.iter().chain(&unseen).collect();
    let (mut practice, mut validation) = (Vec::new(), Vec::new());
    for (index, stretch) in trial.chunks(STRETCH).enumerate() {
        let part = if index % 5 == 2 { &mut validation } else { &mut practice };
        part.extend(stretch.iter().copied());
    }

    let prior = prior::weights(prefilter.reads_preview);
    let fit = |queries: &[&Query], cost, stage| {
        let svms = Svms::fit(queries, &prior, cost, seed);
        counter.advance(stage, FITTING * decisions);
        svms
    };
    let tried: Vec<_> = COSTS
        .par_iter()
        .map(|cost| fit(&practice, *cost, Stage::Choosing))
        .map(|svms| (log_likelihood(&svms, &validation), svms))
        .collect();
    let best = best_by(0..COSTS.len(), |index| tried[index].0).unwrap_or(0);
    let (whole_svms, trial_svms) = rayon::join(
        || fit(&whole, COSTS[best], Stage::Fitting),
        || fit(if held_out.is_empty() { &[] } else { &trial }, COSTS[best], Stage::Fitting),
    );

    let grow = |queries: &[&Query], validation: &[&Query], svms: &Svms, trees| {
        let grown = std::cell::Cell::new(0);
        let forest = Forest::grow(queries, validation, svms, trees, seed, &|| {
            grown.set(grown.get() + 1);
            counter.advance(Stage::Fitting, GROWING * decisions);
        });
        counter.advance(Stage::Fitting, GROWING * decisions * (MOST_TREES as u64 - grown.get()));
        forest
    };
    // The trial's trees are those that found the number of trees, and so have not seen the validation decisions.
    let trial_forest = (options.method == Method::Boost)
        .then(|| grow(&practice, &validation, &tried[best].1, MOST_TREES));
    let whole_forest =
        trial_forest.as_ref().map(|forest| grow(&whole, &[], &whole_svms, forest.0.len()));

    let trial_svms = if trial_forest.is_some() { tried[best].1.clone() } else { trial_svms };
    let finish = |svms, forest, examples: &[Example]| {
        let safe_fullness = prior::safe_fullness(examples.iter().map(|it| &it.decision.game.board));
        let ranker =
            Ranker { prefilter: prefilter.clone(), svms, forest, safe_fullness, attack_bias: 0.0 };
        let attack_bias = attack_bias::calibrate(&ranker, examples, seed);
        counter.advance(Stage::Calibrating, CALIBRATING);
        Ranker { attack_bias, ..ranker }
    };
    [
        finish(whole_svms, whole_forest, &[training, held_out].concat()),
        finish(trial_svms, trial_forest, if held_out.is_empty() { &[] } else { training }),
    ]
}
