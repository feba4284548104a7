//! Keeping a tuned imitator near the one that it came from.

use stackbout_bots::{BotError, FeatureSet, Features, Weights, best_by};
use stackbout_engine::View;

use super::Trial;
use crate::Model;

/// So many decisions measure a share to about 0.01.
const DECISIONS: usize = 2000;
/// Weights of this root mean square use all that is allowed. Cross-entropy's first candidates do.
const FULL_SIZE: f32 = 10.0;

/// An imitator's score of each placement that it weighed in one decision, with its features.
type Choice = Vec<(f32, Features)>;

/// An imitator, and how often at least it must still choose as it does now.
pub struct SimilarityConstraint {
    model: Model,
    similarity: f64,
    choices: Vec<Choice>,
}

impl SimilarityConstraint {
    /// Samples the imitator's decisions in the games of `trial`. Earlier tuning is undone first.
    pub fn new(
        mut model: Model,
        similarity: f64,
        trial: &Trial,
        seed: u64,
    ) -> Result<Self, BotError> {
        model.imitator.adjustment = None;
        let (imitator, mut choices) = (model.imitator(), Vec::new());
        let choice = |view: &View| {
            let measure = |(placement, score)| {
                let overflow = view.rules().overflow;
                Some((score, Features::of(FeatureSet::BOARD, view.board(), placement, overflow)?))
            };
            imitator.scores(view).into_iter().filter_map(measure).collect()
        };
        for index in 0..DECISIONS as u64 {
            let room = DECISIONS - choices.len();
            if room == 0 {
                break;
            }
            let end = choices.len() + room.min(DECISIONS / 10);
            trial.game(&mut model.imitator(), (seed, index), |view| {
                if choices.len() < end {
                    choices.push(choice(view));
                }
            })?;
        }
        Ok(Self { model, similarity, choices })
    }

    /// The imitator, adjusted in the direction of `weights`: as far as is allowed, or less if
    /// they are small. So a search that finds no good direction is not made to follow a bad one.
    pub fn adjust(&self, weights: &Weights) -> Model {
        // For each decision, the strength at which another placement overtakes the imitator's own.
        let tipping_point = |choice: &Choice| {
            let (own, own_features) = best_by(choice, |(score, _)| *score)?;
            let own_gain = own_features.weighted(weights);
            let gains =
                choice.iter().map(|(score, it)| (own - score, it.weighted(weights) - own_gain));
            gains.filter(|(_, gain)| *gain > 0.0).map(|(lead, gain)| lead / gain).reduce(f32::min)
        };
        let mut points: Vec<f32> = self.choices.iter().filter_map(tipping_point).collect();
        points.sort_by(f32::total_cmp);
        let changes = ((1.0 - self.similarity) * self.choices.len() as f64) as usize;
        let limit = points[..changes.min(points.len())].last().copied().unwrap_or(0.0);
        let squares: Vec<_> = weights.iter().map(|(_, weight)| weight * weight).collect();
        let size = (squares.iter().sum::<f32>() / squares.len().max(1) as f32).sqrt();
        let strength = limit * (size / FULL_SIZE).min(1.0);
        let mut model = self.model.clone();
        model.imitator.adjustment =
            Some(weights.iter().map(|(it, w)| (it, strength * w)).collect());
        model
    }

    /// How often `tuned` chooses as the imitator does in the imitator's own games of `trial`.
    pub fn measure(&self, tuned: &Model, trial: &Trial, seed: u64) -> Result<f64, BotError> {
        let fresh = Self::new(self.model.clone(), 1.0, trial, seed)?;
        let adjustment = tuned.imitator.adjustment;
        let agrees = |choice: &&Choice| {
            let best = |adjustment: Option<Weights>| {
                let gain =
                    |features: &Features| adjustment.map_or(0.0, |it| features.weighted(&it));
                best_by(0..choice.len(), |at| choice[at].0 + gain(&choice[at].1))
            };
            best(None) == best(adjustment)
        };
        Ok(fresh.choices.iter().filter(agrees).count() as f64 / fresh.choices.len().max(1) as f64)
    }
}
