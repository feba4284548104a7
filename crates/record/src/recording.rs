use stackbout_engine::{Game, Illegal, SettingError};

use crate::container::ContainerError;
use crate::replay::SeatStates;
use crate::{Entry, Header, Replay};

/// One match, whole or cut short. It has been replayed once, so every placement in it is legal.
#[derive(Clone, Debug, PartialEq)]
pub struct Recording {
    header: Header,
    entries: Vec<Entry>,
    completion: Completion,
    last: Vec<Game>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completion {
    /// The recording was closed. One that we played then discloses its seed.
    Closed { seed: Option<u64> },
    /// Its writer crashed or is still at work.
    CutShort,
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
        let mut seats = SeatStates::new(&header);
        for &Entry { seat, ref change, .. } in &entries {
            let pieces = seats.games[seat].tally.pieces;
            seats.apply(seat, change).map_err(|why| RecordingError::Illegal {
                seat,
                pieces,
                why,
            })?;
        }
        let last = seats.games;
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
