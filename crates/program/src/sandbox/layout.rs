//! The files in a sandbox. Each has the path that it has outside, which virtual environments need.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::{SCRATCH, SandboxError, refuse};

/// The system gives up after as many.
const MOST_LINKS: usize = 40;
/// Marks the results of a tournament, an earlier one too.
const MANIFEST: &str = "tournament.json";

#[derive(Debug, PartialEq, Eq)]
enum Item {
    /// A file, or a folder with all in it.
    ReadOnly,
    Link(PathBuf),
    /// It holds only the items under it.
    Folder,
}

pub(super) struct Layout {
    /// In this order a folder comes before what is in it.
    items: BTreeMap<PathBuf, Item>,
    private: Vec<PathBuf>,
    /// The program's own folder, and the organiser's home.
    needed: Vec<PathBuf>,
    /// Root's programs run as `nobody`.
    is_another_user: bool,
}

/// The absolute path without links. What does not exist yet is kept as it is.
pub(super) fn resolve(path: &Path) -> PathBuf {
    follow(path, &mut |_, _| ())
}

/// Resolves `path`, and shows `visit` each folder and link on the way.
fn follow(path: &Path, visit: &mut dyn FnMut(&Path, Item)) -> PathBuf {
    let mut reached = std::env::current_dir().unwrap_or_default();
    let (mut rest, mut links) = (path.to_owned(), 0);
    loop {
        let mut parts = rest.components();
        let Some(part) = parts.next() else { return reached };
        rest = match part {
            Component::CurDir => parts.as_path().to_owned(),
            Component::ParentDir => {
                if reached.is_dir() {
                    visit(&reached, Item::Folder);
                }
                reached.pop();
                parts.as_path().to_owned()
            }
            part => {
                reached.push(part);
                match fs::read_link(&reached) {
                    Ok(target) if links < MOST_LINKS => {
                        links += 1;
                        visit(&reached, Item::Link(target.clone()));
                        reached.pop();
                        target.join(parts.as_path())
                    }
                    _ => parts.as_path().to_owned(),
                }
            }
        };
    }
}

