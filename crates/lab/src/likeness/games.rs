//! The games that the study has bots play.

use std::sync::Arc;

use anyhow::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stackbout_arena::{MatchConfig, duels, record_one};
use stackbout_bots::BotFactory;
use stackbout_engine::{Name, Preset, Rules, match_seed};
use stackbout_imitate::{Figure, Figures};
use stackbout_learner::wilson;
use stackbout_record::Recording;

use super::Teacher;
use crate::measured::Measured;

/// Where a game is cut.
pub(super) const MAX_PIECES: u64 = 2000;

pub(super) fn limited(preset: Preset) -> Rules {
    let mut rules = preset.rules();
    rules.max_pieces = MAX_PIECES.try_into().ok();
    rules
}

/// The value of each of [`Figure::ALL`] in some play.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Summary([Option<f64>; Figure::ALL.len()]);

impl Summary {
    pub(super) fn of(figures: &Figures) -> Self {
        Self(Figure::ALL.map(|figure| figures.get(figure)))
    }

    pub(super) fn get(&self, figure: Figure) -> Option<f64> {
        Figure::ALL.into_iter().zip(self.0).find(|it| it.0 == figure)?.1
    }
}

/// A percentage, with Wilson's interval.
pub(super) fn percent(hits: f64, trials: f64) -> Measured {
    let interval = wilson(hits, trials).map(|ends| ends.map(|end| 100.0 * end));
    Measured { value: 100.0 * hits / trials.max(1.0), interval }
}

/// The percentage of duels that the first bot wins. A draw is half a win.
pub(super) fn wins(
    one: impl BotFactory + 'static,
    other: impl BotFactory + 'static,
    rules: Rules,
    (games, seed): (u64, u64),
) -> Result<Measured> {
    let bots = [("one", Arc::new(one) as _), ("other", Arc::new(other) as _)];
    let first = &duels(bots, games, MatchConfig::new(rules, seed), &|| ())?[0];
    Ok(percent(first.wins as f64 + first.draws as f64 / 2.0, first.games as f64))
}

impl Teacher {
    /// One of this teacher's games, with `bot` in its place in seat 0.
    pub fn record(&self, bot: &dyn BotFactory, seed: u64) -> Result<Recording> {
        let mut players = vec![(Name::lossy(self.name), bot.build())];
        players.extend(self.duels().then(|| (Name::lossy("opponent"), self.build())));
        Ok(record_one(players, self.rules, seed)?)
    }

    /// The figures of `bot` over such games, on rayon's current pool.
    pub fn figures(&self, bot: &dyn BotFactory, (games, seed): (u64, u64)) -> Result<Figures> {
        let game = |index| {
            let recording = self.record(bot, match_seed(seed, index))?;
            let own: Vec<_> = recording.decisions().filter(|it| it.seat == 0).collect();
            Ok(Figures::of_game(&self.rules, &own))
        };
        (0..games).into_par_iter().map(game).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_teacher_has_a_style_of_its_own_and_dies_within_some_hundreds_of_pieces() {
        let [hasty, keeper, spinner, _] = Teacher::all().map(|teacher| {
            let figures = teacher.figures(&teacher, (6, 1)).unwrap();
            let get = move |figure| figures.get(figure).unwrap();
            assert!((50.0..600.0).contains(&get(Figure::PiecesAGame)), "{}", teacher.name);
            assert!((0.5..3.0).contains(&get(Figure::Speed)), "{}", teacher.name);
            get
        });
        assert!(keeper(Figure::Quads) > hasty(Figure::Quads) + 10.0);
        assert!(spinner(Figure::TSpins) > 10.0 && spinner(Figure::Holds) > 10.0);
    }
}
