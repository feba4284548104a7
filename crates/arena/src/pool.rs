//! The entrants' bots between games, and one game of them: here, or at a [`GameHost`].

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use stackbout_bots::{Bot, BotError, Seating};
use stackbout_engine::{Game, Name, Placement, View, match_seed};

use crate::Score;
use crate::referee::{self, ArenaError, Ended, Entrant, EntrantKind, MatchConfig};

/// A game that is about to be played.
pub struct ScheduledGame<'a> {
    /// Its seed is the first that derives from the seed in these.
    pub conditions: MatchConfig,
    pub number: u64,
    /// By seat.
    pub names: &'a [Name],
}

/// Somewhere else to play a game, such as a real server.
pub trait GameHost: Sync {
    fn host(&self, scheduled: &ScheduledGame, bots: Vec<Box<dyn Bot>>)
    -> Result<Ended, ArenaError>;
}

/// What is noted of a bot in one game.
#[derive(Default)]
struct Notes {
    turn_time: Option<Duration>,
    score: Score,
    /// Summed apart from the score, whose microseconds are too coarse for one turn.
    thought: Duration,
    failure: Option<BotError>,
}

/// A bot whose play is noted. Its clones are the same bot, so that a host can be given one.
#[derive(Clone)]
struct Observed(Arc<Mutex<(Box<dyn Bot>, Notes)>>);

impl Bot for Observed {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        let (bot, notes) = &mut *lock(&self.0);
        bot.start(seating).inspect_err(|cause| notes.failure = Some(cause.clone()))
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let (bot, notes) = &mut *lock(&self.0);
        let asked = Instant::now();
        let chosen = bot.choose(&view.with_time_left(notes.turn_time));
        notes.thought += asked.elapsed();
        match &chosen {
            Ok(placement) => notes.score.note(*placement, Duration::ZERO),
            Err(cause) => notes.failure = Some(cause.clone()),
        }
        chosen
    }

    fn thinking_time(&self) -> Option<Duration> {
        lock(&self.0).0.thinking_time()
    }

    fn fallbacks(&self) -> u64 {
        lock(&self.0).0.fallbacks()
    }

    fn finish(&mut self, games: &[Game]) {
        lock(&self.0).0.finish(games);
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct BotPool<'a> {
    entrants: &'a [Entrant],
    /// By entrant, the bots that are in no game. A program so runs on from one game to the next.
    idle: Vec<Mutex<Vec<Observed>>>,
    /// Held through each game of a remote entrant.
    in_game: Vec<Mutex<()>>,
}

impl<'a> BotPool<'a> {
    pub(crate) fn new(entrants: &'a [Entrant]) -> Self {
        Self {
            entrants,
            idle: entrants.iter().map(|_| Mutex::default()).collect(),
            in_game: entrants.iter().map(|_| Mutex::default()).collect(),
        }
    }

    fn take(&self, entrant: usize, turn_time: Option<Duration>) -> Observed {
        let build = || (self.entrants[entrant].factory.build(), Notes::default());
        let idle = lock(&self.idle[entrant]).pop();
        let bot = idle.unwrap_or_else(|| Observed(Arc::new(Mutex::new(build()))));
        lock(&bot.0).1.turn_time = turn_time;
        bot
    }

    /// Plays game `number` with the `seated` entrants, and gives their scores and the recording.
    pub(crate) fn play(
        &self,
        number: u64,
        seated: &[usize],
        config: MatchConfig,
        host: Option<&dyn GameHost>,
    ) -> Result<(Vec<Score>, Option<PathBuf>), ArenaError> {
        // In one order everywhere, so that no two games wait for each other.
        let remote = (0..self.entrants.len())
            .filter(|it| seated.contains(it) && self.entrants[*it].kind == EntrantKind::Remote);
        let _in_game: Vec<_> = remote.map(|entrant| lock(&self.in_game[entrant])).collect();
        let mut bots: Vec<_> = seated.iter().map(|it| self.take(*it, config.turn_time)).collect();
        let names: Vec<_> = seated.iter().map(|it| self.entrants[*it].name.clone()).collect();
        let ended = if let Some(host) = host {
            let bots = bots.iter().map(|bot| Box::new(bot.clone()) as _).collect();
            host.host(&ScheduledGame { conditions: config, number, names: &names }, bots)?
        } else {
            let mut bots: Vec<_> = bots.iter_mut().map(|bot| bot as &mut dyn Bot).collect();
            referee::play(
                &config,
                (number, match_seed(config.seed, 0)),
                &names,
                &mut bots,
                &|_| {},
            )?
        };

        let mut scores = Vec::new();
        for (seat, (bot, game)) in bots.into_iter().zip(&ended.games).enumerate() {
            let entrant = seated[seat];
            let Notes { mut score, thought, failure, .. } = std::mem::take(&mut lock(&bot.0).1);
            let forfeit = ended.forfeits.iter().find(|it| it.seat == seat);
            let failure = failure.or(forfeit.map(|it| it.cause.clone()));
            if let Some(cause @ BotError::Unsuited(_)) = failure {
                return Err(ArenaError::Bot { label: self.entrants[entrant].label.clone(), cause });
            }
            score.close(game);
            score.thinking_us = thought.as_micros() as u64;
            score.forfeit = failure.map(|cause| cause.to_string());
            scores.push(Score { entrant, fallbacks: bot.fallbacks(), ..score });
            lock(&self.idle[entrant]).push(bot);
        }
        Ok((scores, ended.recording))
    }
}
