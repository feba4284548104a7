//! The finished parts of a study, kept so that it can go on after an interruption, or be shared out.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use stackbout_bots::BotError;
use stackbout_record::{Overwrite, read_text, save};

const VERSION: u64 = 1;
const MAX_MEGABYTES: u64 = 16;
/// Parsed, a line takes many times its own size.
const LONGEST_LINE: usize = 1 << 20;

/// The line of each finished part, by its name.
type Parts = BTreeMap<String, String>;

/// Why a study cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum StudyError {
    #[error("{}: {cause}", path.display())]
    Checkpoint { path: PathBuf, cause: io::Error },
    #[error("a player cannot play: {0}")]
    Bot(#[from] BotError),
    #[error(transparent)]
    Train(#[from] stackbout_learner::TrainError),
    #[error(transparent)]
    Arena(#[from] stackbout_arena::ArenaError),
    #[error(transparent)]
    Plot(#[from] crate::PlotError),
}

/// A file of JSON Lines: the study's settings, and then a name and a result on each.
pub struct Checkpoint<'a> {
    path: PathBuf,
    done: Parts,
    file: Mutex<File>,
    /// Told of each part, and whether it was done before.
    progress: &'a (dyn Fn(bool) + Sync),
}

/// The settings in a checkpoint and its parts. A last line that a crash has cut is left out.
fn read(path: &Path) -> io::Result<(Value, Parts)> {
    let damaged = |what: &str| {
        io::Error::other(format!("{what}; delete it to start afresh, or choose another --out"))
    };
    let text = read_text(path, MAX_MEGABYTES)?;
    if text.lines().any(|line| line.len() > LONGEST_LINE) {
        return Err(damaged("a line is over 1 MB"));
    }
    let mut lines =
        text.split_inclusive('\n').filter(|line| line.ends_with('\n') && !line.trim().is_empty());
    let head: Value =
        lines.next().and_then(|line| serde_json::from_str(line).ok()).unwrap_or_default();
    if head["notebook"] != VERSION {
        return Err(damaged("it is not the notes of a study by this stackbout"));
    }
    let part = |line| serde_json::from_str(line).map(|(name, IgnoredAny)| (name, line.to_owned()));
    let parts: Result<_, _> = lines.map(part).collect();
    Ok((head["settings"].clone(), parts.map_err(|_| damaged("a line is damaged"))?))
}

fn write(path: &Path, settings: &Value, parts: &Parts) -> io::Result<()> {
    let head = json!({"notebook": VERSION, "settings": settings});
    let text = parts.values().fold(format!("{head}\n"), |text, line| text + line);
    save(path, text.as_bytes(), Overwrite::Allow)
}

fn at(path: &Path) -> impl Fn(io::Error) -> StudyError {
    move |cause| StudyError::Checkpoint { path: path.to_owned(), cause }
}

impl<'a> Checkpoint<'a> {
    /// Opens the notes at `path`, which must be of a study with these settings, or begins them.
    pub fn open(
        path: PathBuf,
        settings: &Value,
        progress: &'a (dyn Fn(bool) + Sync),
    ) -> Result<Self, StudyError> {
        let open = || {
            let (stored, done) =
                if path.exists() { read(&path)? } else { (settings.clone(), Parts::new()) };
            if stored != *settings {
                return Err(io::Error::other(format!(
                    "it holds a study with other settings, {stored}; repeat those, delete it, or choose another --out"
                )));
            }
            write(&path, settings, &done)?;
            Ok((done, File::options().append(true).open(&path)?))
        };
        let (done, file) = open().map_err(at(&path))?;
        Ok(Self { path, done, file: Mutex::new(file), progress })
    }

    /// Puts the notes of some shards together at `out`. Returns their settings.
    pub fn merge(shards: &[PathBuf], out: &Path) -> Result<Value, StudyError> {
        let (mut settings, mut parts) = (None, Parts::new());
        for path in shards.iter().map(PathBuf::as_path).chain(Some(out).filter(|out| out.exists()))
        {
            let (own, done) = read(path).map_err(at(path))?;
            if *settings.get_or_insert(own.clone()) != own {
                return Err(at(path)(io::Error::other(
                    "its settings differ from the first shard's",
                )));
            }
            parts.extend(done);
        }
        let settings = settings.unwrap_or_default();
        write(out, &settings, &parts).map_err(at(out))?;
        Ok(settings)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.done.contains_key(name)
    }

    /// The result of a part: as noted, or else from `work`.
    pub(crate) fn part<T: Serialize + DeserializeOwned>(
        &self,
        name: String,
        work: impl FnOnce() -> Result<T, BotError>,
    ) -> Result<T, StudyError> {
        if let Some(Ok((IgnoredAny, noted))) =
            self.done.get(&name).map(|line| serde_json::from_str(line))
        {
            (self.progress)(true);
            return Ok(noted);
        }
        let result = work()?;
        let line = format!("{}\n", json!([name, result]));
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(line.as_bytes()).map_err(at(&self.path))?;
        (self.progress)(false);
        Ok(result)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_done_once_unless_its_line_was_cut() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("notes");
        let run = |value: f64| {
            let checkpoint = Checkpoint::open(path.clone(), &json!(1), &|_| ()).unwrap();
            ["a", "b"].map(|name| checkpoint.part(name.to_owned(), || Ok(value)).unwrap())
        };
        assert_eq!((run(0.1 + 0.2), run(2.0)), ([0.1 + 0.2; 2], [0.1 + 0.2; 2]));
        let text = std::fs::read_to_string(&path).unwrap();
        std::fs::write(&path, &text[..text.len() - 5]).unwrap();
        assert_eq!(run(3.0).iter().filter(|it| **it == 3.0).count(), 1);
        let other = Checkpoint::open(path.clone(), &json!(2), &|_| ()).err().unwrap();
        assert!(other.to_string().contains("other settings"));
    }
}
