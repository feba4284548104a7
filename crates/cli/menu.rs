//! What `stackbout` opens without a command.

mod imitator;
mod modes;
mod online;
mod opponents;
pub(crate) mod replays;
mod shelf;
mod solo;
mod trial;

use std::path::PathBuf;

use stackbout_engine::Settings;
use stackbout_tui::{Form, Preferences, TuiError, require_terminal};

use crate::config::Config;
use crate::jobs::Jobs;
use crate::my_games::MY_GAMES;
use crate::sections::{Flags, General};
use crate::sitting::{Played, Sitting};
use crate::wrong_use;

/// Time to put one's hands on the keys.
const COUNTDOWN: (&str, &str) = ("countdown", "2");

struct Menu<'a> {
    sitting: &'a mut Sitting,
    config: &'a Config,
    /// The folder for the person's imitators.
    models: PathBuf,
    /// The last server that was joined.
    server: String,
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
    Bests,
    Trial,
    Settings,
}

pub(crate) fn run(config: &Config) -> anyhow::Result<()> {
    require_terminal().map_err(|_| {
        wrong_use("the menu needs a terminal; `stackbout --help` lists the commands that do not")
    })?;
    config.start_jobs(&Jobs::default())?;
    let (games, models) = (config.folder(None, MY_GAMES)?, config.folder(None, "models")?);
    let open = async |sitting: &mut Sitting| {
        Menu { sitting, config, models, server: config.general().server }.main().await
    };
    Sitting::hold(config.get(&Flags::default())?, config.person(None), games, open).map(drop)
}

/// Shows what went wrong in a form, unless it was the terminal, which ends the menu.
fn absorb<T, B: Clone>(form: &mut Form<B>, done: anyhow::Result<T>) -> anyhow::Result<Option<T>> {
    match done {
        Err(error) if error.downcast_ref().is_none_or(|it| matches!(it, TuiError::Client(_))) => {
            form.complain(error);
            Ok(None)
        }
        done => done.map(Some),
    }
}

impl Played {
    /// The stay's outcomes, unless something went wrong in it.
    fn checked(mut self) -> anyhow::Result<Self> {
        let warning = || self.warnings.first().map(|warning| anyhow::anyhow!("{warning}"));
        match self.error.take().or_else(warning) {
            Some(error) => Err(error),
            None => Ok(self),
        }
    }
}

impl Menu<'_> {
    async fn main(&mut self) -> anyhow::Result<()> {
        let mut form = Form::new("");
        for (label, help, item) in [
            ("Solo", "Marathon, 40 lines or classic", Item::Solo),
            ("Against bots", "One to seven, as strong and as fast as you like", Item::Bots),
            ("My imitator", "Train a bot on your own games, and face it", Item::Imitator),
            ("Join a server", "Browse its rooms, or open one", Item::Join),
            ("Host a match", "Let friends and their bots join you", Item::Host),
            ("Watch", "Look on at a match on a server", Item::Watch),
            ("Replays", "Your recorded games, with a bot's second opinion", Item::Replays),
            ("Personal bests", "Your best games in each mode", Item::Bests),
            (
                "Blind trial",
                "Rate twelve games without knowing how their pieces are chosen",
                Item::Trial,
            ),
            ("Settings", "Your name, keys, handling and colours", Item::Settings),
        ] {
            form.button(label, help, item);
        }
        while let Some(item) = self.sitting.console.ask(&mut form).await? {
            let done = match item {
                Item::Solo => self.solo().await,
                Item::Bots => self.against_bots().await,
                Item::Imitator => self.imitator().await,
                Item::Join => self.online(false).await,
                Item::Host => self.host().await,
                Item::Watch => self.online(true).await,
                Item::Replays => self.replays().await,
                Item::Bests => self.bests().await,
                Item::Trial => self.trial().await,
                Item::Settings => self.settings().await,
            };
            absorb(&mut form, done)?;
        }
        Ok(())
    }

    async fn settings(&mut self) -> anyhow::Result<()> {
        let Sitting { console, name, .. } = self.sitting;
        let (old_name, old) = (name.clone(), console.preferences().clone());
        // What was changed is kept even if Ctrl-C ended the screen.
        let edited = console.edit_preferences(name).await;
        self.config.keep::<Preferences>(&Settings::changed(
            console.preferences(),
            &old,
            Preferences::SETTINGS,
        ))?;
        self.config.keep::<General>(
            &(*name != old_name).then_some(("name", name)).into_iter().collect(),
        )?;
        Ok(edited?)
    }
}
