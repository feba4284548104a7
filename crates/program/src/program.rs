//! How another program is started, and which protocol it speaks.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use stackbout_bots::{Bot, BotError, BotFactory};

use crate::command::Command;
use crate::error_output::Stderr;
use crate::exec::{ExecBot, Source};
use crate::remote::RemoteSlot;
use crate::sandbox::{OwnFiles, Sandbox, SandboxError};
use crate::tbp::TbpBot;

const STARTUP: Duration = Duration::from_secs(10);

/// A command that starts a bot, which runs without a shell; or a client that connects by itself.
#[derive(Clone, Debug)]
pub struct Program {
    source: Source,
    /// For a program that speaks the Tetris Bot Protocol, how long it thinks about each move.
    tbp: Option<Duration>,
    /// Whether such a program forfeits when it suggests no legal move.
    strict: bool,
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
        let words = words.ok_or(CommandError)?;
        let source = Source::Command(Command { words, stderr, folder: None, confinement: None });
        Ok(Self { source, tbp: None, strict: false, startup: STARTUP })
    }

    /// The same program, spoken to in the Tetris Bot Protocol and left to think so long each move.
    #[must_use]
    pub fn speaking_tbp(self, thinking: Duration) -> Self {
        Self { tbp: Some(thinking), ..self }
    }

    /// The client that [`crate::listen`] puts in this slot. Build only one bot of it.
    pub fn remote(slot: Arc<RemoteSlot>) -> Self {
        Self { source: Source::Remote(slot), tbp: None, strict: false, startup: STARTUP }
    }

    fn command(&self) -> Option<&Command> {
        match &self.source {
            Source::Command(command) => Some(command),
            Source::Remote(_) => None,
        }
    }

    /// Its command, or nothing for a remote client.
    pub fn words(&self) -> &[String] {
        self.command().map_or(&[], |command| &command.words)
    }

    /// The word that best names the bot: the script in `python3 -u ada.py --fast`.
    pub fn script(&self) -> &str {
        self.command().map_or("remote", Command::script)
    }

    /// The same program as an entry: it runs in `folder`, and in a sandbox sees just that.
    #[must_use]
    pub fn in_folder(mut self, folder: &Path) -> Self {
        if let Source::Command(command) = &mut self.source {
            command.folder = Some(folder.to_owned());
        }
        self
    }

    /// The same program, but it forfeits where another placement would stand in for its own.
    #[must_use]
    pub fn strict(self) -> Self {
        Self { strict: true, ..self }
    }

    /// Its script, if it has one, and its folder: what a sandbox must hide from other programs.
    pub fn own_paths(&self) -> Vec<PathBuf> {
        let own = self.command().and_then(OwnFiles::of);
        own.into_iter().flat_map(|own| own.script.into_iter().chain([own.folder])).collect()
    }

    /// From now on it runs in the sandbox, and sees nothing of `private`. Returns a note, to follow
    /// its name, if it sees less than its whole folder.
    pub fn confine(
        &mut self,
        sandbox: &Sandbox,
        private: &[PathBuf],
    ) -> Result<Option<String>, SandboxError> {
        let Source::Command(command) = &mut self.source else { return Ok(None) };
        let (confinement, note) = sandbox.confine(command, private)?;
        command.confinement = Some(confinement);
        Ok(note)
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
        Some(TbpBot::new(self.command()?.clone(), self.startup, self.tbp?, self.strict))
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
