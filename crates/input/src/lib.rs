//! Part of the stackbout binary: keys and time in, a moving piece out.
//!
//! Auto-repeat, gravity, lock delay, prediction and finesse, with no I/O or clock. Every time is a
//! [`Duration`](std::time::Duration) of playing time from the caller, so the same keys at the same
//! times always give the same placements.

mod active_piece;
mod auto_repeat;
mod control;
mod finesse;
mod local_player;
mod rule_data;
mod stats;

pub use auto_repeat::{AutoRepeat, Handling};
pub use control::Control;
pub use local_player::LocalPlayer;
pub use rule_data::RuleData;
pub use stats::{Placed, Splits, Stats, progress};
