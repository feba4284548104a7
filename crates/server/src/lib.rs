//! The server: rooms and connections.
//!
//! The hub, its rooms and the UDP port are state machines that take events and the time and give
//! messages. Only `net` has sockets and a clock, and only `scribe` has files.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod alarms;
mod background;
mod bout;
mod clock;
mod config;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod gate;
mod hub;
mod limits;
mod net;
mod outbox;
mod pacing;
mod room;
mod room_settings;
mod scribe;
mod udp_port;

#[cfg(test)]
mod tests;

pub use background::Background;
pub use config::{Config, House};
pub use limits::Limits;
pub use net::{Server, ServerError, Stopper, Totals};
pub use room_settings::RoomSettings;
