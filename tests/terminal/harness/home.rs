//! A folder that stands for a person's home, and programs that run there without a terminal.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::rc::Rc;

use tempfile::TempDir;

pub(super) const BINARY: &str = env!("CARGO_BIN_EXE_stackbout");
pub(super) const FOLDERS: [&str; 3] = ["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];

/// Also the working folder, and the data folder on every system.
#[derive(Clone)]
pub(crate) struct Home(Rc<TempDir>);

impl Home {
    pub(crate) fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let settings = "stackbout = 1\n[general]\nname = 'ada'\ndata = '.'\n";
        std::fs::write(folder.path().join("config.toml"), settings).unwrap();
        Self(Rc::new(folder))
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments.split_whitespace()).current_dir(self.path()).stdin(Stdio::null());
        command.envs(FOLDERS.map(|name| (name, self.path())));
        command
    }

    /// How many placements the person's own recordings hold.
    pub(crate) fn recorded_placements(&self) -> usize {
        let export = self.command("export my-games").output().unwrap();
        assert!(export.status.success() && export.stderr.is_empty(), "{export:?}");
        export.stdout.lines().count()
    }
}

/// A process without a terminal, which ends with the test.
pub(crate) struct Background {
    pub(crate) child: Child,
    _home: Home,
}

impl Background {
    pub(crate) fn start(arguments: &str) -> Self {
        let home = Home::new();
        let child = home.command(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        Self { child: child.unwrap(), _home: home }
    }

    /// A server, and its address.
    pub(crate) fn server(options: &str) -> (Self, String) {
        let mut server =
            Self::start(&format!("serve --listen 127.0.0.1:0 --countdown 0 {options}"));
        let mut line = String::new();
        BufReader::new(server.child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        (server, line.trim().strip_prefix("listening on ").unwrap().to_owned())
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
