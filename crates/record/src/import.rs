//! Other programs' games. Each format finds the positions and placements, and [`Transcript`]
//! makes a recording of them.

mod games;
pub(crate) mod kbr;
pub(crate) mod lines;
pub(crate) mod meta_t;
pub(crate) mod ngf;

use std::time::Duration;

use stackbout_engine::{Event, Game, Garbage, GarbageRow, Illegal, Name, Placement, Rules};

use crate::replay::Table;
use crate::{Change, Completion, Entry, Header, Origin, Player, Recording, RecordingError};

/// Why another program's file cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("line {line}: {cause}")]
    Line { line: usize, cause: String },
    #[error("{0}")]
    File(String),
    #[error(transparent)]
    Recording(#[from] RecordingError),
}

/// A recording in the making, of games that were not played by our own [`Match`](stackbout_engine::Match).
pub struct Transcript {
    header: Header,
    table: Table,
    entries: Vec<Entry>,
}

impl Transcript {
    /// One person's side of a match on someone else's server, begun at `started` seconds since 1970.
    pub fn online(rules: Rules, name: Name, started: Option<u64>) -> Self {
        let mut transcript = Self::new("online", rules, vec![Player { name, person: true }]);
        transcript.header.started = started;
        transcript
    }

    fn new(format: &str, rules: Rules, players: Vec<Player>) -> Self {
        let header =
            Header { rules, players, started: None, origin: Origin::Imported(Name::lossy(format)) };
        Self { table: Table::new(&header), header, entries: Vec::new() }
    }

    /// Adds a placement made in the position `seen`, which is set outright unless it follows from
    /// the seat's last one. The times are since the game began, and spent on this piece.
    pub fn place(
        &mut self,
        seat: usize,
        seen: &Game,
        placement: Placement,
        (at, thought): (Duration, Duration),
    ) -> Result<(), Illegal> {
        self.show(seat, seen, at)?;
        self.push(seat, Change::Event(Event::Placed(placement)), at)?;
        if let Some(placed) = self.entries.last_mut() {
            placed.thought = thought;
        }
        Ok(())
    }

    /// Brings the seat to the position `seen`: by dealing pieces if that is enough, else outright.
    fn show(&mut self, seat: usize, seen: &Game, at: Duration) -> Result<(), Illegal> {
        let known = &self.table.games[seat];
        let follows = known.board == seen.board && known.hold == seen.hold;
        match seen.queue.strip_prefix(&*known.queue).filter(|_| follows) {
            Some(new) => new
                .iter()
                .try_for_each(|piece| self.push(seat, Change::Event(Event::Dealt(*piece)), at)),
            None => {
                let (board, queue) = (seen.board.into(), seen.queue.clone());
                self.push(seat, Change::Set { board, queue, hold: seen.hold }, at)
            }
        }
    }

    /// Lets a garbage row rise at once.
    fn raise(&mut self, seat: usize, row: GarbageRow, at: Duration) -> Result<(), Illegal> {
        let due = self.table.games[seat].tally.pieces;
        self.push(seat, Change::Event(Event::Announced(Garbage { due, row })), at)?;
        self.push(seat, Change::Event(Event::Rose), at)
    }

    fn push(&mut self, seat: usize, change: Change, at: Duration) -> Result<(), Illegal> {
        self.table.apply(seat, &change)?;
        self.entries.push(Entry { at, seat, change, thought: Duration::ZERO });
        Ok(())
    }

    /// Fails once it has outgrown what a recording holds.
    fn require_room(&self) -> Result<(), RecordingError> {
        if self.entries.len() > Recording::MAX_ENTRIES {
            Err(RecordingError::TooLong)
        } else {
            Ok(())
        }
    }

    pub fn finish(self) -> Result<Recording, RecordingError> {
        Recording::new(self.header, self.entries, Completion::Closed { seed: None })
    }
}

/// Parsed, a line takes many times its own size.
const LONGEST_LINE: usize = 1 << 20;

pub(crate) fn require_short_lines(text: &str) -> Result<(), ImportError> {
    let cause = "it is over 1 MB; put each record on a line of its own".to_owned();
    let long = numbered_lines(text).find(|(_, line)| line.len() > LONGEST_LINE);
    long.map_or(Ok(()), |(line, _)| Err(ImportError::Line { line, cause }))
}

/// The lines that are not blank, trimmed, each with its number from 1. Files that were joined
/// have a byte-order mark at every seam.
fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let trimmed = text.lines().map(|line| line.trim_start_matches('\u{feff}').trim());
    (1..).zip(trimmed).filter(|(_, line)| !line.is_empty())
}

/// How many lines are searched for the mark of a format, which a title may have pushed down.
const OPENING_LINES: usize = 20;
