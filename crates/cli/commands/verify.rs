use std::path::PathBuf;

use anyhow::anyhow;
use serde::Serialize;
use serde_json::json;
use stackbout_record::{LoadError, Loaded, Verified, load, source_name};

use crate::games;
use crate::output::{count, note, print, print_json};

/// Replay games and check every placement and, from the seed, all pieces, garbage and results
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout verify recordings")]
pub(crate) struct Args {
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Checked {
    file: String,
    placements: u64,
    /// Whether the match was also played again from its seed.
    from_seed: bool,
    warnings: Vec<String>,
    error: Option<String>,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let mut files = Vec::new();
        let found = games::files(&self.paths)?;
        for file in &found {
            let loaded = load(file);
            if found.len() > 1 && loaded.as_ref().is_err_and(LoadError::is_summary) {
                note(games::summary_note(file));
                continue;
            }
            let mut checked =
                Checked { file: source_name(file).into_owned(), ..Checked::default() };
            checked.error = check(loaded, &mut checked).err().map(|error| error.to_string());
            for warning in &checked.warnings {
                note(format_args!("warning: {}: {warning}", checked.file));
            }
            match &checked.error {
                Some(error) => note(format_args!("error: {error}")),
                None if self.json => {}
                None => {
                    let depth = if checked.from_seed { "; all follows from the seed" } else { "" };
                    // The exit status gives the verdict even if nobody reads this.
                    let _ = print(format_args!(
                        "ok {}: {}{depth}",
                        checked.file,
                        count(checked.placements, "legal placement")
                    ));
                }
            }
            files.push(checked);
        }
        let failed = files.iter().filter(|file| file.error.is_some()).count();
        if self.json {
            print_json(&json!({"failed": failed, "files": files}))?;
        }
        anyhow::ensure!(failed == 0, "{failed} of {} failed the check", count(files.len(), "file"));
        Ok(())
    }
}

fn check(games: Result<Vec<Loaded>, LoadError>, checked: &mut Checked) -> anyhow::Result<()> {
    for loaded in games? {
        let verified =
            loaded.recording.verify().map_err(|error| anyhow!("{}: {error}", checked.file))?;
        checked.placements += loaded.recording.placements();
        checked.from_seed = verified == Verified::Everything;
        checked.warnings.extend(loaded.warnings);
    }
    Ok(())
}
