//! Part of the stackbout binary: screens and keys.
//!
//! Only `terminal`, `screen` and `play` touch the terminal, the network or a clock. The rest are
//! state machines that are given the time, and drawing code that fills a buffer.

mod bout;
mod descent;
mod draw;
mod error;
mod held;
mod keyboard;
mod keys;
mod pilot;
mod play;
mod preferences;
mod screen;
mod stopwatch;
mod terminal;
#[cfg(test)]
mod testing;
mod visit;

pub use error::TuiError;
pub use play::{PlayOptions, Summary, play};
pub use preferences::Preferences;
pub use terminal::require_terminal;
