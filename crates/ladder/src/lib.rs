//! Accounts, matchmaking and ratings over time, kept in SQLite.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod background;
mod entry;
mod error;
mod house;
mod key;
mod learning;
mod matchmaker;
mod names;
mod pairing;
mod rating;
mod service;
mod settings;
mod sign_up_limiter;
mod simulation;
mod store;
mod style;
mod writer;

pub use error::LadderError;
pub use key::Key;
pub use service::{Ladder, RunningLadder, lower_priority};
pub use settings::LadderSettings;
pub use simulation::{Simulation, simulate};
pub use store::{
    Account, AccountId, Backup, ImitatorInfo, Kind, MatchInfo, MatchResult, Matches, Opponent,
    Placing, Player, PlayerRating, Point, SeatResult, ServerLock, Standing, Standings, Store,
    TableInfo,
};
pub use style::Style;
