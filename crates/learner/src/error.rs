use stackbout_engine::{Name, Piece};

/// Why nothing can be learned from some episodes.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TrainError {
    #[error("the games hold no placements; record a game in which pieces are played")]
    NoDecisions,
    #[error(
        "{} is {} columns wide and {} is {}, but a model plays one width; train on each apart",
        one.0, one.1, other.0, other.1
    )]
    MixedWidths { one: (Name, usize), other: (Name, usize) },
    #[error(
        "the piece {piece} has too few examples: {found}, and {needed} are needed (tucks and \
         losing placements do not count); add more or longer games"
    )]
    TooFewExamples { piece: Piece, found: usize, needed: usize },
    #[error("{0}")]
    Bot(#[from] stackbout_bots::BotError),
    #[error("the SVM for the piece {piece} could not be fitted ({cause}); try another seed")]
    Fit { piece: Piece, cause: String },
    #[error("the model has learned from all these games already")]
    NothingNew,
    #[error("too few new placements to compare the models on")]
    TooFewToCompare,
    #[error("the models cannot duel: {0}")]
    Duel(String),
}
