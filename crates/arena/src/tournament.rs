use std::collections::HashMap;
use std::ops::Range;
use std::sync::Mutex;

use rayon::prelude::*;
use stackbout_engine::match_seed;

use crate::bracket::Bracket;
use crate::pool::{BotPool, lock};
use crate::{
    ArenaError, Entrant, EntrantKind, FileError, GameHost, GameResult, MatchConfig, Results,
    ResultsLog, Scoreboard, Shard, Standing, TournamentConfig,
};

/// Apart from the numbers of all deals.
const UNSHARED: u64 = 1 << 62;

/// A tournament that is ready to run.
pub struct Tournament<'a> {
    pub entrants: &'a [Entrant],
    pub terms: &'a TournamentConfig,
    pub conditions: &'a MatchConfig,
    /// Where results are kept, and earlier ones are found.
    pub ledger: Option<&'a ResultsLog>,
    pub venue: Option<&'a dyn GameHost>,
}

/// A set of the numbers of games, at a bit each.
#[derive(Default)]
pub(crate) struct Games(HashMap<u64, u64>);

impl Games {
    /// Whether the game is new to the set.
    pub(crate) fn insert(&mut self, game: u64) -> bool {
        let is_new = !self.contains(game);
        *self.0.entry(game / 64).or_default() |= 1 << (game % 64);
        is_new
    }

    pub(crate) fn contains(&self, game: u64) -> bool {
        self.0.get(&(game / 64)).is_some_and(|bits| bits >> (game % 64) & 1 == 1)
    }
}

pub(crate) fn scoreboard<'a>(labels: impl Iterator<Item = &'a String>) -> Scoreboard {
    let mut board = Scoreboard::default();
    for label in labels {
        board.enter(label);
    }
    board
}

/// Adds the stored results of some games to the board. Returns those games, and the last stored of all.
fn recall(
    ledger: &ResultsLog,
    games: &Range<u64>,
    board: &mut Scoreboard,
    told: &dyn Fn(&GameResult),
) -> Result<(Games, Option<u64>), FileError> {
    let (mut done, mut last) = (Games::default(), None);
    ledger.read(|result| {
        last = last.max(Some(result.game));
        if games.contains(&result.game) && done.insert(result.game) {
            board.add(&result.seats);
            told(&result);
        }
    })?;
    Ok((done, last))
}

impl Tournament<'_> {
    fn shard(&self) -> Shard {
        self.ledger.map_or(Shard::WHOLE, |ledger| ledger.plan().shard)
    }

    /// About how many games it has, if no SPRT stops it early.
    pub fn games(&self) -> u64 {
        Bracket::new(self.terms, self.entrants.len(), 0).games().div_ceil(self.shard().of)
    }

    /// Plays the games that the ledger lacks, on rayon's current pool. `progress` is told of each
    /// result, and whether it is a new one.
    pub fn run(
        &self,
        progress: &(dyn Fn(&GameResult, bool) + Sync),
    ) -> Result<Results, ArenaError> {
        let (pool, seed) = (BotPool::new(self.entrants), self.conditions.seed);
        let (mut bracket, mut board) = (
            Bracket::new(self.terms, self.entrants.len(), seed),
            scoreboard(self.entrants.iter().map(|it| &it.label)),
        );
        let mut last_stored = Some(u64::MAX);
        while let Some(round) = bracket.next(&board) {
            let mut done = Games::default();
            if let Some(ledger) = self.ledger.filter(|_| last_stored >= Some(round.games.start)) {
                (done, last_stored) =
                    recall(ledger, &round.games, &mut board, &|result| progress(result, false))?;
            }
            let board = Mutex::new(&mut board);
            // One game at a time to each thread, so that they finish nearly in order and together.
            round
                .games_of(self.shard())
                .filter(|game| !done.contains(*game))
                .par_bridge()
                .try_for_each(|game| {
                    let (deal, seated) = round.scheduled(game);
                    // Another program could remember a sequence of pieces, so it never gets one twice.
                    let is_shared = seated
                        .iter()
                        .all(|entrant| self.entrants[*entrant].kind == EntrantKind::InProcess);
                    let conditions = MatchConfig {
                        seed: match_seed(seed, if is_shared { deal } else { UNSHARED + game }),
                        ..self.conditions.clone()
                    };
                    let (seats, recording) =
                        pool.play(game + 1, &seated, conditions, self.venue)?;
                    let (result, mut board) = (GameResult { game, seats }, lock(&board));
                    self.ledger.map(|ledger| ledger.add(&result, recording)).transpose()?;
                    board.add(&result.seats);
                    progress(&result, true);
                    Ok::<_, ArenaError>(())
                })?;
        }
        self.ledger.inspect(|ledger| ledger.tidy());
        Ok(bracket.results(&board))
    }
}

impl ResultsLog {
    /// The tables of a finished tournament whose games were all fixed beforehand.
    pub fn results(&self) -> Result<Results, FileError> {
        let mut board = scoreboard(self.plan().entrants.iter().map(|(label, _)| label));
        recall(self, &(0..u64::MAX), &mut board, &|_| ())?;
        Ok(board.results(None, None))
    }
}

/// A round robin of which nothing is kept.
pub fn round_robin(
    entrants: &[Entrant],
    games: u64,
    conditions: &MatchConfig,
    progress: &(dyn Fn(&GameResult) + Sync),
) -> Result<Vec<Standing>, ArenaError> {
    let tournament = Tournament {
        entrants,
        terms: &TournamentConfig { games, ..TournamentConfig::default() },
        conditions,
        ledger: None,
        venue: None,
    };
    Ok(tournament.run(&|result, _| progress(result))?.standings)
}
