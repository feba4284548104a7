use std::path::PathBuf;

use stackbout_client::{Address, Join, JoinOptions};
use stackbout_engine::{Name, Rules};
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;
use stackbout_server::RoomSettings;
use stackbout_tui::{AccountChoice, LocalMatch, Preferences, Session, own_games};

use crate::account::{AccountFlags, rated_join};
use crate::config::Config;
use crate::joining::{RoomChoice, describe};
use crate::output::{note, print};
use crate::sections::Flags;
use crate::wrong_use;

/// Play in the terminal: alone, against bots, or on a server
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stackbout play --vs fahey --vs bcts\n  stackbout play --connect localhost:7878\n\nIn a local match there is no countdown or time limit, and in free pace bots place one piece a second, unless all have a pace of their own. A model of `imitate` brings its rules; flags and config.toml override them."
)]
pub(crate) struct Args {
    /// A bot to play against; up to seven
    #[arg(long, value_name = "BOT", conflicts_with = "connect")]
    vs: Vec<String>,
    /// Join this server instead of hosting a match: tcp://HOST:PORT, udp://HOST:PORT or tls://HOST:PORT/PIN
    #[arg(long, value_name = "ADDR")]
    connect: Option<Address>,
    /// Your name [default: your login name]
    #[arg(long)]
    name: Option<Name>,
    /// The folder for recordings; of a match on a server, your own side [default: `my-games` in your data folder]
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// The seed from which all matches' seeds derive [default: a random one]
    #[arg(long, value_name = "S", conflicts_with = "connect")]
    seed: Option<u64>,
    #[command(flatten)]
    choice: RoomChoice,
    #[command(flatten)]
    account: AccountFlags,
    /// Join without the key that is remembered for the server
    #[arg(long, conflicts_with_all = ["key", "rated", "challenge"])]
    guest: bool,
    #[command(flatten)]
    room: Flags<RoomSettings>,
    #[command(flatten)]
    rules: Flags<Rules>,
    #[command(flatten)]
    preferences: Flags<Preferences>,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let (name, preferences) = (config.person(self.name), config.get(&self.preferences)?);
        let folder = config.folder(self.record, own_games::FOLDER)?;
        let whose = if self.connect.is_some() { "your side is " } else { "" };
        let played = if let Some(address) = self.connect {
            let join = match self.account.is_rated() {
                true => rated_join(config, &self.rules, &self.room)?,
                false => self.choice.join(&name, config, &self.rules, &self.room)?,
            };
            let join = Join { person: true, ..join };
            let JoinOptions { key, rated, challenge, key_in_clear, .. } = self.account.options();
            let account =
                AccountChoice { key, is_guest: self.guest, rated, challenge, key_in_clear };
            let play = async |session: &mut Session| {
                session.state = config.state_folder();
                session.account = account;
                session.join(&address, join).await
            };
            Session::run(preferences, name, folder.clone(), play)?
        } else if self.account.is_used() {
            return Err(wrong_use(
                "accounts and rated matches are on a server; add --connect ADDR",
            ));
        } else if self.choice.is_made() {
            return Err(wrong_use("rooms are on a server; add --connect ADDR"));
        } else {
            let bots = NamedBot::find_all(&self.vs, Stderr::Hide)?;
            let usual = bots.iter().find_map(NamedBot::rules).unwrap_or_default();
            let rules = config.settings(&self.rules).apply(usual, Rules::SETTINGS);
            let mut local =
                LocalMatch::new(rules.map_err(wrong_use)?, bots, &config.settings(&self.room))?;
            local.seed = self.seed;
            let play = async |session: &mut Session| session.host(local).await;
            Session::run(preferences, name, folder.clone(), play)?
        };
        let Some(played) = played else { return Ok(()) };
        for warning in &played.warnings {
            note(format_args!("warning: {warning}"));
        }
        for outcome in &played.outcomes {
            print(describe(outcome))?;
        }
        if played.recorded {
            print(format_args!("{whose}recorded in {}", folder.display()))?;
        }
        played.error.map_or(Ok(()), Err)
    }
}
