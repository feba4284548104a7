//! Looking at a recording or a live room: pause, step, seek, speed, any seat, and a bot's advice.

mod adviser;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod screens;
mod spectating;
mod timeline;
mod view;

use std::time::Instant;

use crossterm::event::KeyCode;
use stackbout_engine::{Name, Placement};
use stackbout_record::{ClearName, Recording};

pub use self::adviser::Adviser;
use self::adviser::{Answer, Question};
pub use self::screens::picture;
use self::spectating::Spectating;
use self::timeline::{Frame, Timeline};
use crate::draw::Theme;
use crate::screen::is_back;

/// Names, and quarters of normal speed.
const SPEEDS: [(&str, u32); 7] =
    [("1/4x", 1), ("1/2x", 2), ("1x", 4), ("2x", 8), ("4x", 16), ("8x", 32), ("16x", 64)];
const NORMAL_SPEED: usize = 2;

/// Where a replay opens.
#[derive(Clone, Copy, Debug)]
pub struct ReplayStart {
    /// The seat in focus.
    pub seat: usize,
    /// Without one, a replay plays from its beginning and a picture shows its end.
    pub moment: Option<Moment>,
}

#[derive(Clone, Copy, Debug)]
pub enum Moment {
    /// The seat's placement of this number, from 1.
    Move(u64),
    /// When the leading seat has placed so many pieces.
    AfterRounds(u64),
}

impl ReplayStart {
    /// With the first person in focus.
    pub fn of(recording: &Recording) -> Self {
        let seat = recording.header().players.iter().position(|player| player.person);
        Self { seat: seat.unwrap_or(0), moment: None }
    }
}

/// Another screen that the person has asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum NextScreen {
    Review,
    PlayOn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Playback {
    Paused,
    /// The current frame has been shown since then.
    Playing(Instant),
    /// Showing a live room's newest frame.
    Following,
    /// Moving on to the next disagreement.
    Searching,
}

/// What is shown of the frame in focus.
struct CurrentFrame {
    /// The frame's number and the seat.
    of: (usize, usize),
    frame: Frame,
    played: Option<Placement>,
    advice: Option<Placement>,
    /// Whether the adviser has yet to answer.
    awaits_advice: bool,
    /// The name of a clear or spin.
    clear: Option<String>,
}

impl CurrentFrame {
    fn disagrees(&self) -> bool {
        let (Some(played), Some(advice)) = (self.played, self.advice) else { return false };
        played.cells() != advice.cells()
    }
}

struct Viewer<R> {
    timeline: R,
    theme: Theme,
    /// The name of the bot that gives advice. It thinks elsewhere, so that no key waits for it.
    adviser: Option<Name>,
    /// Whether the frames are a fumen's pages.
    has_pages: bool,
    position: usize,
    seat: usize,
    playback: Playback,
    speed: usize,
    current: Option<CurrentFrame>,
    notice: Option<String>,
    next_screen: Option<NextScreen>,
    spectating: Spectating,
    closed: bool,
}

impl<R: Timeline> Viewer<R> {
    fn new(timeline: R, theme: Theme, adviser: Option<Name>, now: Instant) -> Self {
        Self {
            playback: if timeline.is_live() { Playback::Following } else { Playback::Playing(now) },
            timeline,
            theme,
            adviser,
            has_pages: false,
            position: 0,
            seat: 0,
            speed: NORMAL_SPEED,
            current: None,
            notice: None,
            next_screen: None,
            spectating: Spectating::default(),
            closed: false,
        }
    }

    fn last(&self) -> usize {
        self.timeline.frames().end.saturating_sub(1)
    }

    fn handle_key(&mut self, key: KeyCode, now: Instant) {
        self.notice = None;
        let frames = self.timeline.frames();
        let tenth = (frames.len() / 10).max(1);
        match key {
            _ if is_back(key) => self.closed = true,
            KeyCode::Char(' ' | 'p') if self.playback != Playback::Paused => {
                self.playback = Playback::Paused
            }
            KeyCode::Char(' ' | 'p')
                if self.position == self.last() && !self.timeline.is_live() =>
            {
                (self.position, self.playback) = (0, Playback::Playing(now));
            }
            KeyCode::Char(' ' | 'p') => self.playback = Playback::Playing(now),
            KeyCode::Left => self.step(-1),
            KeyCode::Right => self.step(1),
            KeyCode::Up | KeyCode::Char('+') => self.speed = (self.speed + 1).min(SPEEDS.len() - 1),
            KeyCode::Down | KeyCode::Char('-') => self.speed = self.speed.saturating_sub(1),
            KeyCode::PageUp => self.seek(self.position.saturating_sub(tenth), now),
            KeyCode::PageDown => self.seek(self.position + tenth, now),
            KeyCode::Home => self.seek(0, now),
            KeyCode::End => (self.position, self.playback) = (self.last(), Playback::Playing(now)),
            KeyCode::Char(digit @ '0'..='9') => {
                self.seek(frames.start + frames.len() * (digit as usize - '0' as usize) / 10, now);
            }
            KeyCode::Tab => self.seat += 1,
            KeyCode::BackTab => {
                self.seat +=
                    self.current.as_ref().map_or(1, |current| current.frame.table.games().len()) - 1
            }
            KeyCode::Char('d') if self.adviser.is_some() => self.search_on(),
            KeyCode::Char('v' | 'V') if !self.timeline.is_live() => {
                self.leave_for(NextScreen::Review)
            }
            KeyCode::Enter if !self.timeline.is_live() => self.leave_for(NextScreen::PlayOn),
            _ => {}
        }
    }

