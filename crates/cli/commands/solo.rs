use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc;

use indicatif::HumanCount;
use serde::Serialize;
use stackbout_arena::{MatchConfig, SoloReport, solo};
use stackbout_engine::{Rules, match_seed};
use stackbout_program::Stderr;
use stackbout_registry::{NamedBot, SandboxConfig, seed_or_random};
use stackbout_server::RoomSettings;

use crate::config::Config;
use crate::destination::Destination;
use crate::jobs::Jobs;
use crate::output::{count, csv, note, print, print_json};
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
    /// Play only game N, from 1, of those that --seed gives
    #[arg(long, value_name = "N", requires = "seed", value_parser = clap::value_parser!(u64).range(1..1 << 40))]
    game: Option<u64>,
    /// Play only the game that has this seed in --csv
    #[arg(long, value_name = "S", conflicts_with_all = ["seed", "game", "games"])]
    game_seed: Option<u64>,
    #[command(flatten)]
    jobs: Jobs,
    /// Record each game in this folder, up to a million pieces of it
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Also write a row for each game in this new file
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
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
        let (mut bot, rules) = (NamedBot::find(&self.bot, Stderr::Show)?, config.get(&self.rules)?);
        bot.require_suited(rules)?;
        if self.strict {
            bot.make_strict();
        }
        self.sandbox.confine(std::slice::from_mut(&mut bot), config, [&self.record, &self.csv])?;
        let sheet = self.csv.map(Destination::fresh).transpose()?;
        config.start_jobs(&self.jobs)?;
        let turn_time = config.get::<RoomSettings>(&Flags::default())?.turn_limit();
        let seed = seed_or_random(self.seed.or(self.game_seed))?;
        let matches =
            MatchConfig { turn_time, record: self.record, ..MatchConfig::new(rules, seed) };
        let games = if self.game.is_some() { 1 } else { self.games };
        let identify = |index: u64| {
            let game = self.game.unwrap_or(index + 1);
            (game, self.game_seed.unwrap_or_else(|| match_seed(seed, game - 1)))
        };

        let (progress, placed) = (Progress::new("playing", games), AtomicU64::new(0));
        let placing = |pieces| {
            let placed = placed.fetch_add(pieces, Ordering::Relaxed) + pieces;
            progress.describe(format!("{} pieces", HumanCount(placed)));
            progress.add(0);
        };
        let (rows, ended) = mpsc::channel();
        let report = solo(&bot.entrant(), games, &identify, &matches, &placing, &|game| {
            progress.add(1);
            // Without a sheet nothing is kept, however many games there are.
            if sheet.is_some() {
                let _ = rows.send(game);
            }
        })?;
        drop(progress);
        if report.recordings_cut > 0 {
            let games = count(report.recordings_cut, "game");
            note(format_args!("warning: of {games}, only the first million pieces are recorded"));
        }
        crate::results::warn_of_fallbacks(&bot.label, report.fallbacks);
        if let Some(sheet) = sheet {
            sheet.save(&csv(BTreeSet::from_iter(ended.try_iter()))?)?;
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
        lines.extend(report.mean_nodes.map(|nodes| format!("mean nodes a move      {nodes:.0}")));
        lines.extend(report.mean_depth.map(|depth| format!("mean depth             {depth:.1}")));
        lines.join("\n")
    }
}
