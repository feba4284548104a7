use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;

use indicatif::HumanCount;
use serde::Serialize;
use stackbout_arena::{MatchConfig, SoloReport, solo};
use stackbout_engine::Rules;
use stackbout_program::Stderr;
use stackbout_registry::{NamedBot, seed_or_random};
use stackbout_server::RoomSettings;

use crate::config::Config;
use crate::destination::Destination;
use crate::jobs::Jobs;
use crate::output::{count, csv, print, print_json};
use crate::progress::Progress;
use crate::sections::Flags;

/// Let a bot play single games
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout solo bcts --rules research --height 10 --games 200")]
pub(crate) struct Args {
    #[arg(value_name = "BOT")]
    bot: String,
    /// Games to play. A good bot lasts millions of pieces on a full board: see --max-pieces
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..1 << 40))]
    games: u64,
    /// The seed from which each game's derives [default: a random one, which is printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    #[command(flatten)]
    jobs: Jobs,
    /// Record each game in this folder, up to a million pieces of it
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Also write a row for each game in this new file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: Flags<Rules>,
}

#[derive(Serialize)]
struct Summary<'a> {
    bot: &'a str,
    rules: String,
    seed: u64,
    #[serde(flatten)]
    report: SoloReport,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let (bot, rules) = (NamedBot::find(&self.bot, Stderr::Show)?, config.get(&self.rules)?);
        bot.require_suited(rules)?;
        let sheet = self.csv.map(Destination::fresh).transpose()?;
        config.start_jobs(&self.jobs)?;
        let turn_time = config.get::<RoomSettings>(&Flags::default())?.turn_limit();
        let matches =
            MatchConfig { rules, seed: seed_or_random(self.seed)?, turn_time, record: self.record };

        let (progress, placed) = (Progress::new("playing", self.games), AtomicU64::new(0));
        let placing = |pieces| {
            let placed = placed.fetch_add(pieces, Ordering::Relaxed) + pieces;
            progress.describe(format!("{} pieces", HumanCount(placed)));
            progress.add(0);
        };
        let (rows, games) = mpsc::channel();
        let report = solo(&bot.entrant(), self.games, &matches, &placing, &|game| {
            progress.add(1);
            // Without a sheet nothing is kept, however many games there are.
            if sheet.is_some() {
                let _ = rows.send(game);
            }
        })?;
        drop(progress);
        if let Some(sheet) = sheet {
            sheet.save(&csv(BTreeSet::from_iter(games.try_iter()))?)?;
        }

        let summary =
            Summary { bot: &bot.label, rules: rules.to_string(), seed: matches.seed, report };
        Ok(if self.json { print_json(&summary) } else { print(summary.text()) }?)
    }
}

impl Summary<'_> {
    fn text(&self) -> String {
        let Self { bot, rules, seed, report } = self;
        let error = report.lines_error.map(|error| format!(" ± {error:.1} (standard error)"));
        let mut lines = vec![
            format!("{bot}: {} of {rules}; seed {seed}", count(report.games, "game")),
            format!("mean lines             {:.1}{}", report.mean_lines, error.unwrap_or_default()),
            format!("mean pieces            {:.1}", report.mean_pieces),
            format!("mean score             {:.1}", report.mean_score),
            format!("attacks per 100 lines  {:.1}", report.attacks_per_100_lines),
            format!("games cut at a limit   {}", report.games_cut),
        ];
        if report.fallbacks > 0 {
            lines.push(format!("fallback placements    {}", report.fallbacks));
        }
        lines.join("\n")
    }
}
