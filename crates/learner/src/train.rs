use std::sync::Arc;

use stackbout_engine::Piece;

use crate::imitator::Policy;
use crate::paper::{self, Dataset};
use crate::progress::ProgressCounter;
use crate::similarity::agreement;
use crate::split::Parts;
use crate::{
    Episode, Imitator, Method, Model, Options, Progress, Source, Split, Stage, TrainError, rank,
};

/// A model, and how close to its teacher it can be expected to play.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trained {
    /// It has learned from all the decisions, the held-out ones included.
    pub model: Model,
    pub decisions: usize,
    pub held_out: usize,
    /// Of a second model on the held-out decisions, which it never saw.
    pub similarity: Option<f64>,
    pub split: Split,
}

/// The work of comparing one decision, in the units of [`Dataset::work`].
const COMPARING: u64 = 60;

/// Learns to play like the episodes' players, on rayon's current pool. The result does not depend
/// on the number of threads.
///
/// If anything is held out, two models are fitted: one without the held-out decisions, to measure
/// the similarity, and one on everything, which is returned. Play is too scarce to throw away.
pub fn train(
    episodes: &[Episode],
    options: &Options,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Trained, TrainError> {
    fit(episodes, &[], options, progress)
}

/// [`train`], with `recalled` as further examples that are never held out and are no sources.
pub(crate) fn fit(
    episodes: &[Episode],
    recalled: &[Episode],
    options: &Options,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Trained, TrainError> {
    let played: Vec<_> = episodes.iter().filter(|episode| !episode.decisions.is_empty()).collect();
    let first = played.first().ok_or(TrainError::NoDecisions)?;
    let width = first.rules.size.width();
    if let Some(other) =
        played.iter().copied().chain(recalled).find(|it| it.rules.size.width() != width)
    {
        let [one, other] = [*first, other].map(|it| (it.name.clone(), it.rules.size.width()));
        return Err(TrainError::MixedWidths { one, other });
    }
    let Parts { split, mut training, held_out } =
        Parts::of(episodes, options.held_out, options.seed);
    let decisions = training.len() + held_out.len();
    training.extend(recalled.iter().flat_map(Episode::examples));

    let comparing = COMPARING * held_out.len() as u64;
    let (policies, counter) = if options.method == Method::Paper {
        let whole = Dataset::new(training.iter().chain(&held_out).copied());
        let is_dealt = |piece: &Piece| played.iter().any(|it| it.rules.pieces.contains(*piece));
        whole.require(Piece::ALL.into_iter().filter(is_dealt))?;
        let measured = if held_out.is_empty() { &[][..] } else { &training };
        let trial = Dataset::new(measured.iter().copied());
        let counter = ProgressCounter::new(whole.work() + trial.work() + comparing, progress);
        let papers = paper::learn([&whole, &trial], options, &counter)?;
        (papers.map(|paper| Policy::Paper(paper.into())), counter)
    } else {
        let work = rank::work(training.len() + held_out.len(), options);
        let counter = ProgressCounter::new(work + comparing, progress);
        let rankers = rank::learn(&training, &held_out, options, &counter);
        (rankers.map(|ranker| Policy::Ranker(ranker.into())), counter)
    };
    let compared = |done| counter.advance(Stage::Comparing, COMPARING * done);
    let [whole, trial] =
        policies.map(|policy| Imitator { width, policy: Arc::new(policy), adjustment: None });
    Ok(Trained {
        model: Model { sources: played.into_iter().map(Source::of).collect(), imitator: whole },
        decisions,
        held_out: held_out.len(),
        similarity: agreement(&trial, &held_out, &compared).similarity(),
        split,
    })
}

#[cfg(test)]
mod tests;