/// Whether any user may read the file, or list and enter the folder.
fn is_open_to_all(path: &Path) -> bool {
    #[cfg(unix)]
    return fs::metadata(path).is_ok_and(|about| {
        let needed = if about.is_dir() { 0o5 } else { 0o4 };
        std::os::unix::fs::MetadataExt::mode(&about) & needed == needed
    });
    #[cfg(not(unix))]
    path.exists()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

impl Layout {
    pub(super) fn new(private: &[PathBuf], own: Option<&Path>, is_another_user: bool) -> Self {
        let private = private.iter().map(|path| resolve(path)).collect();
        let home = std::env::home_dir();
        let needed = own.into_iter().chain(home.as_deref()).map(resolve).collect();
        Self { items: BTreeMap::new(), private, needed, is_another_user }
    }

    /// Whether a resolved path is private, or in a private folder. A folder around the program's
    /// own does not count, nor the home in which another's script may lie beside an interpreter.
    pub(super) fn hides(&self, path: &Path) -> bool {
        let is_needed = |private: &PathBuf| self.needed.iter().any(|it| it.starts_with(private));
        self.private.iter().any(|private| path.starts_with(private) && !is_needed(private))
    }

    /// Whether a script's folder is plainly more than that one program's.
    pub(super) fn is_shared(&self, folder: &Path) -> bool {
        let common = [std::env::home_dir(), Some(std::env::temp_dir()), Some(SCRATCH.into())];
        common.into_iter().flatten().any(|common| resolve(&common).starts_with(folder))
            || self.private.iter().any(|private| private == folder)
            || folder.join(MANIFEST).exists()
    }

    /// Adds the links and folders that lead to `path`, and returns where it is.
    pub(super) fn add_way_to(&mut self, path: &Path) -> PathBuf {
        follow(path, &mut |passed, item| {
            self.items.entry(passed.to_owned()).or_insert(item);
        })
    }

    pub(super) fn add_empty_folder(&mut self, folder: &Path) {
        self.items.entry(folder.to_owned()).or_insert(Item::Folder);
    }

    /// Shows a file or folder, but for the private paths in it.
    pub(super) fn show(&mut self, path: &Path) {
        if path.exists() {
            let target = self.add_way_to(path);
            self.show_without_following(&target);
        }
    }

    /// The same for a folder of the system's. A container may work in it, as in `/usr/src/app`.
    pub(super) fn show_system(&mut self, path: &Path) {
        let not_programs = PathBuf::from("/usr/src");
        self.private.push(not_programs);
        self.show(path);
        self.private.pop();
    }

    /// Those of earlier tournaments too.
    pub(super) fn hide_results_in(&mut self, folder: &Path) {
        let is_results = |path: &PathBuf| !path.is_symlink() && path.join(MANIFEST).exists();
        self.private.extend(entries(folder).into_iter().filter(is_results));
    }

    /// A link stays a link, and leads somewhere only if its target is shown too.
    pub(super) fn show_without_following(&mut self, path: &Path) {
        let Ok(about) = fs::symlink_metadata(path) else { return };
        if self.private.iter().any(|private| private == path) {
            return;
        }
        let is_closed = self.is_another_user && !is_open_to_all(path);
        if let Ok(target) = fs::read_link(path) {
            self.items.insert(path.to_owned(), Item::Link(target));
        } else if about.is_dir()
            && (is_closed || self.private.iter().any(|private| private.starts_with(path)))
        {
            self.add_empty_folder(path);
            for entry in entries(path) {
                self.show_without_following(&entry);
            }
        } else if about.is_dir() || about.is_file() {
            self.items.insert(path.to_owned(), Item::ReadOnly);
        }
    }

    /// Refuses a script that is there but that its program could not read.
    pub(super) fn require_readable(&self, script: &Path) -> Result<(), SandboxError> {
        let (target, name) = (resolve(script), script.display());
        if !target.exists() {
            Ok(())
        } else if !self.is_under_shown(&target) && !self.items.contains_key(&target) {
            refuse(format!(
                "{name} is private, or a link that leads out of its folder; copy it to a folder \
                of its own"
            ))
        } else if self.is_another_user && !is_open_to_all(&target) {
            refuse(format!(
                "root's programs run as `nobody`, who may not read {name}; allow that with \
                `chmod -R a+rX` on its folder"
            ))
        } else {
            Ok(())
        }
    }

    fn is_under_shown(&self, path: &Path) -> bool {
        let is_shown = |folder| matches!(self.items.get(folder), Some(Item::ReadOnly));
        path.ancestors().skip(1).any(is_shown)
    }

    /// bubblewrap's arguments, with a scratch folder of so many bytes.
    pub(super) fn arguments(mut self, scratch: u64) -> Vec<OsString> {
        // No terminal, and no shared memory but the scratch folder. `full` reads as zeros too, and
        // unlike `zero` cannot be mapped as memory that nothing counts.
        let fixed = format!(
            "--proc /proc --dir /dev --dev-bind /dev/null /dev/null --dev-bind /dev/full /dev/zero \
            --dev-bind /dev/random /dev/random --dev-bind /dev/urandom /dev/urandom \
            --symlink /proc/self/fd /dev/fd --symlink fd/0 /dev/stdin --symlink fd/1 /dev/stdout \
            --symlink fd/2 /dev/stderr --symlink {SCRATCH} /dev/shm \
            --perms 1777 --size {scratch} --tmpfs {SCRATCH}"
        );
        let mut arguments: Vec<_> = fixed.split_whitespace().map(OsString::from).collect();
        let mut add = |words: &[&Path]| arguments.extend(words.iter().map(OsString::from));
        for path in self.items.keys().cloned().collect::<Vec<_>>() {
            for folder in path.ancestors().skip(1) {
                self.add_empty_folder(folder);
            }
        }
        let mut sealed = vec![Path::new("/")];
        for (path, item) in &self.items {
            let is_special =
                path == Path::new(SCRATCH) || path.starts_with("/proc") || path.starts_with("/dev");
            if path.parent().is_none() || is_special || self.is_under_shown(path) {
                continue;
            }
            match item {
                Item::ReadOnly => add(&["--ro-bind-try".as_ref(), path, path]),
                Item::Link(target) => add(&["--symlink".as_ref(), target, path]),
                // In the scratch folder, a plain one could be written in.
                Item::Folder if path.parent() == Some(Path::new(SCRATCH)) => {
                    add(&["--tmpfs".as_ref(), path]);
                    sealed.push(path);
                }
                Item::Folder => add(&["--dir".as_ref(), path]),
            }
        }
        for path in sealed {
            add(&["--remount-ro".as_ref(), path]);
        }
        arguments
    }
}
