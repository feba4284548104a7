//! What all screens share.

use std::path::PathBuf;
use std::time::Duration;

use stackbout_engine::Name;
use stackbout_registry::wrong_use;

use crate::draw::Theme;
use crate::error::TerminalError;
use crate::preferences::{KeyReleases, Preferences};
use crate::saved_keys::AccountChoice;
use crate::terminal::Terminal;

/// A person at the terminal, on which one screen follows another.
///
/// Ctrl-C or a signal ends the current screen as quitting would, so that what it did can be saved.
/// Every later screen fails, which ends the session.
pub struct Session {
    pub(crate) terminal: Terminal,
    pub(crate) preferences: Preferences,
    pub(crate) theme: Theme,
    pub(crate) name: Name,
    /// Where the person's games are recorded.
    pub(crate) games: PathBuf,
    /// Where the host's form and the tokens of seats are kept. Without it, they are not.
    pub state: Option<PathBuf>,
    pub account: AccountChoice,
}

impl Session {
    /// Takes over the terminal while `work` runs. Gives nothing if it was interrupted.
    pub fn run<T>(
        preferences: Preferences,
        name: Name,
        games: PathBuf,
        work: impl AsyncFnOnce(&mut Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<Option<T>> {
        preferences.bindings.check().map_err(wrong_use)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(TerminalError::Io)?;
        let done = runtime.block_on(async {
            let terminal = Terminal::take(preferences.key_releases)?;
            let theme = theme(&preferences);
            work(&mut Self {
                terminal,
                theme,
                preferences,
                name,
                games,
                state: None,
                account: AccountChoice::default(),
            })
            .await
        });
        // Training that was given up on may still be running.
        runtime.shutdown_timeout(Duration::from_millis(300));
        match done {
            Err(error) if matches!(error.downcast_ref(), Some(TerminalError::Interrupted)) => {
                Ok(None)
            }
            done => done.map(Some),
        }
    }

    /// [`Session::run`] for someone who plays no games.
    pub fn run_viewer(
        preferences: Preferences,
        work: impl AsyncFnOnce(&mut Self) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        Self::run(preferences, Name::lossy("spectator"), PathBuf::new(), work).map(drop)
    }

    /// The preferences, with what earlier screens have found out about key releases.
    pub(crate) fn preferences_for_play(&self) -> Preferences {
        let mut preferences = self.preferences.clone();
        if preferences.key_releases == KeyReleases::Auto
            && self.terminal.interpreter.has_seen_release
        {
            preferences.key_releases = KeyReleases::On;
        }
        preferences
    }

    pub(crate) fn set_preferences(&mut self, preferences: Preferences) {
        self.theme = theme(&preferences);
        self.preferences = preferences;
    }
}

fn theme(preferences: &Preferences) -> Theme {
    Theme::new(preferences, |name| std::env::var(name).ok())
}
