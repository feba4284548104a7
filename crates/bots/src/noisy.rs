use stackbout_engine::{Placement, Stream, View};

use crate::bot::with_all_others;
use crate::{Bot, BotError, Seating, Weights, best_placement, ranked};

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

    /// Each candidate, with its score and an error.
    fn misjudged(&mut self, view: &View) -> impl Iterator<Item = (Placement, f64)> {
        let scored = self.weights.scored_candidates(view.rules(), view.game());
        scored.into_iter().map(|(drop, score)| {
            (drop, f64::from(score) + self.deviation * normal(&mut self.noise))
        })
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
        Ok(best_placement(view, self.misjudged(view)))
    }

    fn suggestions(&mut self, view: &View) -> Result<Vec<Placement>, BotError> {
        Ok(with_all_others(view, ranked(self.misjudged(view))))
    }

    /// Without the noise.
    fn placement_scores(&mut self, view: &View) -> Option<Vec<(Placement, f64)>> {
        self.weights.placement_scores(view)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use stackbout_engine::Preset;

    use super::*;
    use crate::{Random, play};

    /// `twin` is the same bot, and is asked for suggestions where `bot` chooses.
    fn assert_suggests_its_choice_and_then_all(mut bot: impl Bot + Clone) {
        let (rules, mut twin) = (Preset::Modern.rules(), bot.clone());
        twin.start(&Seating::solo(rules, stackbout_engine::bot_seed(1, 0))).unwrap();
        let mut short = rules;
        short.max_pieces = 10.try_into().ok();
        play(short, 1, &mut [&mut bot], |view, chosen| {
            let suggested = twin.suggestions(view).unwrap();
            assert_eq!(suggested[0], chosen);
            let distinct = HashSet::<Placement>::from_iter(suggested.iter().copied());
            assert_eq!(distinct.len(), suggested.len());
            assert!(view.game().placements(&rules).iter().all(|legal| distinct.contains(legal)));
        })
        .unwrap();
    }

    #[test]
    fn bots_that_choose_by_chance_suggest_every_placement() {
        assert_suggests_its_choice_and_then_all(Noisy::new(Weights::DELLACHERIE, 5.0));
        assert_suggests_its_choice_and_then_all(Random::default());
    }
}
