//! What to start, and how.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use stackbout_bots::BotError;

use crate::error_output::Stderr;
use crate::sandbox::Confinement;

/// A program and its arguments.
#[derive(Clone, Debug)]
pub(crate) struct Command {
    pub(crate) words: Vec<String>,
    pub(crate) stderr: Stderr,
    /// An entry's folder, in which it runs. Others run in our own working folder.
    pub(crate) folder: Option<PathBuf>,
    pub(crate) confinement: Option<Arc<Confinement>>,
}

impl Command {
    /// The file that one of its words would name.
    pub(crate) fn path(&self, word: &str) -> PathBuf {
        self.folder.clone().unwrap_or_default().join(word)
    }

    /// The word that best names the bot: the script in `python3 -u ada.py --fast`.
    pub(crate) fn script(&self) -> &str {
        let is_script = |word: &&String| word.contains('.') && self.path(word).is_file();
        self.words.iter().skip(1).find(is_script).unwrap_or(&self.words[0])
    }

    /// Says why the program did not start, and whose fault that is.
    pub(crate) fn cannot_run(&self, error: &io::Error) -> BotError {
        if is_shortage(error) {
            return self.host_failed(error);
        }
        let program = &self.words[0];
        let remedy = match (self.path(program).is_file(), &self.confinement) {
            (true, Some(_)) if error.kind() == io::ErrorKind::NotFound => {
                "it or its interpreter is outside the sandbox; see --sandbox-read"
            }
            (true, _) => {
                "put its interpreter first, as in \"exec:python3 bot.py\", or make it executable \
                and give its folder, as in exec:./bot"
            }
            (false, _) => "check its path",
        };
        BotError::Failed(format!("cannot run `{program}`: {error}; {remedy}"))
    }

    pub(crate) fn host_failed(&self, error: &io::Error) -> BotError {
        let remedy = match is_shortage(error) {
            true => "; raise the limits that `ulimit -a` shows, or use fewer --jobs",
            false => "",
        };
        BotError::Host(format!("this machine cannot start `{}`: {error}{remedy}", self.words[0]))
    }
}

/// Whether the machine has run out of files, memory or processes.
fn is_shortage(error: &io::Error) -> bool {
    #[cfg(unix)]
    if matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE)) {
        return true;
    }
    matches!(error.kind(), io::ErrorKind::OutOfMemory | io::ErrorKind::WouldBlock)
}
