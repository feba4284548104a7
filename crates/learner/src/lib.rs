//! Learning to play like the player of a recording, and the files that hold what was learned.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod episode;
mod growth;
mod imitator;
mod model;
mod options;
mod paper;
mod progress;
mod rank;
mod similarity;
mod split;
mod style;
#[cfg(test)]
mod testing;
mod train;
mod tune;

pub use episode::{Episode, Fingerprint};
pub use growth::{Comparison, PlayerRecord, compare_players};
pub use imitator::Imitator;
pub use model::{Model, ModelError, Source};
pub use options::{Method, Options, Share, ShareError};
pub use progress::{Progress, Stage};
pub use similarity::{Agreement, similarity, similarity_by_piece, wilson};
pub use split::Split;
pub use style::Style;
pub use train::{TrainError, Trained, train};
pub use tune::{
    Estimate, Evolution, Generation, Objective, Optimiser, OptimiserConfig, SimilarityConstraint,
    Target, Trial, Tuner,
};
