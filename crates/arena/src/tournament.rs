use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rayon::prelude::*;
use stackbout_bots::{BotError, BotFactory};
use stackbout_engine::Name;

use crate::background::in_background;
use crate::bracket::Bracket;
use crate::pool::{BotPool, Played, lock};
use crate::queue::{Attendance, GameQueue, Remotes, Ticket};
use crate::round::Round;
use crate::stored::StoredResults;
use crate::{
    ArenaError, Entrant, EntrantKind, FileError, GameHost, GameResult, MatchConfig, Results,
    ResultsLog, Scoreboard, Shard, Standing, Test, TournamentConfig,
};

/// A shutdown or a batch system signals all processes, ours perhaps last. So a program's crash is
/// stored only after this long, unless it crashed in its previous game too.
const SIGNAL_WAIT: Duration = Duration::from_millis(300);
/// Past so much in the folder, an entrant's error output is kept only for games that it forfeits.
const MOST_ERROR_BYTES: u64 = 64 << 20;

/// What a running tournament tells of.
pub enum Update<'a> {
    /// A result of an earlier run.
    Stored(&'a GameResult),
    Played(&'a GameResult),
    /// A remote entrant has connected for the first time.
    Arrived(usize),
    /// A remote entrant is missing, and is waited for so much longer.
    Waiting {
        entrant: usize,
        left: Duration,
    },
}

/// A game that was played again by itself.
pub struct PlayedAgain {
    pub played: Played,
    /// Its result in the tournament, if it has one yet.
    pub stored: Option<GameResult>,
    pub recording: PathBuf,
}

/// A tournament that is ready to run.
pub struct Tournament<'a> {
    entrants: &'a [Entrant],
    matches: MatchConfig,
    is_sprt: bool,
    /// Where results are kept, and earlier ones are found.
    log: Option<&'a ResultsLog>,
    /// Where the games are played, if not in this process.
    pub host: Option<&'a dyn GameHost>,
    pub remotes: Remotes<'a>,
    state: Mutex<State>,
    /// Once it is set, no result is stored.
    is_stopped: AtomicBool,
}

/// The results so far.
struct State {
    bracket: Bracket,
    board: Scoreboard,
    /// By entrant, whether it crashed in its latest game.
    has_crashed: Vec<bool>,
    /// By entrant, the size of its error output in the folder.
    error_bytes: Vec<u64>,
}

impl State {
    fn add(&mut self, result: &GameResult) {
        self.board.add(&result.seats);
        self.bracket.add(result);
        for seat in &result.seats {
            let bytes = &mut self.error_bytes[seat.entrant];
            *bytes = bytes.saturating_add(seat.error_bytes);
        }
    }
}

impl<'a> Tournament<'a> {
    /// The tournament of a log's manifest, with its games recorded there or not.
    pub fn new(
        entrants: &'a [Entrant],
        log: &'a ResultsLog,
        record: bool,
    ) -> Result<Self, FileError> {
        let limit = |time: Duration| (!time.is_zero()).then_some(time);
        let matches = MatchConfig {
            turn_time: limit(log.config.turn_time),
            bank: limit(log.config.bank),
            record: record.then(|| log.prepare_recordings()).transpose()?,
            ..MatchConfig::new(log.rules, log.manifest.seed)
        };
        let mut bracket = Bracket::of(&log.manifest, &log.config);
        bracket.last_stored = log.last_game;
        Ok(Self { log: Some(log), ..Self::unlogged(entrants, &log.config, matches, bracket) })
    }

    fn unlogged(
        entrants: &'a [Entrant],
        config: &TournamentConfig,
        matches: MatchConfig,
        bracket: Bracket,
    ) -> Self {
        let state = State {
            bracket,
            board: Scoreboard::of(entrants.iter().map(|it| &it.label)),
            has_crashed: vec![false; entrants.len()],
            error_bytes: vec![0; entrants.len()],
        };
        let startup = config.startup;
        Self {
            entrants,
            matches,
            is_sprt: config.sprt.is_some(),
            log: None,
            host: None,
            remotes: Remotes { is_connected: &|_| true, join_time: startup, return_time: startup },
            state: Mutex::new(state),
            is_stopped: AtomicBool::new(false),
        }
    }

