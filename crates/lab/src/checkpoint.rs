//! The finished parts of a study, kept so that it can resume after an interruption, or be shared out.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use stackbout_arena::{FileError, JsonLog};
use stackbout_bots::BotError;
use stackbout_record::{Overwrite, save};

const VERSION: u64 = 1;
const MAX_MEGABYTES: u64 = 16;

/// The record of each finished part, by its name. Parsed, they would take many times the room.
type Parts = BTreeMap<String, String>;

/// A log of the study's settings, and then of each part's name and result.
pub struct Checkpoint<'a> {
    done: Parts,
    log: JsonLog,
    /// Told of each part, and whether it was done before.
    progress: &'a (dyn Fn(bool) + Sync),
}

fn read(path: &Path) -> Result<(Value, Parts)> {
    let file = path.display();
    let size = path.metadata().map_or(0, |it| it.len());
    ensure!(size <= MAX_MEGABYTES << 20, "{file}: it is over {MAX_MEGABYTES} MB; delete it");
    let is_sound = |record: &Value| record.is_object() || record[0].is_string();
    let mut records = JsonLog::read(path.to_owned(), is_sound)?;
    let head = records.next().transpose()?.unwrap_or_default();
    ensure!(
        head["notebook"] == VERSION,
        "{file}: it is not the notes of a study by this stackbout; delete it, or choose another --out"
    );
    let part = |record: Value| (record[0].as_str().unwrap_or("").to_owned(), record.to_string());
    Ok((head["settings"].clone(), records.map(|it| it.map(part)).collect::<Result<_, _>>()?))
}

impl<'a> Checkpoint<'a> {
    /// Opens the notes at `path`, which must be of a study with these settings, or begins them.
    pub fn open(
        path: PathBuf,
        settings: &Value,
        progress: &'a (dyn Fn(bool) + Sync),
    ) -> Result<Self> {
        if !path.exists() {
            let head = format!("{}\n", json!({"notebook": VERSION, "settings": settings}));
            save(&path, head.as_bytes(), Overwrite::Refuse).map_err(FileError::at(&path))?;
        }
        let (stored, done) = read(&path)?;
        ensure!(
            stored == *settings,
            "{}: it holds a study with other settings, {stored}; repeat those, delete it, or choose another --out",
            path.display()
        );
        Ok(Self { done, log: JsonLog::open(&path)?, progress })
    }

    /// Puts the notes of some shards together at `out`. Returns their settings.
    pub fn merge(shards: &[PathBuf], out: PathBuf) -> Result<Value> {
        let (mut settings, mut parts) = (None, Parts::new());
        for path in shards {
            let (own, done) = read(path)?;
            let is_alike = *settings.get_or_insert(own.clone()) == own;
            ensure!(is_alike, "{}: its settings differ from the first shard's", path.display());
            parts.extend(done);
        }
        let settings = settings.unwrap_or_default();
        let whole = Self::open(out, &settings, &|_| ())?;
        for (_, record) in parts.iter().filter(|(name, _)| !whole.has(name)) {
            whole.log.append(&record.parse::<Value>()?)?;
        }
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
    ) -> Result<T> {
        self.try_part(name, || Ok(work()?))
    }

    /// The same, for work that can fail in other ways than by a bot.
    pub(crate) fn try_part<T: Serialize + DeserializeOwned>(
        &self,
        name: String,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(Ok((IgnoredAny, noted))) =
            self.done.get(&name).map(|it| serde_json::from_str(it))
        {
            (self.progress)(true);
            return Ok(noted);
        }
        let result = work()?;
        self.log.append(&json!([name, result]))?;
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
