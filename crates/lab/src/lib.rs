//! The papers' studies, and their plots.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

pub mod imitation;
mod plot;

pub use plot::{PlotError, learning_curve, style_picture};
