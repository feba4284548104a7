//! The files under `report/`, each with the replays and error output of some games.
//!
//! A batch is a script, because that is all that a page opened from a file may load. It is named
//! by a digest of what it is made from, so one that exists need not be made again.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use serde::Serialize;
use stackbout_arena::FileError;
use stackbout_record::{Completion, Overwrite, Recording, digest, read_within, save};
use stackbout_viewer::{ASSETS, ReplayData};

use crate::html::embeddable;

pub(crate) const FOLDER: &str = "report";
/// Raise it when batches change in a way that the viewer's scripts do not show.
const VERSION: u32 = 1;

/// A batch ends once its games' files have this many bytes, so that each game opens quickly.
const BATCH_BYTES: u64 = 256 << 10;
/// Batches are made side by side while their files have no more than this, which bounds memory.
const WAITING_BYTES: u64 = 16 << 20;
const RECORDING_MEGABYTES: u64 = 256;
const ERROR_MEGABYTES: u64 = 1;

/// A file that a batch is made from.
#[derive(Serialize)]
pub(crate) struct Source {
    #[serde(skip)]
    path: PathBuf,
    bytes: u64,
    modified: Option<u128>,
}

impl Source {
    pub(crate) fn at(path: PathBuf) -> Option<Self> {
        let file = path.metadata().ok()?;
        let modified =
            file.modified().ok().and_then(|it| it.duration_since(SystemTime::UNIX_EPOCH).ok());
        Some(Self { path, bytes: file.len(), modified: modified.map(|it| it.as_nanos()) })
    }

    /// A failure may pass without the file changing, so no batch is made without it.
    fn read(&self, megabytes: u64) -> Result<Vec<u8>, FileError> {
        read_within(&self.path, megabytes).map_err(|error| {
            FileError::new(&self.path, format!("{error}; fix or remove it, and run this again"))
        })
    }
}

#[derive(Serialize)]
pub(crate) enum Replay {
    Stored(Source),
    Encoded { data: ReplayData, placements: u64 },
}

/// What a batch is to hold of a game.
#[derive(Serialize)]
pub(crate) struct Details {
    pub(crate) replay: Option<Replay>,
    /// By seat.
    pub(crate) error_output: Vec<Option<Source>>,
}

/// A game as its batch holds it: `Details` in `data.js`.
#[derive(Default, Serialize)]
struct Stored {
    replay: Option<ReplayData>,
    /// Whether the recording ends before the game did.
    cut: bool,
    errors: Vec<Option<String>>,
}

impl Details {
    /// About how large its files are.
    fn bytes(&self) -> u64 {
        let replay = match &self.replay {
            Some(Replay::Stored(source)) => source.bytes,
            Some(Replay::Encoded { placements, .. }) => 1000 + 25 * placements,
            None => 0,
        };
        replay + self.error_output.iter().flatten().map(|source| source.bytes).sum::<u64>()
    }

    /// A damaged recording is left out, with a warning.
    fn read(self, warnings: &mut Vec<String>) -> Result<Stored, FileError> {
        let mut stored = Stored::default();
        match self.replay {
            Some(Replay::Encoded { data, .. }) => stored.replay = Some(data),
            Some(Replay::Stored(source)) => {
                match Recording::from_bytes(&source.read(RECORDING_MEGABYTES)?) {
                    Ok(recording) => {
                        stored.cut = recording.completion() == Completion::CutShort;
                        stored.replay = Some(ReplayData::of(&recording).without_names());
                    }
                    Err(cause) => warnings
                        .push(format!("the report leaves out {}: {cause}", source.path.display())),
                }
            }
            None => {}
        }
        for source in &self.error_output {
            let bytes = source.as_ref().map(|it| it.read(ERROR_MEGABYTES)).transpose()?;
            stored.errors.push(bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()));
        }
        Ok(stored)
    }
}

/// Games by their numbers.
type Batch = Vec<(u64, Details)>;

