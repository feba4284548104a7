use std::io;

/// Why no more screens can be shown. The terminal is as it was before.
#[derive(Debug, thiserror::Error)]
pub(crate) enum TerminalError {
    #[error("this needs a terminal, and standard {0} is not one; `stackbout bot` plays without")]
    NoTerminal(&'static str),
    #[error("cannot use the terminal: {0}")]
    Io(#[from] io::Error),
    #[error("another part of the program has failed")]
    Panicked,
    /// Ctrl-C or a signal has ended an earlier screen, so no other is shown.
    #[error("interrupted")]
    Interrupted,
}
