//! Reading files within a limit, and writing them so that nothing is lost or left half done.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::Header;
use crate::draft::draft;

/// Reads a whole file. One of over `megabytes` is refused unread.
pub fn read_within(path: &Path, megabytes: u64) -> io::Result<Vec<u8>> {
    let (file, limit) = (File::open(path)?, megabytes << 20);
    let too_large = || {
        let cause = format!("it is over {megabytes} MB, the limit for a file of its kind");
        io::Error::new(io::ErrorKind::FileTooLarge, cause)
    };
    let length = Some(file.metadata()?.len()).filter(|it| *it <= limit).ok_or_else(too_large)?;
    let mut bytes = Vec::with_capacity(length as usize);
    // A pipe has no length to ask for, so the reading is bounded as well.
    file.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// A file's first bytes, which tell its kind. One that cannot be read has none.
pub fn opening(path: &Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    // Reading a pipe would take the bytes out of it.
    if path.is_file() {
        let _ = File::open(path).and_then(|file| file.take(64).read_to_end(&mut bytes));
    }
    bytes
}

/// Takes off a byte-order mark, and fixes lines that end in a carriage return alone, as a
/// spreadsheet on a Mac saves them.
pub(crate) fn tidy(text: &mut Vec<u8>) {
    if text.starts_with("\u{feff}".as_bytes()) {
        text.drain(..3);
    }
    if !text.contains(&b'\n') {
        for byte in text.iter_mut().filter(|byte| **byte == b'\r') {
            *byte = b'\n';
        }
    }
}

/// The text in a file's bytes.
pub fn text_of(mut bytes: Vec<u8>) -> io::Result<String> {
    tidy(&mut bytes);
    String::from_utf8(bytes).map_err(|error| {
        let sound = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = sound.split(|byte| *byte == b'\n').count();
        let cause = format!("line {line}: it is not UTF-8; save the file as UTF-8");
        io::Error::new(io::ErrorKind::InvalidData, cause)
    })
}

/// [`read_within`] for text.
pub fn read_text(path: &Path, megabytes: u64) -> io::Result<String> {
    text_of(read_within(path, megabytes)?)
}

/// Whether a file that exists may be replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overwrite {
    Allow,
    Refuse,
}

/// Writes a whole file or nothing.
pub fn save(path: &Path, bytes: &[u8], overwrite: Overwrite) -> io::Result<()> {
    let draft = draft(path.parent().unwrap_or(path), bytes)?;
    draft.as_file().sync_all()?;
    match overwrite {
        Overwrite::Allow => draft.persist(path)?,
        Overwrite::Refuse => draft.persist_noclobber(path)?,
    };
    Ok(())
}

/// Checks that recordings can be made in `folder`, before any game depends on it.
pub fn prepare_folder(folder: &Path) -> io::Result<()> {
    draft(folder, &[]).map(drop)
}

/// Creates a match's file in `folder`, named after its time, its number in the run and its
/// players. It never exists without `first_bytes`, and no other file is touched.
pub fn create_recording_file(
    folder: &Path,
    header: &Header,
    number: u64,
    first_bytes: &[u8],
) -> io::Result<(PathBuf, File)> {
    let (mut draft, stem) = (draft(folder, first_bytes)?, stem(header, number));
    let mut path = folder.join(format!("{stem}.sbr"));
    for copy in 2u64.. {
        match draft.persist_noclobber(&path) {
            Err(refused) if refused.error.kind() == io::ErrorKind::AlreadyExists => {
                (draft, path) = (refused.file, folder.join(format!("{stem}-{copy}.sbr")));
            }
            file => {
                let file = file?;
                // On Windows the draft's lock would keep readers out.
                let _ = file.unlock();
                return Ok((path, file));
            }
        }
    }
    Err(io::ErrorKind::AlreadyExists.into())
}

fn stem(header: &Header, number: u64) -> String {
    let started = header.started.and_then(|it| jiff::Timestamp::from_second(it as i64).ok());
    let mut stem = format!("{}-{number:04}", started.unwrap_or_default().strftime("%Y%m%d-%H%M%S"));
    for player in header.players.iter().take(3) {
        // Strangers choose these names, so only plain characters reach the path.
        let plain = player.name.as_str().chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-');
        stem.push('_');
        stem.extend(plain.take(16));
    }
    stem
}

#[cfg(test)]
mod tests {
    use std::fs;

    use stackbout_engine::{Name, Rules};

    use super::*;
    use crate::{Origin, Player};

    #[test]
    fn a_name_steers_no_path_and_no_file_is_reused() {
        let folder = tempfile::tempdir().unwrap();
        let players =
            ["../../etc/x", "C:\\ada"].map(|it| Player { name: Name::lossy(it), person: false });
        let header = Header {
            rules: Rules::default(),
            players: players.into(),
            started: Some(86_400),
            origin: Origin::Played,
        };
        for expected in
            ["19700102-000000-0007_etcx_Cada.sbr", "19700102-000000-0007_etcx_Cada-2.sbr"]
        {
            let (path, _) = create_recording_file(folder.path(), &header, 7, b"").unwrap();
            assert_eq!(path, folder.path().join(expected));
        }
    }

    #[test]
    fn a_refused_save_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("model");
        save(&path, b"old", Overwrite::Refuse).unwrap();
        assert_eq!(
            save(&path, b"new", Overwrite::Refuse).unwrap_err().kind(),
            io::ErrorKind::AlreadyExists
        );
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
