use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::anyhow;
use serde_json::json;
use stackbout_record::{Loaded, Overwrite, digest, save};

use crate::config::Config;
use crate::games;
use crate::output::{count, print, print_json};

/// Turn other programs' games into recordings
#[derive(clap::Args)]
#[command(after_help = "\
Formats, recognised by their content:
  .kbr    KBlocks recordings, text or binary, from version 24.02 on
  .ngf    NestrisChamps games
  .tsv    Meta-T logs, also with commas or semicolons
  .jsonl  decisions as JSON Lines, as `stackbout export` prints them
  .sbr    stackbout's own recordings

Example:
  stackbout import final.ngf --out games")]
pub(crate) struct Args {
    #[arg(value_name = "FILE", required = true)]
    paths: Vec<PathBuf>,
    /// The folder for the recordings [default: `recordings` in your data folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let (folder, mut imported) = (config.folder(self.out, "recordings")?, Vec::new());
        games::for_each(&self.paths, |source, Loaded { name, recording, .. }| {
            let stored = store(&folder, name.as_str(), &recording.to_bytes());
            let path = stored.map_err(|error| {
                anyhow!("cannot write in {}: {error}; choose another --out", folder.display())
            })?;
            let (placements, lines) = (
                recording.placements(),
                recording.last().iter().map(|it| it.tally.lines).sum::<u64>(),
            );
            if !self.json {
                let (placements, lines) = (count(placements, "placement"), count(lines, "line"));
                // The files are the result, so they are all written even if nobody reads this.
                let _ = print(format_args!(
                    "{} -> {} ({placements}, {lines})",
                    source.display(),
                    path.display()
                ));
            }
            let (source, path) = (source.to_string_lossy(), path.to_string_lossy());
            imported.push(json!({"source": source, "recording": path, "placements": placements, "lines": lines}));
            Ok(())
        })?;
        Ok(if self.json { print_json(&json!({"imported": imported})) } else { Ok(()) }?)
    }
}

/// Saves the recording under its name, with its checksum if another has that name. One that
/// is there already is left as it is, so importing twice counts no game twice.
fn store(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    let stem: String = name
        .chars()
        .take(48)
        .map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' })
        .collect();
    let checksum = digest(bytes);
    for path in [stem.clone(), format!("{stem}-{checksum}")].map(|it| folder.join(it + ".sbr")) {
        if !path.exists() {
            return save(&path, bytes, Overwrite::Refuse).map(|()| path);
        } else if fs::read(&path).is_ok_and(|stored| stored == bytes) {
            return Ok(path);
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}
