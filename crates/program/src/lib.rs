//! Other programs as bots: `exec:`, `tbp:` and a tournament's remote entrants, and their sandbox.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod check;
mod command;
mod connection;
mod error_output;
mod exec;
mod process;
mod process_group;
mod program;
mod remote;
mod sandbox;
#[cfg(target_os = "linux")]
mod supervisor;
mod tbp;
mod turn_clock;

pub use check::Step;
pub use error_output::Stderr;
pub use exec::first_messages;
pub use process::supervise_if_asked;
pub use program::{CommandError, Program};
pub use remote::{RemoteEntrant, RemoteSlot, listen};
pub use sandbox::{Sandbox, SandboxConfig, SandboxError};
#[cfg(feature = "fuzzing")]
pub use tbp::fuzzing;
pub use tbp::serve_tbp;
