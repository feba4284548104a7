//! Writing files so that nothing is lost or left half done.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::Header;

/// Whether a file that exists may be replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overwrite {
    Allow,
    Refuse,
}

/// Writes a whole file or nothing, making its folder if need be.
pub fn save(path: &Path, bytes: &[u8], overwrite: Overwrite) -> io::Result<()> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // `make_in` leaves the permissions to the user's umask; a plain temporary file is private.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    match overwrite {
        Overwrite::Allow => file.persist(path)?,
        Overwrite::Refuse => file.persist_noclobber(path)?,
    };
    Ok(())
}

/// Creates a file in `folder` for the match, named after its time, its number in the run and its
/// players. No other file is touched.
pub fn create_recording_file(
    folder: &Path,
    header: &Header,
    number: u64,
) -> io::Result<(PathBuf, File)> {
    fs::create_dir_all(folder)?;
    let stem = stem(header, number);
    let mut path = folder.join(format!("{stem}.sbr"));
    for copy in 2u64.. {
        match File::create_new(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                path = folder.join(format!("{stem}-{copy}.sbr"));
            }
            file => return Ok((path, file?)),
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
            let (path, _) = create_recording_file(folder.path(), &header, 7).unwrap();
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
