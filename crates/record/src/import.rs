//! Other programs' games. Each format finds the positions and placements, and [`Transcript`]
//! makes a recording of them.

pub(crate) mod lines;
pub(crate) mod ngf;

use std::time::Duration;

use stackbout_engine::{Event, Game, Illegal, Name, Placement, Rules};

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
        let known = &self.table.games[seat];
        let follows = known.board == seen.board && known.hold == seen.hold;
        let mut changes: Vec<_> = match seen.queue.strip_prefix(&*known.queue).filter(|_| follows) {
            Some(new) => new.iter().map(|piece| Change::Event(Event::Dealt(*piece))).collect(),
            None => vec![Change::Set {
                board: seen.board.into(),
                queue: seen.queue.clone(),
                hold: seen.hold,
            }],
        };
        changes.push(Change::Event(Event::Placed(placement)));
        for change in changes {
            self.table.apply(seat, &change)?;
            self.entries.push(Entry { at, seat, change, thought: Duration::ZERO });
        }
        if let Some(placed) = self.entries.last_mut() {
            placed.thought = thought;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Recording, RecordingError> {
        Recording::new(self.header, self.entries, Completion::Closed { seed: None })
    }
}
