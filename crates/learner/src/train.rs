use std::sync::Arc;

use rayon::prelude::*;
use stackbout_engine::{Name, Piece};

use crate::episode::Example;
use crate::imitator::Policy;
use crate::paper::{self, Dataset};
use crate::progress::ProgressCounter;
use crate::similarity::{BATCH, compare};
use crate::split::Parts;
use crate::{
    Agreement, Episode, Imitator, Method, Model, Options, Progress, Source, Split, Stage, rank,
};

/// A model, and how close to its teacher it can be expected to play.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trained {
    /// It has learned from all the decisions, the held-out ones included.
    pub model: Model,
    /// `trained_on` plus `held_out`.
    pub decisions: usize,
    /// The decisions that the measured model learned from.
    pub trained_on: usize,
    pub held_out: usize,
    /// Of a second model on the held-out decisions, which it never saw.
    pub similarity: Option<f64>,
    pub split: Split,
}

/// Why nothing can be learned from some episodes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TrainError {
    #[error("the games hold no placements; record a game in which pieces are played")]
    NoDecisions,
    #[error(
        "{} is {} columns wide and {} is {}, but a model plays one width; train on each apart",
        one.0, one.1, other.0, other.1
    )]
    MixedWidths { one: (Name, usize), other: (Name, usize) },
    #[error(
        "the piece {piece} has too few examples: {found}, and {needed} are needed (tucks and \
         losing placements do not count); add more or longer games"
    )]
    TooFewExamples { piece: Piece, found: usize, needed: usize },
    #[error("{0}")]
    Bot(#[from] stackbout_bots::BotError),
    #[error("the SVM for the piece {piece} could not be fitted ({cause}); try another seed")]
    Fit { piece: Piece, cause: String },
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
    let width = common_width(
        &played
            .iter()
            .copied()
            .chain(recalled.iter().filter(|_| !played.is_empty()))
            .collect::<Vec<_>>(),
    )?;
    let Parts { split, mut training, held_out } =
        Parts::of(episodes, options.held_out, options.seed);
    let trained_on = training.len();
    training.extend(recalled.iter().flat_map(Episode::examples));

    let comparing = COMPARING * held_out.len() as u64;
    let (policies, counter) = if options.method == Method::Paper {
        let whole = Dataset::new(training.iter().chain(&held_out).copied());
        let is_dealt = |piece: &Piece| played.iter().any(|it| it.rules.pieces.contains(*piece));
        whole.require(Piece::ALL.into_iter().filter(is_dealt))?;
        let trial = Dataset::new(training.iter().copied().filter(|_| !held_out.is_empty()));
        let counter = ProgressCounter::new(whole.work() + trial.work() + comparing, progress);
        (
            paper::learn([&whole, &trial], options, &counter)?
                .map(|paper| Policy::Paper(Box::new(paper))),
            counter,
        )
    } else {
        let counter = ProgressCounter::new(
            rank::work(training.len() + held_out.len(), options) + comparing,
            progress,
        );
        (
            rank::learn(&training, &held_out, options, &counter)
                .map(|ranker| Policy::Ranker(ranker.into())),
            counter,
        )
    };
    let [whole, trial] =
        policies.map(|policy| Imitator { width, policy: Arc::new(policy), adjustment: None });
    Ok(Trained {
        model: Model { sources: played.into_iter().map(Source::of).collect(), imitator: whole },
        decisions: trained_on + held_out.len(),
        trained_on,
        held_out: held_out.len(),
        similarity: agreement(&trial, &held_out, &|done| {
            counter.advance(Stage::Comparing, COMPARING * done)
        })
        .similarity(),
        split,
    })
}

fn common_width(episodes: &[&Episode]) -> Result<usize, TrainError> {
    let mut widths = episodes.iter().map(|it| (it.name.clone(), it.rules.size.width()));
    let one = widths.next().ok_or(TrainError::NoDecisions)?;
    match widths.find(|other| other.1 != one.1) {
        Some(other) => Err(TrainError::MixedWidths { one, other }),
        None => Ok(one.1),
    }
}

/// An imitator remembers nothing between turns, so even one game can be shared among threads.
pub(crate) fn agreement(
    imitator: &Imitator,
    examples: &[Example],
    compared: &(dyn Fn(u64) + Sync),
) -> Agreement {
    let compare_batch = |batch: &[Example]| {
        let (mut imitator, miss) =
            (imitator.clone(), Agreement { decisions: 1, ..Agreement::default() });
        compared(batch.len() as u64);
        // A piece that only the held-out games have is a miss, not a failure.
        batch
            .iter()
            .map(|example| compare(&mut imitator, *example).unwrap_or(miss))
            .sum::<Agreement>()
    };
    examples.par_chunks(BATCH).map(compare_batch).sum()
}

#[cfg(test)]
mod tests;
