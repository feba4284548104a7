//! Learning by self-play. The network learns by TD(λ) what the search goes on to earn, and the
//! policy learns to guess the search's choice. A seed gives the same model on every machine.

mod learner;
mod self_play;

use stackbout_engine::{Overflow, Rules, Stream, match_seed};

use self::learner::{BATCH, Learner, Sample};
use self::self_play::SelfPlay;
use crate::model::Model;

/// The placements between two updates of the model that plays.
const ROUND: usize = 2048;
/// How often a sample is learned from, on average.
const REUSE: usize = 6;
const REPORTS: usize = 10;

#[derive(Clone, Debug)]
pub struct Training {
    /// Where garbage may not push the stack above the top, every other game lets it.
    pub rules: Rules,
    pub placements: usize,
    /// For each placement.
    pub nodes: usize,
    /// The learning rate at the start and at the end.
    pub rates: [f32; 2],
    pub seed: u64,
}

/// Sums over the games since the last report.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub placements: usize,
    pub attack: u64,
    pub top_outs: usize,
}

impl Training {
    /// Goes on from a model, or starts from random weights.
    pub fn run(&self, from: Option<Model>, mut report: impl FnMut(Progress)) -> Model {
        let mut stream = Stream::new(self.seed, 0);
        let mut model = from.unwrap_or_else(|| learner::random_model(&mut stream));
        let mut learner = Learner::new(&model);
        let mut self_play = SelfPlay::new(self.nodes, Stream::new(self.seed, 1));
        // The latest samples. Old ones tell of a weaker player.
        let capacity = (self.placements / 5).clamp(4 * ROUND, 1 << 20);
        let (mut samples, mut fresh, mut oldest) = (Vec::<Sample>::new(), Vec::new(), 0);
        let (mut placed, mut games, mut progress) = (0, 0, Progress::default());
        while placed < self.placements {
            let before = progress.placements;
            while progress.placements < before + ROUND {
                let (rules, seed) = (self.rules_of(games), match_seed(self.seed, games));
                self_play.duel(&mut model, rules, seed, &mut fresh, &mut progress);
                games += 1;
            }
            placed += progress.placements - before;
            let batches = REUSE * fresh.len() / BATCH;
            for sample in fresh.drain(..) {
                if samples.len() < capacity {
                    samples.push(sample);
                } else {
                    samples[oldest] = sample;
                    oldest = (oldest + 1) % capacity;
                }
            }
            let done = (placed as f32 / self.placements as f32).min(1.0);
            let rate = self.rates[0] + done * (self.rates[1] - self.rates[0]);
            // The first few games would be learned by heart.
            if samples.len() >= capacity / 4 {
                for _ in 0..batches {
                    let batch = [(); BATCH].map(|()| samples[stream.below(samples.len())]);
                    learner.learn(&batch, rate);
                }
                model.network = learner.network();
            }
            if progress.placements >= self.placements / REPORTS || placed >= self.placements {
                report(std::mem::take(&mut progress));
            }
        }
        model
    }

    fn rules_of(&self, game: u64) -> Rules {
        let mut rules = self.rules;
        // Before sudden death, of which the network sees nothing.
        rules.max_pieces = 300.try_into().ok();
        if game % 2 == 1 {
            rules.overflow = Overflow::BlockOut;
        }
        rules
    }
}
