//! The entrants' bots between games, and one game of them: here, or at a [`GameHost`].

use std::sync::{Mutex, MutexGuard, PoisonError};

use stackbout_bots::{Bot, BotError, Seating};
use stackbout_engine::{Name, Placement, View, match_seed};
use stackbout_record::printable;

use crate::observed::{Lent, Observed};
use crate::recording::{RecordTo, Recorded};
use crate::referee::{self, ArenaError, Ended, Entrant, MatchConfig};
use crate::{GameResult, Score};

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

/// All that one game leaves.
pub struct Played {
    pub result: GameResult,
    pub(crate) recording: Option<Recorded>,
    /// By seat.
    pub error_output: Vec<String>,
    /// The entrants whose programs ended or broke the protocol.
    pub(crate) crashed: Vec<usize>,
}

/// Stands in for a remote entrant that is no longer waited for.
struct Absent;

impl Absent {
    fn error() -> BotError {
        BotError::TimedOut("it was not connected when its game was due".to_owned())
    }
}

impl Bot for Absent {
    fn start(&mut self, _: &Seating) -> Result<(), BotError> {
        Err(Self::error())
    }

    fn choose(&mut self, _: &View) -> Result<Placement, BotError> {
        Err(Self::error())
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct BotPool<'a> {
    entrants: &'a [Entrant],
    /// By entrant, the bots that are in no game. A program so runs on from one game to the next.
    idle: Vec<Mutex<Vec<Box<dyn Bot>>>>,
    host: Option<&'a dyn GameHost>,
    /// Whether recordings are handed over as bytes, and not as files.
    records_in_memory: bool,
}

impl<'a> BotPool<'a> {
    pub(crate) fn new(
        entrants: &'a [Entrant],
        host: Option<&'a dyn GameHost>,
        records_in_memory: bool,
    ) -> Self {
        let idle = entrants.iter().map(|_| Mutex::default()).collect();
        Self { entrants, idle, host, records_in_memory }
    }

    fn take(&self, entrant: usize) -> Box<dyn Bot> {
        let idle = lock(&self.idle[entrant]).pop();
        idle.unwrap_or_else(|| self.entrants[entrant].factory.build())
    }

    /// Plays game `number` with the `seated` entrants, of whom the `absent` forfeit at once.
    pub(crate) fn play(
        &self,
        number: u64,
        seated: &[usize],
        absent: &[usize],
        conditions: MatchConfig,
    ) -> Result<Played, ArenaError> {
        let observed = |&entrant: &usize| {
            let bot = if absent.contains(&entrant) { Box::new(Absent) } else { self.take(entrant) };
            Observed::new(bot, self.entrants[entrant].kind, &conditions, true)
        };
        let mut bots: Vec<_> = seated.iter().map(observed).collect();
        let names: Vec<_> = seated.iter().map(|it| self.entrants[*it].name.clone()).collect();
        let ended = self.referee(ScheduledGame { conditions, number, names: &names }, &mut bots)?;

        let result = GameResult { game: number, seats: Vec::new(), recording_cut: ended.is_cut };
        let (error_output, crashed) = Default::default();
        let mut played = Played { result, recording: ended.recording, error_output, crashed };
        for (seat, (observed, game)) in bots.into_iter().zip(&ended.games).enumerate() {
            let (entrant, Observed { mut bot, thought, heights, failure, .. }) =
                (seated[seat], observed);
            let forfeit = ended.forfeits.iter().find(|it| it.seat == seat);
            let failure = failure.or(forfeit.map(|it| it.cause.clone()));
            let label = || self.entrants[entrant].label.clone();
            match failure {
                Some(cause @ BotError::Unsuited(_)) => {
                    return Err(ArenaError::Bot { label: label(), cause });
                }
                Some(BotError::Host(cause)) => {
                    let label = label();
                    return Err(ArenaError::Host(format!(
                        "this machine cannot run {label}: {cause}"
                    )));
                }
                Some(BotError::Failed(_)) => played.crashed.push(entrant),
                _ => {}
            }
            let mut score = Score {
                entrant,
                heights,
                thinking_us: thought.as_micros() as u64,
                fallbacks: bot.fallbacks(),
                search: bot.search_stats().into(),
                forfeit: failure.map(|cause| printable(&cause.to_string())),
                ..Score::default()
            };
            score.close(game);
            played.result.seats.push(score);
            played.error_output.push(bot.take_error_output());
            if !absent.contains(&entrant) {
                lock(&self.idle[entrant]).push(bot);
            }
        }
        Ok(played)
    }

    fn referee(&self, game: ScheduledGame, bots: &mut Vec<Observed>) -> Result<Ended, ArenaError> {
        let Some(host) = self.host else {
            let MatchConfig { rules, seed, record, .. } = &game.conditions;
            let to = |folder| match self.records_in_memory {
                true => RecordTo::Memory,
                false => RecordTo::Folder(folder),
            };
            let record = record.as_deref().map(to);
            let id = (game.number, match_seed(*seed, 0));
            return referee::play(*rules, id, game.names, bots, record, &|_| {});
        };
        let lent: Vec<_> = bots.drain(..).map(Lent::new).collect();
        let ended = host.host(&game, lent.iter().map(|bot| Box::new(bot.clone()) as _).collect());
        bots.extend(lent.into_iter().filter_map(Lent::take_back));
        ended
    }
}
