//! Opening whatever a `PATH` names: a recording, another program's file, or a folder of them.

use std::collections::HashSet;
use std::io::{self};
use std::path::{Path, PathBuf};

use stackbout_engine::Name;
use walkdir::{DirEntry, WalkDir};

use crate::import::{self, ImportError};
use crate::{Completion, Loaded, Recording, RecordingError, files};

/// Larger files are refused unread. An hour of play takes well under a megabyte.
const MAX_MEGABYTES: u64 = 256;

/// The endings of the files that are taken from a folder.
const EXTENSIONS: [&str; 6] = ["sbr", "ngf", "kbr", "tsv", "jsonl", "ndjson"];

/// A file or folder that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct LoadError {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("{0}; check the path")]
    Io(#[from] io::Error),
    #[error("{0}; split it")]
    TooLarge(io::Error),
    #[error("it is empty")]
    Empty,
    #[error("the folder holds no games (.{})", EXTENSIONS.join(", ."))]
    NoGames,
    #[error(
        "it is not a stackbout recording, a NestrisChamps game, a KBlocks recording, a Meta-T log \
         or decisions as JSON Lines; if it is one of these as text, save it as UTF-8"
    )]
    Unrecognised,
    #[error(transparent)]
    NotUtf8(io::Error),
    #[error(transparent)]
    Recording(#[from] RecordingError),
    #[error(transparent)]
    Import(#[from] ImportError),
}

/// The files behind some paths.
#[derive(Debug, Default)]
pub struct Found {
    /// Each once: in the order given, and by name within a folder.
    pub files: Vec<PathBuf>,
    /// Files in folders whose endings are not those of games.
    pub passed_over: Vec<PathBuf>,
}

/// Lists the files that `paths` name, looking through folders and their subfolders.
pub fn find(paths: &[PathBuf]) -> Result<Found, LoadError> {
    let mut found = Found::default();
    for path in paths {
        let before = found.files.len();
        // Such as a tournament's games in progress, or what a Mac keeps beside each file.
        let is_hidden = |entry: &DirEntry| {
            entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| !is_hidden(entry)) {
            let entry = entry.map_err(|error| LoadError {
                path: error.path().unwrap_or(path).to_owned(),
                cause: error
                    .into_io_error()
                    .unwrap_or(io::Error::other("links form a loop"))
                    .into(),
            })?;
            let extension = entry.path().extension().unwrap_or_default();
            // A tournament keeps its results beside its games, and a study its notes.
            let name = entry.file_name().to_string_lossy();
            let is_ledger = name == "results.jsonl" || name.ends_with(".notes.jsonl");
            if entry.file_type().is_dir() {
                continue;
            } else if entry.depth() == 0
                || (EXTENSIONS.iter().any(|it| extension.eq_ignore_ascii_case(it)) && !is_ledger)
            {
                found.files.push(entry.into_path());
            } else {
                found.passed_over.push(entry.into_path());
            }
        }
        if found.files.len() == before {
            return Err(LoadError { path: path.clone(), cause: Cause::NoGames });
        }
    }
    // A game that counted twice could be both trained on and held out.
    let mut seen = HashSet::new();
    found.files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    Ok(found)
}

/// Reads the matches in a file, whose format is recognised by its content.
pub fn load(path: &Path) -> Result<Vec<Loaded>, LoadError> {
    let name = Name::lossy(&path.file_stem().unwrap_or_default().to_string_lossy());
    let loaded = read(path).and_then(|bytes| parse(bytes, name));
    loaded.map_err(|cause| LoadError { path: path.to_owned(), cause })
}

fn read(path: &Path) -> Result<Vec<u8>, Cause> {
    files::read_within(path, MAX_MEGABYTES).map_err(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => Cause::TooLarge(error),
        _ => Cause::Io(error),
    })
}

fn parse(file: Vec<u8>, name: Name) -> Result<Vec<Loaded>, Cause> {
    let bytes = &file[..];
    if Recording::recognises(bytes) {
        let recording = Recording::from_bytes(bytes)?;
        let warning = (recording.completion() == Completion::CutShort).then(|| {
            format!(
                "it is cut short; read up to its last whole frame ({} placements)",
                recording.placements()
            )
        });
        Ok(vec![Loaded { name, recording, warnings: warning.into_iter().collect() }])
    } else if import::ngf::recognises(bytes) {
        Ok(vec![import::ngf::read(bytes, name)?])
    } else if import::kbr::recognises_binary(bytes) {
        Ok(vec![import::kbr::read_binary(bytes, name)?])
    } else {
        parse_text(file, name)
    }
}

fn parse_text(mut bytes: Vec<u8>, name: Name) -> Result<Vec<Loaded>, Cause> {
    files::tidy(&mut bytes);
    // The text up to the first byte that is not UTF-8 is enough to tell the format.
    let start = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let read = if import::lines::recognises(start) {
        import::lines::read
    } else if import::kbr::recognises_text(start) {
        |text: &str, name: &Name| Ok(vec![import::kbr::read_text(text, name.clone())?])
    } else if import::meta_t::recognises(start) {
        import::meta_t::read
    } else if bytes.trim_ascii().is_empty() {
        return Err(Cause::Empty);
    } else {
        return Err(Cause::Unrecognised);
    };
    let text = files::text_of(bytes).map_err(Cause::NotUtf8)?;
    import::require_short_lines(&text)?;
    Ok(read(&text, &name)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const O: &[u8] = br#"{"board":[],"piece":"O","cells":[[0,0],[1,0],[0,1],[1,1]]}"#;

    #[test]
    fn a_carriage_return_alone_ends_a_line() {
        let loaded = parse([O, O].join(&b'\r'), Name::lossy("x")).unwrap();
        assert_eq!(loaded[0].recording.placements(), 2);
    }

    #[test]
    fn the_line_that_is_not_utf8_is_named() {
        let error = parse([O, b"", b"\xe9"].join(&b'\n'), Name::lossy("x")).unwrap_err();
        assert!(error.to_string().starts_with("line 3: it is not UTF-8"));
    }
}
