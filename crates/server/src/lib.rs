//! The server: rooms and connections.
//!
//! The hub, its rooms and the UDP port are state machines that take events and the time and give
//! messages. Only `net` has sockets and a clock, and only `recording_writer` has files.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod background;
mod clock;
mod config;
mod connection_limiter;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod hosted_match;
mod hub;
mod ladder_link;
mod limits;
mod net;
mod outbox;
mod queue_meter;
mod rate;
mod recording_writer;
mod room;
mod room_settings;
mod shared;
mod timers;
mod udp_port;
mod write_ahead;

#[cfg(test)]
mod tests;

pub use background::Background;
pub use config::{BotSpawner, Config, FinishedMatch, PersonMatch};
pub use connection_limiter::{ConnectionLimiter, subscriber};
pub use ladder_link::{Identity, LadderCommand, LadderEvent, LadderListener, PairingId, Wish};
pub use limits::Limits;
pub use net::{Handle, Server, ServerError, TLS_HANDSHAKE, TlsClient, listen_tcp, tune};
pub use outbox::ConnectionId;
pub use room_settings::RoomSettings;
