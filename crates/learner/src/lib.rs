//! Learning to play like the player of a recording, and the files that hold what was learned.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod episode;
mod error;
mod features;
mod growth;
mod imitator;
mod model;
mod options;
mod paper;
mod progress;
mod rank;
mod sample;
mod similarity;
mod split;
#[cfg(test)]
mod testing;
mod train;
mod tune;

pub use episode::{Episode, Fingerprint};
pub use error::TrainError;
pub use growth::{Addition, Comparison, Growth, PlayerRecord};
pub use imitator::Imitator;
pub use model::{Model, ModelError, Source};
pub use options::{Method, Options, Share};
pub use progress::{Progress, Stage};
pub use sample::Sample;
pub use similarity::{Agreement, similarity, similarity_by_piece, wilson};
pub use split::Split;
pub use stackbout_arena::Style;
pub use train::{Trained, train};
pub use tune::{
    Estimate, Evolution, Generation, Objective, Optimiser, OptimiserConfig, SimilarityConstraint,
    Target, Trial, Tuner, TuningCheckpoint,
};
