//! Two ways to improve a list of numbers, given only a noisy measure of how good a list is.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stackbout_bots::{normal, ranked};
use stackbout_engine::{Stream, match_seed, word_enum};

word_enum! {
    /// How the next generation comes from the last.
    #[derive(Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case")]
    pub enum Optimiser {
        /// Szita and Lőrincz's noisy cross-entropy: candidates are drawn around the elite's mean.
        CrossEntropy = "cross-entropy",
        /// TetNet's: the fittest lives on, and the others are children of two of the elite.
        Genetic = "genetic",
    }
}

impl Optimiser {
    /// The settings of Sibert, Speicher and Gray, with noise added, and those of TetNet.
    pub fn defaults(self, seed: u64) -> OptimiserConfig {
        let (population, elite, generations, deviation, noise) = match self {
            Self::CrossEntropy => (100, 10, 80, 10.0, 4.0),
            Self::Genetic => (50, 25, 40, 0.5, 0.0),
        };
        OptimiserConfig { optimiser: self, population, elite, generations, deviation, noise, seed }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OptimiserConfig {
    pub optimiser: Optimiser,
    pub population: usize,
    /// How many of the fittest the next generation comes from.
    pub elite: usize,
    pub generations: usize,
    /// How far the first candidates lie from the start.
    pub deviation: f64,
    /// Added to cross-entropy's variances, so that they do not shrink too soon. It fades to
    /// nothing over the first three quarters of the generations.
    pub noise: f64,
    pub seed: u64,
}

/// Cross-entropy stops when no gene varies among the elite by more than this share of the first
/// variance. With a deviation of 10, that is the published 0.01.
const CONVERGED: f64 = 1e-4;
/// One gene in so many mutates, by up to this share of the deviation.
const MUTATION: (usize, f64) = (20, 0.4);

/// The fitness of one generation's candidates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    /// From 1.
    pub generation: usize,
    pub best: f64,
    pub elite: f64,
    pub mean: f64,
    /// The largest variance of a gene among the elite.
    pub variance: f64,
}

/// A search between two generations. Stored and read again, it continues exactly as it would have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evolution {
    #[serde(rename = "breeding")]
    config: OptimiserConfig,
    /// The result so far: the elite's mean, or the fittest genome.
    best: Vec<f32>,
    /// The last generation's, the fittest first.
    elite: Vec<Vec<f32>>,
    history: Vec<Generation>,
}

impl Evolution {
    pub fn new(config: OptimiserConfig, start: Vec<f32>) -> Self {
        Self { config, best: start, elite: Vec::new(), history: Vec::new() }
    }

    pub fn best(&self) -> &[f32] {
        &self.best
    }

    pub fn history(&self) -> &[Generation] {
        &self.history
    }

    /// Whether it is a later state of the search `start`. One from a file may be anything.
    pub fn continues(&self, start: &Self) -> bool {
        let is_sound = |genes: &Vec<f32>| genes.len() == start.best.len();
        self.config == start.config && self.elite.iter().chain([&self.best]).all(is_sound)
    }

    pub fn has_converged(&self) -> bool {
        let limit = CONVERGED * self.config.deviation.powi(2);
        self.config.optimiser == Optimiser::CrossEntropy
            && self.history.last().is_some_and(|last| last.variance < limit)
    }

    pub fn is_over(&self) -> bool {
        self.history.len() >= self.config.generations || self.has_converged()
    }

    /// The mean and the variance of a gene among the elite.
    fn spread(&self, gene: usize) -> (f64, f64) {
        let values = || self.elite.iter().map(|genes| f64::from(genes[gene]));
        let mean = mean(values());
        (mean, self::mean(values().map(|value| (value - mean).powi(2))))
    }