/// Puts games into batches in the order in which they come, and writes those that are missing.
pub(crate) struct Batches {
    folder: PathBuf,
    /// Tells batches for this viewer from those for another.
    viewer: String,
    /// Those of the batches that are complete.
    pub(crate) names: Vec<String>,
    pub(crate) warnings: Vec<String>,
    open: Batch,
    open_bytes: u64,
    waiting: Vec<(String, Batch)>,
    waiting_bytes: u64,
}

impl Batches {
    pub(crate) fn new(out: &Path) -> Self {
        Self {
            folder: out.join(FOLDER),
            viewer: digest(String::from_iter(ASSETS.iter().map(|asset| asset.body)).as_bytes()),
            names: Vec::new(),
            warnings: Vec::new(),
            open: Vec::new(),
            open_bytes: 0,
            waiting: Vec::new(),
            waiting_bytes: 0,
        }
    }

    /// Returns the index of the game's batch, if there is anything to put in one.
    pub(crate) fn add(&mut self, game: u64, details: Details) -> Result<Option<usize>, FileError> {
        let bytes = details.bytes();
        if bytes == 0 {
            return Ok(None);
        }
        let index = self.names.len();
        self.open.push((game, details));
        self.open_bytes += bytes;
        if self.open_bytes >= BATCH_BYTES {
            self.close_batch();
        }
        if self.waiting_bytes >= WAITING_BYTES {
            self.write_waiting()?;
        }
        Ok(Some(index))
    }

    /// Writes the rest.
    pub(crate) fn finish(&mut self) -> Result<(), FileError> {
        if !self.open.is_empty() {
            self.close_batch();
        }
        self.write_waiting()
    }

    /// The first batch if it is small, so that a page that is copied alone has its first games.
    pub(crate) fn first(&self) -> Option<String> {
        let bytes = read_within(&self.folder.join(self.names.first()?), 2).ok()?;
        String::from_utf8(bytes).ok().filter(|script| !script.contains('<'))
    }

    /// Removes the batches of earlier reports, which may hold what this one leaves out.
    pub(crate) fn remove_others(&self) -> Result<(), FileError> {
        let own: HashSet<_> = self.names.iter().collect();
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if is_batch(&name) && !own.contains(&name) {
                fs::remove_file(entry.path()).map_err(FileError::at(&entry.path()))?;
            }
        }
        Ok(())
    }

    fn close_batch(&mut self) {
        let batch = std::mem::take(&mut self.open);
        let bytes = std::mem::take(&mut self.open_bytes);
        let name =
            format!("games-{}.js", digest(embeddable(&(VERSION, &self.viewer, &batch)).as_bytes()));
        if !self.folder.join(&name).exists() {
            self.waiting.push((name.clone(), batch));
            self.waiting_bytes += bytes;
        }
        self.names.push(name);
    }

    fn write_waiting(&mut self) -> Result<(), FileError> {
        self.waiting_bytes = 0;
        let waiting = std::mem::take(&mut self.waiting).into_par_iter();
        let written = waiting.map(|(name, batch)| write_batch(&self.folder, &name, batch));
        for warnings in written.collect::<Result<Vec<_>, _>>()? {
            self.warnings.extend(warnings);
        }
        Ok(())
    }
}

fn write_batch(folder: &Path, name: &str, batch: Batch) -> Result<Vec<String>, FileError> {
    let mut warnings = Vec::new();
    let mut games = Vec::new();
    for (game, details) in batch {
        games.push((game, details.read(&mut warnings)?));
    }
    let games = embeddable(&games);
    let script = format!("(globalThis.stackboutBatches ??= {{}})[\"{name}\"] = {games};\n");
    write(&folder.join(name), &script)?;
    Ok(warnings)
}

pub(crate) fn write(path: &Path, text: &str) -> Result<(), FileError> {
    save(path, text.as_bytes(), Overwrite::Allow).map_err(|error| {
        let remedy = "fix that and run the same command again, or choose another --out";
        FileError::new(path, format!("cannot write it: {error}; {remedy}"))
    })
}

fn is_batch(name: &str) -> bool {
    let digest = name.strip_prefix("games-").and_then(|rest| rest.strip_suffix(".js"));
    digest.is_some_and(|it| it.len() == 16 && it.bytes().all(|byte| byte.is_ascii_hexdigit()))
}
