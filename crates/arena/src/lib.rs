//! Matches without a server: solo runs, tournaments and ratings.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod bracket;
mod ledger;
mod merge;
mod plan;
mod rating;
mod referee;
mod report;
mod score;
mod shard;
mod solo;
mod sprt;
mod stable;
mod standings;
mod terms;
mod tournament;

pub use ledger::{Ledger, LedgerError, PAGE, SHEET, STANDINGS};
pub use plan::Plan;
pub use referee::{ArenaError, Conditions, Ended, Entrant, Forfeit, Nature};
pub use report::{Forfeited, page};
pub use score::{GameResult, Score};
pub use shard::Shard;
pub use solo::{SoloGame, SoloReport, solo};
pub use sprt::{Test, Verdict};
pub use stable::{Fixture, Venue};
pub use standings::{Results, Scoreboard, Standing};
pub use terms::{Format, Terms};
pub use tournament::{Tournament, round_robin};
