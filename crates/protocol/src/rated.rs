//! What a server with a ladder adds: keys, the queue and ratings.
//!
//! The structs that derive `Encode` are also the bincode payloads, so their fields never change.

use std::fmt;

use bincode::{Decode, Encode};
use serde::{Deserialize, Serialize};

/// The `room` of the `welcome` to someone who waits for a rated match.
pub const QUEUE_ROOM: &str = "queue";
/// How the name of each rated match's room begins.
pub const RATED_ROOM_PREFIX: &str = "rated-";

/// An account's key. Its `Debug` does not show it.
#[derive(Clone, PartialEq, Eq, Deserialize)]
#[serde(transparent)]
pub struct AccountKey(String);

impl AccountKey {
    pub fn new(key: impl Into<String>) -> Self {
        Self(key.into())
    }

    /// The secret itself, which belongs in no log.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for AccountKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("AccountKey(..)")
    }
}

/// How the wait for a rated match is going. It comes about once a second.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Encode, Decode)]
pub struct QueueStatus {
    /// The name of the table, such as `modern, height 10`.
    pub rules: String,
    pub seats: u32,
    /// Of those who want these rules and seats. The client is one of the waiting.
    pub waiting: u32,
    pub playing: u32,
    pub waited_ms: u64,
    pub rating: i32,
    pub deviation: u32,
    pub provisional: bool,
    /// Take it with [`Request::Challenge`](crate::Request::Challenge).
    pub offer: Option<Offer>,
}

/// An opponent that the server plays, and that is ready at once.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Encode, Decode)]
pub struct Offer {
    pub name: String,
    /// `imitator`, `built_in` or `bot`.
    pub kind: String,
    pub rating: i32,
}

/// What the ladder has made of a match.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Rated {
    /// The match's id on the ladder.
    pub id: u64,
    /// By seat.
    pub seats: Vec<NewRating>,
}

/// A rating after a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Encode, Decode)]
pub struct NewRating {
    pub rating: i32,
    pub deviation: u32,
    pub provisional: bool,
    pub change: i32,
}

/// Such as `1662? (+162)`, where the question mark says that it is provisional.
impl fmt::Display for NewRating {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mark = if self.provisional { "?" } else { "" };
        write!(f, "{}{mark} ({:+})", self.rating, self.change)
    }
}
