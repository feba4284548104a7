//! Looking at a recording or a live room: pause, step, seek, speed, any seat, and a bot's advice.

#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod screens;
mod timeline;

use std::time::{Duration, Instant};

use crossterm::event::KeyCode;
use ratatui::buffer::Buffer;
use stackbout_bots::{Bot, Seating};
use stackbout_engine::{Name, Placement, View};
use stackbout_registry::NamedBot;

pub use self::screens::picture;
use self::timeline::{Frame, Timeline};
use crate::draw::{Canvas, Focus, Footer, Hint, Panel, Scene, Theme, Tone, clear_name};

/// Names, and quarters of normal speed.
const SPEEDS: [(&str, u32); 7] =
    [("1/4x", 1), ("1/2x", 2), ("1x", 4), ("2x", 8), ("4x", 16), ("8x", 32), ("16x", 64)];
const NORMAL_SPEED: usize = 2;
/// Frames that a search for a disagreement looks at between two looks at the keys.
const SEARCH_STRIDE: usize = 8;
/// What an adviser that is another program gets for one answer. The screen waits for it.
const ADVICE_TIME: Duration = Duration::from_secs(3);

/// A bot that says where it would have put each piece.
pub struct Adviser {
    name: Name,
    bot: Box<dyn Bot>,
}

impl Adviser {
    pub fn launch(bot: &NamedBot) -> anyhow::Result<Self> {
        Ok(Self { name: bot.name.clone(), bot: bot.launch()? })
    }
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
    adviser: Option<Adviser>,
    /// The match and seat for which the adviser was started.
    advising: Option<(u64, usize)>,
    position: usize,
    seat: usize,
    playback: Playback,
    speed: usize,
    current: Option<CurrentFrame>,
    notice: Option<String>,
    /// What to say while there is nothing to show.
    waiting: String,
    closed: bool,
}

impl<R: Timeline> Viewer<R> {
    fn new(timeline: R, theme: Theme, adviser: Option<Adviser>, now: Instant) -> Self {
        Self {
            playback: if timeline.is_live() { Playback::Following } else { Playback::Playing(now) },
            timeline,
            theme,
            adviser,
            advising: None,
            position: 0,
            seat: 0,
            speed: NORMAL_SPEED,
            current: None,
            notice: None,
            waiting: "Waiting for a match".to_owned(),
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
            KeyCode::Esc | KeyCode::Char('q' | 'Q') => self.closed = true,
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
            KeyCode::Char('d') if self.adviser.is_some() => self.playback = Playback::Searching,
            _ => {}
        }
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
            game.is_in().then_some((frame.number, game.tally.pieces))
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
        if self.playback == Playback::Searching && !(0..SEARCH_STRIDE).any(|_| self.search_step()) {
            (self.playback, wake) = (Playback::Searching, Some(now));
        }
        if self.playback == Playback::Following {
            self.position = self.last();
        }
        self.position = self.position.max(self.timeline.frames().start);
        self.refresh();
        wake
    }

    /// Moves on by one piece, pauses there, and says whether the search is over.
    fn search_step(&mut self) -> bool {
        self.step(1);
        self.refresh();
        let found = self.current.as_ref().is_some_and(CurrentFrame::disagrees);
        if !found && self.position == self.last() {
            self.notice = Some("no more disagreements".to_owned());
        }
        found || self.position == self.last() || self.adviser.is_none()
    }

