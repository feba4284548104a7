//! The files of a program, by which a tournament notices that it has changed.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use stackbout_arena::Digests;
use stackbout_record::{digest, read_text};
use walkdir::{DirEntry, WalkDir};

use crate::file::MAX_MEGABYTES;

const MOST_FILES: usize = 500;

/// The files that a command names, and the modules beside them that they mention.
pub fn program_files(words: &[String]) -> Digests {
    // Also the FILE of `--weights=FILE`.
    let named = words.iter().flat_map(|word| [word, word.rsplit('=').next().unwrap_or(word)]);
    let mut unread: Vec<_> = named.map(PathBuf::from).collect();
    let mut digests = Digests::new();
    while let Some(file) = unread.pop().filter(|_| digests.len() < MOST_FILES) {
        let name = file.to_string_lossy().into_owned();
        if !digests.contains_key(&name)
            && let Some(digest) = file_digest(&file)
        {
            digests.insert(name, digest);
            unread.extend(modules(&file));
        }
    }
    digests
}

/// The files in an entry's folder, by their paths from there.
pub fn folder_files(folder: &Path) -> Digests {
    let digest = |file: PathBuf| {
        let name = file.strip_prefix(folder).ok()?.to_string_lossy().replace('\\', "/");
        Some((name, file_digest(&file)?))
    };
    files_under(folder).filter_map(digest).collect()
}

/// What a script may import: the files of its kind beside it, or in a folder beside it, whose name
/// is a word on a line that loads something.
fn modules(script: &Path) -> Vec<PathBuf> {
    let (Some(ending), Ok(text)) = (script.extension(), read_text(script, 1)) else {
        return Vec::new();
    };
    let is_comment = |line: &&str| ["#", "//"].iter().any(|it| line.trim_start().starts_with(it));
    let loads = |line: &&str| ["import", "require", "source"].iter().any(|it| line.contains(it));
    let lines = text.lines().filter(|line| loads(line) && !is_comment(line));
    let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let words: HashSet<_> = words.filter(|word| !word.is_empty()).collect();
    let mut modules = Vec::new();
    for beside in words.into_iter().map(|word| script.with_file_name(word)) {
        modules.push(beside.with_extension(ending));
        if beside.is_dir() {
            modules.extend(files_under(&beside).filter(|file| file.extension() == Some(ending)));
        }
    }
    modules.sort();
    modules
}

/// Nearest first, without hidden files and installed or built ones.
fn files_under(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_own = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_made = ["__pycache__", "node_modules", "target", "venv"].contains(&&*name);
        entry.depth() == 0 || !(name.starts_with('.') || is_made)
    };
    let files_first = |entry: &DirEntry| (entry.file_type().is_dir(), entry.file_name().to_owned());
    let walk = WalkDir::new(folder).sort_by_key(files_first).into_iter().filter_entry(is_own);
    walk.flatten().map(DirEntry::into_path).filter(|path| path.is_file()).take(MOST_FILES)
}

/// None for a log, which the program itself writes. Of a large file only the start and the length
/// count.
fn file_digest(path: &Path) -> Option<String> {
    let length = fs::metadata(path).ok().filter(|it| it.is_file())?.len();
    if path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("log")) {
        return None;
    }
    let mut bytes = length.to_le_bytes().to_vec();
    File::open(path).ok()?.take(MAX_MEGABYTES << 20).read_to_end(&mut bytes).ok()?;
    Some(digest(&bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_its_script_its_modules_and_the_files_in_its_command() {
        let folder = tempfile::tempdir().unwrap();
        let path = |name: &str| folder.path().join(name).to_string_lossy().into_owned();
        for (name, text) in [
            ("bot.py", "import os, search\n# import rival\nrival = 1"),
            ("search.py", "from nets.small import judge\nimport bot"),
            ("nets/small.py", ""),
            ("rival.py", ""),
            ("w.npy", "1"),
            ("bot.log", ""),
            ("__pycache__/search.pyc", ""),
        ] {
            fs::create_dir_all(Path::new(&path(name)).parent().unwrap()).unwrap();
            fs::write(path(name), text).unwrap();
        }
        let words =
            ["python3".into(), path("bot.py"), format!("-w={}", path("w.npy")), path("bot.log")];
        let found = program_files(&words);
        let expected = ["bot.py", "nets/small.py", "search.py", "w.npy"].map(path);
        assert!(found.keys().map(Path::new).eq(expected.iter().map(Path::new)), "{found:?}");
        fs::write(path("w.npy"), "2").unwrap();
        assert_ne!(program_files(&words), found);

        let all = Vec::from_iter(folder_files(folder.path()).into_keys());
        assert_eq!(all, ["bot.py", "nets/small.py", "rival.py", "search.py", "w.npy"]);
    }
}
