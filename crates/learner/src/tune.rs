//! Searching for weights by playing games with them.

mod checkpoint;
mod constraint;
mod evolution;
mod trial;

use std::sync::Arc;

use stackbout_bots::{BotError, BotFactory, BotSpec, Feature, FeatureSet, Weights};
use stackbout_engine::match_seed;

pub use self::checkpoint::TuningCheckpoint;
pub use self::constraint::SimilarityConstraint;
pub use self::evolution::{Evolution, Generation, Optimiser, OptimiserConfig};
pub use self::trial::{Estimate, Objective, Trial};

/// What the weights are for.
pub enum Target {
    /// A linear player, which starts from these weights and keeps this search.
    Linear(BotSpec),
    /// They change an imitator's choices, as far as its constraint allows.
    Imitator(SimilarityConstraint),
}

impl Target {
    /// The features to tune if none are named.
    pub fn usual_features(&self, optimiser: Optimiser) -> FeatureSet {
        match self {
            Self::Linear(spec) if spec.weights.iter().next().is_some() => spec.weights.features(),
            Self::Linear(_) if optimiser == Optimiser::Genetic => FeatureSet::TETNET,
            Self::Linear(_) => FeatureSet::DELLACHERIE,
            Self::Imitator(_) => {
                FeatureSet::BCTS.with(Feature::Single).with(Feature::Quad).with(Feature::ReadyRows)
            }
        }
    }
}

/// A search for the weights of some features that do best in a trial.
pub struct Tuner {
    pub features: FeatureSet,
    pub target: Target,
    pub trial: Trial,
    /// How many games each candidate plays. Those of one generation have the same seeds.
    pub games: u64,
}

impl Tuner {
    pub fn begin(&self, config: OptimiserConfig) -> Evolution {
        let start = self.features.iter().map(|feature| match &self.target {
            Target::Linear(spec) => spec.weights[feature],
            Target::Imitator(_) => 0.0,
        });
        Evolution::new(config, start.collect())
    }

    /// A feature that is not tuned keeps the weight that it started with.
    pub fn weights(&self, genes: &[f32]) -> Weights {
        let tuned = self.features.iter().zip(genes.iter().copied());
        match &self.target {
            Target::Linear(spec) => spec.weights.iter().chain(tuned).collect(),
            Target::Imitator(_) => tuned.collect(),
        }
    }

    /// The bot that these genes make. It does not plan, which would be far too slow.
    pub fn player(&self, genes: &[f32]) -> Arc<dyn BotFactory> {
        let weights = self.weights(genes);
        match &self.target {
            Target::Linear(spec) => BotSpec { weights, plan: None, ..*spec }.factory(),
            Target::Imitator(constraint) => Arc::new(constraint.adjust(&weights).imitator()),
        }
    }

    /// Plays one generation on rayon's current pool. `progress` is called for each candidate.
    pub fn step(
        &self,
        evolution: &mut Evolution,
        progress: &(dyn Fn() + Sync),
    ) -> Result<(), BotError> {
        evolution.step(|genes, seed| {
            let fitness = self.trial.fitness(&*self.player(genes), self.games, seed);
            progress();
            fitness
        })
    }

    /// Plays all the generations.
    pub fn run(&self, config: OptimiserConfig) -> Result<Evolution, BotError> {
        let mut evolution = self.begin(config);
        while !evolution.is_over() {
            self.step(&mut evolution, &|| ())?;
        }
        Ok(evolution)
    }

    /// The weights file or model that these genes make, and a model's similarity in fresh games.
    pub fn file(&self, genes: &[f32], seed: u64) -> Result<(Vec<u8>, Option<f64>), BotError> {
        let weights = self.weights(genes);
        match &self.target {
            Target::Linear(spec) => Ok((BotSpec { weights, ..*spec }.to_string().into(), None)),
            Target::Imitator(constraint) => {
                let model = constraint.adjust(&weights);
                Ok((model.to_bytes(), Some(constraint.measure(&model, &self.trial, seed)?)))
            }
        }
    }

    /// The seed of games that no generation of a run has played.
    pub fn fresh_seed(run_seed: u64) -> u64 {
        match_seed(run_seed, 0)
    }
}

#[cfg(test)]
mod tests {
    use stackbout_bots::Random;

    use super::*;
    use crate::testing::rules;

    fn tuner(features: FeatureSet, objective: Objective, changes: &str) -> Tuner {
        let target = Target::Linear(Weights::from_iter([]).into());
        let opponent = (objective == Objective::Wins).then(|| Arc::new(Random::default()) as _);
        let opponents = Vec::from_iter(opponent);
        Tuner {
            features,
            target,
            trial: Trial::new(rules(changes), objective, opponents),
            games: 2,
        }
    }

    #[test]
    fn both_optimisers_learn_to_clear_lines() {
        for (optimiser, features) in [
            (Optimiser::CrossEntropy, FeatureSet::DELLACHERIE),
            (Optimiser::Genetic, FeatureSet::TETNET),
        ] {
            let tuner = tuner(features, Objective::Lines, "max_pieces=200");
            let evolution =
                tuner.run(OptimiserConfig { generations: 8, ..optimiser.defaults(1) }).unwrap();
            let fresh = tuner.trial.estimate(&*tuner.player(evolution.best()), 20, 99, &|| ());
            // 200 pieces fill 80 rows.
            assert!(fresh.unwrap().mean > 70.0, "{optimiser}");
            assert!(evolution.history()[0].mean < 20.0);
        }
    }

    #[test]
    fn wins_are_counted_from_either_seat() {
        let trial = tuner(FeatureSet::DT, Objective::Wins, "").trial;
        assert_eq!(trial.estimate(&Weights::BCTS, 10, 1, &|| ()).unwrap().mean, 1.0);
        let strong = Trial::new(rules(""), Objective::Wins, vec![Arc::new(Weights::BCTS)]);
        assert_eq!(strong.estimate(&Random::default(), 10, 1, &|| ()).unwrap().mean, 0.0);
    }
}
