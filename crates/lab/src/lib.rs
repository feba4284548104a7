//! The papers' studies, and their plots.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod checkpoint;
mod difficulty;
mod findings;
pub mod imitation;
mod likeness;
mod look_ahead;
mod measured;
mod piece_sets;
mod played;
mod plot;
mod tortoise_hare;

pub use checkpoint::Checkpoint;
pub use difficulty::Difficulty;
pub use findings::{Claim, Figure, Findings, Table};
pub use likeness::{Likeness, Teacher};
pub use look_ahead::LookAhead;
pub use piece_sets::PieceSets;
pub use plot::{learning_curve, likeness_picture, style_picture};
pub use tortoise_hare::TortoiseHare;

/// A paper's experiment. What it serializes is all that decides its results.
pub trait Study: serde::Serialize {
    /// How many parts it will note.
    fn parts(&self) -> u64;

    /// Runs on rayon's current pool.
    fn run(&self, checkpoint: &Checkpoint) -> anyhow::Result<Findings>;
}
