use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::bail;
use stackbout_arena::{ResultsLog, Score, Scoreboard};

use crate::games;
use crate::output::{count, note};
use crate::results::{Report, SHOWN_GAMES};

/// The fit takes time by the cube of this.
const MOST_PLAYERS: usize = 1000;

/// Rank the players of any recorded matches, such as a week of `serve`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout standings games --out week")]
pub(crate) struct Args {
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Also write standings.csv, standings.json and report.html in this folder, in place of any there
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        if let Some(folder) = &self.out
            && ResultsLog::plan_in(folder)?.is_some()
        {
            bail!(
                "{} holds a tournament, with tables of its own; choose another --out",
                folder.display()
            );
        }
        let (mut board, mut shown, mut matches, mut passed) =
            (Scoreboard::default(), Vec::new(), 0u64, 0u64);
        let mut rules = HashSet::new();
        games::for_each(&self.paths, |_, game| {
            let Some(seats) = Score::of_recording(&game.recording, |name| board.entrant(name))
            else {
                passed += 1;
                return Ok(());
            };
            anyhow::ensure!(
                board.entrants() <= MOST_PLAYERS,
                "there are over {MOST_PLAYERS} players; name fewer games"
            );
            board.add(&seats);
            rules.insert(game.recording.header().rules);
            matches += 1;
            shown.extend(
                (shown.len() < SHOWN_GAMES).then(|| (game.name.to_string(), game.recording)),
            );
            Ok(())
        })?;
        if passed > 0 {
            note(format_args!(
                "note: passed over {} with one player or no result",
                count(passed, "game")
            ));
        }
        if let sets @ 2.. = rules.len() {
            note(format_args!("warning: the table mixes matches under {sets} sets of rules"));
        }
        let report = Report {
            about: count(matches, "recorded match"),
            seed: None,
            results: board.results(None, None),
        };
        self.out.map(|folder| report.write(&folder, &shown, &[])).transpose()?;
        Ok(report.print(self.json)?)
    }
}
