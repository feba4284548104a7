//! Matches without a server: solo runs, tournaments and ratings.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod bracket;
mod config;
mod manifest;
mod merge;
mod pool;
mod rating;
mod referee;
mod report;
mod results_log;
mod score;
mod shard;
mod solo;
mod sprt;
mod standings;
mod store;
mod style;
mod tournament;

pub use config::{Format, TournamentConfig};
pub use manifest::Manifest;
pub use merge::merge;
pub use pool::{GameHost, ScheduledGame};
pub use referee::{ArenaError, Ended, Entrant, EntrantKind, Forfeit, MatchConfig};
pub use report::{RecordedMatches, Report};
pub use results_log::{PAGE, ResultsLog};
pub use score::{GameResult, Score};
pub use shard::Shard;
pub use solo::{SoloGame, SoloReport, solo};
pub use sprt::{Test, Verdict};
pub use standings::{Results, Scoreboard, Standing};
pub use store::{FileError, JsonLog, read_json, write_json};
pub use style::{Style, watch_games};
pub use tournament::{Tournament, duels, round_robin};
