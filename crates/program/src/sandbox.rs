//! `--sandbox`: what a stranger's program may see and use, and the bubblewrap command for that.

mod installation;
mod layout;
mod limits;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use stackbout_engine::{Setting, parse, setting};

use self::installation::{Installations, find_on_path};
use self::layout::{Layout, resolve};
pub(crate) use self::limits::{Limit, Limits};
use crate::command::Command;
use crate::error_output::Stderr;

/// The one folder that a program can write in.
pub(crate) const SCRATCH: &str = "/tmp";
const SYSTEM_PATH: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

/// Whether and how programs are confined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SandboxConfig {
    pub sandbox: bool,
    /// In megabytes.
    pub sandbox_memory: u64,
    pub sandbox_processes: u64,
    /// In megabytes.
    pub sandbox_scratch: u64,
    /// Paths, joined as in `PATH`.
    pub sandbox_read: String,
}

impl Default for SandboxConfig {
    fn default() -> Self {
        Self {
            sandbox: false,
            sandbox_memory: 1024,
            sandbox_processes: 64,
            sandbox_scratch: 64,
            sandbox_read: String::new(),
        }
    }
}

impl SandboxConfig {
    pub const SETTINGS: &'static [Setting<Self>] = &[
        setting!(
            sandbox,
            parse::switch,
            "Confine each program to its own folder, without a network; needs Linux and bubblewrap"
        ),
        setting!(
            sandbox_memory,
            |it| parse::number(it, 8..=1 << 24),
            "Megabytes of memory for a confined program and all that it starts"
        ),
        setting!(
            sandbox_processes,
            |it| parse::number(it, 1..=4096),
            "Processes and threads that a confined program may have at once"
        ),
        setting!(
            sandbox_scratch,
            |it| parse::number(it, 1..=1 << 24),
            "Megabytes that a confined program may keep in its own /tmp"
        ),
        setting!(
            sandbox_read,
            parse::word,
            "More files and folders that every confined program may read, with : between them"
        ),
    ];
}

/// Why programs cannot be confined.
#[derive(Debug, thiserror::Error)]
#[error("cannot set up the sandbox: {0}")]
pub struct SandboxError(String);

fn refuse<T>(cause: impl Into<String>) -> Result<T, SandboxError> {
    Err(SandboxError(cause.into()))
}

/// A way to confine programs that has been tried on this machine.
#[derive(Clone, Debug)]
pub struct Sandbox {
    bubblewrap: PathBuf,
    limits: Limits,
    /// What the organiser lets every program read.
    shared: Vec<PathBuf>,
    installations: Installations,
}

/// How one program is confined.
#[derive(Debug)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) struct Confinement {
    bubblewrap: PathBuf,
    arguments: Vec<OsString>,
    /// The command, with the program as it is found inside.
    pub(crate) words: Vec<String>,
    pub(crate) limits: Limits,
}

impl Confinement {
    /// Still without the command to run.
    #[cfg(target_os = "linux")]
    pub(crate) fn bubblewrap(&self) -> std::process::Command {
        let mut command = std::process::Command::new(&self.bubblewrap);
        command.env_clear().args(&self.arguments).arg("--");
        command
    }
}

fn is_root() -> bool {
    #[cfg(target_os = "linux")]
    return crate::supervisor::is_root();
    #[cfg(not(target_os = "linux"))]
    false
}

impl Sandbox {
    /// Confines a trivial program, so that no entry is the first to find that this fails.
    pub fn new(config: &SandboxConfig) -> Result<Self, SandboxError> {
        if !cfg!(target_os = "linux") {
            return refuse("it needs Linux; run stackbout in a Linux virtual machine");
        }
        let Some(bubblewrap) = find_on_path("bwrap") else {
            return refuse("there is no `bwrap` on PATH; install the package bubblewrap");
        };
        require_counting_by_namespace()?;
        let mut shared: Vec<_> = std::env::split_paths(&config.sandbox_read).collect();
        shared.retain(|path| !path.as_os_str().is_empty());
        if let Some(missing) = shared.iter().find(|path| !path.exists()) {
            return refuse(format!(
                "`sandbox_read` names {}, which is not there",
                missing.display()
            ));
        }
        let installations = Installations::of_this_user();
        let sandbox = Self { bubblewrap, limits: Limits::of(config), shared, installations };

        let words = vec!["/bin/sh".to_owned()];
        let mut trial = Command { words, stderr: Stderr::Hide, folder: None, confinement: None };
        trial.confinement = Some(sandbox.confine(&trial, &[])?.0);
        match crate::process::start(&trial) {
            Ok(_) => Ok(sandbox),
            Err(error) => {
                let error = error.to_string();
                let cause = error.split_once("`: ").map_or(&*error, |(_, cause)| cause);
                refuse(format!(
                    "{}. It needs bubblewrap 0.8 or later, and user namespaces, which containers \
                    and some systems forbid; see docs/sandbox.md",
                    cause.split("; ").next().unwrap_or(cause).trim_end_matches('.')
                ))
            }
        }
    }