    fn shard(&self) -> Shard {
        self.log.map_or(Shard::WHOLE, |log| log.manifest.shard)
    }

    /// About how many games it has, if no SPRT stops it early.
    pub fn games(&self) -> u64 {
        lock(&self.state).bracket.games().div_ceil(self.shard().of)
    }

    /// The SPRT as it stands, if this is one.
    pub fn test(&self) -> Option<Test> {
        let state = lock(&self.state);
        state.bracket.test(&state.board)
    }

    /// Lets no further game count, and gives the tables of those that do.
    pub fn stop(&self) -> Results {
        self.is_stopped.store(true, Ordering::SeqCst);
        let state = lock(&self.state);
        state.bracket.results(&state.board)
    }

    fn is_stopped(&self) -> bool {
        self.is_stopped.load(Ordering::SeqCst)
    }

    fn next_round(&self) -> Option<Round> {
        let State { bracket, board, .. } = &mut *lock(&self.state);
        bracket.next(board)
    }

    /// Plays the games that the log lacks, on rayon's current pool.
    pub fn run(&self, tell: &(dyn Fn(Update) + Sync)) -> Result<Results, ArenaError> {
        let pool = BotPool::new(self.entrants, self.host, self.log.is_some());
        let attendance = Attendance::new(self.remotes, self.entrants.len(), tell);
        let mut stored = self.log.map(StoredResults::open).transpose()?;
        let is_stopped = || self.is_stopped();
        while let Some(round) = self.next_round() {
            if let Some(stored) = &mut stored {
                stored.read(&round, |result| {
                    lock(&self.state).add(&result);
                    tell(Update::Stored(&result));
                })?;
            }
            let is_missing = |game: &u64| self.log.is_none_or(|log| !log.stored.contains(*game));
            let games = round.games_of(self.shard()).filter(is_missing);
            let games = games.map(|game| (game, self.remote_entrants(&round, game)));
            // One game at a time to each thread, so that they finish nearly in order and together.
            let tickets = GameQueue::new(games, &attendance, &is_stopped).par_bridge();
            let stop = |_: &ArenaError| self.is_stopped.store(true, Ordering::SeqCst);
            in_background(
                |(played, ended)| self.keep(played, ended, tell).inspect_err(stop),
                |hand_over| {
                    tickets.try_for_each(|ticket| {
                        let played = self.play(&pool, &round, ticket).inspect_err(stop)?;
                        hand_over((played, Instant::now()));
                        Ok(())
                    })
                },
            )?;
            if self.is_stopped() {
                return Err(ArenaError::Stopped);
            }
        }
        self.log.inspect(|log| log.remove_unfinished_recordings());
        let results = self.stop();
        match results.standings.iter().find(|line| line.has_only_forfeited()) {
            Some(line) if self.is_sprt => Err(no_verdict(&line.name, "it forfeited every game")),
            _ => Ok(results),
        }
    }

    /// Plays one game as the tournament would, and changes none of its results.
    pub fn play_again(
        &self,
        game: u64,
        tell: &(dyn Fn(Update) + Sync),
    ) -> Result<PlayedAgain, ArenaError> {
        let log = self.log.ok_or(ArenaError::NoSuchGame { game, known: 0 })?;
        let (mut results, mut stored, mut known) = (StoredResults::open(log)?, None, 0);
        while let Some(round) = self.next_round() {
            let mut missing = round.games.end - round.games.start;
            results.read(&round, |result| {
                lock(&self.state).add(&result);
                missing -= 1;
                if result.game == game {
                    stored = Some(result);
                }
            })?;
            known = round.games.end - 1;
            if round.games.contains(&game) {
                let pool = BotPool::new(self.entrants, self.host, true);
                let attendance = Attendance::new(self.remotes, self.entrants.len(), tell);
                let games = std::iter::once((game, self.remote_entrants(&round, game)));
                let ticket = GameQueue::new(games, &attendance, &|| false).next();
                let mut played = self.play(&pool, &round, ticket.ok_or(ArenaError::Stopped)?)?;
                let recording = log.add_again(&mut played)?;
                log.remove_unfinished_recordings();
                return Ok(PlayedAgain { played, stored, recording });
            } else if missing > 0 {
                // Later rounds depend on this one's results.
                break;
            }
        }
        log.remove_unfinished_recordings();
        Err(ArenaError::NoSuchGame { game, known })
    }

