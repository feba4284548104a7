//! Matches without a server: solo runs, tournaments and ratings.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod background;
mod bracket;
mod config;
mod manifest;
mod merge;
mod observed;
mod pool;
mod queue;
mod rating;
mod recording;
mod referee;
mod report;
mod results_log;
mod round;
mod score;
mod shard;
mod sheet;
mod solo;
mod sprt;
mod standings;
mod store;
mod stored;
mod style;
mod tournament;
mod turn;

pub use config::{Format, TournamentConfig};
pub use manifest::{Digests, Manifest};
pub use merge::merge;
pub use pool::{GameHost, Played, ScheduledGame};
pub use queue::Remotes;
pub use recording::Recorded;
pub use referee::{
    ArenaError, Ended, Entrant, EntrantKind, Forfeit, MatchConfig, play_one, record_one,
};
pub use report::{RecordedMatches, Report};
pub use results_log::{
    LeftOut, PAGE, ResultsLog, STANDINGS, error_output_in, read_results, recording_in,
};
pub use score::{GameResult, Score};
pub use shard::Shard;
pub use solo::{SoloGame, SoloReport, solo};
pub use sprt::{Test, Verdict};
pub use standings::{Results, Scoreboard, Standing};
pub use store::{FileError, JsonLog, read_json, write_json};
pub use style::{Style, watch_games};
pub use tournament::{PlayedAgain, Tournament, Update, duels, round_robin};
pub use turn::RecordedTurn;
