//! A match with the log of its choices. The seed and the log give everything else again, so copies,
//! pickles, colours and recordings cost a step nothing but one entry.

use std::path::Path;
use std::time::{Duration, SystemTime};

use pyo3::prelude::*;
use stackbout_bots::{Bot, BotError, Schedule, place};
use stackbout_engine::{Ending, Game, Match, Name, Picture, Placement, Rules, SeatCount, View};
use stackbout_record::{Header, Origin, Overwrite, Player, Recorder, save};

use crate::errors::{file_error, value_error, warn};

#[derive(Clone, Copy)]
pub(crate) enum Entry {
    /// By the seat that is next. If it is `timed`, it has the log's next time.
    Chose { placement: Placement, timed: bool },
    /// A bit for each seat that is put out for an illegal action.
    Forfeit(u8),
}

#[derive(Clone, Default)]
pub(crate) struct Log {
    pub(crate) entries: Vec<Entry>,
    pub(crate) times: Vec<Duration>,
}

impl Log {
    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

#[derive(Clone)]
pub(crate) struct MatchState {
    playing: Match,
    seed: u64,
    schedule: Schedule,
    /// By seat, whether its choice waits in the schedule until its thinking time has passed.
    is_thinking: [bool; SeatCount::MAX],
    /// By seat, the thinking time of its latest choice.
    thought: [Duration; SeatCount::MAX],
    log: Log,
}

/// Hands the schedule a choice that is already made.
struct Chosen(Option<Placement>, Option<Duration>);

impl Bot for Chosen {
    fn choose(&mut self, _: &View) -> Result<Placement, BotError> {
        self.0.ok_or_else(|| BotError::Failed("it has not chosen".to_owned()))
    }

    fn thinking_time(&self) -> Option<Duration> {
        self.1
    }
}

impl MatchState {
    pub(crate) fn new(mut rules: Rules, seats: SeatCount, seed: u64) -> Self {
        // No clock ends these matches, and a recording must not say that one did.
        rules.max_time = None;
        let (schedule, is_thinking, thought, log) = Default::default();
        Self { playing: Match::new(rules, seats, seed), seed, schedule, is_thinking, thought, log }
    }

    /// The same match before its first choice.
    pub(crate) fn beginning(&self) -> Self {
        let seats = SeatCount::new(self.games().len()).unwrap_or(SeatCount::SOLO);
        Self::new(*self.rules(), seats, self.seed)
    }

    pub(crate) fn rules(&self) -> &Rules {
        self.playing.rules()
    }

    #[inline]
    pub(crate) fn games(&self) -> &[Game] {
        self.playing.games()
    }

    pub(crate) fn seed(&self) -> u64 {
        self.seed
    }

    pub(crate) fn log(&self) -> &Log {
        &self.log
    }

    /// Frees the log of a match that will not be played again.
    pub(crate) fn clear_log(&mut self) {
        self.log = Log::default();
    }

    /// The view of the seat that chooses next, unless the match is over.
    #[inline]
    pub(crate) fn next(&self) -> Option<View<'_>> {
        self.schedule.next(&self.playing)
    }

    /// Takes the next seat's choice, and plays on until another is needed. `watch` sees the match
    /// after each change.
    #[inline]
    pub(crate) fn choose(
        &mut self,
        placement: Placement,
        time: Option<Duration>,
        watch: &mut impl FnMut(&Self),
    ) -> Result<(), BotError> {
        let over = || BotError::Illegal("it chose after the match was over".to_owned());
        let seat = self.next().ok_or_else(over)?.seat();
        self.log.entries.push(Entry::Chose { placement, timed: time.is_some() });
        self.log.times.extend(time);
        self.thought[seat] = time.unwrap_or_default();
        self.take_turn(Chosen(Some(placement), time), watch)?;
        self.play_waiting(watch)
    }

    pub(crate) fn forfeit(
        &mut self,
        seats: u8,
        watch: &mut impl FnMut(&Self),
    ) -> Result<(), BotError> {
        self.log.entries.push(Entry::Forfeit(seats));
        let leavers = (0..SeatCount::MAX).filter(|seat| seats >> seat & 1 == 1);
        self.playing.forfeit(&Vec::from_iter(leavers.map(|seat| (seat, Ending::Illegal))));
        watch(self);
        self.play_waiting(watch)
    }

    #[inline]
    fn play_waiting(&mut self, watch: &mut impl FnMut(&Self)) -> Result<(), BotError> {
        while self.is_thinking.contains(&true)
            && self.next().is_some_and(|view| self.is_thinking[view.seat()])
        {
            self.take_turn(Chosen(None, None), watch)?;
        }
        Ok(())
    }