    fn remote_entrants(&self, round: &Round, game: u64) -> Vec<usize> {
        let mut seated = round.seated(game);
        seated.retain(|it| self.entrants[*it].kind == EntrantKind::Remote);
        seated.sort_unstable();
        seated
    }

    fn play(&self, pool: &BotPool, round: &Round, ticket: Ticket) -> Result<Played, ArenaError> {
        let seated = round.seated(ticket.game);
        let has_program = seated.iter().any(|it| self.entrants[*it].kind != EntrantKind::InProcess);
        let seed = round.seed(ticket.game, has_program);
        pool.play(
            ticket.game,
            &seated,
            &ticket.absent,
            MatchConfig { seed, ..self.matches.clone() },
        )
    }

    /// Makes a game count, unless the tournament has been stopped.
    fn keep(
        &self,
        mut played: Played,
        ended: Instant,
        tell: &(dyn Fn(Update) + Sync),
    ) -> Result<(), ArenaError> {
        if self.review(&mut played)? {
            std::thread::sleep(SIGNAL_WAIT.saturating_sub(ended.elapsed()));
        }
        if self.is_stopped() {
            return Ok(());
        }
        self.log.map(|log| log.add_files(&mut played)).transpose()?;
        let mut state = lock(&self.state);
        if self.is_stopped() {
            return Ok(());
        }
        // Under the lock, so that the tables of a stopped tournament are those of its folder.
        self.log.map(|log| log.add(&played.result)).transpose()?;
        state.add(&played.result);
        drop(state);
        tell(Update::Played(&played.result));
        Ok(())
    }

    /// Applies what depends on the entrants' earlier games. Returns whether one has newly crashed.
    fn review(&self, played: &mut Played) -> Result<bool, ArenaError> {
        let (mut state, mut is_new_crash) = (lock(&self.state), false);
        for (seat, output) in played.result.seats.iter().zip(&mut played.error_output) {
            let has_crashed = played.crashed.contains(&seat.entrant);
            is_new_crash |= has_crashed && !state.has_crashed[seat.entrant];
            state.has_crashed[seat.entrant] = has_crashed;
            let has_placed = seat.pieces > 0 || state.board.has_placed(seat.entrant);
            match &seat.forfeit {
                Some(cause) if self.is_sprt && !has_placed => {
                    return Err(no_verdict(&self.entrants[seat.entrant].label, cause));
                }
                None if state.error_bytes[seat.entrant] >= MOST_ERROR_BYTES => output.clear(),
                _ => {}
            }
        }
        Ok(is_new_crash)
    }
}

/// Wins against a bot that does not run say nothing about the other one.
fn no_verdict(label: &str, cause: &str) -> ArenaError {
    let cause = BotError::Failed(format!("it placed no piece, so there is no verdict: {cause}"));
    ArenaError::Bot { label: label.to_owned(), cause }
}

/// A round robin of which nothing is kept. `progress` is called for each game.
pub fn round_robin(
    entrants: &[Entrant],
    games: u64,
    matches: MatchConfig,
    progress: &(dyn Fn() + Sync),
) -> Result<Vec<Standing>, ArenaError> {
    let config = TournamentConfig { games, ..TournamentConfig::default() };
    let bracket = Bracket::new(&config, entrants.len(), matches.seed);
    Ok(Tournament::unlogged(entrants, &config, matches, bracket).run(&|_| progress())?.standings)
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
