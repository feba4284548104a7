//! The recordings' files, a thousand to a folder, and their quota.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rusqlite::Connection;

use super::{Queries, Store, matches};
use crate::LadderError;
use crate::error::{Result, file_error};

pub(super) const FOLDER: &str = "recordings";
/// Recordings that are dropped in one go, so that results need not wait for a lowered quota.
const DROP_BATCH: usize = 500;

pub(super) fn path_in(dir: &Path, id: u64) -> PathBuf {
    dir.join(FOLDER).join(format!("{:04}", id / 1000)).join(format!("{id}.sbr"))
}

pub(super) fn write_synced(path: &Path, bytes: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = File::create(path)?;
    file.write_all(bytes)?;
    file.sync_all()
}

/// Notes that a match's recording is gone, and returns its size.
pub(super) fn forget(db: &Connection, id: u64) -> Result<u64> {
    let bytes = db.value("SELECT coalesce(recording_bytes, 0) FROM matches WHERE id = ?", [id])?;
    db.run("UPDATE matches SET recording_bytes = NULL WHERE id = ?", [id])?;
    db.run("UPDATE state SET recording_bytes = recording_bytes - ?", [bytes])?;
    Ok(bytes)
}

impl Store {
    /// The bytes of a match's `.sbr` file.
    pub fn recording(&self, id: u64) -> Result<Vec<u8>> {
        let recorded = self.read(|db| matches::by_id(db, id))?.recorded;
        let bytes = if recorded { self.read_recording(id)? } else { None };
        bytes.ok_or_else(|| {
            LadderError::NotFound(format!(
                "the recording of match {id} is gone: it was among the oldest, or a player was deleted"
            ))
        })
    }

    /// None if the quota has dropped it meanwhile.
    pub(super) fn read_recording(&self, id: u64) -> Result<Option<Vec<u8>>> {
        let path = path_in(self.dir(), id);
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => read.map(Some).map_err(file_error(&path)),
        }
    }

    /// The files are on the disk before the transaction that names them. If that never commits,
    /// the next matches get the same ids and replace them.
    pub(super) fn save_recordings(&self, db: &Connection, files: &[(u64, &[u8])]) -> Result<()> {
        let mut folders = BTreeSet::new();
        for (id, bytes) in files {
            let path = path_in(self.dir(), *id);
            write_synced(&path, bytes).map_err(file_error(&path))?;
            folders.extend(path.ancestors().skip(1).take(2).map(Path::to_owned));
            db.run("UPDATE matches SET recording_bytes = ? WHERE id = ?", (bytes.len(), id))?;
            db.run("UPDATE state SET recording_bytes = recording_bytes + ?", [bytes.len()])?;
        }
        // Only Unix can sync a folder, and only there is it needed.
        for folder in folders.iter().filter(|_| cfg!(unix)) {
            File::open(folder).and_then(|it| it.sync_all()).map_err(file_error(folder))?;
        }
        Ok(())
    }

    /// Deletes a match's recording, and returns its size.
    pub(super) fn drop_recording(&self, db: &Connection, id: u64) -> Result<u64> {
        let path = path_in(self.dir(), id);
        match fs::remove_file(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(file_error(&path)(error)),
            _ => forget(db, id),
        }
    }

    pub(crate) fn enforce_quota(&self) -> Result<()> {
        match self.settings().recording_quota {
            0 => Ok(()),
            megabytes => self.drop_recordings_beyond(megabytes * 1_000_000),
        }
    }

    pub(super) fn drop_recordings_beyond(&self, quota: u64) -> Result<()> {
        let used = |db: &Connection| db.value::<u64>("SELECT recording_bytes FROM state", []);
        if self.read(used)? <= quota {
            return Ok(());
        }
        self.write(|db| {
            let mut used = used(db)?;
            let sql = "SELECT id FROM matches INDEXED BY matches_recorded
                       WHERE recording_bytes IS NOT NULL ORDER BY id LIMIT ?";
            for id in db.all(sql, [DROP_BATCH], |row| row.get(0))? {
                if used > quota {
                    used = used.saturating_sub(self.drop_recording(db, id)?);
                }
            }
            Ok(())
        })
    }
}
