use std::path::PathBuf;
use std::time::Duration;

use stackbout_client::{Address, Client, Join, Stderr, Transport};
use stackbout_engine::{Name, Pace, Rules, SeatCount, Settings};
use stackbout_server::{Limits, RoomSettings};
use stackbout_tui::{PlayOptions, Preferences, Summary, require_terminal};

use crate::config::Config;
use crate::hosting::{Background, runtime, seed};
use crate::joining::{RoomChoice, describe};
use crate::output::{note, print};
use crate::roster::NamedBot;
use crate::sections::Flags;
use crate::wrong_use;

/// Play in the terminal: alone, against bots, or on a server
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stackbout play --vs fahey --vs bcts\n  stackbout play --connect localhost:7878"
)]
pub(crate) struct Args {
    /// A bot to play against; up to seven
    #[arg(long, value_name = "BOT", conflicts_with = "connect")]
    vs: Vec<String>,
    /// Join this server instead of hosting a match: tcp://HOST:PORT or udp://HOST:PORT
    #[arg(long, value_name = "ADDR")]
    connect: Option<Address>,
    /// Your name [default: your login name]
    #[arg(long)]
    name: Option<Name>,
    /// The folder for recordings; a server keeps its own [default: `recordings` in your data folder]
    #[arg(long, value_name = "DIR", conflicts_with = "connect")]
    record: Option<PathBuf>,
    /// The seed from which all matches' seeds derive [default: a random one]
    #[arg(long, value_name = "S", conflicts_with = "connect")]
    seed: Option<u64>,
    #[command(flatten)]
    choice: RoomChoice,
    #[command(flatten)]
    room: Flags<RoomSettings>,
    #[command(flatten)]
    rules: Flags<Rules>,
    #[command(flatten)]
    preferences: Flags<Preferences>,
}

/// In free pace an uncapped bot would finish the match before a person had placed a piece.
const FREE_PACE_BOT_SPEED: &str = "1";

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let (name, preferences) =
            (config.person(self.name.clone()), config.get(&self.preferences)?);
        let Some(address) = self.connect else { return self.host(config, &name, &preferences) };
        let join =
            Join { person: true, ..self.choice.join(&name, config, &self.rules, &self.room)? };
        visit(&address, join, &preferences)
    }

    /// Hosts a private server, which the bots and the person join as they would any other.
    fn host(self, config: &Config, name: &Name, preferences: &Preferences) -> anyhow::Result<()> {
        if self.choice.is_made() {
            return Err(wrong_use("rooms are on a server; add --connect ADDR"));
        }
        let (bots, rules) =
            (NamedBot::find_all(&self.vs, Stderr::Hide)?, config.get::<Rules>(&self.rules)?);
        let players = SeatCount::new(bots.len() + 1)
            .ok_or_else(|| wrong_use("a match has room for seven --vs bots"))?;
        bots.iter().try_for_each(|bot| bot.require_suited(rules))?;
        let speed = if rules.pace == Pace::Free { FREE_PACE_BOT_SPEED } else { "0" };
        let at_home =
            [("turn_time", "0"), ("countdown", "0"), ("pausable", "true"), ("bot_speed", speed)];
        let room = Settings::from_iter(at_home).and(&config.settings(&self.room));
        let folder = config.folder(self.record, "recordings")?;
        let hosting = stackbout_server::Config {
            rules,
            room: RoomSettings {
                players,
                ..room.apply(RoomSettings::default(), RoomSettings::SETTINGS).map_err(wrong_use)?
            },
            limits: Limits { idle_time: Duration::ZERO, ..Limits::default() },
            seed: seed(self.seed)?,
            record: Some(folder.clone()),
            ..Default::default()
        };
        require_terminal()?;
        let launched = bots.iter().map(NamedBot::launch).collect::<Result<Vec<_>, _>>()?;

        let server = Background::start(Background::PRIVATE, hosting)?;
        let (address, runtime) = (server.over(Transport::Tcp), runtime()?);
        let (summary, opponents) = runtime.block_on(async {
            // First, so that a bot of the same name is the one that gets a number.
            let person =
                Client::join(&address, Join { person: true, ..Join::named(name.as_str()) }).await?;
            let mut opponents = Vec::new();
            for (bot, player) in bots.iter().zip(launched) {
                let client = Client::join(&address, Join::named(bot.name.as_str())).await?;
                opponents.push(tokio::spawn(stackbout_client::play(client, player, |_| {})));
            }
            anyhow::Ok((
                stackbout_tui::play(person, preferences, PlayOptions { ready_at_once: true }).await,
                opponents,
            ))
        })?;
        // The screen had no room for these.
        for (bot, opponent) in
            bots.iter().zip(opponents).filter(|(_, opponent)| opponent.is_finished())
        {
            if let Ok(Err(error)) = runtime.block_on(opponent) {
                note(format_args!("warning: {}: {error}", bot.label));
            }
        }
        // The bots' connections close with the runtime, so the server need not wait for them.
        runtime.shutdown_timeout(Duration::from_millis(300));
        let recorded = server.stop();
        report(&summary?)?;
        recorded?;
        Ok(print(format_args!("recorded in {}", folder.display()))?)
    }
}

/// Plays or watches in a room of someone's server.
pub(super) fn visit(
    address: &Address,
    join: Join,
    preferences: &Preferences,
) -> anyhow::Result<()> {
    require_terminal()?;
    let summary = runtime()?.block_on(async {
        let client = Client::join(address, join).await?;
        anyhow::Ok(
            stackbout_tui::play(client, preferences, PlayOptions { ready_at_once: false }).await?,
        )
    })?;
    report(&summary)
}

fn report(summary: &Summary) -> anyhow::Result<()> {
    Ok(summary.outcomes.iter().try_for_each(|outcome| print(describe(outcome)))?)
}
