//! Listing the files behind `PATH...`.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::import;
use crate::load::{Cause, LoadError, typed_fumen};

/// The endings of the files that are taken from a folder.
const EXTENSIONS: [&str; 9] =
    ["sbr", "ttrm", "ttr", "fumen", "ngf", "kbr", "tsv", "jsonl", "ndjson"];

/// Endings that many other files have, so that the content decides.
const COMMON_EXTENSIONS: [&str; 2] = ["csv", "txt"];

/// The files behind some paths.
#[derive(Debug, Default)]
pub struct Found {
    /// Each once: in the order given, and by name within a folder.
    pub files: Vec<PathBuf>,
    /// Files in folders that are not named like games.
    pub passed_over: Vec<PathBuf>,
    /// Broken links and closed subfolders.
    pub unreadable: Vec<LoadError>,
}

/// Lists the files that `paths` name, looking through folders and their subfolders. A fumen that
/// was typed in place of a path counts as a file.
pub fn find(paths: &[PathBuf]) -> Result<Found, LoadError> {
    let mut found = Found::default();
    for path in paths {
        if typed_fumen(path).is_some() {
            found.files.push(path.clone());
        } else {
            found.walk(path)?;
        }
    }
    let mut seen = HashSet::new();
    found.files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    Ok(found)
}

impl Found {
    fn walk(&mut self, path: &Path) -> Result<(), LoadError> {
        let before = self.files.len();
        // Such as a tournament's games in progress, or what a Mac keeps beside each file.
        let is_hidden = |entry: &DirEntry| {
            entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
        };
        let entries = WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| !is_hidden(entry)) {
            match entry {
                Err(error) if error.depth() == 0 => return Err(unreadable(error, path)),
                Err(error) => self.unreadable.push(unreadable(error, path)),
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.depth() == 0 || holds_games(&entry) => {
                    self.files.push(entry.into_path());
                }
                Ok(entry) => self.passed_over.push(entry.into_path()),
            }
        }
        if self.files.len() == before {
            let cause = Cause::NoGames(EXTENSIONS.join(", ."));
            return Err(LoadError { path: path.to_owned(), cause });
        }
        Ok(())
    }
}

fn unreadable(error: walkdir::Error, root: &Path) -> LoadError {
    let path = error.path().unwrap_or(root).to_owned();
    let cause = if path.starts_with("http:") || path.starts_with("https:") {
        Cause::WebAddress
    } else {
        error.into_io_error().unwrap_or(io::Error::other("links form a loop")).into()
    };
    LoadError { path, cause }
}

fn holds_games(entry: &DirEntry) -> bool {
    let extension = entry.path().extension().unwrap_or_default();
    let is_among = |endings: &[&str]| endings.iter().any(|it| extension.eq_ignore_ascii_case(it));
    // A tournament keeps its results beside its games, and a study its notes.
    let name = entry.file_name().to_string_lossy();
    if name == "results.jsonl" || name.ends_with(".notes.jsonl") || !entry.file_type().is_file() {
        return false;
    }
    is_among(&EXTENSIONS) || (is_among(&COMMON_EXTENSIONS) && opens_like_games(entry.path()))
}

fn opens_like_games(path: &Path) -> bool {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(64 << 10).read_to_end(&mut bytes));
    let text = String::from_utf8_lossy(&bytes);
    read.is_ok() && (import::meta_t::recognises(&text) || import::fumen::recognises(&text))
}
