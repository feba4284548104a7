//! The Tetris Bot Protocol (github.com/tetris-bot-protocol/tbp-spec), from both ends.

mod bot;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod messages;
mod serve;

pub(crate) use bot::TbpBot;
pub use serve::serve_tbp;
