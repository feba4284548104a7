//! The Tetris Bot Protocol (github.com/tetris-bot-protocol/tbp-spec), from both ends.

mod bag;
mod bot;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod messages;
mod serve;
mod session;

pub(crate) use bot::TbpBot;
#[cfg(target_os = "linux")]
pub(crate) use messages::line;
pub use serve::serve_tbp;
