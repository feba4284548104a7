//! The installed programs that a confined one may use: the system's, and its interpreter.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{self, Stdio};

use super::layout::{Layout, resolve};
use crate::command::Command;

const SYSTEM: [&str; 7] = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32"];
/// How the names begin of the parts of `/etc` that programs need in order to start.
const ETC: [&str; 6] = ["ld.so.", "ld-musl", "alternatives", "localtime", "java", "python3"];
/// What a program in `PREFIX/bin` needs of `PREFIX`. The rest may be someone's project or home.
const PREFIX: [&str; 4] = ["lib", "lib64", "libexec", "pyvenv.cfg"];

#[derive(Clone, Debug)]
pub(super) struct Installations {
    /// What `python3` is for the organiser. It may be a virtual environment's, or pyenv's choice.
    python: Option<PathBuf>,
}

impl Installations {
    pub(super) fn of_this_user() -> Self {
        Self { python: find_on_path("python3").map(behind_shim) }
    }

    /// The folder to put on `PATH` for that `python3`.
    pub(super) fn python_folder(&self) -> Option<&Path> {
        self.python.as_deref()?.parent()
    }

    pub(super) fn show_system(&self, layout: &mut Layout) {
        for path in SYSTEM {
            layout.show_system(Path::new(path));
        }
        for name in names_in(Path::new("/etc")) {
            if ETC.iter().any(|start| name.starts_with(start)) {
                layout.show_system(&Path::new("/etc").join(name));
            }
        }
        if let Some(python) = &self.python {
            show_python(python, layout);
            show_python(&python.with_file_name("python"), layout);
        }
    }

    /// Shows the command's program if it is an installed one, and any Python that the command
    /// names. Returns the word that starts the program inside.
    pub(super) fn show_program(&self, command: &Command, layout: &mut Layout) -> String {
        for word in command.words.iter().filter(|word| word.contains('/')) {
            show_python(&command.path(word), layout);
        }
        let word = &command.words[0];
        if word.contains('/') {
            let program = command.path(word);
            // An entry's command is not the organiser's, so naming a file does not show it.
            if command.folder.is_none() && is_installed(&program) {
                show_with_libraries(&program, layout);
            }
            if let Some(interpreter) = interpreter_of(&program) {
                show_python(&interpreter, layout);
            }
            return word.clone();
        }
        let found = match word.as_str() {
            "python3" => self.python.clone(),
            _ if word.starts_with("python") => find_on_path(word).map(behind_shim),
            _ => find_on_path(word),
        };
        let Some(program) = found else { return word.clone() };
        show_python(&program, layout);
        if command.folder.is_none() || is_installed(&program) {
            show_with_libraries(&program, layout);
        }
        program.to_string_lossy().into_owned()
    }
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok())
}

/// Only in absolute folders, since the working folder may hold strangers' files.
pub(super) fn find_on_path(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    let folders = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(name)).find(|program| program.is_file())
}

/// Whether it is a program of the system or of some `PREFIX/bin`, and not a bot in its own folder.
pub(super) fn is_installed(program: &Path) -> bool {
    let folder = resolve(program.parent().unwrap_or(program));
    folder.ends_with("sbin") || (folder.ends_with("bin") && folder.with_file_name("lib").is_dir())
}

/// The program that a script's `#!` line names.
fn interpreter_of(script: &Path) -> Option<PathBuf> {
    if !script.is_file() {
        return None;
    }
    let mut start = Vec::new();
    fs::File::open(script).ok()?.take(256).read_to_end(&mut start).ok()?;
    let line = String::from_utf8_lossy(start.strip_prefix(b"#!")?);
    line.split_whitespace().next().map(PathBuf::from)
}

/// pyenv and its like put a script on `PATH` that chooses a Python. Only running it tells which.
fn behind_shim(python: PathBuf) -> PathBuf {
    if interpreter_of(&python).is_none() {
        return python;
    }
    let mut asked = process::Command::new(&python);
    asked.args(["-I", "-c", "import sys; print(sys.executable)"]).stdin(Stdio::null());
    let said = asked.output().map(|it| it.stdout).unwrap_or_default();
    let behind = PathBuf::from(String::from_utf8_lossy(&said).trim_end());
    if behind.is_file() { behind } else { python }
}

fn prefix_of(program: &Path) -> Option<PathBuf> {
    let folder = resolve(program.parent()?);
    folder.ends_with("bin").then(|| folder.parent().map(Path::to_owned))?
}

fn show_with_libraries(program: &Path, layout: &mut Layout) {
    layout.show(program);
    if let Some(prefix) = prefix_of(&resolve(program)) {
        for part in PREFIX {
            layout.show(&prefix.join(part));
        }
    }
}

/// Whether it is the interpreter of a whole installation, with its standard library.
fn is_base_python(python: &Path) -> bool {
    let name = python.file_name().unwrap_or_default().to_string_lossy();
    let Some(libraries) = prefix_of(python).map(|prefix| prefix.join("lib")) else { return false };
    (name.starts_with("python") || name.starts_with("pypy"))
        && names_in(&libraries).any(|it| libraries.join(it).join("os.py").is_file())
}

/// Shows a Python, and the installation under it if it is a virtual environment's. A stranger may
/// have made the path and its links, so what is no Python, or is private, stays hidden.
fn show_python(python: &Path, layout: &mut Layout) {
    let Some(prefix) = prefix_of(python) else { return };
    if !python.is_file() || layout.hides(&prefix) {
        return;
    }
    let (settings, mut bases) = (prefix.join("pyvenv.cfg"), vec![python.to_owned()]);
    if settings.is_file()
        && let Ok(text) = stackbout_record::read_text(&settings, 1)
    {
        for part in PREFIX.into_iter().chain(["bin"]) {
            layout.show_without_following(&prefix.join(part));
        }
        layout.add_way_to(python.parent().unwrap_or(python));
        // With `venv --copies`, only this line leads to the installation.
        let home = text.lines().filter_map(|line| line.split_once('='));
        let home = home.filter(|(key, _)| key.trim() == "home");
        bases.extend(home.map(|(_, folder)| Path::new(folder.trim()).join("python3")));
    }
    for base in bases {
        let target = resolve(&base);
        if is_base_python(&target) && !layout.hides(&target) {
            show_with_libraries(&base, layout);
        }
    }
}

/// For a program that starts its own virtual environment's Python from a script.
pub(super) fn show_environments_in(folder: &Path, layout: &mut Layout) {
    for name in names_in(folder) {
        let environment = folder.join(name);
        if !environment.is_symlink() && environment.join("pyvenv.cfg").is_file() {
            show_python(&environment.join("bin/python"), layout);
        }
    }
}
