use crate::draw::Theme;
use crate::terminal::Terminal;
use crate::{Preferences, TuiError};

/// The terminal, on which one screen follows another. Dropping it gives the terminal back as it
/// was, and so does a panic.
///
/// Ctrl-C or a signal ends the current screen as quitting would, so that what it did can be saved.
/// Every later screen fails with [`TuiError::Interrupted`].
pub struct Console {
    pub(crate) terminal: Terminal,
    pub(crate) preferences: Preferences,
    pub(crate) theme: Theme,
}

impl Console {
    /// Takes over the terminal. Call it within a runtime.
    pub fn open(preferences: Preferences) -> Result<Self, TuiError> {
        preferences.check()?;
        Ok(Self {
            terminal: Terminal::take(preferences.key_releases)?,
            theme: theme(&preferences),
            preferences,
        })
    }

    pub fn preferences(&self) -> &Preferences {
        &self.preferences
    }

    pub(crate) fn prefer(&mut self, preferences: Preferences) {
        (self.theme, self.preferences) = (theme(&preferences), preferences);
    }
}

fn theme(preferences: &Preferences) -> Theme {
    Theme::new(preferences, |name| std::env::var(name).ok())
}
