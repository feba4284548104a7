//! Matches without a server: solo runs, tournaments and ratings.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod bracket;
mod ledger;
mod plan;
mod rating;
mod referee;
mod report;
mod score;
mod solo;
mod sprt;
mod stable;
mod standings;
mod tournament;

pub use ledger::{Ledger, LedgerError};
pub use plan::{Format, Plan, Shard, Terms};
pub use referee::{ArenaError, Conditions, Ended, Entrant, Forfeit, Nature};
pub use report::page;
pub use score::{GameResult, Score};
pub use solo::{SoloReport, solo};
pub use sprt::{Test, Verdict};
pub use stable::{Fixture, Venue};
pub use standings::{Results, Scoreboard, Standing};
pub use tournament::{Tournament, round_robin};
