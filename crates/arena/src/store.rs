//! The files from which a tournament, a tuning run or a study resumes: JSON documents that are
//! replaced whole, and logs that gain a line for each finished piece of work.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde::de::DeserializeOwned;
use stackbout_record::{Overwrite, read_text, save};

/// Eight forfeits with all their error output are far shorter.
const LONGEST_LINE: u64 = 1 << 20;

/// A file or folder that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct FileError(String);

impl FileError {
    pub fn new(path: &Path, cause: impl Display) -> Self {
        Self(format!("{}: {cause}", path.display()))
    }

    /// For `map_err`.
    pub fn at<E: Display>(path: &Path) -> impl Fn(E) -> Self {
        move |cause| Self::new(path, cause)
    }
}

/// The document in a file, if the file exists.
pub fn read_json<T: DeserializeOwned>(path: &Path, megabytes: u64) -> Result<Option<T>, FileError> {
    let text = match read_text(path, megabytes) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        text => text.map_err(FileError::at(path))?,
    };
    let damaged = |error| format!("it is damaged ({error}), and needs restoring from a copy");
    serde_json::from_str(&text).map(Some).map_err(damaged).map_err(FileError::at(path))
}

pub fn write_json(path: &Path, document: &impl Serialize) -> Result<(), FileError> {
    write(path, &serde_json::to_vec(document).map_err(FileError::at(path))?)
}

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
    save(path, bytes, Overwrite::Allow).map_err(|error| unwritable(path, error))
}

pub(crate) fn unwritable(path: &Path, error: io::Error) -> FileError {
    let remedy = "fix that and run the same command again, or choose another --out";
    FileError(format!("cannot write {}: {error}; {remedy}", path.display()))
}

/// A file of JSON Lines that is open for appending.
pub struct JsonLog {
    path: PathBuf,
    file: File,
}

impl JsonLog {
    /// Creates the file, or else drops a last line that a crash cut short.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        let open = || {
            let file = File::options().create(true).append(true).open(path)?;
            let lengths = whole_lines(path)?.map(|line| Ok(line?.len() as u64));
            let length = lengths.sum::<io::Result<u64>>()?;
            File::options().write(true).open(path)?.set_len(length)?;
            Ok(Self { path: path.to_owned(), file })
        };
        open().map_err(|error| unwritable(path, error))
    }

    pub fn append(&self, record: &impl Serialize) -> Result<(), FileError> {
        let mut line = serde_json::to_vec(record).map_err(FileError::at(&self.path))?;
        line.push(b'\n');
        (&self.file).write_all(&line).map_err(|error| unwritable(&self.path, error))
    }

    /// The record on each whole line. One that is not sound is an error.
    pub fn read<T: DeserializeOwned>(
        path: PathBuf,
        is_sound: impl Fn(&T) -> bool,
    ) -> Result<impl Iterator<Item = Result<T, FileError>>, FileError> {
        let lines = whole_lines(&path).map_err(FileError::at(&path))?;
        let parse = move |number: u64, line: io::Result<Vec<u8>>| {
            let line = line.map_err(FileError::at(&path))?;
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
            let cause = match serde_json::from_slice(line) {
                Ok(record) if is_sound(&record) => return Ok(Some(record)),
                _ if line.trim_ascii().is_empty() => return Ok(None),
                _ if line.ends_with(b"\n") => format!("line {number} is damaged"),
                _ => format!("a line is over 1 MB (line {number})"),
            };
            Err(FileError::new(&path, format!("{cause}; remove it, and its work is done again")))
        };
        Ok((1..).zip(lines).filter_map(move |(number, line)| parse(number, line).transpose()))
    }
}

/// The lines up to the last line break. One that is too long comes in pieces.
fn whole_lines(path: &Path) -> io::Result<impl Iterator<Item = io::Result<Vec<u8>>> + use<>> {
    let mut file = BufReader::new(File::open(path)?);
    Ok(std::iter::from_fn(move || {
        let mut line = Vec::new();
        match (&mut file).take(LONGEST_LINE).read_until(b'\n', &mut line) {
            Ok(length) if !line.ends_with(b"\n") && (length as u64) < LONGEST_LINE => None,
            read => Some(read.map(|_| line)),
        }
    }))
}
