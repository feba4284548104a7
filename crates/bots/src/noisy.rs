use stackbout_engine::{Placement, Stream, View};

use crate::{Bot, BotError, Seating, Weights, best_placement};

/// A linear player that misjudges each drop a little, and so makes mistakes of the kind that people do.
#[derive(Clone, Debug)]
pub struct Noisy {
    weights: Weights,
    deviation: f64,
    noise: Stream,
}

impl Noisy {
    /// `deviation` is that of the error in each score.
    pub fn new(weights: Weights, deviation: f64) -> Self {
        Self { weights, deviation, noise: Stream::new(0, 0) }
    }
}

/// A nearly normal number with a deviation of 1, which is the same on every machine.
pub fn normal(stream: &mut Stream) -> f64 {
    let sum: usize = (0..12).map(|_| stream.below(1001)).sum();
    sum as f64 / 1000.0 - 6.0
}

impl Bot for Noisy {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.noise = Stream::new(seating.seed, 0);
        Ok(())
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let scored = self.weights.scored_candidates(view.rules(), view.game()).into_iter();
        let noisy =
            |(drop, score)| (drop, f64::from(score) + self.deviation * normal(&mut self.noise));
        Ok(best_placement(view, scored.map(noisy)))
    }

    /// Without the noise.
    fn placement_scores(&mut self, view: &View) -> Option<Vec<(Placement, f64)>> {
        self.weights.placement_scores(view)
    }
}
