use std::time::Duration;

use anyhow::anyhow;
use serde::Serialize;
use serde_json::json;
use stackbout_arena::TournamentConfig;
use stackbout_client::{Address, Client, Join, Transport, play};
use stackbout_engine::{Ending, Rules, SeatCount};
use stackbout_program::{Stderr, Step};
use stackbout_registry::NamedBot;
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
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: Flags<Rules>,
}

#[derive(Serialize)]
struct Verdict {
    step: &'static str,
    error: Option<String>,
    last_sent: Option<String>,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let (mut bot, rules) = (NamedBot::find(&self.bot, Stderr::Hide)?, config.get(&self.rules)?);
        bot.allow_startup(
            self.startup.unwrap_or(config.get::<TournamentConfig>(&Flags::default())?.startup),
        );
        let room = config.get::<RoomSettings>(&Flags::default())?;
        let turn_time = self
            .turn_time
            .filter(|time| !time.is_zero())
            .or(room.turn_limit())
            .unwrap_or(Duration::from_secs(60));
        let mut verdicts = Vec::new();
        let mut report = |verdict: Verdict| {
            if !self.json {
                // The exit status gives the verdict even if nobody reads this.
                let _ = print(verdict.text());
            }
            verdicts.push(verdict);
        };

        let step = |Step { demand, failure, .. }| {
            let (error, last_sent) = failure.map(|it| (it.cause.to_string(), it.last_sent)).unzip();
            report(Verdict { step: demand, error, last_sent: last_sent.flatten() });
        };
        let mut passed = bot.program().is_none_or(|program| program.check(rules, turn_time, step));
        for (step, transport) in [
            ("plays on a real server over TCP", Transport::Tcp),
            ("plays on a real server over UDP", Transport::Udp),
        ] {
            if passed {
                let error = on_a_server(&bot, rules, turn_time, transport)
                    .err()
                    .map(|error| error.to_string());
                passed = error.is_none();
                report(Verdict { step, error, last_sent: None });
            }
        }
        if self.json {
            print_json(&json!({"bot": bot.label, "passed": passed, "steps": verdicts}))?;
        }
        anyhow::ensure!(
            passed,
            "{} failed the check; docs/protocol.md describes every message, and docs/guests.md a tbp: bot's",
            bot.label
        );
        Ok(if self.json { Ok(()) } else { print(format_args!("{} passed", bot.label)) }?)
    }
}

impl Verdict {
    fn text(&self) -> String {
        let Some(error) = &self.error else { return format!("ok      {}", self.step) };
        let sent = self
            .last_sent
            .as_ref()
            .map(|line| format!("the last line that it was sent:\n  {line}\n"));
        format!("FAILED  {}\n{}{error}", self.step, sent.unwrap_or_default())
            .replace('\n', "\n        ")
    }
}

fn on_a_server(
    bot: &NamedBot,
    mut rules: Rules,
    turn_time: Duration,
    transport: Transport,
) -> anyhow::Result<()> {
    rules.max_pieces = 20.try_into().ok();
    let room = RoomSettings { players: SeatCount::SOLO, turn_time, ..RoomSettings::default() };
    let server = Background::start(
        Background::PRIVATE,
        stackbout_server::Config { rules, room, ..Default::default() },
    )?;
    let (player, mut ending) = (bot.launch()?, None);
    runtime()?.block_on(async {
        let client = Client::join(
            &Address::new(transport, server.address),
            Join { matches: Some(1), ..Join::named(bot.name.as_str()) },
        )
        .await?;
        play(client, player, |outcome| ending = outcome.table.games()[0].finish.map(|it| it.ending))
            .await
    })?;
    match ending {
        Some(Ending::Survived | Ending::ToppedOut) => Ok(()),
        other => Err(anyhow!("it {}", other.unwrap_or(Ending::Left).phrase())),
    }
}
