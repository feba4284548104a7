//! Part of the stackbout binary: screens and keys.
//!
//! Only `terminal` and `screen` touch the terminal. The screens are state machines that are given
//! the time, and `draw` only fills a buffer.

mod bout;
mod console;
mod descent;
mod draw;
mod error;
mod form;
mod held;
mod journal;
mod keyboard;
mod keys;
mod pilot;
mod play;
mod preferences;
mod screen;
mod settings;
mod stopwatch;
mod terminal;
#[cfg(test)]
mod testing;
mod viewer;
mod visit;
mod waiting;

pub use console::Console;
pub use error::TuiError;
pub use form::{Choice, Field, Form};
pub use journal::Move;
pub use play::{PlayOptions, Summary};
pub use preferences::Preferences;
pub use terminal::require_terminal;
#[cfg(feature = "fuzzing")]
pub use viewer::fuzzing;
pub use viewer::{Adviser, picture};
pub use waiting::Step;
