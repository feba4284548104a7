//! Part of the stackbout binary: the terminal application, with its menu, matches and replays.
//!
//! Only `terminal` and `screen` touch the terminal. The screens are state machines that are given
//! the time, and `draw` only fills a buffer.

mod bests;
mod draw;
mod error;
mod falling_pieces;
mod files;
mod finished_games;
mod form;
mod kept_seat;
mod keyboard;
mod keys;
pub mod likeness;
mod local_match;
mod match_state;
mod menu;
mod modes;
mod own_game_recorder;
pub mod own_games;
mod play;
mod played_game;
mod plot;
mod practice_board;
mod practice_screen;
mod preferences;
mod queue_screen;
mod results;
mod review_screen;
mod room_screen;
mod saved_keys;
mod scores;
mod screen;
mod session;
mod settings;
mod standings;
mod stopwatch;
mod terminal;
#[cfg(test)]
mod testing;
mod text_input;
mod viewer;
mod waiting;

pub use local_match::{LocalMatch, ServeSite};
pub use menu::MenuConfig;
pub use preferences::Preferences;
pub use room_screen::Summary;
pub use saved_keys::AccountChoice;
pub use session::Session;
#[cfg(all(unix, feature = "fuzzing"))]
pub use terminal::fuzzing::press;
pub use terminal::has_terminal;
#[cfg(feature = "fuzzing")]
pub use viewer::fuzzing;
pub use viewer::{Adviser, Moment, ReplayStart, picture};
