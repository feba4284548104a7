//! Bots with a recorded player's style, strength, mistakes and pace.
//!
//! A small network gives every legal placement a chance, and is fitted by maximum likelihood from
//! a shipped prior. Slips and thinking time have models of their own. The bot then plays in its
//! teacher's conditions, and a few numbers are adjusted until its games have the teacher's figures.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod adjustments;
mod bot;
mod calibrate;
mod choices;
mod conditions;
mod corpus;
mod figures;
mod fit;
mod format;
mod inputs;
mod learn;
mod look_ahead;
mod measures;
mod model;
mod network;
mod openers;
mod policy;
mod slips;
mod slopes;
mod strength;
mod think_time;

pub use bot::Imitator;
pub use conditions::Conditions;
pub use corpus::Corpus;
pub use figures::{Figure, Figures};
pub use format::ModelError;
pub use learn::{ENOUGH, HeldOut, ImitateError, Imitation, Options, imitate, learn_prior};
pub use model::Model;
pub use strength::{MAX_ELO, OPPONENTS, Opponent};

#[cfg(test)]
mod tests;