    fn leave_for(&mut self, next_screen: NextScreen) {
        (self.next_screen, self.playback) = (Some(next_screen), Playback::Paused);
    }

    /// Pauses at the first frame that has come so far, or else at the last.
    fn go_to(&mut self, moment: Moment) {
        let is_early = |index: &usize| match moment {
            Moment::Move(number) => self.timeline.move_number(*index, self.seat) < number,
            Moment::AfterRounds(rounds) => {
                self.timeline.frame(*index).is_some_and(|frame| frame.table.round() < rounds)
            }
        };
        let frames: Vec<_> = self.timeline.frames().collect();
        self.position = frames.partition_point(is_early).min(self.last());
        self.playback = Playback::Paused;
    }

    fn seek(&mut self, position: usize, now: Instant) {
        self.position = position.clamp(self.timeline.frames().start, self.last());
        if self.playback != Playback::Paused {
            self.playback = Playback::Playing(now);
        }
    }

    /// Moves to the next or the last piece of the seat in focus, or by one frame if that is out.
    fn step(&mut self, by: isize) {
        self.playback = Playback::Paused;
        let pieces = |frame: Frame| {
            let game = frame.table.games().get(self.seat)?;
            // A fumen's pages can differ without a placement.
            let page = (frame.table.games().len() == 1).then_some(game.board);
            game.is_in().then_some((frame.number, game.tally.pieces, page))
        };
        let from = self.timeline.frame(self.position).and_then(pieces);
        while let Some(next) = self
            .position
            .checked_add_signed(by)
            .filter(|next| self.timeline.frames().contains(next))
        {
            self.position = next;
            if from.is_none() || self.timeline.frame(next).and_then(pieces) != from {
                return;
            }
        }
    }

    /// Catches up with the time, and says when that is next needed.
    fn advance(&mut self, now: Instant) -> Option<Instant> {
        let mut wake = None;
        while let Playback::Playing(since) = self.playback {
            let next = since + self.timeline.lasts(self.position) * 4 / SPEEDS[self.speed].1;
            if self.position >= self.last() {
                self.playback =
                    if self.timeline.is_live() { Playback::Following } else { Playback::Paused };
            } else if next > now {
                wake = Some(next);
                break;
            } else {
                (self.position, self.playback) = (self.position + 1, Playback::Playing(next));
            }
        }
        if self.playback == Playback::Following {
            self.position = self.last();
        }
        self.position = self.position.max(self.timeline.frames().start);
        self.refresh();
        if self.playback == Playback::Searching && self.question().is_none() {
            match &self.current {
                Some(current) if !current.disagrees() && self.adviser.is_some() => self.search_on(),
                _ => self.playback = Playback::Paused,
            }
            wake = Some(now);
        }
        wake
    }

    /// Moves on by one piece in search of a disagreement, or ends the search at the last.
    fn search_on(&mut self) {
        let from = self.position;
        self.step(1);
        self.refresh();
        if self.position == from {
            self.notice = Some("no more disagreements".to_owned());
        } else {
            self.playback = Playback::Searching;
        }
    }

    /// Brings the current frame up to date. The adviser is asked only about a new position.
    fn refresh(&mut self) {
        let Some(frame) = self.timeline.frame(self.position) else { return };
        self.seat %= frame.table.games().len();
        let of = (self.position, self.seat);
        let (advice, awaits_advice) = match self.current.take().filter(|current| current.of == of) {
            Some(current) => (current.advice, current.awaits_advice),
            None => (None, true),
        };
        self.current = Some(CurrentFrame {
            of,
            played: self.timeline.played(self.position, self.seat),
            clear: if frame.rules.spins { self.clear(&frame) } else { None },
            frame,
            advice,
            awaits_advice,
        });
    }

    /// What the piece being placed clears or, in the newest frame of a live match, the last one did.
    fn clear(&self, frame: &Frame) -> Option<String> {
        let game = |frame: &Frame| frame.table.games().get(self.seat).cloned();
        let (mut index, mut before) = (self.position, game(frame)?);
        let pieces = before.tally.pieces;
        while self.playback == Playback::Following
            && before.is_in()
            && before.tally.pieces == pieces
        {
            index = index.checked_sub(1)?;
            before = game(&self.timeline.frame(index).filter(|it| it.number == frame.number)?)?;
        }
        let placement = self.timeline.played(index, self.seat)?;
        let clear = before.place(&frame.rules, placement).ok()?.clear;
        let name = ClearName::of(&frame.rules, &clear, placement.piece()).to_string();
        (!name.is_empty()).then_some(name)
    }

    /// What the adviser should be asked now, if anything.
    fn question(&self) -> Option<Question> {
        let current = self.current.as_ref().filter(|it| it.awaits_advice)?;
        self.adviser.as_ref().map(|_| Question { of: current.of, frame: current.frame.clone() })
    }

    /// An answer about a frame that is no longer shown is dropped.
    fn handle_answer(&mut self, Answer { of, advice }: Answer) {
        match (advice, &mut self.current) {
            (Err(error), _) => {
                self.notice = self.adviser.take().map(|name| format!("{name}: {error}"))
            }
            (Ok(advice), Some(current)) if current.of == of => {
                (current.advice, current.awaits_advice) = (advice, false);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests;
