use stackbout_engine::{Game, Illegal, Movement, Picture, Rules};

use crate::{Change, Entry, Header, Origin};

/// A position in a recording, which moves forward one entry at a time. Clone it to keep a place.
#[derive(Clone, Debug)]
pub struct Replay<'a> {
    ahead: &'a [Entry],
    seats: SeatStates,
}

/// Every seat's game, as the entries so far leave it.
#[derive(Clone, Debug)]
pub(crate) struct SeatStates {
    pub(crate) judged_by: Rules,
    pub(crate) games: Vec<Game>,
    pictures: Vec<Picture>,
}

impl SeatStates {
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
            Change::Context(context) => context.apply(game, &self.judged_by)?,
        }
        Ok(())
    }
}

impl<'a> Replay<'a> {
    pub(crate) fn of(header: &Header, entries: &'a [Entry]) -> Self {
        Self { ahead: entries, seats: SeatStates::new(header) }
    }

    pub fn games(&self) -> &[Game] {
        &self.seats.games
    }

    pub fn pictures(&self) -> &[Picture] {
        &self.seats.pictures
    }

    /// The entry that [`Replay::step`] plays next.
    pub fn peek(&self) -> Option<&'a Entry> {
        self.ahead.first()
    }

    /// Plays the next entry and returns it.
    pub fn step(&mut self) -> Option<&'a Entry> {
        let entry = self.ahead.split_off_first()?;
        // `Recording::new` has found every entry legal.
        self.seats.apply(entry.seat, &entry.change).ok()?;
        Some(entry)
    }
}
