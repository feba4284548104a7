use std::time::Duration;

use stackbout_client::{Address, Client, Join, Stderr, play};
use stackbout_engine::{Name, Rules};
use stackbout_server::RoomSettings;

use crate::config::Config;
use crate::hosting::{interruption, runtime};
use crate::joining::{RoomChoice, describe};
use crate::output::{note, print};
use crate::roster::NamedBot;
use crate::sections::Flags;

/// Join a server with a bot, as an ordinary client
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  stackbout bot fahey --connect udp://localhost:7878 --matches 10"
)]
pub(crate) struct Args {
    #[arg(value_name = "BOT")]
    bot: String,
    /// The server: tcp://HOST:PORT or udp://HOST:PORT
    #[arg(long, value_name = "ADDR", default_value = "localhost")]
    connect: Address,
    /// The name to play under [default: the bot's own]
    #[arg(long)]
    name: Option<Name>,
    /// Leave after this many matches [default: when the server stops]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    matches: Option<u64>,
    /// The token that a tournament's organiser gave you
    #[arg(long)]
    token: Option<String>,
    #[command(flatten)]
    choice: RoomChoice,
    #[command(flatten)]
    room: Flags<RoomSettings>,
    #[command(flatten)]
    rules: Flags<Rules>,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let bot = NamedBot::find(&self.bot, Stderr::Show)?;
        let name = self.name.unwrap_or(bot.name.clone());
        let join = Join {
            matches: self.matches,
            token: self.token,
            ..self.choice.join(&name, config, &self.rules, &self.room)?
        };
        let player = bot.launch()?;
        let runtime = runtime()?;
        let played = runtime.block_on(async {
            let client = Client::join(&self.connect, join).await?;
            let interrupted = interruption()?;
            note(format_args!(
                "{} is in room {} at {}",
                client.welcome().name,
                client.welcome().room,
                self.connect
            ));
            // A closed pipe is no reason to spoil a match.
            let report = |outcome: &_| drop(print(describe(outcome)));
            tokio::select! {
                played = play(client, player, report) => return anyhow::Ok(played?),
                () = interrupted => {}
            }
            // The dropped client says `leave`, which spares the others the grace period.
            tokio::time::sleep(Duration::from_millis(100)).await;
            Ok(())
        });
        runtime.shutdown_timeout(Duration::from_millis(300));
        played
    }
}
