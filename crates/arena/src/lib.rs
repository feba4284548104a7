//! Matches without a server: solo runs, tournaments and ratings.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod rating;
mod referee;
mod solo;
mod standings;
mod tournament;

pub use referee::{ArenaError, Conditions, Entrant, Forfeit};
pub use solo::{SoloReport, solo};
pub use standings::Standing;
pub use tournament::{Played, round_robin};
