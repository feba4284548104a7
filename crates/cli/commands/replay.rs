use std::path::PathBuf;

use anyhow::Context;
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;
use stackbout_tui::{Adviser, Preferences, Session, picture};

use crate::config::Config;
use crate::destination::Destination;
use crate::sections::Flags;
use crate::{games, my_games, wrong_use};

/// View a recorded game, or choose among those in a folder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout replay recordings/fahey-1.sbr --bot bcts")]
pub(crate) struct Args {
    /// A game or a folder [default: the games that you played]
    #[arg(value_name = "PATH")]
    path: Option<PathBuf>,
    /// Show where this bot would have put each piece
    #[arg(long, value_name = "BOT")]
    bot: Option<String>,
    /// Write the screen to this new file as SVG, instead of showing it
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    /// The round that the picture shows [default: the last]
    #[arg(long, value_name = "N", requires = "picture")]
    round: Option<u64>,
    #[command(flatten)]
    preferences: Flags<Preferences>,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let bot = self.bot.map(|bot| NamedBot::find(&bot, Stderr::Hide)).transpose()?;
        let adviser = || bot.as_ref().map(Adviser::launch).transpose();
        let files = games::files(&[self.path.map_or_else(|| my_games::folder(config), Ok)?])?;
        let mut loaded = Vec::new();
        if files.len() == 1 {
            games::for_each(&files, |_, game| {
                loaded.push(game);
                Ok(())
            })?;
        }
        let only = loaded.pop().filter(|_| loaded.is_empty());
        if let Some(file) = self.picture {
            let game =
                only.context("a picture shows one game; name its file").map_err(wrong_use)?;
            let svg = picture(&game.recording, self.round.unwrap_or(u64::MAX), adviser()?);
            return Destination::fresh(file)?.save(svg.as_bytes());
        }
        Session::run_viewer(config.get(&self.preferences)?, async |session| match only {
            Some(game) => session.replay(&game.recording, adviser()?).await,
            None => session.browse(files, Vec::from_iter(bot.clone()), bot.is_some()).await,
        })
    }
}
