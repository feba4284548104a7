//! A seat's token on disk, so that a program that was killed gets its seat back when it is started
//! again. Without the file the seat is only lost a little sooner, so failures here are not errors.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use stackbout_client::{Address, Join};
use stackbout_protocol::Welcome;

/// Programs on one machine that may be at one server under one name.
const SLOTS: usize = 8;

/// The file is locked for as long as its program runs, so nobody takes a seat that is in use. It
/// is removed when this is dropped.
#[derive(Debug)]
pub(crate) struct KeptSeat {
    file: File,
    path: PathBuf,
    /// The token that a killed program has left, if that was in the room that is asked for now.
    pub(crate) left_behind: Option<String>,
}

impl KeptSeat {
    pub(crate) fn claim(folder: &Path, address: &Address, join: &Join) -> Option<Self> {
        let mut hasher = DefaultHasher::new();
        (address.to_string(), &join.name).hash(&mut hasher);
        let path = |slot| folder.join(format!("seat-{:016x}-{slot}", hasher.finish()));
        let open = |path| Self::open(path, join).ok();
        let (old, new): (Vec<_>, Vec<_>) = (0..SLOTS).map(path).partition(|path| path.exists());
        old.into_iter().chain(new).find_map(open)
    }

    fn open(path: PathBuf, join: &Join) -> io::Result<Self> {
        let mut file = open_private(&path)?;
        file.try_lock()?;
        let mut text = String::new();
        let _ = (&mut file).take(1024).read_to_string(&mut text);
        let is_asked_for = |room: &str| match &join.room {
            Some(asked) => asked.trim().eq_ignore_ascii_case(room),
            None => room == "main" || join.quick || join.create.is_some(),
        };
        let kept = text.split_once('\n').filter(|(room, _)| is_asked_for(room));
        Ok(Self { file, path, left_behind: kept.map(|(_, token)| token.to_owned()) })
    }

    pub(crate) fn keep(&mut self, Welcome { room, token, .. }: &Welcome) {
        let emptied = self.file.set_len(0).and_then(|()| self.file.rewind());
        let _ = emptied.and_then(|()| write!(self.file, "{room}\n{token}"));
    }
}

impl Drop for KeptSeat {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}

/// Opens a file that only its owner may read, and makes it and its folder if need be.
fn open_private(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_taken_only_from_a_dead_program_and_only_for_the_same_room() {
        let (folder, address) = (tempfile::tempdir().unwrap(), "127.0.0.1:1".parse().unwrap());
        let claim = |room: &str| {
            let join = Join { room: Some(room.to_owned()), ..Join::named("ada") };
            KeptSeat::claim(folder.path(), &address, &join).unwrap()
        };
        let (name, room, token) = ("ada".to_owned(), "den".to_owned(), "1-secret".to_owned());
        let mut first = claim("den");
        first.keep(&Welcome { version: 1, name, room, token, grace_ms: 0 });
        assert_eq!(claim("den").left_behind, None);

        let (path, text) = (first.path.clone(), fs::read(&first.path).unwrap());
        drop(first);
        for (room, token) in [("DEN", Some("1-secret")), ("attic", None)] {
            fs::write(&path, &text).unwrap();
            assert_eq!(claim(room).left_behind.as_deref(), token);
        }
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    }
}
