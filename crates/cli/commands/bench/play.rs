use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::Serialize;
use stackbout_bots::{Bot, instructions, play};
use stackbout_engine::{Preset, Rules, parse};
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;

use crate::output::{note, print, print_json, table};

/// Measure how many decisions a second the engine and the built-in players make together
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Seconds for each row
    #[arg(long, value_name = "N", default_value = "2", value_parser = parse::seconds)]
    seconds: Duration,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Default for Args {
    fn default() -> Self {
        Self { seconds: Duration::from_secs(2), json: false }
    }
}

/// A name, the rules, the players and the number of threads.
const CASES: [(&str, Preset, &[&str], usize); 7] = [
    ("solo", Preset::Research, &["dellacherie"], 1),
    ("solo, two threads", Preset::Research, &["dellacherie"], 2),
    ("solo, nine features", Preset::Research, &["dt-20"], 1),
    ("solo, many features", Preset::Research, &["tortoise"], 1),
    ("two pieces", Preset::Versus, &["two:dellacherie"], 1),
    ("match", Preset::Versus, &["dellacherie", "bcts"], 1),
    ("planning", Preset::Versus, &["champion", "bcts"], 1),
];

#[derive(Serialize)]
struct Speed {
    case: &'static str,
    bots: &'static [&'static str],
    decisions_per_second: f64,
    games_per_second: f64,
}

/// The decisions and the games in a second of one thread. Only the first bot's decisions count.
fn measure(rules: Rules, bots: &[NamedBot], time: Duration) -> anyhow::Result<[f64; 2]> {
    let mut bots: Vec<_> = bots.iter().map(|bot| bot.factory().build()).collect();
    let mut bots: Vec<&mut dyn Bot> = bots.iter_mut().map(|bot| &mut **bot as _).collect();
    let (began, mut decisions, mut games) = (Instant::now(), 0, 0);
    while games == 0 || began.elapsed() < time {
        decisions += play(rules, games, &mut bots, |_, _| ())?.games()[0].tally.pieces;
        games += 1;
    }
    Ok([decisions, games].map(|count| count as f64 / began.elapsed().as_secs_f64()))
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        note("measuring, for some seconds");
        let mut speeds = Vec::new();
        for (case, preset, names, threads) in CASES {
            let bots: Vec<_> = names.iter().map(|name| name.to_string()).collect();
            let (bots, mut rules) = (NamedBot::find_all(&bots, Stderr::Hide)?, preset.rules());
            rules.max_pieces = 10_000.try_into().ok();
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            let each: Vec<_> = pool.install(|| {
                let measured =
                    (0..threads).into_par_iter().map(|_| measure(rules, &bots, self.seconds));
                measured.collect::<Result<_, _>>()
            })?;
            let [decisions_per_second, games_per_second] =
                [0, 1].map(|at| each.iter().map(|rates| rates[at]).sum());
            speeds.push(Speed { case, bots: names, decisions_per_second, games_per_second });
        }
        if self.json {
            let result = serde_json::json!({"instructions": instructions(), "speeds": speeds});
            return Ok(print_json(&result)?);
        }
        let rows = speeds.iter().map(|speed| {
            let decisions = indicatif::HumanCount(speed.decisions_per_second as u64).to_string();
            let games = format!("{:.1}", speed.games_per_second);
            vec![speed.case.to_owned(), speed.bots.join(" against "), decisions, games]
        });
        Ok(print(format_args!(
            "{}\n10x20, games of up to 10,000 pieces, {} instructions. In a match, a decision is a round.",
            table(&["case", "bots", "decisions a second", "games a second"], 2, rows),
            instructions()
        ))?)
    }
}
