use std::time::Duration;

use stackbout_client::{Address, Client, Join, play};
use stackbout_engine::{Name, Rules, parse};

use stackbout_program::Stderr;
use stackbout_registry::NamedBot;
use stackbout_server::RoomSettings;

use crate::account::{AccountFlags, rated_join};
use crate::config::Config;
use crate::joining::{RoomChoice, describe};
use crate::output::{count, note, print};
use crate::runtime::{interruption, runtime};
use crate::sections::Flags;
use crate::wrong_use;

/// Join a server with a bot, as an ordinary client
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  stackbout bot fahey --connect udp://localhost:7878 --matches 10"
)]
pub(crate) struct Args {
    #[arg(value_name = "BOT")]
    bot: String,
    /// The server: tcp://HOST:PORT, udp://HOST:PORT or tls://HOST:PORT/PIN; or a KDE KBlocks engine, kblocks://HOST:PORT/SLOT
    #[arg(long, value_name = "ADDR", default_value = "localhost", value_parser = Host::parse)]
    connect: Host,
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
    account: AccountFlags,
    #[command(flatten)]
    room: Flags<RoomSettings>,
    #[command(flatten)]
    rules: Flags<Rules>,
}

#[derive(Clone)]
enum Host {
    Ours(Address),
    Kblocks { engine: String, slot: u8 },
}

impl Host {
    fn parse(text: &str) -> Result<Self, String> {
        let rest = match text.trim().split_once("://") {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("kblocks") => rest,
            _ => return parse::word(text).map(Self::Ours),
        };
        let rest = rest.trim_end_matches('/');
        let (engine, slot) = rest.split_once('/').unwrap_or((rest, "0"));
        let slot =
            parse::number(slot, 0..=9).map_err(|remedy| format!("for the slot, {remedy}"))?;
        let port = if engine.contains(':') { "" } else { ":10086" };
        let engine = format!("{engine}{port}");
        parse::word::<Address>(&engine).map(|_| Self::Kblocks { engine, slot })
    }
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let bot = NamedBot::find(&self.bot, Stderr::Show)?;
        let name = self.name.unwrap_or(bot.name.clone());
        let asks_for_more = self.choice.is_made()
            || self.account.is_used()
            || self.matches > Some(1)
            || !self.rules.0.0.is_empty();
        let address = match self.connect {
            Host::Ours(address) => address,
            Host::Kblocks { .. } if asks_for_more => {
                let why = "a KBlocks engine plays one match, by its own rules and without rooms";
                return Err(wrong_use(why));
            }
            Host::Kblocks { engine, slot } => {
                note(format_args!("{name} takes slot {slot} at {engine}"));
                let result = stackbout_kblocks::play(&engine, slot, &name, &mut *bot.launch()?)?;
                let (lines, height) = (count(result.lines, "line"), result.stack_height);
                let text =
                    format!("the match is over: {name} has {lines} and a stack {height} high");
                return Ok(print(text)?);
            }
        };
        let options = self.account.or_key_from_environment().options();
        let join = match options.rated {
            true => rated_join(config, &self.rules, &self.room)?,
            false => self.choice.join(&name, config, &self.rules, &self.room)?,
        };
        let join = Join { matches: self.matches, token: self.token, ..join };
        let player = bot.launch()?;
        let runtime = runtime()?;
        let played = runtime.block_on(async {
            let client = Client::join_with(&address, join, options).await?;
            let interrupted = interruption()?;
            let welcome = client.welcome();
            note(format_args!("{} is in room {} at {address}", welcome.name, welcome.room));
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
