//! The Tetris Bot Protocol (github.com/tetris-bot-protocol/tbp-spec), from both ends.

#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod guest;
mod messages;
mod serve;

pub(crate) use guest::Guest;
pub use serve::serve_tbp;
