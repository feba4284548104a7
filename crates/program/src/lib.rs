//! Other programs as bots: `exec:`, `tbp:` and a tournament's remote entrants.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod check;
mod child;
mod door;
mod exec;
mod family;
mod program;
mod tbp;

pub use check::{Failure, Step};
pub use door::{Slot, open_door};
pub use program::{CommandError, Program, Stderr};
#[cfg(feature = "fuzzing")]
pub use tbp::fuzzing;
pub use tbp::serve_tbp;
