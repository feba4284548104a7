use std::time::Duration;

use anyhow::anyhow;

use serde_json::json;
use stackbout_arena::TournamentConfig;
use stackbout_client::{Client, Join, Transport, play};
use stackbout_engine::{Ending, Rules, SeatCount};
use stackbout_program::{Stderr, Step};
use stackbout_registry::{NamedBot, SandboxConfig};
use stackbout_server::{Background, RoomSettings};

use crate::config::Config;
use crate::output::{print, print_json};
use crate::runtime::runtime;
use crate::sections::Flags;

/// Take a bot through the protocol, and show the step at which it fails
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout check \"exec:python3 examples/bot.py\"")]
pub(crate) struct Args {
    #[arg(value_name = "BOT")]
    bot: String,
    /// Seconds for each turn [default: 10]
    #[arg(long, value_name = "N", value_parser = stackbout_engine::parse::seconds)]
    turn_time: Option<Duration>,
    /// Seconds that a program has to start [default: 10]
    #[arg(long, value_name = "N", value_parser = stackbout_engine::parse::seconds)]
    startup: Option<Duration>,
    /// Fail if a tbp: bot suggests no legal move, instead of playing a fallback
    #[arg(long)]
    strict: bool,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sandbox: Flags<SandboxConfig>,
    #[command(flatten)]
    rules: Flags<Rules>,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let mut bot = NamedBot::find(&self.bot, Stderr::Hide)?;
        let rules = config.get(&self.rules)?;
        let startup = config.get::<TournamentConfig>(&Flags::default())?.startup;
        bot.allow_startup(self.startup.unwrap_or(startup));
        if self.strict {
            bot.make_strict();
        }
        self.sandbox.confine(std::slice::from_mut(&mut bot), config, [])?;
        let room = config.get::<RoomSettings>(&Flags::default())?;
        let turn_time = self.turn_time.filter(|time| !time.is_zero()).or(room.turn_limit());
        let turn_time = turn_time.unwrap_or(Duration::from_secs(60));
        let mut steps = Vec::new();
        let mut report = |step: Step| {
            if !self.json {
                // The exit status gives the verdict even if nobody reads this.
                let _ = print(describe(&step));
            }
            steps.push(step);
        };

        let mut passed =
            bot.program().map_or(Ok(true), |it| it.check(rules, turn_time, &mut report))?;
        for (requirement, transport) in [
            ("plays on a real server over TCP", Transport::Tcp),
            ("plays on a real server over UDP", Transport::Udp),
        ] {
            if passed {
                let error = on_a_server(&bot, rules, turn_time, transport).err();
                passed = error.is_none();
                report(Step {
                    requirement,
                    error: error.map(|it| it.to_string()),
                    last_sent: None,
                });
            }
        }
        if self.json {
            print_json(&json!({"bot": bot.label, "passed": passed, "steps": steps}))?;
        }
        anyhow::ensure!(
            passed,
            "{} failed the check; docs/protocol.md describes every message, and docs/external-bots.md a tbp: bot's",
            bot.label
        );
        Ok(if self.json { Ok(()) } else { print(format_args!("{} passed", bot.label)) }?)
    }
}

fn describe(Step { requirement, error, last_sent }: &Step) -> String {
    let Some(error) = error else { return format!("ok      {requirement}") };
    let sent = last_sent.as_ref().map(|it| format!("the last line that it was sent:\n  {it}\n"));
    let sent = sent.unwrap_or_default();
    format!("FAILED  {requirement}\n{sent}{error}").replace('\n', "\n        ")
}

fn on_a_server(
    bot: &NamedBot,
    mut rules: Rules,
    turn_time: Duration,
    transport: Transport,
) -> anyhow::Result<()> {
    rules.max_pieces = 20.try_into().ok();
    let room = RoomSettings { players: SeatCount::SOLO, turn_time, ..RoomSettings::default() };
    let config = stackbout_server::Config { rules, room, seed: Some(0), ..Default::default() };
    let server = Background::start(Background::PRIVATE, config)?;
    let (player, mut ending) = (bot.launch()?, None);
    runtime()?.block_on(async {
        let join = Join { matches: Some(1), ..Join::named(bot.name.as_str()) };
        let client = Client::join(&server.over(transport), join).await?;
        play(client, player, |outcome| ending = outcome.table.games()[0].finish.map(|it| it.ending))
            .await
    })?;
    match ending {
        Some(Ending::Survived | Ending::ToppedOut) => Ok(()),
        other => Err(anyhow!("it {}", other.unwrap_or(Ending::Left).phrase())),
    }
}
