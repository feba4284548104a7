//! The stackbout wire protocol: one set of messages, in bincode and in JSON Lines, and reliable
//! delivery over UDP as a state machine. Nothing here touches a socket or a clock.
//!
//! To write a bot in Rust, start from the `stackbout-client` crate instead.

mod binary;
mod codec;
mod join_options;
mod json;
mod lobby;
mod pairs;
mod rated;
mod refusal;
mod reply;
mod request;
mod seat_line;
mod table;
pub mod udp;

pub use codec::{ClientCodec, Encoding, Malformed, ServerCodec};
pub use join_options::JoinOptions;
pub use lobby::{Chat, FallingPiece, Lobby, Score};
pub use pairs::Pairs;
pub use rated::{AccountKey, NewRating, Offer, QUEUE_ROOM, QueueStatus, RATED_ROOM_PREFIX, Rated};
pub use refusal::{Code, Refusal};
pub use reply::{Member, Outcome, Reply, RoomInfo, Start, Turn, Update, Welcome};
pub use request::{Chance, Join, Place, Request};
/// Not part of the promised interface.
#[doc(hidden)]
pub use seat_line::SeatLine;
pub use table::{Seat, Table};

/// The usual name for a [`Table`].
pub type MatchSnapshot = Table;

/// The version that `join` and `welcome` state. New kinds of message do not change it.
pub const VERSION: u32 = 1;

/// The port on which a server listens unless told otherwise, for TCP and UDP alike.
pub const DEFAULT_PORT: u16 = 7878;

/// How many illegal placements are forgiven in one turn, unless a room says otherwise.
pub const DEFAULT_RETRIES: u8 = 10;
