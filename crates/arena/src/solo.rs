use std::sync::Mutex;

use rayon::prelude::*;
use serde::Serialize;

use stackbout_bots::SearchStats;
use stackbout_engine::{Ending, Tally};

use crate::Style;
use crate::observed::Observed;
use crate::pool::lock;
use crate::recording::RecordTo;
use crate::referee::{ArenaError, Entrant, Forfeit, MatchConfig, play};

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
    /// For each move, if it reports on its search.
    pub mean_nodes: Option<f64>,
    pub mean_depth: Option<f64>,
    /// Games that outgrew their recordings.
    pub recordings_cut: u64,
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
#[derive(Default)]
struct Sums {
    style: Style,
    cut: u64,
    fallbacks: u64,
    search: SearchStats,
    recordings_cut: u64,
    lines_squared: u128,
    score: u128,
}

/// Plays single games on rayon's current pool. `identify` gives the number and the seed of each,
/// from 0. `placed` is told of placements as they are added, and `ended` of each game.
pub fn solo(
    entrant: &Entrant,
    games: u64,
    identify: &(dyn Fn(u64) -> (u64, u64) + Sync),
    config: &MatchConfig,
    placed: &(dyn Fn(u64) + Sync),
    ended: &(dyn Fn(SoloGame) + Sync),
) -> Result<SoloReport, ArenaError> {
    let sums = Mutex::new(Sums::default());
    // A program so runs on from one game to the next.
    let idle = Mutex::new(Vec::new());
    let game = |index| {
        let taken = lock(&idle).pop();
        let bot = taken.unwrap_or_else(|| entrant.factory.build());
        let record = config.record.as_deref().map(RecordTo::Folder);
        let mut bots = [Observed::new(bot, entrant.kind, config, record.is_some())];
        let (game, seed) = identify(index);
        let names = std::slice::from_ref(&entrant.name);
        let mut played = play(config.rules, (game, seed), names, &mut bots, record, placed)?;
        let [Observed { bot, .. }] = bots;
        if let Some(Forfeit { cause, .. }) = played.forfeits.pop() {
            return Err(ArenaError::Bot { label: entrant.label.clone(), cause });
        }
        let Tally { pieces, lines, score, attack, .. } = played.games[0].tally;
        let cut = played.games[0].finish.is_some_and(|finish| finish.ending == Ending::Survived);
        ended(SoloGame { game, seed, pieces, lines, score, attack, cut });
        let mut sums = lock(&sums);
        sums.style =
            sums.style + Style { games: 1, pieces, lines, attack_rows: attack, ..Style::default() };
        sums.cut += u64::from(cut);
        sums.fallbacks += bot.fallbacks();
        sums.search = sums.search + bot.search_stats();
        sums.recordings_cut += u64::from(played.is_cut);
        sums.lines_squared += u128::from(lines).pow(2);
        sums.score += u128::from(score);
        lock(&idle).push(bot);
        Ok(())
    };
    (0..games).into_par_iter().try_for_each(game)?;
    let Sums { style, cut, fallbacks, search, recordings_cut, lines_squared, score } = *lock(&sums);
    let mean = |sum: u128| sum as f64 / games.max(1) as f64;
    let variance = (mean(lines_squared) - style.defence().powi(2)).max(0.0);
    Ok(SoloReport {
        games,
        games_cut: cut,
        fallbacks,
        mean_nodes: search.mean_nodes(),
        mean_depth: search.mean_depth(),
        recordings_cut,
        mean_pieces: mean(style.pieces.into()),
        mean_lines: style.defence(),
        lines_error: (games > 1).then(|| (variance / (games - 1) as f64).sqrt()),
        mean_score: mean(score),
        attacks_per_100_lines: style.attack(),
    })
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU64, Ordering};

    use stackbout_bots::{Bot, BotFactory, Random};
    use stackbout_engine::{Name, Rules};

    use super::*;
    use crate::EntrantKind;

    struct Counting(AtomicU64);

    impl BotFactory for Counting {
        fn build(&self) -> Box<dyn Bot> {
            self.0.fetch_add(1, Ordering::Relaxed);
            Box::new(Random::default())
        }
    }

    #[test]
    fn one_job_starts_a_program_once() {
        let built = Arc::new(Counting(AtomicU64::new(0)));
        let (name, kind) = (Name::lossy("x"), EntrantKind::Program);
        let entrant = Entrant { label: name.to_string(), name, factory: built.clone(), kind };
        let config = MatchConfig::new(Rules::default(), 1);
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        pool.install(|| solo(&entrant, 20, &|it| (it, it), &config, &|_| (), &|_| ())).unwrap();
        assert_eq!(built.0.load(Ordering::Relaxed), 1);
    }
}
