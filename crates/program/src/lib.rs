//! Other programs as bots: `exec:`, `tbp:` and a tournament's remote entrants.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod check;
mod connection;
mod exec;
mod process_group;
mod program;
mod remote;
mod tbp;

pub use check::Step;
pub use connection::Stderr;
pub use exec::first_messages;
pub use program::{CommandError, Program};
pub use remote::{RemoteEntrant, RemoteSlot, listen};
#[cfg(feature = "fuzzing")]
pub use tbp::fuzzing;
pub use tbp::serve_tbp;
