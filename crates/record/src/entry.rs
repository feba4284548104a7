//! What a recording consists of: a header, and then entries.

use std::time::Duration;

use stackbout_engine::{Board, Event, Name, Piece, Queue, Rules};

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
}
