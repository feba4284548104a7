use std::time::Duration;

use stackbout_engine::{Event, Game, Garbage, GarbageRow, Illegal, Name, Placement, Rules};

use crate::replay::SeatStates;
use crate::{Change, Completion, Entry, Header, Origin, Player, Recording, RecordingError};

/// A recording in the making, of games that were not played by our own [`Match`](stackbout_engine::Match).
pub struct Transcript {
    header: Header,
    seats: SeatStates,
    entries: Vec<Entry>,
}

impl Transcript {
    /// One person's side of a match on someone else's server, begun at `started` seconds since 1970.
    pub fn online(rules: Rules, name: Name, started: Option<u64>) -> Self {
        let mut transcript = Self::new("online", rules, vec![Player { name, person: true }]);
        transcript.header.started = started;
        transcript
    }

    pub(crate) fn new(format: &str, rules: Rules, players: Vec<Player>) -> Self {
        let header =
            Header { rules, players, started: None, origin: Origin::Imported(Name::lossy(format)) };
        Self { seats: SeatStates::new(&header), header, entries: Vec::new() }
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
    pub(crate) fn show(&mut self, seat: usize, seen: &Game, at: Duration) -> Result<(), Illegal> {
        let known = &self.seats.games[seat];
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
    pub(crate) fn raise(
        &mut self,
        seat: usize,
        row: GarbageRow,
        at: Duration,
    ) -> Result<(), Illegal> {
        let due = self.seats.games[seat].tally.pieces;
        self.push(seat, Change::Event(Event::Announced(Garbage { due, row })), at)?;
        self.push(seat, Change::Event(Event::Rose), at)
    }

    pub(crate) fn push(
        &mut self,
        seat: usize,
        change: Change,
        at: Duration,
    ) -> Result<(), Illegal> {
        self.seats.apply(seat, &change)?;
        self.entries.push(Entry { at, seat, change, thought: Duration::ZERO });
        Ok(())
    }

    /// Fails once it has outgrown what a recording holds.
    pub(crate) fn require_room(&self) -> Result<(), RecordingError> {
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