    /// Brings the current frame up to date. The adviser is asked only about a new position.
    fn refresh(&mut self) {
        let Some(frame) = self.timeline.frame(self.position) else { return };
        self.seat %= frame.table.games().len();
        let of = (self.position, self.seat);
        let advice = match self.current.take().filter(|current| current.of == of) {
            Some(current) => current.advice,
            None => self.advise(&frame),
        };
        self.current = Some(CurrentFrame {
            of,
            played: self.timeline.played(self.position, self.seat),
            clear: if frame.rules.spins { self.clear(&frame) } else { None },
            frame,
            advice,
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
        Some(clear_name(&frame.rules, clear, placement.piece())).filter(|name| !name.is_empty())
    }

    fn advise(&mut self, frame: &Frame) -> Option<Placement> {
        let adviser = self.adviser.as_mut()?;
        let view = View::new(&frame.rules, frame.table.games(), self.seat)?;
        let mut ask = || {
            if self.advising.replace((frame.number, self.seat)) != Some((frame.number, self.seat)) {
                let names = frame.table.seats().iter().map(|seat| seat.name.clone()).collect();
                adviser.bot.start(&Seating::new(frame.rules, self.seat, names, 0))?;
            }
            adviser.bot.choose(&view.with_time_left(Some(ADVICE_TIME)))
        };
        ask()
            .inspect_err(|error| {
                self.notice = self.adviser.take().map(|it| format!("{}: {error}", it.name))
            })
            .ok()
    }

    /// Draws the boards, without the keys.
    fn draw_boards(&self, canvas: &mut Canvas<'_>) {
        let Some(current @ CurrentFrame { frame, .. }) = &self.current else {
            Panel::new("Watching").line(Tone::Plain, &self.waiting).draw_alone(canvas);
            return;
        };
        let playback = match self.playback {
            Playback::Paused => "paused",
            Playback::Following => "live",
            Playback::Searching => "seeking",
            Playback::Playing(_) => SPEEDS[self.speed].0,
        };
        let focus = Focus::on(&frame.table, self.seat, frame.time).map(|still| {
            let verdict = if current.disagrees() { "differs" } else { "agrees" };
            let verdict = match (&self.adviser, current.played, current.advice) {
                (Some(adviser), Some(_), Some(_)) => {
                    Some(format!("{} {verdict}", self.theme.shorten(adviser.name.as_str(), 12)))
                }
                _ => None,
            };
            let (hold, taken) = match current.played {
                Some(it) if it.hold() => {
                    (still.next.first().copied(), 1 + usize::from(still.hold.is_none()))
                }
                played => (still.hold, usize::from(played.is_some())),
            };
            Focus {
                hold,
                next: still.next.get(taken..).unwrap_or_default(),
                falling: current.played.map(Into::into),
                ghost: current.advice.map(Into::into),
                caption: verdict.or_else(|| current.clear.clone()),
                stats: vec![
                    ("piece", (still.tally.pieces.saturating_add(1)).to_string()),
                    ("", playback.to_owned()),
                ],
                ..still
            }
        });
        let Frame { rules, table, rates, .. } = frame;
        Scene { rules, table, focus, rates: rates.clone(), awaited: Vec::new() }.draw(canvas, None);
    }

    fn draw(&self, buffer: &mut Buffer) {
        let mut canvas = Canvas::new(buffer, &self.theme);
        self.draw_boards(&mut canvas);
        let mut hints = Vec::new();
        if let Some(current) = &self.current {
            let is_behind = self.timeline.is_live() && self.playback != Playback::Following;
            let all = [
                (true, "space", if self.playback == Playback::Paused { "play" } else { "pause" }),
                (true, self.theme.either("←/→", "left/right"), "step"),
                (self.adviser.is_some(), "d", "differs"),
                (current.frame.table.games().len() > 1, "tab", "seat"),
                (is_behind, "end", "live"),
                (true, "0-9", "seek"),
                (true, self.theme.either("↑/↓", "+/-"), "speed"),
            ];
            let shown = all.into_iter().filter(|(applies, ..)| *applies);
            hints.extend(shown.map(|(_, keys, effect)| Hint::new(keys, effect)));
        }
        hints.push(Hint::new("q", "quit"));
        Footer { hints, notice: self.notice.as_deref() }.draw(&mut canvas);
    }
}

#[cfg(test)]
mod tests;
