//! How another program is started, and which protocol it speaks.

use std::sync::Arc;
use std::time::Duration;

use stackbout_bots::{Bot, BotError, BotFactory};

use crate::connection::{Command, Stderr};
use crate::exec::{ExecBot, Source};
use crate::remote::RemoteSlot;
use crate::tbp::TbpBot;

const STARTUP: Duration = Duration::from_secs(10);

/// A command that starts a bot, which runs with the user's own rights and without a shell; or a
/// client that connects by itself.
#[derive(Clone, Debug)]
pub struct Program {
    source: Source,
    /// For a program that speaks the Tetris Bot Protocol, how long it thinks about each move.
    tbp: Option<Duration>,
    startup: Duration,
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
        let source =
            Source::Command(Command { words: words.ok_or(CommandError)?, stderr, folder: None });
        Ok(Self { source, tbp: None, startup: STARTUP })
    }

    /// The same program, spoken to in the Tetris Bot Protocol and left to think so long each move.
    #[must_use]
    pub fn speaking_tbp(self, thinking: Duration) -> Self {
        Self { tbp: Some(thinking), ..self }
    }

    /// The client that [`crate::listen`] puts in this slot. Build only one bot of it.
    pub fn remote(slot: Arc<RemoteSlot>) -> Self {
        Self { source: Source::Remote(slot), tbp: None, startup: STARTUP }
    }

    /// The same program, started in this folder.
    #[must_use]
    pub fn in_folder(mut self, folder: &std::path::Path) -> Self {
        if let Source::Command(command) = &mut self.source {
            command.folder = Some(folder.to_owned());
        }
        self
    }

    /// Its command, or nothing for a remote client.
    pub fn words(&self) -> &[String] {
        let Source::Command(command) = &self.source else { return &[] };
        &command.words
    }

    /// The word that best names the bot: the script in `python3 -u ada.py --fast`.
    pub fn script(&self) -> &str {
        let Source::Command(Command { words, .. }) = &self.source else { return "remote" };
        let is_script = |word: &&String| word.contains('.') && std::path::Path::new(word).is_file();
        words.iter().skip(1).find(is_script).unwrap_or(&words[0])
    }

    /// How long it may take from launch to `join`, which no turn's clock pays for.
    #[must_use]
    pub fn with_startup(self, startup: Duration) -> Self {
        Self { startup, ..self }
    }

    /// Starts the program and waits for its `join`. The bot's first match then begins at once.
    pub fn launch(&self) -> Result<Box<dyn Bot>, BotError> {
        if let Some(mut bot) = self.tbp_bot() {
            bot.connection()?;
            return Ok(Box::new(bot));
        }
        let mut bot = self.exec_bot();
        bot.connection()?;
        Ok(Box::new(bot))
    }

    pub(crate) fn tbp_bot(&self) -> Option<TbpBot> {
        let Source::Command(command) = &self.source else { return None };
        Some(TbpBot::new(command.clone(), self.startup, self.tbp?))
    }

    pub(crate) fn exec_bot(&self) -> ExecBot {
        ExecBot::new(self.source.clone(), self.startup)
    }
}

impl BotFactory for Program {
    fn build(&self) -> Box<dyn Bot> {
        self.tbp_bot().map_or_else(|| Box::new(self.exec_bot()) as _, |bot| Box::new(bot) as _)
    }
}
