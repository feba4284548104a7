use std::time::Instant;

use anyhow::Context;
use serde_json::json;
use stackbout_arena::{Manifest, ResultsLog, Shard, Tournament, TournamentConfig};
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
    let found = NamedBot::find_all(&bots.map(str::to_owned), Stderr::Hide)?;
    let entrants: Vec<_> = found.iter().map(NamedBot::entrant).collect();
    let names = bots.map(|it| (it.to_owned(), it.to_owned())).into();
    let config = TournamentConfig { games, ..TournamentConfig::default() };
    let manifest = Manifest::new(names, 1, Shard::WHOLE, &Rules::default(), &config);
    let folder = tempfile::tempdir()?;
    let log = ResultsLog::open(folder.path(), manifest)?;
    let tournament = Tournament::new(&entrants, &log, record)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs).build()?;
    let began = Instant::now();
    pool.install(|| tournament.run(&|_| ()))?;
    let (seconds, mut micros) = (began.elapsed().as_secs_f64(), 0);
    for result in log.results()? {
        micros += result?.seats.iter().map(|seat| seat.thinking_us).sum::<u64>();
    }
    Ok((seconds, micros as f64 / 1e6))
}

fn megabytes() -> anyhow::Result<f64> {
    let pid = sysinfo::get_current_pid().map_err(anyhow::Error::msg)?;
    let mut system = System::new();
    system.refresh_processes(ProcessesToUpdate::Some(&[pid]), true);
    let process = system.process(pid).context("this system does not tell a process its memory")?;
    Ok(process.memory() as f64 / 1e6)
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
