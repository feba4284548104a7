use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use stackbout_bots::BotFactory;
use stackbout_engine::{Name, match_seed};

use crate::bracket::{Bracket, GameSet};
use crate::pool::{BotPool, lock};
use crate::{
    ArenaError, Entrant, EntrantKind, FileError, GameHost, GameResult, MatchConfig, Results,
    ResultsLog, Scoreboard, Shard, Standing, TournamentConfig,
};

/// Added to a game's number, it gives one that is apart from those of all deals.
const UNSHARED: u64 = (1 << 62) - 1;

/// A tournament that is ready to run.
pub struct Tournament<'a> {
    entrants: &'a [Entrant],
    config: TournamentConfig,
    matches: MatchConfig,
    /// Where results are kept, and earlier ones are found.
    log: Option<&'a ResultsLog>,
    /// Where the games are played, if not in this process.
    pub host: Option<&'a dyn GameHost>,
}

impl<'a> Tournament<'a> {
    /// The tournament of a log's manifest, with its games recorded there or not.
    pub fn new(
        entrants: &'a [Entrant],
        log: &'a ResultsLog,
        record: bool,
    ) -> Result<Self, FileError> {
        let matches = MatchConfig {
            turn_time: (!log.config.turn_time.is_zero()).then_some(log.config.turn_time),
            record: record.then(|| log.prepare_recordings()).transpose()?,
            ..MatchConfig::new(log.rules, log.manifest.seed)
        };
        Ok(Self { entrants, config: log.config.clone(), matches, log: Some(log), host: None })
    }

    fn shard(&self) -> Shard {
        self.log.map_or(Shard::WHOLE, |log| log.manifest.shard)
    }

    /// About how many games it has, if no SPRT stops it early.
    pub fn games(&self) -> u64 {
        Bracket::new(&self.config, self.entrants.len(), 0).games().div_ceil(self.shard().of)
    }

    /// Plays the games that the log lacks, on rayon's current pool. `progress` is told of each
    /// result, and whether it is a new one.
    pub fn run(
        &self,
        progress: &(dyn Fn(&GameResult, bool) + Sync),
    ) -> Result<Results, ArenaError> {
        let pool = BotPool::new(self.entrants);
        let mut bracket = Bracket::new(&self.config, self.entrants.len(), self.matches.seed);
        let mut board = Scoreboard::of(self.entrants.iter().map(|it| &it.label));
        let mut last_stored = Some(u64::MAX);
        while let Some(round) = bracket.next(&board) {
            let mut done = GameSet::default();
            if let Some(log) = self.log
                && last_stored >= Some(round.games.start)
            {
                last_stored = None;
                for result in log.results()? {
                    let result = result?;
                    last_stored = last_stored.max(Some(result.game));
                    if round.games.contains(&result.game) && done.insert(result.game) {
                        board.add(&result.seats);
                        progress(&result, false);
                    }
                }
            }
            let board = Mutex::new(&mut board);
            let play = |game| {
                let (deal, seated) = round.scheduled(game);
                // Another program could remember a sequence of pieces, so it never gets one twice.
                let is_shared =
                    seated.iter().all(|it| self.entrants[*it].kind == EntrantKind::InProcess);
                let mut config = self.matches.clone();
                config.seed =
                    match_seed(config.seed, if is_shared { deal } else { UNSHARED + game });
                let (seats, recording) = pool.play(game, &seated, config, self.host)?;
                let result = GameResult { game, seats };
                let mut board = lock(&board);
                self.log.map(|log| log.add(&result, recording)).transpose()?;
                board.add(&result.seats);
                progress(&result, true);
                Ok::<_, ArenaError>(())
            };
            // One game at a time to each thread, so that they finish nearly in order and together.
            let games = round.games_of(self.shard()).filter(|game| !done.contains(*game));
            games.par_bridge().try_for_each(play)?;
        }
        self.log.inspect(|log| log.remove_unfinished_recordings());
        Ok(bracket.results(&board))
    }
}

/// A round robin of which nothing is kept. `progress` is called for each game.
pub fn round_robin(
    entrants: &[Entrant],
    games: u64,
    matches: MatchConfig,
    progress: &(dyn Fn() + Sync),
) -> Result<Vec<Standing>, ArenaError> {
    let config = TournamentConfig { games, ..TournamentConfig::default() };
    let tournament = Tournament { entrants, config, matches, log: None, host: None };
    Ok(tournament.run(&|_, _| progress())?.standings)
}

/// The standings of two bots after duels between them, in the order given.
pub fn duels(
    bots: [(&str, Arc<dyn BotFactory>); 2],
    games: u64,
    matches: MatchConfig,
    progress: &(dyn Fn() + Sync),
) -> Result<Vec<Standing>, ArenaError> {
    let kind = EntrantKind::InProcess;
    let entrants = bots.map(|(name, factory)| Entrant {
        label: name.into(),
        name: Name::lossy(name),
        factory,
        kind,
    });
    let mut standings = round_robin(&entrants, games, matches, progress)?;
    standings.sort_by_key(|line| line.name != entrants[0].label);
    Ok(standings)
}
