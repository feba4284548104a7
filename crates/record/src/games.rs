//! The one way in which commands read `PATH...`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::vec;

use crate::duplicates::Duplicates;
use crate::load::{Cause, LoadError, stem};
use crate::{ImportError, Loaded, find, load};

/// The games behind some paths, each once. Only one file's games are in memory at a time.
///
/// A file that was named itself and cannot be read is an error. One in a folder is skipped,
/// unless all are.
pub struct Games {
    named: HashSet<PathBuf>,
    /// The first path, until a game is read.
    fruitless: Option<PathBuf>,
    total: usize,
    files: vec::IntoIter<PathBuf>,
    passed_over: Vec<PathBuf>,
    ready: vec::IntoIter<Reading>,
    duplicates: Duplicates,
}

/// What [`Games`] comes upon.
#[derive(Debug)]
pub enum Reading {
    Game {
        file: PathBuf,
        loaded: Box<Loaded>,
    },
    /// A game that an earlier file had too.
    Duplicate {
        file: PathBuf,
    },
    /// A file in a folder that cannot be read.
    Damaged(LoadError),
    /// A sound file without placements, such as the summary that Meta-T writes beside its log.
    Summary {
        file: PathBuf,
    },
}

impl Games {
    pub fn open(paths: &[PathBuf]) -> Result<Self, LoadError> {
        let found = find(paths)?;
        Ok(Self {
            named: paths.iter().cloned().collect(),
            fruitless: paths.first().cloned(),
            total: found.files.len(),
            files: found.files.into_iter(),
            passed_over: found.passed_over,
            ready: Vec::from_iter(found.unreadable.into_iter().map(Reading::Damaged)).into_iter(),
            duplicates: Duplicates::default(),
        })
    }

    /// Files in folders that are not named like games.
    pub fn passed_over(&self) -> &[PathBuf] {
        &self.passed_over
    }

    /// How many files have been opened, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        (self.total - self.files.len(), self.total)
    }

    fn read(&mut self, file: PathBuf) -> Result<Vec<Reading>, LoadError> {
        let games = match load(&file) {
            Ok(games) => games,
            Err(error) if error.is_summary() && self.total > 1 => {
                return Ok(vec![Reading::Summary { file }]);
            }
            Err(error) if self.named.contains(&file) => return Err(error),
            Err(error) => return Ok(vec![Reading::Damaged(error)]),
        };
        self.fruitless = None;
        let repeated = self.duplicates.check(&games, &stem(&file));
        let reading = |(loaded, is_repeated)| match is_repeated {
            true => Reading::Duplicate { file: file.clone() },
            false => Reading::Game { file: file.clone(), loaded: Box::new(loaded) },
        };
        Ok(games.into_iter().zip(repeated).map(reading).collect())
    }
}

impl Iterator for Games {
    type Item = Result<Reading, LoadError>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            if let Some(reading) = self.ready.next() {
                return Some(Ok(reading));
            }
            let Some(file) = self.files.next() else {
                let path = self.fruitless.take()?;
                return Some(Err(LoadError { path, cause: Cause::AllSkipped }));
            };
            match self.read(file) {
                Ok(readings) => self.ready = readings.into_iter(),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

impl LoadError {
    /// Whether the file is sound, but of a kind that has no placements.
    pub fn is_summary(&self) -> bool {
        matches!(self.cause, Cause::Import(ImportError::Summary))
    }
}
