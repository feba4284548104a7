use std::collections::HashMap;
use std::io::{self, BufWriter, Write};
use std::num::NonZeroU64;
use std::path::PathBuf;

use anyhow::anyhow;
use stackbout_engine::{Name, round};

use crate::output::{count, note};
use crate::{games, wrong_use};

/// Print the decisions of games as JSON Lines, one placement a line, or as fumen
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  stackbout export recordings > decisions.jsonl
  stackbout export game.sbr --fumen --from 120 --count 1")]
pub(crate) struct Args {
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print a fumen string for each game and player, with a page for each placement
    #[arg(long)]
    fumen: bool,
    /// Begin at this placement of each player in each game
    #[arg(long, value_name = "N", default_value = "1")]
    from: NonZeroU64,
    /// Print at most this many placements of each player in each game [default: all]
    #[arg(long, value_name = "N")]
    count: Option<NonZeroU64>,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let (mut out, mut names) = (BufWriter::new(io::stdout()), Names::default());
        let start = self.from.get() - 1;
        let end = self.count.map_or(u64::MAX, |count| start.saturating_add(count.get()));
        let mut longest = 0;
        games::for_each(&self.paths, |file, loaded| {
            // Two games of one name would be read back as one.
            let name = names.distinct(loaded.name.clone());
            let recording = &loaded.recording;
            longest = round(recording.last()).max(longest);
            if self.fumen {
                for (seat, player) in recording.header().players.iter().enumerate() {
                    let fumen = recording.fumen(seat, start..end).map_err(|error| {
                        anyhow!("{}: {error}; export it without --fumen", file.display())
                    })?;
                    if let Some(fumen) = fumen {
                        note(format_args!("game {name}, player {}:", player.name));
                        writeln!(out, "{fumen}")?;
                        out.flush()?;
                    }
                }
            } else {
                recording.export(name.as_str(), start..end, &mut out)?;
            }
            Ok(out.flush()?)
        })?;
        if start > 0 && start >= longest {
            let longest = count(longest, "placement");
            return Err(wrong_use(format!(
                "nobody has more than {longest}; choose a lower --from"
            )));
        }
        Ok(())
    }
}

/// The names given so far, each with how often it was asked for. [`Name::distinct`] would count
/// up from 2 again for each of thousands of games of one name.
#[derive(Default)]
struct Names(HashMap<Name, u64>);

impl Names {
    fn distinct(&mut self, wanted: Name) -> Name {
        let mut name = wanted.clone();
        while self.0.contains_key(&name) {
            let asked = self.0.entry(wanted.clone()).or_default();
            *asked += 1;
            name = wanted.numbered(*asked);
        }
        self.0.insert(name.clone(), 1);
        name
    }
}
