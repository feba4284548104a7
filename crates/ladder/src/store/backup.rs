//! A copy of a ladder's folder, made while its server runs.

use std::fs;
use std::path::Path;

use rusqlite::Connection;
use rusqlite::backup::StepResult;
use serde::Serialize;

use super::{DATABASE, LOCK, Queries, Store, recordings};
use crate::error::{Result, file_error, refuse};

/// Until it has this name no more, the copy is no ladder.
const UNFINISHED: &str = "unfinished-backup.db";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Backup {
    pub matches: u64,
    pub recordings: u64,
}

impl Store {
    /// Copies the ladder as it is at one moment into a new or empty folder. `progress` is told the
    /// recordings that are done, and how many there are.
    pub fn backup(&self, to: &Path, progress: &dyn Fn(u64, u64)) -> Result<Backup> {
        if fs::read_dir(to).is_ok_and(|mut files| files.next().is_some()) {
            refuse!("{} is not empty; give a new folder for each backup", to.display());
        }
        super::create_private_folder(to)?;
        let draft = to.join(UNFINISHED);
        let mut copy = Connection::open(&draft)?;
        self.read(|db| match rusqlite::backup::Backup::new(db, &mut copy)?.step(-1)? {
            StepResult::Done => Ok(()),
            _ => refuse!("the ladder's database is busy; try again"),
        })?;

        let sql = "SELECT id FROM matches WHERE recording_bytes IS NOT NULL ORDER BY id";
        let ids: Vec<u64> = copy.all(sql, [], |row| row.get(0))?;
        let mut backup =
            Backup { matches: copy.value("SELECT count(*) FROM matches", [])?, recordings: 0 };
        for (done, &id) in (0..).zip(&ids) {
            progress(done, ids.len() as u64);
            let path = recordings::path_in(to, id);
            match self.read_recording(id)? {
                Some(bytes) => {
                    recordings::write_synced(&path, &bytes).map_err(file_error(&path))?;
                    backup.recordings += 1;
                }
                None => recordings::forget(&copy, id).map(drop)?,
            }
        }
        copy.close().map_err(|(_, error)| error)?;

        // Such as the server's certificate.
        for file in fs::read_dir(self.dir()).map_err(file_error(self.dir()))?.flatten() {
            let name = file.file_name();
            let is_ours = name == LOCK || name.to_string_lossy().starts_with(DATABASE);
            if !is_ours && file.path().is_file() {
                fs::copy(file.path(), to.join(name)).map_err(file_error(&file.path()))?;
            }
        }
        fs::rename(&draft, to.join(DATABASE)).map_err(file_error(to))?;
        Ok(backup)
    }
}
