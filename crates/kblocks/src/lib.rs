//! KDE KBlocks' network protocol, from both ends. Its key presses become placements here, so
//! neither the engine nor the server knows of it.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod gateway;
mod piece;
mod player;
mod seat;
mod wire;

pub use gateway::Gateway;
pub use player::{MatchResult, PlayError, play};
