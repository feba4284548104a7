use std::collections::HashSet;
use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use crate::games;

/// Print the decisions of games as JSON Lines, one placement a line
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout export recordings > decisions.jsonl")]
pub(crate) struct Args {
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let (mut out, mut names) = (BufWriter::new(io::stdout()), HashSet::new());
        games::for_each(&self.paths, |_, loaded| {
            // Two games of one name would be read back as one.
            let name = loaded.name.distinct(|name| names.contains(name));
            loaded.recording.export(name.as_str(), &mut out)?;
            names.insert(name);
            Ok(out.flush()?)
        })
    }
}