    fn candidates(&self, chance: &mut Stream) -> Vec<Vec<f32>> {
        let OptimiserConfig { optimiser, population, generations, deviation, noise, .. } =
            self.config;
        let either_way = |chance: &mut Stream| chance.below(2_000_001) as f64 / 1e6 - 1.0;
        let fade = (1.0 - self.history.len() as f64 / (0.75 * generations as f64)).max(0.0);
        let deviations: Vec<f64> = (0..self.best.len())
            .map(|gene| match self.elite.is_empty() {
                true => deviation,
                false => (self.spread(gene).1 + noise * fade).sqrt(),
            })
            .collect();
        let mut candidate = || {
            let parents = [(); 2].map(|()| self.elite.get(chance.below(self.elite.len())));
            let gene = |gene: usize| match (optimiser, parents[chance.below(2)]) {
                (Optimiser::CrossEntropy, _) => {
                    self.best[gene] + (deviations[gene] * normal(chance)) as f32
                }
                (Optimiser::Genetic, None) => {
                    self.best[gene] + (deviation * either_way(chance)) as f32
                }
                (Optimiser::Genetic, Some(parent)) if chance.below(MUTATION.0) == 0 => {
                    parent[gene] + (MUTATION.1 * deviation * either_way(chance)) as f32
                }
                (Optimiser::Genetic, Some(parent)) => parent[gene],
            };
            (0..self.best.len()).map(gene).collect()
        };
        let survivor = self.elite.iter().take(usize::from(optimiser == Optimiser::Genetic));
        let children = std::iter::repeat_with(&mut candidate);
        survivor.cloned().chain(children).take(population).collect()
    }

    /// Judges one generation, on rayon's current pool. `fitness` also gets the generation's seed.
    pub(crate) fn step<E: Send>(
        &mut self,
        fitness: impl Fn(&[f32], u64) -> Result<f64, E> + Sync,
    ) -> Result<(), E> {
        let generation = self.history.len() + 1;
        let seed = match_seed(self.config.seed, generation as u64);
        let candidates = self.candidates(&mut Stream::new(seed, 0));
        let judged = candidates
            .into_par_iter()
            .with_max_len(1)
            .map(|genes| fitness(&genes, seed).map(|fitness| ((genes, fitness), fitness)));
        let mut judged = ranked(judged.collect::<Result<Vec<_>, E>>()?);
        let all = mean(judged.iter().map(|it| it.1));
        judged.truncate(self.config.elite.max(1));
        let (elite, fitnesses): (_, Vec<f64>) = judged.into_iter().unzip();
        self.elite = elite;

        let spreads: Vec<_> = (0..self.best.len()).map(|gene| self.spread(gene)).collect();
        self.best = match (self.config.optimiser, self.elite.first()) {
            (Optimiser::Genetic, Some(fittest)) => fittest.clone(),
            _ => spreads.iter().map(|(mean, _)| *mean as f32).collect(),
        };
        self.history.push(Generation {
            generation,
            best: fitnesses.first().copied().unwrap_or_default(),
            elite: mean(fitnesses.into_iter()),
            mean: all,
            variance: spreads.iter().map(|(_, variance)| *variance).fold(0.0, f64::max),
        });
        Ok(())
    }
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len().max(1);
    values.sum::<f64>() / count as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn climb(config: OptimiserConfig) -> Evolution {
        let mut evolution = Evolution::new(config, vec![0.0; 2]);
        let near_the_peak = |genes: &[f32], _| {
            Ok::<_, ()>(-f64::from((genes[0] - 0.4).powi(2) + (genes[1] + 0.7).powi(2)))
        };
        while !evolution.is_over() {
            evolution.step(near_the_peak).unwrap();
        }
        evolution
    }

    #[test]
    fn cross_entropy_stops_when_the_elite_agree() {
        let evolution =
            climb(OptimiserConfig { noise: 0.0, ..Optimiser::CrossEntropy.defaults(1) });
        let (last, earlier) = evolution.history().split_last().unwrap();
        assert!(last.variance < 0.01 && earlier.iter().all(|it| it.variance >= 0.01));
        assert!(last.generation < 10 && last.elite > -0.05, "{last:?}");
        assert!(climb(Optimiser::CrossEntropy.defaults(1)).history().len() > 40, "noise delays it");
    }

    #[test]
    fn the_fittest_genome_is_never_lost_and_mutation_leaves_the_first_range() {
        let evolution = climb(Optimiser::Genetic.defaults(1));
        assert!(evolution.history().is_sorted_by(|a, b| a.best <= b.best));
        assert!((evolution.best()[1] + 0.7).abs() < 0.05, "{:?}", evolution.best());
    }
}
