use stackbout_client::{Address, Join};
use stackbout_engine::Name;
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;
use stackbout_tui::{Adviser, Preferences, Session};

use crate::config::Config;
use crate::sections::Flags;

/// Spectate a room on a server, also from the middle of a match
#[derive(clap::Args)]
#[command(
    visible_alias = "spectate",
    after_help = "Example:\n  stackbout watch --connect localhost:7878 --room finals"
)]
pub(crate) struct Args {
    /// The server: tcp://HOST:PORT, udp://HOST:PORT or tls://HOST:PORT/PIN
    #[arg(long, value_name = "ADDR", default_value = "localhost")]
    connect: Address,
    /// The room [default: one in which a match is on]
    #[arg(long, value_name = "NAME")]
    room: Option<Name>,
    /// The room's password
    #[arg(long, value_name = "TEXT")]
    password: Option<String>,
    /// The name by which the room lists you
    #[arg(long, default_value = "spectator")]
    name: Name,
    /// Show where this bot would put each piece
    #[arg(long, value_name = "BOT")]
    bot: Option<String>,
    #[command(flatten)]
    preferences: Flags<Preferences>,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let (room, password) = (self.room.map(|room| room.to_string()), self.password);
        let join =
            Join { room, password, watch: true, quick: true, ..Join::named(self.name.as_str()) };
        let launch = |bot: String| Adviser::launch(&NamedBot::find(&bot, Stderr::Hide)?);
        let adviser = self.bot.map(launch).transpose()?;
        let watch = async |session: &mut Session| session.watch(&self.connect, join, adviser).await;
        Session::run_viewer(config.get(&self.preferences)?, watch)
    }
}
