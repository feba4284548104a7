//! A player's worst placements, each with a reason and a better move, and playing on from a
//! position. It has no I/O or clock.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod judge;
mod mistake;
mod pieces;
mod practice;
mod reason;
mod search;

pub use judge::Judge;
pub use mistake::{Mistake, SHOWN, worst_first};
pub use practice::Practice;
pub use reason::Reason;

#[cfg(test)]
mod tests;
