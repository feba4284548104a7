use std::io;

use stackbout_client::ClientError;

/// Why a screen cannot be shown, or cannot go on. The terminal is as it was before.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum TuiError {
    #[error("this needs a terminal, and standard {0} is not one; `stackbout bot` plays without")]
    NoTerminal(&'static str),
    #[error("`key_{first}` and `key_{second}` both have the key `{key}`; give one of them another")]
    KeyClash { key: String, first: &'static str, second: &'static str },
    #[error("cannot use the terminal: {0}")]
    Terminal(io::Error),
    #[error("another part of the program has failed")]
    Panicked,
    /// Ctrl-C or a signal has ended an earlier screen, so no other is shown.
    #[error("interrupted")]
    Interrupted,
    #[error(transparent)]
    Client(#[from] ClientError),
}
