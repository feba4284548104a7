//! Single games, as the studies measure them.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stackbout_bots::{Bot, BotError, BotFactory, play};
use stackbout_engine::{Game, Preset, Rules, Spin, Streak, match_seed};

use crate::measured::Measured;

pub(crate) const CLEARS: [&str; 4] = ["1 row", "2 rows", "3 rows", "4 rows"];

/// One game.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Played {
    pub(crate) pieces: u64,
    /// Scaled by the level.
    pub(crate) score: u64,
    /// How often one, two, three and four rows cleared.
    pub(crate) clears: [u64; 4],
    pub(crate) lost: bool,
}

impl Played {
    pub(crate) fn of(bot: &mut dyn Bot, rules: Rules, seed: u64) -> Result<Self, BotError> {
        let (mut clears, mut lines) = ([0; 4], 0);
        let mut count = |now: u64| {
            if let cleared @ 1..=4 = now - std::mem::replace(&mut lines, now) {
                clears[cleared as usize - 1] += 1;
            }
        };
        let ended = play(rules, seed, &mut [bot], |view, _| count(view.game().tally.lines))?;
        let Game { tally, board, .. } = &ended.games()[0];
        count(tally.lines);
        Ok(Self { pieces: tally.pieces, score: tally.score, clears, lost: board.overflows() })
    }

    /// The games of a run, on rayon's current pool.
    pub(crate) fn many(
        bot: &dyn BotFactory,
        rules: Rules,
        games: u64,
        seed: u64,
    ) -> Result<Vec<Self>, BotError> {
        let game =
            |bot: &mut Box<dyn Bot>, index| Self::of(&mut **bot, rules, match_seed(seed, index));
        (0..games).into_par_iter().map_init(|| bot.build(), game).collect()
    }

    pub(crate) fn lines(&self) -> u64 {
        (1..).zip(self.clears).map(|(rows, count)| rows * count).sum()
    }

    /// The score if every clear had been on level 0.
    pub(crate) fn base_score(&self) -> u64 {
        let rules = Preset::Classic.rules();
        let points = |rows| rules.points(&Streak::default().clear(rows, Spin::None, false), 0);
        (1..).zip(self.clears).map(|(rows, count)| points(rows) * count).sum()
    }
}

pub(crate) fn mean(games: &[Played], of: impl Fn(&Played) -> u64) -> Measured {
    Measured::mean(games.iter().map(|game| of(game) as f64))
}

pub(crate) fn percent_lost(games: &[Played]) -> f64 {
    mean(games, |it| 100 * u64::from(it.lost)).value
}

/// The percentage of all the games' lines that were cleared one, two, three and four at a time.
pub(crate) fn shares(games: &[Played]) -> [f64; 4] {
    let lines = games.iter().map(Played::lines).sum::<u64>().max(1) as f64;
    [1, 2, 3, 4].map(|rows| {
        100.0 * games.iter().map(|it| rows * it.clears[rows as usize - 1]).sum::<u64>() as f64
            / lines
    })
}
