//! A tournament's folder: its plan, and each result as it finishes.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use stackbout_engine::SeatCount;
use stackbout_record::{Overwrite, read_text, save};

use crate::{GameResult, Manifest};

const PLAN: &str = "tournament.json";
/// Windows lets nobody else read a locked file, so the lock has one of its own.
const LOCK: &str = ".lock";
const RESULTS: &str = "results.jsonl";
const GAMES: &str = "games";
pub const SHEET: &str = "standings.csv";
pub const PAGE: &str = "report.html";
/// Written last, so a folder that has it holds a finished tournament.
pub const STANDINGS: &str = "standings.json";
/// What a tournament would write over.
const PRODUCTS: [&str; 4] = [GAMES, SHEET, PAGE, STANDINGS];
/// Eight forfeits with all their error output are far shorter.
const LONGEST_LINE: u64 = 1 << 20;

/// A tournament's folder that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct FileError {
    path: PathBuf,
    cause: String,
}

pub(crate) fn fault(path: &Path, cause: impl ToString) -> FileError {
    FileError { path: path.to_owned(), cause: cause.to_string() }
}

/// A folder that this process alone may add results to.
pub struct ResultsLog {
    pub(crate) folder: PathBuf,
    plan: Manifest,
    results: File,
    found: u64,
    _lock: File,
}

impl ResultsLog {
    /// The plan of the tournament in a folder, if there is one.
    pub fn plan_in(folder: &Path) -> Result<Option<Manifest>, FileError> {
        let path = folder.join(PLAN);
        let text = match read_text(&path, 1) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            text => text.map_err(|error| fault(&path, error))?,
        };
        let plan: Manifest = serde_json::from_str(&text).map_err(|error| {
            fault(
                &path,
                format!("it is damaged ({error}); restore it from a copy, or choose another --out"),
            )
        })?;
        if plan.stackbout > Manifest::VERSION {
            return Err(fault(&path, "a newer stackbout made it; upgrade this one"));
        }
        plan.settings().map_err(|cause| fault(&path, cause))?;
        Ok(Some(plan))
    }

    /// Begins the tournament in `folder`, or goes on with it there.
    pub fn open(folder: &Path, plan: Manifest) -> Result<Self, FileError> {
        let path = folder.join(RESULTS);
        let unusable = |error| fault(folder, format!("{error}; choose another folder with --out"));
        let lock = fs::create_dir_all(folder).and_then(|()| File::create(folder.join(LOCK)));
        let lock = lock.map_err(unusable)?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(fault(folder, "another stackbout is running a tournament there"));
        }
        let results = File::options().create(true).append(true).open(&path).map_err(unusable)?;
        let other = |part: &str| {
            fault(
                folder,
                format!(
                    "it holds another tournament, which differs in its {part}; choose another folder with --out"
                ),
            )
        };
        match Self::plan_in(folder)? {
            Some(old) if old.shard != plan.shard => return Err(other("shard")),
            Some(old) => old.difference(&plan).map_or(Ok(()), |part| Err(other(&part)))?,
            None if results.metadata().is_ok_and(|it| it.len() > 0) => {
                return Err(fault(
                    &path,
                    format!("its {PLAN} is missing; choose another folder with --out"),
                ));
            }
            None if let Some(name) = PRODUCTS.iter().find(|it| folder.join(it).exists()) => {
                let cause = format!("it has `{name}` already; choose another folder with --out");
                return Err(fault(folder, cause));
            }
            None => {
                let text = serde_json::to_vec(&plan).map_err(|error| fault(folder, error))?;
                save(&folder.join(PLAN), &text, Overwrite::Refuse)
                    .map_err(|error| fault(folder, error))?;
            }
        }
        // A line that a crash cut short is dropped, and its game is played again.
        let mut found = 0;
        let whole = read_results(folder, &plan, |_| {
            found += 1;
            Ok(())
        })?;
        let cut = File::options().write(true).open(&path).and_then(|file| file.set_len(whole));
        cut.map_err(|error| fault(&path, error))?;
        Ok(Self { folder: folder.to_owned(), plan, results, found, _lock: lock })
    }

    /// How many results it held when it was opened.
    pub fn found(&self) -> u64 {
        self.found
    }

    pub fn plan(&self) -> &Manifest {
        &self.plan
    }

    /// Gives `take` each result so far.
    pub fn read(&self, mut take: impl FnMut(GameResult)) -> Result<(), FileError> {
        read_results(&self.folder, &self.plan, |result| {
            take(result);
            Ok(())
        })
        .map(drop)
    }

    /// Stores a result, after the recording of its game has taken its final name.
    pub(crate) fn add(
        &self,
        result: &GameResult,
        recording: Option<PathBuf>,
    ) -> Result<(), FileError> {
        let store = || {
            recording.map(|path| fs::rename(path, self.recording(result.game))).transpose()?;
            let mut line = serde_json::to_vec(result)?;
            line.push(b'\n');
            (&self.results).write_all(&line)
        };
        store().map_err(|error| {
            fault(&self.folder, format!("{error}; mend that, and run the same command again"))
        })
    }

    pub fn recording(&self, game: u64) -> PathBuf {
        recording_in(&self.folder, game)
    }

    /// An empty folder for the recordings of games in progress.
    pub fn workshop(&self) -> Result<PathBuf, FileError> {
        self.tidy();
        let folder = self.folder.join(".playing");
        [&folder, &self.folder.join(GAMES)]
            .into_iter()
            .try_for_each(fs::create_dir_all)
            .map_err(|error| fault(&self.folder, error))?;
        Ok(folder)
    }

    /// Removes what is left of games that did not end.
    pub(crate) fn tidy(&self) {
        let _ = fs::remove_dir_all(self.folder.join(".playing"));
    }
}

pub(crate) fn recording_in(folder: &Path, game: u64) -> PathBuf {
    folder.join(GAMES).join(format!("{:06}.sbr", game + 1))
}

/// Gives `take` each whole line's result, and returns how many bytes those are.
pub(crate) fn read_results(
    folder: &Path,
    plan: &Manifest,
    mut take: impl FnMut(GameResult) -> Result<(), FileError>,
) -> Result<u64, FileError> {
    let (path, mut line, mut whole) = (folder.join(RESULTS), Vec::new(), 0);
    let mut file = BufReader::new(File::open(&path).map_err(|error| fault(&path, error))?);
    for number in 1u64.. {
        line.clear();
        let length = (&mut file)
            .take(LONGEST_LINE)
            .read_until(b'\n', &mut line)
            .map_err(|error| fault(&path, error))? as u64;
        if !line.ends_with(b"\n") && length < LONGEST_LINE {
            break;
        }
        whole += length;
        let is_sound = |it: &GameResult| {
            (2..=SeatCount::MAX).contains(&it.seats.len())
                && it.seats.iter().all(|seat| seat.entrant < plan.entrants.len())
        };
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        match serde_json::from_slice(line).ok().filter(is_sound) {
            Some(result) => take(result)?,
            None if line.trim_ascii().is_empty() => {}
            None => {
                return Err(fault(
                    &path,
                    format!("line {number} is damaged; remove it, and its game is played again"),
                ));
            }
        }
    }
    Ok(whole)
}