    /// Hides `private` from the command. Also gives a note if it sees less than its whole folder.
    pub(crate) fn confine(
        &self,
        command: &Command,
        private: &[PathBuf],
    ) -> Result<(Arc<Confinement>, Option<String>), SandboxError> {
        let own = OwnFiles::of(command);
        let mut layout = Layout::new(private, own.as_ref().map(|it| &*it.folder), is_root());
        self.installations.show_system(&mut layout);
        for path in &self.shared {
            layout.show(path);
        }
        let mut words = command.words.clone();
        words[0] = self.installations.show_program(command, &mut layout);
        let note = match own {
            Some(own) => own.show(command, &mut layout)?,
            None => None,
        };
        let working_folder = resolve(&command.path("."));
        layout.add_empty_folder(&working_folder);

        let mut arguments = self.isolation();
        arguments.extend(layout.arguments(self.limits.scratch));
        arguments.extend(["--chdir".into(), working_folder.into()]);
        let (bubblewrap, limits) = (self.bubblewrap.clone(), self.limits);
        Ok((Arc::new(Confinement { bubblewrap, arguments, words, limits }), note))
    }

    /// bubblewrap's arguments for all but files.
    fn isolation(&self) -> Vec<OsString> {
        let namespaces = "--unshare-pid --unshare-net --unshare-ipc --unshare-uts \
            --unshare-cgroup-try --hostname sandbox --as-pid-1 --new-session";
        let user = match is_root() {
            // For the supervisor, which runs the program as `nobody`, and pauses and measures it.
            true => {
                "--cap-drop ALL --cap-add CAP_SETUID --cap-add CAP_SETGID --cap-add CAP_KILL \
                --cap-add CAP_SYS_PTRACE"
            }
            false => "--unshare-user",
        };
        let words = namespaces.split_whitespace().chain(user.split_whitespace());
        let mut arguments: Vec<_> = words.map(OsString::from).collect();
        let folders = self.installations.python_folder().into_iter();
        let path = std::env::join_paths(folders.chain(SYSTEM_PATH.map(Path::new)));
        let environment = [
            ("HOME", SCRATCH),
            ("TMPDIR", SCRATCH),
            ("USER", "bot"),
            ("LANG", "C.UTF-8"),
            // Numerical libraries would start a thread for each core, which on a large machine is
            // over the limit.
            ("OMP_NUM_THREADS", "1"),
        ];
        let environment = environment.map(|(name, value)| (name, OsString::from(value)));
        for (name, value) in environment.into_iter().chain([("PATH", path.unwrap_or_default())]) {
            arguments.extend(["--setenv".into(), name.into(), value]);
        }
        arguments
    }
}

/// Before Linux 5.14 a limit on processes counts all of a user's, in a sandbox or not.
fn require_counting_by_namespace() -> Result<(), SandboxError> {
    let release = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
    let version: Vec<u32> = release.split('.').take(2).filter_map(|it| it.parse().ok()).collect();
    match version[..] {
        [major, minor] if (major, minor) < (5, 14) => {
            refuse(format!("it needs Linux 5.14 or later, and this is {major}.{minor}"))
        }
        _ => Ok(()),
    }
}

/// What belongs to one program.
pub(crate) struct OwnFiles {
    /// With all links resolved.
    pub(crate) folder: PathBuf,
    /// Unless it is an entry, which is its whole folder. A link is not followed.
    pub(crate) script: Option<PathBuf>,
}

impl OwnFiles {
    /// Nothing for an installed program that is given no file.
    pub(crate) fn of(command: &Command) -> Option<Self> {
        if let Some(folder) = &command.folder {
            return Some(Self { folder: resolve(folder), script: None });
        }
        let program = Path::new(&command.words[0]);
        let script = if command.words[0].contains('/') && !installation::is_installed(program) {
            program
        } else {
            let files = command.words[1..].iter().map(Path::new);
            // As in `timeout 60 /usr/bin/python3 bot.py`.
            files.filter(|file| !installation::is_installed(file)).find(|file| file.is_file())?
        };
        let folder = resolve(script.parent()?);
        Some(Self { script: Some(folder.join(script.file_name()?)), folder })
    }

    fn show(&self, command: &Command, layout: &mut Layout) -> Result<Option<String>, SandboxError> {
        let named: Vec<_> = command.words.iter().map(|word| command.path(word)).collect();
        let mut note = None;
        if self.script.is_some() && layout.is_shared(&self.folder) {
            for path in &named {
                let target = resolve(path);
                if target.starts_with(&self.folder) && target.is_file() && !layout.hides(&target) {
                    layout.show(path);
                }
            }
            note = Some(format!(
                "sees only the files that its command names, because {} is not its own; give it a \
                folder to itself if it needs more",
                self.folder.display()
            ));
        } else {
            if self.script.is_some() {
                layout.hide_results_in(&self.folder);
            }
            layout.show_without_following(&self.folder);
            installation::show_environments_in(&self.folder, layout);
        }
        // The way to the script may lead through links to folders.
        for path in named.iter().filter_map(|path| path.parent()) {
            if resolve(path).starts_with(&self.folder) {
                layout.add_way_to(path);
            }
        }
        self.script.as_deref().map_or(Ok(()), |script| layout.require_readable(script))?;
        Ok(note)
    }
}
