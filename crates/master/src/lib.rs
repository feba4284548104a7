//! `master`, the strongest bot: a beam search whose evaluation is learned by self-play.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod analyst;
mod beam;
mod bot;
mod budget;
mod inputs;
mod model;
mod network;
mod opponent;
mod pieces;
mod ply;
mod policy;
mod search;
mod state;
#[cfg(test)]
mod tests;
mod train;

pub use analyst::Analyst;
pub use bot::Master;
pub use budget::{Budget, Limit};
pub use model::{Model, NotAModel};
pub use search::Settings;
pub use train::{Progress, Training};
