//! A tournament's folder: its manifest, and each result as it finishes.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use stackbout_engine::{Rules, SeatCount};

use crate::pool::Played;
use crate::recording::Recorded;
use crate::round::GameSet;
use crate::store::{FileError, JsonLog, read_json, unwritable, write_json};
use crate::{GameResult, Manifest, TournamentConfig};

const MANIFEST: &str = "tournament.json";
/// Windows lets nobody else read a locked file, so the lock has one of its own.
const LOCK: &str = ".lock";
pub(crate) const RESULTS: &str = "results.jsonl";
const GAMES: &str = "games";
const ERRORS: &str = "errors";
/// The recordings of games that were played again by themselves. It is hidden, so that `standings`
/// does not count them.
const AGAIN: &str = ".again";
const LEFT_OUT: &str = "left-out.json";
/// Where a server writes the recordings of games in progress.
const PLAYING: &str = ".playing";
pub(crate) const SHEET: &str = "standings.csv";
pub const PAGE: &str = "report.html";
/// Written last, so a folder that has it holds a finished tournament.
pub const STANDINGS: &str = "standings.json";

/// An entry that does not play.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeftOut {
    pub name: String,
    pub reason: String,
}

/// A folder that this process alone may add results to.
pub struct ResultsLog {
    pub folder: PathBuf,
    /// How many results it held when it was opened.
    pub found: u64,
    /// Their games, and the highest of those.
    pub(crate) stored: GameSet,
    pub(crate) last_game: u64,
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
        let Some(manifest) = read_json::<Manifest>(&path, 64)? else { return Ok(None) };
        manifest.settings().map_err(FileError::at(&path))?;
        Ok(Some(manifest))
    }

    /// The folder under `parent` of an unfinished run of this tournament, or else a new one.
    pub fn unfinished_or_new(parent: &Path, manifest: &Manifest) -> PathBuf {
        // The first release named its folders so, and knew no files.
        let mut key = manifest.clone();
        key.files.clear();
        let digest = stackbout_record::digest(&serde_json::to_vec(&key).unwrap_or_default());
        let fits = |folder: &PathBuf| {
            let stored = Self::manifest_in(folder).ok().flatten();
            !folder.join(STANDINGS).exists()
                && stored.is_none_or(|stored| stored.changed_file(manifest).is_none())
        };
        (1..).map(|run| parent.join(format!("{digest}-{run}"))).find(fits).unwrap_or_default()
    }

    /// Begins the tournament in `folder`, or resumes it there, perhaps with more games or entrants.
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
            if let Some(part) = shard.or(old.conflict(&manifest)) {
                let cause = format!("it holds another tournament, which differs in its {part}");
                return Err(refusal(cause));
            }
            if manifest.conflict(&old).is_some() {
                // It has grown, and so is no longer finished.
                let _ = fs::remove_file(folder.join(STANDINGS));
            }
            if manifest != old {
                write_json(&folder.join(MANIFEST), &manifest)?;
            }
        } else if path.metadata().is_ok_and(|it| it.len() > 0) {
            return Err(refusal(format!("it has `{RESULTS}`, but its {MANIFEST} is missing")));
        } else if let Some(name) = [GAMES, ERRORS, LEFT_OUT, SHEET, PAGE, STANDINGS]
            .iter()
            .find(|name| folder.join(name).exists())
        {
            return Err(refusal(format!("it has `{name}` already")));
        } else {
            write_json(&folder.join(MANIFEST), &manifest)?;
        }
        let results = JsonLog::open(&path)?;
        let (mut stored, mut found, mut last_game) = (GameSet::default(), 0, 0);
        for result in read_results(folder, &manifest)? {
            let game = result?.game;
            found += u64::from(stored.insert(game));
            last_game = last_game.max(game);
        }
        Ok(Self {
            folder: folder.to_owned(),
            found,
            stored,
            last_game,
            manifest,
            rules,
            config,
            results,
            _lock: lock,
        })
    }

    pub fn results(
        &self,
    ) -> Result<impl Iterator<Item = Result<GameResult, FileError>>, FileError> {
        read_results(&self.folder, &self.manifest)
    }

    /// Stores a game's recording and error output, which go before its result. After a crash
    /// between the two, the game is played again and they are replaced.
    pub(crate) fn add_files(&self, played: &mut Played) -> Result<(), FileError> {
        let game = played.result.game;
        if let Some(recording) = played.recording.take() {
            store_recording(recording, &recording_in(&self.folder, game))?;
        }
        let seats = played.result.seats.iter_mut().zip(&played.error_output).enumerate();
        for (seat, (score, output)) in seats.filter(|(_, (_, output))| !output.is_empty()) {
            let path = error_output_in(&self.folder, game, seat);
            fs::create_dir_all(self.folder.join(ERRORS))
                .and_then(|()| fs::write(&path, output))
                .map_err(|error| unwritable(&path, error))?;
            score.error_bytes = output.len() as u64;
        }
        Ok(())
    }

    pub(crate) fn add(&self, result: &GameResult) -> Result<(), FileError> {
        self.results.append(result)
    }

    /// Stores the recording of a game that does not count, and returns its path.
    pub(crate) fn add_again(&self, played: &mut Played) -> Result<PathBuf, FileError> {
        let folder = self.folder.join(AGAIN);
        fs::create_dir_all(&folder).map_err(|error| unwritable(&folder, error))?;
        let path = folder.join(format!("{:06}.sbr", played.result.game));
        played.recording.take().map(|it| store_recording(it, &path)).transpose()?;
        Ok(path)
    }

    pub fn set_left_out(&self, entries: &[LeftOut]) -> Result<(), FileError> {
        write_json(&self.folder.join(LEFT_OUT), &entries)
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

fn store_recording(recording: Recorded, path: &Path) -> Result<(), FileError> {
    let stored = match recording {
        Recorded::File(from) => fs::rename(from, path),
        Recorded::Bytes(bytes) => {
            fs::write(path, bytes).inspect_err(|_| drop(fs::remove_file(path)))
        }
    };
    stored.map_err(|error| unwritable(path, error))
}

pub fn recording_in(folder: &Path, game: u64) -> PathBuf {
    folder.join(GAMES).join(format!("{game:06}.sbr"))
}

/// The file exists if the seat's [`Score`](crate::Score) has `error_bytes`.
pub fn error_output_in(folder: &Path, game: u64, seat: usize) -> PathBuf {
    folder.join(ERRORS).join(format!("{game:06}-{seat}.log"))
}

/// The entries that failed their check when the tournament was last run.
pub(crate) fn left_out_in(folder: &Path) -> Result<Vec<LeftOut>, FileError> {
    Ok(read_json(&folder.join(LEFT_OUT), 64)?.unwrap_or_default())
}

pub fn read_results(
    folder: &Path,
    manifest: &Manifest,
) -> Result<impl Iterator<Item = Result<GameResult, FileError>> + use<>, FileError> {
    let entrants = manifest.entrants.len();
    let is_sound = move |GameResult { game, seats, .. }: &GameResult| {
        let is_seated_once = |entrant| seats.iter().filter(|it| it.entrant == entrant).count() == 1;
        *game > 0
            && (2..=SeatCount::MAX).contains(&seats.len())
            && seats.iter().all(|seat| {
                seat.entrant < entrants
                    && is_seated_once(seat.entrant)
                    && (1..=seats.len()).contains(&seat.place.into())
            })
    };
    JsonLog::read(folder.join(RESULTS), is_sound)
}
