use std::time::Instant;

use anyhow::Context;
use serde_json::json;
use stackbout_arena::{Manifest, MatchConfig, ResultsLog, Shard, Tournament, TournamentConfig};
use stackbout_engine::Rules;
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;
use sysinfo::{ProcessesToUpdate, System};

use crate::output::{note, print, print_json};

/// Measure what the tournament runner adds to the bots' own time, how it scales, and its memory
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Games of dellacherie against bcts for each timing; 250 times as many short ones test the memory
    #[arg(long, value_name = "N", default_value_t = 400, value_parser = clap::value_parser!(u64).range(1..=10_000))]
    games: u64,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// Holds a duel with its results on disk, and returns its seconds and those that the bots thought.
fn duel(bots: [&str; 2], games: u64, jobs: usize, record: bool) -> anyhow::Result<(f64, f64)> {
    let entrants: Vec<_> = NamedBot::find_all(&bots.map(str::to_owned), Stderr::Hide)?
        .iter()
        .map(NamedBot::entrant)
        .collect();
    let (folder, rules, terms) = (
        tempfile::tempdir()?,
        Rules::default(),
        TournamentConfig { games, ..TournamentConfig::default() },
    );
    let ledger = ResultsLog::open(
        folder.path(),
        Manifest::new(
            bots.map(|it| (it.to_owned(), it.to_owned())).into(),
            1,
            Shard::WHOLE,
            &rules,
            &terms,
        ),
    )?;
    let conditions = MatchConfig {
        rules,
        seed: 1,
        turn_time: None,
        record: record.then(|| ledger.workshop()).transpose()?,
    };
    let tournament = Tournament {
        entrants: &entrants,
        terms: &terms,
        conditions: &conditions,
        ledger: Some(&ledger),
        venue: None,
    };
    let (pool, began) =
        (rayon::ThreadPoolBuilder::new().num_threads(jobs).build()?, Instant::now());
    pool.install(|| tournament.run(&|_, _| ()))?;
    let (seconds, mut micros) = (began.elapsed().as_secs_f64(), 0);
    ledger
        .read(|result| micros += result.seats.iter().map(|seat| seat.thinking_us).sum::<u64>())?;
    Ok((seconds, micros as f64 / 1e6))
}

fn megabytes() -> anyhow::Result<f64> {
    let (mut system, pid) =
        (System::new(), sysinfo::get_current_pid().map_err(anyhow::Error::msg)?);
    system.refresh_processes(ProcessesToUpdate::Some(&[pid]), true);
    Ok(system.process(pid).context("this system does not tell a process its memory")?.memory()
        as f64
        / 1e6)
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        note("measuring, for some seconds");
        let timed = |jobs, record| duel(["dellacherie", "bcts"], self.games, jobs, record);
        let (one, recorded, two) = (timed(1, false)?, timed(1, true)?, timed(2, false)?);
        let [overhead, overhead_recorded] =
            [one, recorded].map(|(seconds, thought)| seconds / thought - 1.0);
        let after = |games| duel(["random"; 2], games, 2, false).and_then(|_| megabytes());
        let (speed_up, games) = (one.0 / two.0, [25, 250].map(|times| times * self.games));
        let mb = [after(games[0])?, after(games[1])?];
        if self.json {
            return Ok(print_json(
                &json!({"overhead": overhead, "overhead_recorded": overhead_recorded, "speed_up": speed_up, "games": games, "mb": mb}),
            )?);
        }
        print(format_args!(
            "the runner adds {:.0}% to the bots' thinking, or {:.0}% with recordings",
            100.0 * overhead,
            100.0 * overhead_recorded
        ))?;
        print(format_args!("two jobs are {speed_up:.2} times as fast as one"))?;
        Ok(print(format_args!(
            "{:.1} MB after {} games, and {:.1} MB after {}",
            mb[0], games[0], mb[1], games[1]
        ))?)
    }
}
