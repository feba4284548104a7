//! What a recording consists of: a header, and then entries.

use std::time::Duration;

use stackbout_engine::{
    Board, Counters, Event, Game, Garbage, Illegal, Name, Piece, Queue, Rules, Streak,
};

/// What is known of a match before it starts.
#[derive(Clone, Debug, PartialEq)]
pub struct Header {
    pub rules: Rules,
    /// By seat.
    pub players: Vec<Player>,
    /// Seconds since 1970, if known.
    pub started: Option<u64>,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Player {
    pub name: Name,
    /// Whether it said that it is a person rather than a bot.
    pub person: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Origin {
    Played,
    /// From another program's format, such as `ngf`.
    Imported(Name),
}

impl Origin {
    /// A fumen is pages of positions, without rules or times.
    pub fn is_fumen(&self) -> bool {
        matches!(self, Self::Imported(format) if format.as_str() == "fumen")
    }
}

/// One change to one seat's game.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// Since the match began, to the millisecond.
    pub at: Duration,
    pub seat: usize,
    pub change: Change,
    /// How long the player took, if the change is a placement; to the microsecond.
    pub thought: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Event(Event),
    /// Sets the position outright, where an imported game did not follow our rules.
    Set {
        board: Box<Board>,
        queue: Queue,
        hold: Option<Piece>,
    },
    /// Sets the rest of it outright, where an import lacks what led up to the position.
    Context(Box<Context>),
}

/// What a seat's earlier play has left behind, besides its board and pieces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Context {
    /// How many of the seat's placements so far are not in the recording.
    pub skipped: u64,
    pub streak: Streak,
    pub counters: Counters,
    pub incoming: Vec<Garbage>,
}

impl Context {
    pub(crate) fn of(game: &Game, skipped: u64) -> Self {
        Self {
            skipped,
            streak: game.streak,
            counters: game.counters,
            incoming: game.incoming.clone(),
        }
    }

    pub(crate) fn apply(&self, game: &mut Game, rules: &Rules) -> Result<(), Illegal> {
        (game.streak, game.counters) = (self.streak, self.counters);
        game.incoming.clear();
        self.incoming.iter().try_for_each(|row| game.apply(rules, Event::Announced(*row)))
    }
}
