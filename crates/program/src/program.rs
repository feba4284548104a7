//! How another program is started, and which protocol it speaks.

use std::sync::Arc;
use std::time::Duration;

use stackbout_bots::{Bot, BotError, BotFactory};

use crate::Slot;
use crate::exec::Running;
use crate::tbp::Guest;

/// The wait for a placement in a game without clocks, where a hung program must still end.
pub(crate) const UNTIMED: Duration = Duration::from_secs(60);

const STARTUP: Duration = Duration::from_secs(10);

/// A command that starts a bot, which runs with the user's own rights and without a shell; or a
/// client that connects by itself.
#[derive(Clone, Debug)]
pub struct Program {
    /// Empty for a remote client.
    pub(crate) words: Vec<String>,
    pub(crate) remote: Option<Arc<Slot>>,
    /// For a program that speaks the Tetris Bot Protocol, how long it thinks about each move.
    pub(crate) tbp: Option<Duration>,
    pub(crate) stderr: Stderr,
    pub(crate) startup: Duration,
}

/// What becomes of a program's error output. Its last lines are always kept for messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stderr {
    Show,
    Hide,
}

/// Text that is no command.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the command is empty or has an unclosed quote; write it as in `exec:python3 bot.py`")]
pub struct CommandError;

impl Program {
    /// Splits `command` into words as a shell would.
    pub fn new(command: &str, stderr: Stderr) -> Result<Self, CommandError> {
        // On Windows a backslash parts folders, and escapes nothing.
        let command = if cfg!(windows) { command.replace('\\', "\\\\") } else { command.into() };
        let words = shell_words::split(&command).ok().filter(|words| !words.is_empty());
        Ok(Self {
            words: words.ok_or(CommandError)?,
            remote: None,
            tbp: None,
            stderr,
            startup: STARTUP,
        })
    }

    /// The same program, spoken to in the Tetris Bot Protocol and left to think so long each move.
    #[must_use]
    pub fn speaking_tbp(self, thinking: Duration) -> Self {
        Self { tbp: Some(thinking), ..self }
    }

    /// The client that [`crate::open_door`] puts in this slot. Build only one bot of it.
    pub fn remote(slot: Arc<Slot>) -> Self {
        Self {
            words: Vec::new(),
            remote: Some(slot),
            tbp: None,
            stderr: Stderr::Hide,
            startup: STARTUP,
        }
    }

    /// The word that best names the bot: the script in `python3 -u ada.py --fast`.
    pub fn script(&self) -> &str {
        let is_script = |word: &&String| word.contains('.') && std::path::Path::new(word).is_file();
        let script = self.words.iter().skip(1).find(is_script);
        script.or(self.words.first()).map_or("remote", String::as_str)
    }

    /// How long it may take from launch to `join`, which no turn's clock pays for.
    #[must_use]
    pub fn with_startup(self, startup: Duration) -> Self {
        Self { startup, ..self }
    }

    /// Starts the program and waits for its `join`. The bot's first match then begins at once.
    pub fn launch(&self) -> Result<Box<dyn Bot>, BotError> {
        if let Some(mut guest) = Guest::of(self) {
            guest.child()?;
            return Ok(Box::new(guest));
        }
        let mut running = Running::of(self);
        running.child()?;
        Ok(Box::new(running))
    }
}

impl BotFactory for Program {
    fn build(&self) -> Box<dyn Bot> {
        Guest::of(self)
            .map_or_else(|| Box::new(Running::of(self)) as _, |guest| Box::new(guest) as _)
    }
}
