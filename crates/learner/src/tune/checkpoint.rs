use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use stackbout_arena::{FileError, read_json, write_json};

use super::Evolution;

const VERSION: u32 = 1;
const MAX_MEGABYTES: u64 = 16;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    task: String,
    evolution: Evolution,
}

/// The state of an unfinished run.
pub struct TuningCheckpoint {
    pub path: PathBuf,
    /// All that decides the run, apart from the optimiser's settings.
    pub task: String,
}

impl TuningCheckpoint {
    /// How far the search `start` has come, if it was ever stored.
    pub fn load(&self, start: &Evolution) -> Result<Option<Evolution>, FileError> {
        let cause = match read_json::<Stored>(&self.path, MAX_MEGABYTES)? {
            Some(stored) if stored.version != VERSION => "it is from a newer stackbout",
            Some(stored) if stored.task != self.task || !stored.evolution.continues(start) => {
                "its settings differ, and only its own command resumes it"
            }
            stored => return Ok(stored.map(|it| it.evolution)),
        };
        Err(FileError::new(&self.path, cause))
    }

    pub fn save(&self, evolution: Evolution) -> Result<(), FileError> {
        write_json(&self.path, &Stored { version: VERSION, task: self.task.clone(), evolution })
    }
}
