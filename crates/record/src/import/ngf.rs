//! NestrisChamps game frames: NES play as read from video.
//!
//! A frame shows the stack and the falling piece together, and nothing marks a lock. So we keep
//! the known stack, and take a placement as made once a frame shows its result under a new piece.

mod frames;

use std::collections::BTreeMap;
use std::time::Duration;

use frames::Frame;
pub(crate) use frames::recognises;
use stackbout_engine::{
    Board, Game, Movement, Name, Overflow, Piece, Placement, Preset, Rules, Size,
};

use super::ImportError;
use crate::{Loaded, Player, Transcript};

/// What the frames have shown of the piece that is falling.
#[derive(Default)]
struct Observations {
    first_at: Duration,
    /// Its positions, the latest last.
    positions: Vec<Placement>,
    /// Video is misread now and then, so the piece and the preview are put to a vote.
    pieces: [usize; 7],
    previews: [usize; 7],
}

impl Observations {
    fn note(&mut self, position: Placement, frame: &Frame) {
        if self.positions.is_empty() {
            self.first_at = frame.at;
        }
        self.positions.retain(|seen| *seen != position);
        self.positions.push(position);
        self.pieces[position.piece().index()] += 1;
        if let Some(preview) = frame.preview {
            self.previews[preview.index()] += 1;
        }
    }
}

fn winner(votes: [usize; 7]) -> Option<Piece> {
    Piece::ALL.into_iter().filter(|it| votes[it.index()] > 0).max_by_key(|it| votes[it.index()])
}

/// A number on the screen, which the video shows wrong in a frame now and then.
#[derive(Default)]
struct Counter {
    /// How many frames showed each value while the first piece fell.
    first: BTreeMap<u64, usize>,
    previous: Option<u64>,
    /// The latest value that two frames in a row showed.
    last: Option<u64>,
}

impl Counter {
    fn see(&mut self, value: Option<u64>, is_first_piece: bool) {
        let Some(value) = value else { return };
        if is_first_piece {
            *self.first.entry(value).or_default() += 1;
        }
        if self.previous.replace(value) == Some(value) {
            self.last = Some(value);
        }
        if self.first.is_empty() {
            // It could not be read until now.
            self.first.extend(self.last.map(|value| (value, 1)));
        }
    }

    fn first(&self) -> Option<u64> {
        // Of equal votes, the lowest wins: a counter only rises.
        self.first.iter().rev().max_by_key(|(_, frames)| **frames).map(|(value, _)| *value)
    }
}

/// Follows one game through its frames.
struct Tracker {
    rules: Rules,
    stack: Board,
    falling: Observations,
    /// Since the last frame that made sense: a stack that might be the true one, and the pieces
    /// seen floating over it.
    candidate: Option<(Board, Vec<Placement>)>,
    resets: usize,
    placements: Vec<(Game, Placement, (Duration, Duration))>,
}

impl Tracker {
    /// A piece seen in this many positions over one unknown stack shows that we have lost track.
    const POSITIONS_TO_RESET: usize = 3;

    fn see(&mut self, frame: &Frame) {
        match surplus(&frame.field, &self.stack) {
            // A piece that is rotated at the ceiling shows fewer than four cells.
            Some(cells) if cells.len() <= 4 => {
                if let Ok(position) = Placement::from_cells(&cells) {
                    self.falling.note(position, frame);
                }
                self.candidate = None;
            }
            _ if self.lock(frame) => self.see(frame),
            _ => self.look_for_another_stack(frame),
        }
    }

    fn fits_stack(&self, frame: &Frame) -> bool {
        surplus(&frame.field, &self.stack).is_some_and(|cells| cells.len() <= 4)
    }

    /// Takes the falling piece as placed, if that explains the frame.
    fn lock(&mut self, frame: &Frame) -> bool {
        let Some(piece) = winner(self.falling.pieces) else { return false };
        let result = |placement: Placement| {
            let mut after = self.stack;
            after.lock(placement, Overflow::Strict);
            after
        };
        let explains = |placement: &Placement| {
            let after = result(*placement);
            let cells = surplus(&frame.field, &after).unwrap_or_default();
            let floats = |&[x, y]: &[i64; 2]| y > 0 && !after.is_filled(x as usize, y as usize - 1);
            Placement::from_cells(&cells).is_ok() && cells.iter().all(floats)
        };
        let last_seen = |it: &Placement| self.falling.positions.iter().position(|seen| seen == it);
        let resting = self.rules.placements(&self.stack, piece).into_iter();
        let Some(placement) = resting.filter(explains).max_by_key(last_seen) else { return false };

        let seen =
            Game::on(self.stack, std::iter::once(piece).chain(winner(self.falling.previews)));
        let thought = frame.at.saturating_sub(self.falling.first_at);
        self.placements.push((seen, placement, (frame.at, thought)));
        (self.stack, self.falling) = (result(placement), Observations::default());
        true
    }