    #[inline]
    fn take_turn(
        &mut self,
        mut chosen: Chosen,
        watch: &mut impl FnMut(&Self),
    ) -> Result<(), BotError> {
        let Some(view) = self.schedule.next(&self.playing) else { return Ok(()) };
        let (seat, due) = (view.seat(), self.schedule.take_turn(&view, &mut chosen)?);
        self.is_thinking[seat] = due.is_none();
        if let Some(placement) = due {
            place(&mut self.playing, seat, placement)?;
            watch(self);
        }
        Ok(())
    }

    pub(crate) fn has_followed(&self, log: &Log) -> bool {
        self.log.entries.len() >= log.entries.len()
    }

    /// The view from which the next entry of a longer log of this match was chosen.
    pub(crate) fn next_choice(&self, log: &Log) -> Option<View<'_>> {
        match log.entries.get(self.log.entries.len())? {
            Entry::Chose { .. } => self.next(),
            Entry::Forfeit(_) => None,
        }
    }

    /// Plays the next entry of a longer log of this match.
    pub(crate) fn follow_one(
        &mut self,
        log: &Log,
        watch: &mut impl FnMut(&Self),
    ) -> Result<(), BotError> {
        match log.entries.get(self.log.entries.len()) {
            Some(&Entry::Chose { placement, timed }) => {
                let time = log.times.get(self.log.times.len()).copied().filter(|_| timed);
                self.choose(placement, time, watch)
            }
            Some(&Entry::Forfeit(seats)) => self.forfeit(seats, watch),
            None => Ok(()),
        }
    }

    /// Plays the rest of a longer log of this match.
    pub(crate) fn follow(&mut self, log: &Log, mut watch: impl FnMut(&Self)) -> PyResult<()> {
        while !self.has_followed(log) {
            self.follow_one(log, &mut watch).map_err(value_error)?;
        }
        Ok(())
    }

    /// The match once whoever is still in has left.
    pub(crate) fn ended(&self) -> Match {
        let mut ended = self.playing.clone();
        ended.forfeit(&Vec::from_iter((0..SeatCount::MAX).map(|seat| (seat, Ending::Left))));
        ended
    }

    /// Writes a recording, in which whoever is still in leaves.
    pub(crate) fn save(&self, names: &[Name], path: &Path, overwrite: bool) -> PyResult<()> {
        let header = Header {
            rules: *self.rules(),
            players: names.iter().map(|it| Player { name: it.clone(), person: false }).collect(),
            started: SystemTime::UNIX_EPOCH.elapsed().ok().map(|since| since.as_secs()),
            origin: Origin::Played,
        };
        let mut again = self.beginning();
        let mut recorder = Recorder::new(&header, &again.playing);
        let mut at = Duration::ZERO;
        again.follow(&self.log, |state| {
            at = at.max(state.schedule.elapsed().unwrap_or_default());
            recorder.step(&state.playing, at, |seat| state.thought[seat]);
        })?;
        recorder.step(&self.ended(), at, |seat| self.thought[seat]);
        if recorder.is_full() {
            let warning = "only the first million placements fit in the recording".to_owned();
            Python::attach(|py| warn(py, &mut vec![warning]))?;
        }
        let overwrite = if overwrite { Overwrite::Allow } else { Overwrite::Refuse };
        save(path, &recorder.close(self.seed), overwrite).map_err(|cause| file_error(path, &cause))
    }
}

/// Follows a match from its beginning, to know which piece each cell came from.
pub(crate) struct Colours {
    followed: MatchState,
    seats: Vec<(Game, Picture)>,
}

impl Colours {
    pub(crate) fn new(state: &MatchState) -> Self {
        let (followed, size) = (state.beginning(), state.rules().size);
        let mut seats = vec![(Game::new(size), Picture::empty(size)); state.games().len()];
        paint(&mut seats, &followed);
        Self { followed, seats }
    }

    /// Each seat's rows from the top. `state` is the same match, now or later.
    pub(crate) fn rows(&mut self, state: &MatchState) -> PyResult<Vec<Vec<String>>> {
        self.followed.follow(state.log(), |state| paint(&mut self.seats, state))?;
        Ok(self.seats.iter().map(|(_, picture)| picture.rows()).collect())
    }
}

fn paint(seats: &mut [(Game, Picture)], state: &MatchState) {
    for &(seat, event) in state.playing.events() {
        let (game, picture) = &mut seats[seat];
        // The match has judged these events already.
        let _ = picture.follow(game, state.rules(), event);
    }
}
