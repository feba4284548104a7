//! What `stackbout` opens without a command.

mod against_bots;
mod file_picker;
mod imitator;
mod library;
mod models;
mod online;
mod opponents;
mod progress;
mod replay_opponent;
mod replays;
pub(crate) mod room_form;
mod solo;
mod training;
mod trial;

use std::path::PathBuf;

use stackbout_engine::{Name, Settings};

use crate::error::TerminalError;
use crate::form::Form;
use crate::preferences::Preferences;
use crate::room_screen::Summary;
use crate::session::Session;

/// Time to put one's hands on the keys.
const COUNTDOWN: (&str, &str) = ("countdown", "2");

/// What the menu takes from the configuration, and how it stores changes to it.
pub struct MenuConfig<'a> {
    /// The folder for the person's imitators.
    pub models: PathBuf,
    /// The CSV file of the blind trial.
    pub trial: PathBuf,
    /// The last server that was joined.
    pub server: String,
    /// Stores changed preferences, `name` or `server`.
    pub store: &'a dyn Fn(&Settings) -> anyhow::Result<()>,
    pub serve_site: crate::ServeSite,
}

struct Menu<'a> {
    session: &'a mut Session,
    config: MenuConfig<'a>,
}

#[derive(Clone, Copy)]
enum Item {
    Solo,
    Bots,
    Imitator,
    Join,
    Host,
    Watch,
    Replays,
    Progress,
    Bests,
    Trial,
    Settings,
}

impl Session {
    /// Shows the menu until the person quits.
    pub async fn menu(&mut self, config: MenuConfig<'_>) -> anyhow::Result<()> {
        Menu { session: self, config }.main().await
    }
}

/// Shows what went wrong in a form, unless it was the terminal, which ends the menu.
fn show_error<T, B: Clone>(
    form: &mut Form<B>,
    done: anyhow::Result<T>,
) -> anyhow::Result<Option<T>> {
    match done {
        Err(error) if !error.is::<TerminalError>() => {
            form.complain(error);
            Ok(None)
        }
        done => done.map(Some),
    }
}

/// Fails with the first thing that went wrong in a room.
fn check(summary: Summary) -> anyhow::Result<()> {
    let warning = summary.warnings.into_iter().next().map(anyhow::Error::msg);
    summary.error.or(warning).map_or(Ok(()), Err)
}

impl Menu<'_> {
    async fn main(&mut self) -> anyhow::Result<()> {
        let mut form = Form::new("");
        for (label, help, item) in [
            ("Solo", "Marathon, 40 lines, ultra, dig, the daily game or classic", Item::Solo),
            (
                "Against bots",
                "Play up to seven bots, as strong and as fast as you like",
                Item::Bots,
            ),
            ("My imitator", "Teach a bot to play like you, and play against it", Item::Imitator),
            ("Join a server", "Browse its rooms, or open one", Item::Join),
            ("Host a match", "Let friends and their bots join you", Item::Host),
            ("Watch", "Spectate a match on a server", Item::Watch),
            ("Replays", "Watch your games, review your mistakes and play on", Item::Replays),
            ("Progress", "Plots of your speed, mistakes and results", Item::Progress),
            ("Personal bests", "Your best games in each mode", Item::Bests),
            (
                "Blind trial",
                "Rate twelve games without knowing how their pieces are chosen",
                Item::Trial,
            ),
            (
                "Settings",
                "Your name, keys, key repeat speed (DAS, ARR) and colours",
                Item::Settings,
            ),
        ] {
            form.button(label, help, item);
        }
        while let Some(item) = self.session.ask(&mut form).await? {
            let (old_name, old) = (self.session.name.clone(), self.session.preferences.clone());
            let done = match item {
                Item::Solo => self.solo().await,
                Item::Bots => self.against_bots().await,
                Item::Imitator => self.imitator().await,
                Item::Join => self.online(false).await,
                Item::Host => self.host().await,
                Item::Watch => self.online(true).await,
                Item::Replays => self.replays().await,
                Item::Progress => self.progress().await,
                Item::Bests => self.bests().await,
                Item::Trial => self.trial().await,
                Item::Settings => self.session.edit_preferences().await,
            };
            // What was changed is kept even if Ctrl-C ended the screen.
            show_error(&mut form, self.store_changes(&old_name, &old))?;
            show_error(&mut form, done)?;
        }
        Ok(())
    }

    fn store_changes(&self, old_name: &Name, old: &Preferences) -> anyhow::Result<()> {
        let mut changed = Settings::changed(&self.session.preferences, old, Preferences::SETTINGS);
        if self.session.name != *old_name {
            changed.0.push(("name".to_owned(), self.session.name.to_string()));
        }
        (self.config.store)(&changed)
    }
}
