use stackbout_engine::{Game, Illegal, Movement, Picture, Rules};

use crate::{Change, Entry, Header, Origin, RecordingError};

/// A position in a recording, which moves forward one entry at a time. Clone it to keep a place.
#[derive(Clone, Debug)]
pub struct Replay<'a> {
    ahead: &'a [Entry],
    table: Table,
}

/// Every seat's game, as the entries so far leave it.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    judged_by: Rules,
    pub(crate) games: Vec<Game>,
    pictures: Vec<Picture>,
}

impl Table {
    pub(crate) fn new(header: &Header) -> Self {
        let mut judged_by = header.rules;
        if header.origin != Origin::Played {
            // Another game's kicks may reach what ours cannot.
            judged_by.movement = Movement::Anywhere;
        }
        let (size, seats) = (header.rules.size, header.players.len());
        Self {
            judged_by,
            games: vec![Game::new(size); seats],
            pictures: vec![Picture::empty(size); seats],
        }
    }

    pub(crate) fn apply(&mut self, seat: usize, change: &Change) -> Result<(), Illegal> {
        let (game, picture) = (&mut self.games[seat], &mut self.pictures[seat]);
        match change {
            Change::Event(event) => picture.follow(game, &self.judged_by, *event)?,
            Change::Set { board, queue, hold } => {
                if game.board != **board {
                    *picture = Picture::of(board);
                }
                (game.board, game.queue, game.hold) = (**board, queue.clone(), *hold);
            }
        }
        Ok(())
    }
}

impl<'a> Replay<'a> {
    pub(crate) fn of(header: &Header, entries: &'a [Entry]) -> Self {
        Self { ahead: entries, table: Table::new(header) }
    }

    pub fn games(&self) -> &[Game] {
        &self.table.games
    }

    pub fn pictures(&self) -> &[Picture] {
        &self.table.pictures
    }

    /// The entry that [`Replay::step`] plays next.
    pub fn peek(&self) -> Option<&'a Entry> {
        self.ahead.first()
    }

    /// Plays the next entry and returns it.
    pub fn step(&mut self) -> Option<&'a Entry> {
        // A `Recording` has been through `try_step` once already.
        self.try_step().ok().flatten()
    }

    pub(crate) fn try_step(&mut self) -> Result<Option<&'a Entry>, RecordingError> {
        let Some(entry @ &Entry { seat, .. }) = self.ahead.split_off_first() else {
            return Ok(None);
        };
        match self.table.apply(seat, &entry.change) {
            Ok(()) => Ok(Some(entry)),
            Err(why) => {
                Err(RecordingError::Illegal { seat, pieces: self.games()[seat].tally.pieces, why })
            }
        }
    }
}
