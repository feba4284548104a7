//! The games by which a candidate is judged.

use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;
use stackbout_bots::{Bot, BotError, BotFactory, play};
use stackbout_engine::{Game, Rules, View, match_seed, winner, word_enum};

word_enum! {
    /// What a game is worth.
    pub enum Objective {
        Lines = "lines",
        Score = "score",
        /// Attack rows earned in a single game.
        Attack = "attack",
        /// 1 for winning a duel, and a half for a draw.
        Wins = "wins",
    }
}

/// A mean and its standard error.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub mean: f64,
    pub error: f64,
}

impl Estimate {
    pub fn of(values: &[f64]) -> Self {
        let count = values.len().max(1) as f64;
        let mean = values.iter().sum::<f64>() / count;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self { mean, error: (squares / count / (count - 1.0).max(1.0)).sqrt() }
    }
}

/// Rules, and what counts under them.
#[derive(Clone)]
pub struct Trial {
    rules: Rules,
    objective: Objective,
    /// Met in turn. Empty for single games.
    opponents: Vec<Arc<dyn BotFactory>>,
}

/// A duel's rounds shift its fitness by less than this, towards slow losses and quick wins.
/// Otherwise candidates that all lose, or all win, could not be told apart.
const TIE_BREAK: f64 = 0.25;

impl Trial {
    /// `opponents` are for [`Objective::Wins`].
    pub fn new(rules: Rules, objective: Objective, opponents: Vec<Arc<dyn BotFactory>>) -> Self {
        Self { rules, objective, opponents }
    }

    /// Plays game `index` of a run, and returns the bot's side of it. `watch` sees its turns.
    pub(super) fn game(
        &self,
        bot: &mut dyn Bot,
        (seed, index): (u64, u64),
        mut watch: impl FnMut(&View),
    ) -> Result<(Game, f64), BotError> {
        let opponent = self.opponents.get(index as usize % self.opponents.len().max(1));
        let mut opponent = opponent.map(|factory| factory.build());
        let mut bots: Vec<&mut dyn Bot> = vec![bot];
        bots.extend(opponent.as_mut().map(|it| &mut **it as &mut dyn Bot));
        let ended = play(self.rules, match_seed(seed, index), &mut bots, |view, _| {
            if view.seat() == 0 {
                watch(view);
            }
        })?;
        let own = &ended.games()[0];
        let worth = match self.objective {
            Objective::Lines => own.tally.lines as f64,
            Objective::Score => own.tally.score as f64,
            Objective::Attack => own.tally.attack as f64,
            Objective::Wins => winner(ended.games()).map_or(0.5, |seat| f64::from(seat == 0)),
        };
        Ok((own.clone(), worth))
    }

    pub(super) fn fitness(
        &self,
        bot: &dyn BotFactory,
        games: u64,
        seed: u64,
    ) -> Result<f64, BotError> {
        let (mut bot, mut sum) = (bot.build(), 0.0);
        for index in 0..games {
            let (game, worth) = self.game(&mut *bot, (seed, index), |_| ())?;
            let length = game.tally.pieces as f64 / (game.tally.pieces as f64 + 300.0);
            sum += match self.objective {
                Objective::Wins => worth + TIE_BREAK * length * (1.0 - 2.0 * worth),
                _ => worth,
            };
        }
        Ok(sum / games.max(1) as f64)
    }

    /// The objective over some games, on rayon's current pool. `progress` is called for each.
    pub fn estimate(
        &self,
        bot: &dyn BotFactory,
        games: u64,
        seed: u64,
        progress: &(dyn Fn() + Sync),
    ) -> Result<Estimate, BotError> {
        let worth = |bot: &mut Box<dyn Bot>, index| {
            self.game(&mut **bot, (seed, index), |_| ()).map(|it| it.1).inspect(|_| progress())
        };
        let worths = (0..games).into_par_iter().map_init(|| bot.build(), worth);
        Ok(Estimate::of(&worths.collect::<Result<Vec<_>, _>>()?))
    }
}
