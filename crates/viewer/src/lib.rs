//! Boards and replays in a browser, for a tournament's report and for the site: the scripts, their
//! style sheet, and the data that they draw. The scripts know no rule.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod assets;
mod edits;
mod replay;

pub use assets::{ASSETS, Asset};
pub use replay::ReplayData;