    /// Finds the way again after a gap in the video, or in a game that is joined late.
    fn look_for_another_stack(&mut self, frame: &Frame) {
        let Some((stack, piece)) = split_off_floating_piece(&frame.field) else { return };
        let candidate = self.candidate.take().filter(|(known, _)| *known == stack);
        let (_, mut positions) = candidate.unwrap_or((stack, Vec::new()));
        if !positions.contains(&piece) {
            positions.push(piece);
        }
        if positions.len() < Self::POSITIONS_TO_RESET {
            self.candidate = Some((stack, positions));
        } else {
            (self.stack, self.falling) = (stack, Observations::default());
            self.falling.note(piece, frame);
            // Before the first placement it is no gap: the recording joined the game late.
            self.resets += usize::from(!self.placements.is_empty());
        }
    }
}

/// The cells of `field` beyond `stack`, up to five of them, if it holds all of the stack.
fn surplus(field: &Board, stack: &Board) -> Option<Vec<[i64; 2]>> {
    let columns = || field.columns().iter().zip(stack.columns());
    columns().all(|(shown, known)| known & !shown == 0).then(|| {
        let extra =
            (0..).zip(columns().map(|(shown, known)| shown & !known)).filter(|it| it.1 != 0);
        let cells = extra
            .flat_map(|(x, rows)| (0..20).filter(move |y| rows >> y & 1 == 1).map(move |y| [x, y]));
        cells.take(5).collect()
    })
}

/// The stack, and the piece above it with an empty row between them.
fn split_off_floating_piece(field: &Board) -> Option<(Board, Placement)> {
    let first_empty_row =
        field.columns().iter().fold(0, |all, column| all | column).trailing_ones();
    let below = field.columns().iter().map(|column| column & ((1 << first_empty_row) - 1));
    let stack = Board::from_columns(field.size(), below);
    let piece = Placement::from_cells(&surplus(field, &stack)?).ok()?;
    (stack.full_rows() == 0).then_some((stack, piece))
}

pub(crate) fn read(bytes: &[u8], name: Name) -> Result<Loaded, ImportError> {
    let mut rules = Preset::Nes.rules();
    let (mut level, mut counter) = (Counter::default(), Counter::default());
    let mut anywhere = rules;
    anywhere.movement = Movement::Anywhere;
    let mut tracker = Tracker {
        rules: anywhere,
        stack: Board::empty(Size::STANDARD),
        falling: Observations::default(),
        candidate: None,
        resets: 0,
        placements: Vec::new(),
    };
    let whole = frames::read(bytes, |frame| {
        tracker.see(frame);
        // Frames in which rows clear fit no stack, and their counters may have moved on.
        let is_first_piece = tracker.placements.is_empty() && tracker.fits_stack(frame);
        level.see(frame.level.map(u64::from), is_first_piece);
        counter.see(frame.lines, is_first_piece);
    })?;
    if tracker.placements.is_empty() {
        return Err(ImportError::File("no placement can be made out in its frames".into()));
    }

    rules.level = level.first().map_or(0, |level| level as u8);
    let mut transcript =
        Transcript::new("ngf", rules, vec![Player { name: name.clone(), person: true }]);
    for (seen, placement, times) in &tracker.placements {
        transcript
            .place(0, seen, *placement, *times)
            .map_err(|why| ImportError::File(why.to_string()))?;
    }
    let recording = transcript.finish()?;

    let mut warnings = Vec::new();
    if !whole {
        warnings.push("it is cut short; read up to its last whole frame".to_owned());
    }
    if tracker.resets > 0 {
        warnings.push(format!("placements are missing in {} gap(s) of the video", tracker.resets));
    }
    let lines = recording.last()[0].tally.lines;
    // A recording that joined the game late begins with some lines.
    let counted = counter.last.map(|last| last.saturating_sub(counter.first().unwrap_or(0)));
    if let Some(counted) = counted.filter(|counted| *counted != lines) {
        warnings.push(format!(
            "its placements clear {lines} lines, but its own counter rises by {counted}"
        ));
    }
    Ok(Loaded { name, recording, warnings })
}

#[cfg(test)]
mod tests;
