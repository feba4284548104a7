use rayon::prelude::*;
use serde::Serialize;
use stackbout_engine::{Ending, Game, Tally, match_seed};

use crate::Forfeit;
use crate::referee::{ArenaError, Ended, Entrant, MatchConfig, play};

/// How a bot did in games by itself.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SoloReport {
    pub games: u64,
    /// Games that ended at a limit rather than by topping out.
    pub games_cut: u64,
    pub mean_pieces: f64,
    pub mean_lines: f64,
    /// The standard error of `mean_lines`, from two games on.
    pub lines_error: Option<f64>,
    pub mean_score: f64,
    pub attacks_per_100_lines: f64,
    /// Placements that stood in for the bot's own.
    pub fallbacks: u64,
}

/// One of those games.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct SoloGame {
    /// From 1.
    game: u64,
    seed: u64,
    pieces: u64,
    lines: u64,
    score: u64,
    attack: u64,
    cut: bool,
}

/// Whole numbers, so that the order in which threads add them changes nothing.
#[derive(Clone, Copy, Default)]
struct Sums {
    cut: u64,
    fallbacks: u64,
    pieces: u128,
    lines: u128,
    lines_squared: u128,
    score: u128,
    attack: u128,
}

impl Sums {
    fn of(Game { tally, finish, .. }: &Game, fallbacks: u64) -> Self {
        Self {
            fallbacks,
            cut: finish.is_some_and(|finish| finish.ending == Ending::Survived).into(),
            pieces: tally.pieces.into(),
            lines: tally.lines.into(),
            lines_squared: u128::from(tally.lines).pow(2),
            score: tally.score.into(),
            attack: tally.attack.into(),
        }
    }

    fn and(self, other: Self) -> Self {
        Self {
            cut: self.cut + other.cut,
            fallbacks: self.fallbacks + other.fallbacks,
            pieces: self.pieces + other.pieces,
            lines: self.lines + other.lines,
            lines_squared: self.lines_squared + other.lines_squared,
            score: self.score + other.score,
            attack: self.attack + other.attack,
        }
    }
}

/// Plays single games on rayon's current pool. `placed` is told of placements as they are added,
/// and `ended` of each game.
pub fn solo(
    entrant: &Entrant,
    games: u64,
    conditions: &MatchConfig,
    placed: &(dyn Fn(u64) + Sync),
    ended: &(dyn Fn(SoloGame) + Sync),
) -> Result<SoloReport, ArenaError> {
    let sums = (0..games).into_par_iter().map_init(
        || entrant.factory.build(),
        |bot, index| {
            let (game, seed, names) =
                (index + 1, match_seed(conditions.seed, index), [entrant.name.clone()]);
            let Ended { games, mut forfeits, .. } =
                play(conditions, (game, seed), &names, &mut [&mut **bot], placed)?;
            if let Some(Forfeit { cause, .. }) = forfeits.pop() {
                return Err(ArenaError::Bot { label: entrant.label.clone(), cause });
            }
            let (sums, Tally { pieces, lines, score, attack, .. }) =
                (Sums::of(&games[0], bot.fallbacks()), games[0].tally);
            ended(SoloGame { game, seed, pieces, lines, score, attack, cut: sums.cut > 0 });
            Ok(sums)
        },
    );
    let sums = sums.try_reduce(Sums::default, |a, b| Ok(a.and(b)))?;
    let mean = |sum: u128| sum as f64 / games.max(1) as f64;
    let variance = (mean(sums.lines_squared) - mean(sums.lines).powi(2)).max(0.0);
    Ok(SoloReport {
        games,
        games_cut: sums.cut,
        fallbacks: sums.fallbacks,
        mean_pieces: mean(sums.pieces),
        mean_lines: mean(sums.lines),
        lines_error: (games > 1).then(|| (variance / (games - 1) as f64).sqrt()),
        mean_score: mean(sums.score),
        attacks_per_100_lines: 100.0 * sums.attack as f64 / sums.lines.max(1) as f64,
    })
}
