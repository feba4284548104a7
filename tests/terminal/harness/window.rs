use std::io::Write;
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use portable_pty::{CommandBuilder, MasterPty, PtySize, native_pty_system};

use super::chunks;
use super::home::{BINARY, FOLDERS, Home};

/// Nothing here takes nearly so long; it only keeps a fault from hanging the tests.
const PATIENCE: Duration = Duration::from_secs(60);

/// The program in a terminal of 80x24 that, like many, answers no queries.
pub(crate) struct Window {
    pub(crate) child: Box<dyn portable_pty::Child + Send + Sync>,
    pty: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
    pub(crate) bytes: Vec<u8>,
    modes_before: String,
    pub(crate) home: Home,
}

impl Window {
    pub(crate) fn play(options: &str) -> Self {
        Self::play_as("ada", options, &[])
    }

    pub(crate) fn play_as(name: &str, options: &str, variables: &[(&str, &str)]) -> Self {
        Self::open(&Home::new(), &format!("play --name {name} {options}"), variables)
    }

    pub(crate) fn open(home: &Home, arguments: &str, variables: &[(&str, &str)]) -> Self {
        Self::run(BINARY, home, arguments, variables)
    }

    /// A shell with job control, in which `$GAME` is the program.
    pub(crate) fn shell() -> Self {
        let mut shell =
            Self::run("sh", &Home::new(), "-i", &[("GAME", BINARY), ("PS1", "ready> ")]);
        shell.wait_for("ready>");
        shell
    }

    fn run(program: &str, home: &Home, arguments: &str, variables: &[(&str, &str)]) -> Self {
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let modes_before = format!("{:?}", pair.master.get_termios().unwrap());
        let mut command = CommandBuilder::new(program);
        command.args(arguments.split_whitespace());
        command.cwd(home.path());
        FOLDERS.iter().for_each(|name| command.env(name, home.path()));
        ["NO_COLOR", "COLORTERM"].iter().for_each(|name| command.env_remove(name));
        variables.iter().for_each(|(name, value)| command.env(name, value));
        let child = pair.slave.spawn_command(command).unwrap();

        let (sender, output) = mpsc::channel();
        let reader = pair.master.try_clone_reader().unwrap();
        thread::spawn(move || chunks(reader).try_for_each(|chunk| sender.send(chunk)));
        let (keys, emulator) = (pair.master.take_writer().unwrap(), vt100::Parser::new(24, 80, 0));
        Self {
            child,
            pty: pair.master,
            keys,
            output,
            emulator,
            bytes: Vec::new(),
            modes_before,
            home: home.clone(),
        }
    }

    pub(crate) fn send(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).unwrap();
    }

    pub(crate) fn resize(&mut self, cols: u16, rows: u16) {
        self.emulator.screen_mut().set_size(rows, cols);
        self.pty.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
    }

    pub(crate) fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.process_id().unwrap());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Sends a signal to the job that has the terminal.
    pub(crate) fn signal_job(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.pty.process_group_leader().unwrap());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub(crate) fn text(&self) -> String {
        self.emulator.screen().rows(0, u16::MAX).collect::<Vec<_>>().join("\n")
    }

    /// Takes the next output, unless the program has ended or `until` has passed.
    pub(crate) fn read(&mut self, until: Instant) -> bool {
        let left = until.checked_duration_since(Instant::now());
        let Some(chunk) = left.and_then(|it| self.output.recv_timeout(it).ok()) else {
            return false;
        };
        self.emulator.process(&chunk);
        self.bytes.extend(chunk);
        true
    }

    #[track_caller]
    pub(crate) fn wait_until(&mut self, what: &str, shows: impl Fn(&str) -> bool) {
        let until = Instant::now() + PATIENCE;
        while !shows(&self.text()) {
            assert!(self.read(until), "never saw {what} in\n{}", self.text());
        }
    }

    /// The text may be wrapped inside a panel.
    #[track_caller]
    pub(crate) fn wait_for(&mut self, text: &str) {
        self.wait_until(text, |screen| screen.contains(text) || unwrapped(screen).contains(text));
    }

    /// Waits until the person has a piece to steer.
    #[track_caller]
    pub(crate) fn wait_for_piece(&mut self) {
        self.wait_until("a ghost", |screen| screen.contains("::::") || screen.contains("░░░░"));
    }

    /// Waits for the program to end, checks that the terminal is as it was, and gives the status.
    #[track_caller]
    pub(crate) fn finish(&mut self) -> u32 {
        let until = Instant::now() + PATIENCE;
        while self.read(until) {}
        assert!(Instant::now() < until, "the program did not end:\n{}", self.text());
        let output = String::from_utf8_lossy(&self.bytes);
        let enter_push_pop_leave = ["\x1b[?1049h", "\x1b[>31u", "\x1b[<1u", "\x1b[?1049l"];
        assert_eq!(enter_push_pop_leave.map(|code| output.matches(code).count()), [1; 4]);
        assert!(enter_push_pop_leave.map(|code| output.find(code)).is_sorted());
        assert!(
            output.rfind("\x1b[?1004l") > output.rfind("\x1b[?1004h"),
            "focus is still reported"
        );
        assert!(!self.emulator.screen().hide_cursor());
        assert_eq!(format!("{:?}", self.pty.get_termios().unwrap()), self.modes_before);
        self.child.wait().unwrap().exit_code()
    }
}

/// The rows of a panel as one line.
fn unwrapped(screen: &str) -> String {
    let rows = screen.lines().filter_map(|row| row.split(['│', '|']).nth(1));
    rows.map(str::trim).collect::<Vec<_>>().join(" ")
}

impl Drop for Window {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}
