//! Hidden files for work in progress. Each is locked while its process lives, so that one which a
//! killed process left behind can be told from one in use, and removed.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use tempfile::NamedTempFile;

use crate::digest::digest;

const PREFIX: &str = ".stackbout-draft-";

/// A locked file that holds `bytes`, in a folder that is made if need be.
pub(crate) fn draft(folder: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    // Once for each folder, or writing many files would take quadratic time.
    static CLEANED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    if folder.is_file() {
        let cause = format!("{} is a file, not a folder", folder.display());
        return Err(io::Error::new(io::ErrorKind::NotADirectory, cause));
    }
    fs::create_dir_all(folder)?;
    if CLEANED.lock().is_ok_and(|mut cleaned| cleaned.insert(folder.to_owned())) {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        for entry in entries.filter(|it| it.file_name().to_string_lossy().starts_with(PREFIX)) {
            remove_unless_locked(&entry.path());
        }
    }
    // `make_in` leaves the permissions to the user's umask; a plain temporary file is private.
    let mut draft = tempfile::Builder::new().prefix(PREFIX).make_in(folder, |path| {
        let file = File::create_new(path)?;
        // A file system without locks can still be written to.
        let _ = file.lock();
        // Another process may have removed it before it was locked. This error asks for a new name.
        if path.exists() { Ok(file) } else { Err(io::ErrorKind::AlreadyExists.into()) }
    })?;
    draft.as_file_mut().write_all(bytes)?;
    Ok(draft)
}

/// Says whether a living process holds the file.
fn remove_unless_locked(path: &Path) -> bool {
    let Ok(file) = File::options().read(true).write(true).open(path) else { return false };
    let locked = file.try_lock();
    if locked.is_ok() {
        let _ = fs::remove_file(path);
    }
    matches!(locked, Err(TryLockError::WouldBlock))
}

/// Tells other processes that a file will be written, until this is dropped.
pub struct Reservation(PathBuf, #[expect(dead_code, reason = "it holds the lock")] File);

impl Reservation {
    /// Fails if another process has reserved `path`, or if its folder cannot be written to.
    pub fn new(path: &Path) -> io::Result<Self> {
        let (draft, marker) = (draft(path.parent().unwrap_or(path), &[])?, marker(path));
        remove_unless_locked(&marker);
        match draft.persist_noclobber(&marker) {
            Ok(file) => Ok(Self(marker, file)),
            Err(_) if Self::exists(path) => {
                Err(io::Error::other("another stackbout is writing it"))
            }
            Err(failed) => Err(io::Error::other(format!("{}: {}", marker.display(), failed.error))),
        }
    }

    pub fn exists(path: &Path) -> bool {
        remove_unless_locked(&marker(path))
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

fn marker(path: &Path) -> PathBuf {
    let name = digest(path.file_name().unwrap_or_default().as_encoded_bytes());
    path.with_file_name(format!("{PREFIX}{name}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dead_runs_draft_is_removed_and_no_other_file() {
        let folder = tempfile::tempdir().unwrap();
        let paths = [&format!("{PREFIX}dead"), &format!("{PREFIX}live"), ".tmpAb12Cd", "model.sbm"]
            .map(|name| folder.path().join(name));
        let files = paths.each_ref().map(|path| File::create(path).unwrap());
        files[1].lock().unwrap();
        draft(folder.path(), b"").unwrap();
        assert_eq!(paths.map(|path| path.exists()), [false, true, true, true]);
    }

    #[test]
    fn a_file_is_reserved_once_at_a_time_and_nothing_stays_behind() {
        let folder = tempfile::tempdir().unwrap();
        let [one, other] = ["one", "other"].map(|name| folder.path().join(name));
        let first = Reservation::new(&one).unwrap();
        assert!(Reservation::exists(&one) && Reservation::new(&one).is_err());
        Reservation::new(&other).unwrap();
        drop(first);
        Reservation::new(&one).unwrap();
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
