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

/// A bot, and what is noted of it in one game.
struct Timed {
    bot: Box<dyn Bot>,
    turn_time: Option<Duration>,
    score: Score,
    /// Summed apart from the score, whose microseconds are too coarse for one turn.
    thought: Duration,
    failure: Option<BotError>,
}

impl Bot for Timed {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.bot.start(seating).inspect_err(|cause| self.failure = Some(cause.clone()))
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let asked = Instant::now();
        let chosen = self.bot.choose(&view.with_time_left(self.turn_time));
        self.thought += asked.elapsed();
        chosen
            .inspect(|placement| self.score.note(*placement, Duration::ZERO))
            .inspect_err(|cause| self.failure = Some(cause.clone()))
    }

    fn finish(&mut self, games: &[Game]) {
        self.bot.finish(games);
    }
}

/// A bot that a venue has borrowed.
struct Lent(Arc<Mutex<Option<Timed>>>);

impl Bot for Lent {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        lock(&self.0).as_mut().map_or(Ok(()), |bot| bot.start(seating))
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        lock(&self.0).as_mut().map_or(Ok(view.untouched()), |bot| bot.choose(view))
    }

    fn finish(&mut self, games: &[Game]) {
        lock(&self.0).iter_mut().for_each(|bot| bot.finish(games));
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) struct BotPool<'a> {
    entrants: &'a [Entrant],
    /// By entrant, the bots that are in no game. A program so runs on from one game to the next.
    idle: Vec<Mutex<Vec<Box<dyn Bot>>>>,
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

    /// Plays game `number` with the `seated` entrants, and gives their scores and the recording.
    pub(crate) fn play(
        &self,
        number: u64,
        seated: &[usize],
        conditions: MatchConfig,
        venue: Option<&dyn GameHost>,
    ) -> Result<(Vec<Score>, Option<PathBuf>), ArenaError> {
        // In one order everywhere, so that no two games wait for each other.
        let remote = (0..self.entrants.len())
            .filter(|it| seated.contains(it) && self.entrants[*it].kind == EntrantKind::Remote);
        let _engaged: Vec<_> = remote.map(|entrant| lock(&self.in_game[entrant])).collect();
        let watch = |&entrant: &usize| Timed {
            bot: lock(&self.idle[entrant])
                .pop()
                .unwrap_or_else(|| self.entrants[entrant].factory.build()),
            turn_time: conditions.turn_time,
            score: Score { entrant, ..Score::default() },
            thought: Duration::ZERO,
            failure: None,
        };
        let (mut bots, names): (Vec<_>, Vec<_>) =
            seated.iter().map(|it| (watch(it), self.entrants[*it].name.clone())).unzip();
        let ended = match venue {
            None => {
                let mut bots: Vec<_> = bots.iter_mut().map(|bot| bot as &mut dyn Bot).collect();
                referee::play(
                    &conditions,
                    (number, match_seed(conditions.seed, 0)),
                    &names,
                    &mut bots,
                    &|_| {},
                )?
            }
            Some(venue) => {
                let lent: Vec<_> =
                    bots.drain(..).map(|bot| Arc::new(Mutex::new(Some(bot)))).collect();
                let ended = venue.host(
                    &ScheduledGame { conditions, number, names: &names },
                    lent.iter().map(|bot| Box::new(Lent(Arc::clone(bot))) as _).collect(),
                );
                bots.extend(lent.iter().filter_map(|bot| lock(bot).take()));
                ended?
            }
        };

        let mut scores = Vec::new();
        for (seat, (Timed { bot, mut score, thought, failure, .. }, game)) in
            bots.into_iter().zip(&ended.games).enumerate()
        {
            let failure = failure.or_else(|| {
                ended.forfeits.iter().find(|it| it.seat == seat).map(|it| it.cause.clone())
            });
            if let Some(cause @ BotError::Unsuited(_)) = failure {
                return Err(ArenaError::Bot {
                    label: self.entrants[score.entrant].label.clone(),
                    cause,
                });
            }
            score.close(game);
            score.fallbacks = bot.fallbacks();
            (score.thinking_us, score.forfeit) =
                (thought.as_micros() as u64, failure.map(|cause| cause.to_string()));
            lock(&self.idle[score.entrant]).push(bot);
            scores.push(score);
        }
        Ok((scores, ended.recording))
    }
}
