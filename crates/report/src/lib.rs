//! The report of a tournament, or of any recorded matches, as files that need no server.
//!
//! `report.html` holds the tables and a row for each game. Replays and error output are in
//! batches under `report/`, which the page loads when a game is opened.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod batches;
mod html;
mod page;
mod recorded;
mod redact;
mod tournament;

pub use page::{Options, Written};
pub use recorded::RecordedPage;
pub use tournament::write_tournament;
