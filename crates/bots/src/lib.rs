//! The stackbout [`Bot`] trait, board features and hand-made players.
//!
//! The trait and what it names are offered to bot authors and stay stable. The rest serves the
//! `stackbout` binary.
//!
//! ```
//! use stackbout_bots::{Bot, BotError};
//! use stackbout_engine::{Placement, View};
//!
//! /// Puts every piece as low as it goes.
//! struct Lowest;
//!
//! impl Bot for Lowest {
//!     fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
//!         let drops = view.board().drops(view.piece());
//!         Ok(drops.min_by_key(|drop| drop.top()).unwrap_or(view.untouched()))
//!     }
//! }
//! ```

mod bot;
mod fahey;
mod features;
mod linear;
mod random;

pub use bot::{Bot, BotError, BotFactory, Seating, best_by, ranked};
pub use fahey::Fahey;
pub use features::{Feature, Features};
pub use linear::{Clumsy, Weights, WeightsError};
pub use random::Random;
