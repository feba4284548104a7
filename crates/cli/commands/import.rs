use std::collections::HashMap;
use std::path::PathBuf;
use std::{fs, io};

use anyhow::{anyhow, ensure};
use serde_json::json;
use stackbout_record::{Loaded, Overwrite, digest, save, source_name};

use crate::config::Config;
use crate::games;
use crate::output::{count, print, print_json};

/// Turn other programs' games into recordings
#[derive(clap::Args)]
#[command(after_help = "\
Formats, recognised by their content:
  .ttrm   TETR.IO versus replays, a recording for each round
  .ttr    TETR.IO solo replays
  .fumen  fumens (v110 and v115); a string or URL may also stand in place of FILE
  .kbr    KBlocks recordings, text or binary, from version 24.02 on
  .ngf    NestrisChamps games, packed or not
  .tsv    Meta-T and Meta-TWO logs, also with commas or semicolons
  .jsonl  decisions as JSON Lines, as `stackbout export` prints them
  .sbr    stackbout's own recordings

Example:
  stackbout import final.ttrm --out games")]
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
        let mut folder = Folder::open(config.folder(self.out, "recordings")?);
        let mut imported = Vec::new();
        let skipped = games::for_each_counting_skipped(&self.paths, |source, loaded| {
            let Loaded { name, recording, .. } = loaded;
            let path = folder.store(name.as_str(), &recording.to_bytes()).map_err(|error| {
                anyhow!("cannot write in {}: {error}; choose another --out", folder.path.display())
            })?;
            let placements = recording.placements();
            let lines: u64 = recording.last().iter().map(|it| it.tally.lines).sum();
            if !self.json {
                // The files are the result, so they are all written even if nobody reads this.
                let _ = print(format_args!(
                    "{} -> {} ({}, {})",
                    source_name(source),
                    path.display(),
                    count(placements, "placement"),
                    count(lines, "line")
                ));
            }
            let players = recording.header().players.iter().map(|it| it.name.as_str());
            imported.push(json!({
                "source": source.to_string_lossy(),
                "recording": path.to_string_lossy(),
                "placements": placements,
                "lines": lines,
                "players": Vec::from_iter(players),
            }));
            Ok(())
        })?;
        if self.json {
            print_json(&json!({"imported": imported, "skipped": skipped}))?;
        }
        // A script may delete the originals once this has succeeded.
        ensure!(skipped == 0, "{} could not be read; the rest is imported", count(skipped, "file"));
        Ok(())
    }
}

/// Where the recordings go.
struct Folder {
    path: PathBuf,
    /// Its files' names, by their lower case. Names that differ only in case would be one file
    /// once the folder is copied to Windows or a Mac.
    names: HashMap<String, String>,
}

impl Folder {
    fn open(path: PathBuf) -> Self {
        let entries = fs::read_dir(&path).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        Self { names: names.map(|name| (name.to_lowercase(), name)).collect(), path }
    }

    /// Saves the recording under its name, with its checksum if another has that name. One that
    /// is there already is left as it is, so importing twice counts no game twice.
    fn store(&mut self, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
        let stem = portable_stem(name);
        for name in [format!("{stem}.sbr"), format!("{stem}-{}.sbr", digest(bytes))] {
            let path = self.path.join(self.names.get(&name.to_lowercase()).unwrap_or(&name));
            if !path.exists() {
                save(&path, bytes, Overwrite::Refuse)?;
                self.names.insert(name.to_lowercase(), name);
                return Ok(path);
            } else if fs::read(&path).is_ok_and(|stored| stored == bytes) {
                return Ok(path);
            }
        }
        Err(io::ErrorKind::AlreadyExists.into())
    }
}

/// A file's name that steers no path, is no option to a command and no device on Windows.
fn portable_stem(name: &str) -> String {
    let plain = |c: char| if c.is_alphanumeric() || c == '-' { c } else { '_' };
    let stem: String = name.chars().take(48).map(plain).collect();
    let upper = stem.to_ascii_uppercase();
    let port = upper.strip_prefix("COM").or(upper.strip_prefix("LPT"));
    let is_device = ["CON", "PRN", "AUX", "NUL"].contains(&upper.as_str())
        || port.is_some_and(|it| it.chars().count() == 1 && it.chars().all(char::is_numeric));
    if is_device || stem.starts_with('-') { format!("_{stem}") } else { stem }
}
