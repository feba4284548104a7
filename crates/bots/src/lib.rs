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
//!         let lowest = view.placements().into_iter().min_by_key(|it| it.top());
//!         Ok(lowest.unwrap_or(view.untouched()))
//!     }
//! }
//! ```

mod bot;
mod by_rules;
mod candidates;
mod fahey;
mod features;
mod kernel;
mod linear;
mod memo;
mod noisy;
mod paced;
mod planner;
mod play;
mod random;
mod schedule;
mod spawn;
mod spec;
mod weights;

pub use bot::{Bot, BotError, BotFactory, SearchStats, Seating, best_by, best_placement, ranked};
pub use by_rules::ByRules;
pub use fahey::Fahey;
pub use features::{Feature, FeatureSet};
pub use kernel::{Features, Score, instructions};
pub use linear::{Linear, Merit, Search};
pub use noisy::{Noisy, normal};
pub use paced::Paced;
pub use planner::{Budget, Planning};
pub use play::{place, play};
pub use random::Random;
pub use schedule::Schedule;
pub use spawn::{unblocking_placements, usual_placements};
pub use spec::{BotSpec, BotSpecError};
pub use weights::Weights;
