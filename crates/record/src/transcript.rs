use std::time::Duration;

use stackbout_engine::{Board, Event, Game, Garbage, GarbageRow, Illegal, Name, Placement, Rules};

use crate::replay::SeatStates;
use crate::{
    Change, Completion, Context, Entry, Header, Origin, Player, Recording, RecordingError,
};

/// A recording in the making, of games that were not played by our own [`Match`](stackbout_engine::Match).
pub struct Transcript {
    header: Header,
    seats: SeatStates,
    entries: Vec<Entry>,
    /// By seat: see [`Context::skipped`].
    skipped: Vec<u64>,
    /// The garbage rows in its contexts, each of which takes memory as an entry does.
    context_rows: usize,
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
        let (seats, skipped) = (SeatStates::new(&header), vec![0; header.players.len()]);
        Self { header, seats, entries: Vec::new(), skipped, context_rows: 0 }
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
        self.push_events(seat, &[Event::Announced(Garbage { due, row }), Event::Rose], at)
    }

    /// Lets garbage rise if that gives `board`: the rows that are due, and any others that it has.
    pub(crate) fn raise_to(
        &mut self,
        seat: usize,
        board: &Board,
        at: Duration,
    ) -> Result<(), Illegal> {
        let known = self.game(seat);
        let Some(risen @ 1..) = board.risen_since(&known.board) else { return Ok(()) };
        let announcement = |y| {
            let holes = (0..board.width()).filter(|&x| !board.is_filled(x, y)).map(|x| 1 << x);
            let row = GarbageRow::from_holes(board.size(), holes.sum())?;
            Some(Event::Announced(Garbage { due: known.tally.pieces, row }))
        };
        let unannounced = (0..risen.saturating_sub(known.rising(&self.header.rules).len())).rev();
        let events: Vec<_> = unannounced.filter_map(announcement).chain([Event::Rose]).collect();
        if self.after(seat, &events)?.board == *board {
            self.push_events(seat, &events, at)?;
        }
        Ok(())
    }

    /// Brings the seat to this context: by announcing garbage if that is enough, else outright.
    pub(crate) fn set_context(
        &mut self,
        seat: usize,
        context: Context,
        at: Duration,
    ) -> Result<(), Illegal> {
        // It makes no difference since when a row has been due.
        let now = self.game(seat).tally.pieces;
        let levelled = |mut context: Context| {
            for garbage in &mut context.incoming {
                garbage.due = garbage.due.max(now);
            }
            context
        };
        let context = levelled(context);
        let mut known = levelled(self.context(seat)).incoming.into_iter().peekable();
        let new = context.incoming.iter().filter(|row| known.next_if_eq(row).is_none());
        let events: Vec<_> = new.copied().map(Event::Announced).collect();
        if levelled(Context::of(&self.after(seat, &events)?, self.skipped[seat])) == context {
            return self.push_events(seat, &events, at);
        }
        self.skipped[seat] = context.skipped;
        self.context_rows += context.incoming.len();
        self.push(seat, Change::Context(Box::new(context)), at)
    }

    /// The seat's game as the entries so far leave it.
    pub(crate) fn game(&self, seat: usize) -> &Game {
        &self.seats.games[seat]
    }

    pub(crate) fn context(&self, seat: usize) -> Context {
        Context::of(self.game(seat), self.skipped[seat])
    }

    /// What these events would make of the seat's game.
    fn after(&self, seat: usize, events: &[Event]) -> Result<Game, Illegal> {
        let mut game = self.game(seat).clone();
        for event in events {
            game.apply(&self.seats.judged_by, *event)?;
        }
        Ok(game)
    }

    pub(crate) fn push_events(
        &mut self,
        seat: usize,
        events: &[Event],
        at: Duration,
    ) -> Result<(), Illegal> {
        events.iter().try_for_each(|event| self.push(seat, Change::Event(*event), at))
    }

    fn push(&mut self, seat: usize, change: Change, at: Duration) -> Result<(), Illegal> {
        self.seats.apply(seat, &change)?;
        self.entries.push(Entry { at, seat, change, thought: Duration::ZERO });
        Ok(())
    }

    /// Fails once it has outgrown what a recording holds.
    pub(crate) fn require_room(&self) -> Result<(), RecordingError> {
        if self.entries.len() + self.context_rows > Recording::MAX_ENTRIES {
            Err(RecordingError::TooLong)
        } else {
            Ok(())
        }
    }

    pub fn finish(self) -> Result<Recording, RecordingError> {
        Recording::new(self.header, self.entries, Completion::Closed { seed: None })
    }
}
