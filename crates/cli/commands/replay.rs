use std::num::NonZeroU64;
use std::path::PathBuf;

use stackbout_engine::Name;
use stackbout_program::Stderr;
use stackbout_record::{Loaded, Recording};
use stackbout_registry::NamedBot;
use stackbout_tui::{Adviser, Moment, Preferences, ReplayStart, Session, picture};

use crate::config::Config;
use crate::destination::Destination;
use crate::output::count;
use crate::sections::Flags;
use crate::{games, my_games, wrong_use};

/// View a recorded game, or choose among those in a folder
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stackbout replay recordings/fahey-1.sbr --bot bcts\n  stackbout replay recordings/fahey-1.sbr --move 40\n\nIn the viewer, v reviews the player's mistakes, and enter lets you play on from the position."
)]
pub(crate) struct Args {
    /// A game, a fumen or a folder [default: the games that you played]
    #[arg(value_name = "PATH")]
    path: Option<PathBuf>,
    /// Show where this bot would have put each piece
    #[arg(long, value_name = "BOT")]
    bot: Option<String>,
    /// Write the screen to this new file as SVG, instead of showing it
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    /// Start at the player's Nth placement, numbered from 1 as in `review` and `export --from` [default: the first; for a picture, the end]
    #[arg(long = "move", value_name = "N", conflicts_with = "round")]
    placement: Option<NonZeroU64>,
    /// Start after N whole rounds, which is at move N + 1
    #[arg(long, value_name = "N")]
    round: Option<u64>,
    /// The player whose board is drawn large [default: the first who is not a bot]
    #[arg(long, value_name = "NAME")]
    player: Option<Name>,
    /// In a file of several games, the one with this name or number
    #[arg(long, value_name = "GAME")]
    game: Option<Name>,
    #[command(flatten)]
    preferences: Flags<Preferences>,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let bot = self.bot.as_ref().map(|bot| NamedBot::find(bot, Stderr::Hide)).transpose()?;
        let adviser = || bot.as_ref().map(Adviser::launch).transpose();
        let files =
            games::files(&[self.path.clone().map_or_else(|| my_games::folder(config), Ok)?])?;
        let mut loaded = Vec::new();
        if files.len() == 1 {
            games::for_each(&files, |_, game| {
                loaded.push(game);
                Ok(())
            })?;
        }
        let only = match &self.game {
            Some(wanted) if files.len() == 1 => Some(named_game(loaded, wanted)?),
            _ => loaded.pop().filter(|_| loaded.is_empty()),
        };
        let preferences = config.get(&self.preferences)?;
        let Some(Loaded { recording, .. }) = only else {
            if let Some(flag) = self.flag_for_one_game() {
                let remedy = if files.len() == 1 { "add --game NUMBER" } else { "name its file" };
                return Err(wrong_use(format!(
                    "{flag} is for one game, and there are several; {remedy}"
                )));
            }
            let advisers = Vec::from_iter(bot.clone());
            return Session::run_viewer(preferences, async |session| {
                session.browse(files, advisers, bot.is_some()).await
            });
        };
        let start = self.start(&recording)?;
        if let Some(file) = self.picture {
            return Destination::fresh(file)?
                .save(picture(&recording, start, adviser()?).as_bytes());
        }
        Session::run_viewer(preferences, async |session| {
            session.replay(&recording, start, adviser()?).await
        })
    }

    fn flag_for_one_game(&self) -> Option<&'static str> {
        let flags = [
            (self.picture.is_some(), "--picture"),
            (self.placement.is_some(), "--move"),
            (self.round.is_some(), "--round"),
            (self.player.is_some(), "--player"),
            (self.game.is_some(), "--game"),
        ];
        flags.into_iter().find(|(is_given, _)| *is_given).map(|(_, flag)| flag)
    }

    fn start(&self, recording: &Recording) -> anyhow::Result<ReplayStart> {
        let (names, mut start) = (&recording.header().players, ReplayStart::of(recording));
        games::require_players(self.player.as_slice(), names.iter().map(|it| &it.name))?;
        if let Some(player) = &self.player {
            let seat = names.iter().position(|it| player.eq_ignore_case(&it.name));
            start.seat = seat.unwrap_or(start.seat);
        }
        start.moment = self.round.map(Moment::AfterRounds);
        if let Some(number) = self.placement.map(NonZeroU64::get) {
            let own = recording.decisions().filter(|it| it.seat == start.seat);
            let last = own.last().map_or(0, |it| it.number);
            if number > last {
                let (name, last) = (&names[start.seat].name, count(last, "placement"));
                return Err(wrong_use(format!("{name} has {last} here; choose a lower --move")));
            }
            start.moment = Some(Moment::Move(number));
        }
        Ok(start)
    }
}

/// The game of this name, or else of this number from 1.
fn named_game(mut games: Vec<Loaded>, wanted: &Name) -> anyhow::Result<Loaded> {
    let by_number = || wanted.as_str().parse::<usize>().ok()?.checked_sub(1);
    match games.iter().position(|game| game.name == *wanted).or_else(by_number) {
        Some(index) if index < games.len() => Ok(games.swap_remove(index)),
        _ => Err(wrong_use(format!(
            "the file has no game `{wanted}`; give a number from 1 to {}",
            games.len()
        ))),
    }
}
