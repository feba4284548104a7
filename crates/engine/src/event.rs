use crate::{Garbage, Piece, Placement, word_enum};

/// Something that happens to one seat's game. A match's events, given in order to
/// [`Game::apply`](crate::Game::apply), rebuild it without its seed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// A piece joins the back of the queue.
    Dealt(Piece),
    Placed(Placement),
    /// A garbage row is on its way.
    Announced(Garbage),
    /// The garbage that is due enters the board.
    Rose,
    Finished(Finish),
}

/// One method for each kind of [`Event`], for code that must miss none. A `match` in another crate
/// needs a wildcard arm, which would take a new kind in silence.
#[doc(hidden)]
pub trait EventVisitor {
    type Output;
    fn dealt(self, piece: Piece) -> Self::Output;
    fn placed(self, placement: Placement) -> Self::Output;
    fn announced(self, garbage: Garbage) -> Self::Output;
    fn rose(self) -> Self::Output;
    fn finished(self, finish: Finish) -> Self::Output;
}

impl Event {
    #[doc(hidden)]
    pub fn visit<V: EventVisitor>(self, visitor: V) -> V::Output {
        match self {
            Self::Dealt(piece) => visitor.dealt(piece),
            Self::Placed(placement) => visitor.placed(placement),
            Self::Announced(garbage) => visitor.announced(garbage),
            Self::Rose => visitor.rose(),
            Self::Finished(finish) => visitor.finished(finish),
        }
    }
}

/// How a seat's game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Finish {
    /// From 1. Seats that go out in the same step share a place.
    pub place: usize,
    pub ending: Ending,
}

word_enum! {
    /// Why a seat's game ended.
    #[non_exhaustive]
    pub enum Ending {
        /// Still in when the match ended.
        Survived = "survived",
        /// A piece came to rest above the top row.
        ToppedOut = "topped_out",
        /// Garbage pushed the stack above the top row.
        Buried = "buried",
        TimedOut = "timed_out",
        /// Too many illegal placements in one turn.
        Illegal = "illegal",
        /// Left, lost the connection for good, or failed.
        Left = "left",
    }
}

impl Ending {
    /// Whether the player failed or left, rather than the game ending by its rules.
    pub fn is_forfeit(self) -> bool {
        !matches!(self, Self::Survived | Self::ToppedOut | Self::Buried)
    }

    /// The ending in words that follow a player's name.
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Survived => "survived",
            Self::ToppedOut => "topped out",
            Self::Buried => "was buried by garbage",
            Self::TimedOut => "ran out of time",
            Self::Illegal => "made illegal placements",
            Self::Left => "left",
        }
    }
}
