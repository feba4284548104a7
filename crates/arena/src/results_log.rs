//! A tournament's folder: its manifest, and each result as it finishes.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use stackbout_engine::{Rules, SeatCount};

use crate::store::{FileError, JsonLog, read_json, write_json};
use crate::{GameResult, Manifest, TournamentConfig};

const MANIFEST: &str = "tournament.json";
/// Windows lets nobody else read a locked file, so the lock has one of its own.
const LOCK: &str = ".lock";
const RESULTS: &str = "results.jsonl";
const GAMES: &str = "games";
/// The recordings of games in progress.
const PLAYING: &str = ".playing";
pub(crate) const SHEET: &str = "standings.csv";
pub const PAGE: &str = "report.html";
/// Written last, so a folder that has it holds a finished tournament.
pub(crate) const STANDINGS: &str = "standings.json";

/// A folder that this process alone may add results to.
pub struct ResultsLog {
    pub folder: PathBuf,
    /// How many results it held when it was opened.
    pub found: u64,
    pub(crate) manifest: Manifest,
    pub(crate) rules: Rules,
    pub(crate) config: TournamentConfig,
    results: JsonLog,
    _lock: File,
}

impl ResultsLog {
    /// The manifest of the tournament in a folder, if there is one.
    pub fn manifest_in(folder: &Path) -> Result<Option<Manifest>, FileError> {
        let path = folder.join(MANIFEST);
        let Some(manifest) = read_json::<Manifest>(&path, 1)? else { return Ok(None) };
        manifest.settings().map_err(FileError::at(&path))?;
        Ok(Some(manifest))
    }

    /// The folder under `parent` of an unfinished run of this tournament, or else a new one.
    pub fn unfinished_or_new(parent: &Path, manifest: &Manifest) -> PathBuf {
        let digest = stackbout_record::digest(&serde_json::to_vec(manifest).unwrap_or_default());
        let mut folders = (1..).map(|run| parent.join(format!("{digest}-{run}")));
        folders.find(|folder| !folder.join(STANDINGS).exists()).unwrap_or_default()
    }

    /// Begins the tournament in `folder`, or resumes it there.
    pub fn open(folder: &Path, manifest: Manifest) -> Result<Self, FileError> {
        let refusal =
            |cause| FileError::new(folder, format!("{cause}; choose another folder with --out"));
        let (rules, config) = manifest.settings().map_err(refusal)?;
        let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join(LOCK)));
        let lock = lock.map_err(|error| refusal(error.to_string()))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(FileError::new(folder, "another stackbout is running a tournament there"));
        }
        let path = folder.join(RESULTS);
        if let Some(old) = Self::manifest_in(folder)? {
            let shard = (old.shard != manifest.shard).then(|| "shard".to_owned());
            if let Some(part) = shard.or(old.difference(&manifest)) {
                let cause = format!("it holds another tournament, which differs in its {part}");
                return Err(refusal(cause));
            }
        } else if path.metadata().is_ok_and(|it| it.len() > 0) {
            return Err(refusal(format!("it has `{RESULTS}`, but its {MANIFEST} is missing")));
        } else if let Some(name) =
            [GAMES, SHEET, PAGE, STANDINGS].iter().find(|name| folder.join(name).exists())
        {
            return Err(refusal(format!("it has `{name}` already")));
        } else {
            write_json(&folder.join(MANIFEST), &manifest)?;
        }
        let results = JsonLog::open(&path)?;
        let found =
            read_results(folder, &manifest)?.map(|it| it.map(|_| 1)).sum::<Result<_, _>>()?;
        Ok(Self { folder: folder.to_owned(), found, manifest, rules, config, results, _lock: lock })
    }

    pub fn results(
        &self,
    ) -> Result<impl Iterator<Item = Result<GameResult, FileError>>, FileError> {
        read_results(&self.folder, &self.manifest)
    }

    /// Stores a result, after the recording of its game has taken its final name.
    pub(crate) fn add(
        &self,
        result: &GameResult,
        recording: Option<PathBuf>,
    ) -> Result<(), FileError> {
        if let Some(from) = recording {
            let to = recording_in(&self.folder, result.game);
            fs::rename(from, &to).map_err(FileError::at(&to))?;
        }
        self.results.append(result)
    }

    /// An empty folder for the recordings of games in progress.
    pub(crate) fn prepare_recordings(&self) -> Result<PathBuf, FileError> {
        self.remove_unfinished_recordings();
        for name in [PLAYING, GAMES] {
            fs::create_dir_all(self.folder.join(name)).map_err(FileError::at(&self.folder))?;
        }
        Ok(self.folder.join(PLAYING))
    }

    pub(crate) fn remove_unfinished_recordings(&self) {
        let _ = fs::remove_dir_all(self.folder.join(PLAYING));
    }
}

pub(crate) fn recording_in(folder: &Path, game: u64) -> PathBuf {
    folder.join(GAMES).join(format!("{game:06}.sbr"))
}

pub(crate) fn read_results(
    folder: &Path,
    manifest: &Manifest,
) -> Result<impl Iterator<Item = Result<GameResult, FileError>>, FileError> {
    let is_sound = |it: &GameResult| {
        it.game > 0
            && (2..=SeatCount::MAX).contains(&it.seats.len())
            && it.seats.iter().all(|seat| seat.entrant < manifest.entrants.len())
    };
    JsonLog::read(folder.join(RESULTS), is_sound)
}
