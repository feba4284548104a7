use std::fmt::Display;
use std::path::Path;

/// Each holds the cause and the remedy. All but `Storage` may be shown to a stranger.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LadderError {
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    TooFast(String),
    #[error("{0}")]
    Storage(String),
}

pub(crate) type Result<T, E = LadderError> = std::result::Result<T, E>;

/// Returns [`LadderError::Refused`], with a message as `format!` takes it.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::LadderError::Refused(format!($($message)+)))
    };
}
pub(crate) use refuse;

impl From<rusqlite::Error> for LadderError {
    fn from(error: rusqlite::Error) -> Self {
        use rusqlite::ErrorCode::*;
        let remedy = match error.sqlite_error_code() {
            Some(DiskFull | SystemIoFailure) => "; free some space on its disk",
            Some(DatabaseCorrupt | NotADatabase) => "; restore its folder from a backup",
            Some(DatabaseBusy) => "; another command is writing to it, so try again",
            Some(ReadOnly | CannotOpen) => "; check that you may write in its folder",
            _ => "",
        };
        Self::Storage(format!("the ladder's database failed: {error}{remedy}"))
    }
}

pub(crate) fn file_error<E: Display>(path: &Path) -> impl Fn(E) -> LadderError {
    move |cause| LadderError::Storage(format!("{}: {cause}", path.display()))
}
