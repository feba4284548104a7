use std::time::Duration;

use stackbout_engine::{Board, Event, Game, Illegal, Name, Piece, Queue, Rules, SettingError};

use crate::Replay;
use crate::container::ContainerError;

/// One match, whole or cut short. It has been replayed once, so every placement in it is legal.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    header: Header,
    entries: Vec<Entry>,
    completion: Completion,
    last: Vec<Game>,
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completion {
    /// The recording was closed. One that we played then discloses its seed.
    Closed { seed: Option<u64> },
    /// Its writer crashed or is still at work.
    CutShort,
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

/// Why bytes are not a recording.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RecordingError {
    #[error(transparent)]
    Container(#[from] ContainerError),
    #[error("its rules are unknown to this stackbout, which may need an upgrade: {0}")]
    Rules(#[from] SettingError),
    #[error("it holds over a million placements, or as much in other changes; split it")]
    TooLong,
    #[error("seat {seat} breaks the rules after {pieces} pieces: {why}")]
    Illegal { seat: usize, pieces: u64, why: Illegal },
}

impl Recording {
    /// About a million placements, which take 200 MB of memory when read.
    pub(crate) const MAX_ENTRIES: usize = 2_000_100;

    /// `entries` must name only seats that `header` has.
    pub(crate) fn new(
        header: Header,
        entries: Vec<Entry>,
        completion: Completion,
    ) -> Result<Self, RecordingError> {
        if entries.len() > Self::MAX_ENTRIES {
            return Err(RecordingError::TooLong);
        }
        let mut replay = Replay::of(&header, &entries);
        while replay.try_step()?.is_some() {}
        let last = replay.games().to_vec();
        Ok(Self { header, entries, completion, last })
    }

    pub fn header(&self) -> &Header {
        &self.header
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn completion(&self) -> Completion {
        self.completion
    }

    /// Each seat's game as the recording leaves it.
    pub fn last(&self) -> &[Game] {
        &self.last
    }

    /// Placements by all seats.
    pub fn placements(&self) -> u64 {
        self.last.iter().map(|game| game.tally.pieces).sum()
    }

    /// The match before its first entry.
    pub fn replay(&self) -> Replay<'_> {
        Replay::of(&self.header, &self.entries)
    }
}
