//! `stackbout play` in a real pseudo-terminal, read back through a terminal emulator.

#![cfg(test)]
// Windows rewrites what a program prints to its pseudo-console, and has no signals or termios.
#![cfg(unix)]

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use portable_pty::{CommandBuilder, MasterPty, PtySize, native_pty_system};
use tempfile::TempDir;

const BINARY: &str = env!("CARGO_BIN_EXE_stackbout");
/// Nothing here takes nearly so long; it only keeps a fault from hanging the tests.
const PATIENCE: Duration = Duration::from_secs(60);

const LEFT: &str = "\x1b[D";
const RIGHT: &str = "\x1b[C";
/// Every piece is an O that stays where it is put.
const STILL: &str = "--pieces O --gravity off";
/// Boards read as text.
const PLAIN: &str = "--ascii --colours none";
const FOLDERS: [&str; 3] = ["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"];

fn command(home: &TempDir, arguments: &str) -> Command {
    let mut command = Command::new(BINARY);
    command.args(arguments.split_whitespace()).current_dir(home.path()).stdin(Stdio::null());
    command.envs(FOLDERS.map(|name| (name, home.path())));
    command
}

/// A process without a terminal, which ends with the test.
struct Background {
    child: Child,
    _home: TempDir,
}

impl Background {
    fn start(arguments: &str) -> Self {
        let home = TempDir::new().unwrap();
        let child = command(&home, arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        Self { child: child.unwrap(), _home: home }
    }

    /// A server, and its address.
    fn server(options: &str) -> (Self, String) {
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

/// `stackbout play` in a terminal of 80x24 that, like many, answers no queries.
struct Window {
    child: Box<dyn portable_pty::Child + Send + Sync>,
    pty: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    emulator: vt100::Parser,
    bytes: Vec<u8>,
    modes_before: String,
    home: TempDir,
}

impl Window {
    fn play(options: &str) -> Self {
        Self::play_as("ada", options, &[])
    }

    fn play_as(name: &str, options: &str, variables: &[(&str, &str)]) -> Self {
        let home = TempDir::new().unwrap();
        let pair = native_pty_system().openpty(PtySize::default()).unwrap();
        let modes_before = format!("{:?}", pair.master.get_termios().unwrap());
        let mut command = CommandBuilder::new(BINARY);
        command.args(["play", "--name", name].into_iter().chain(options.split_whitespace()));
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
            home,
        }
    }

    fn send(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).unwrap();
    }

    fn resize(&mut self, cols: u16, rows: u16) {
        self.emulator.screen_mut().set_size(rows, cols);
        self.pty.resize(PtySize { rows, cols, ..PtySize::default() }).unwrap();
    }

    fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.process_id().unwrap());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    fn text(&self) -> String {
        self.emulator.screen().rows(0, u16::MAX).collect::<Vec<_>>().join("\n")
    }

    /// Takes the next output, unless the program has ended or `until` has passed.
    fn read(&mut self, until: Instant) -> bool {
        let left = until.checked_duration_since(Instant::now());
        let Some(chunk) = left.and_then(|it| self.output.recv_timeout(it).ok()) else {
            return false;
        };
        self.emulator.process(&chunk);
        self.bytes.extend(chunk);
        true
    }

    #[track_caller]
    fn wait_until(&mut self, what: &str, shows: impl Fn(&str) -> bool) {
        let until = Instant::now() + PATIENCE;
        while !shows(&self.text()) {
            assert!(self.read(until), "never saw {what} in\n{}", self.text());
        }
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) {
        self.wait_until(text, |screen| screen.contains(text));
    }

    /// Waits until the person has a piece to steer.
    #[track_caller]
    fn wait_for_piece(&mut self) {
        self.wait_until("a ghost", |screen| screen.contains("::::") || screen.contains("░░░░"));
    }

    /// Waits for the program to end, checks that the terminal is as it was, and gives the status.
    #[track_caller]
    fn finish(&mut self) -> u32 {
        let until = Instant::now() + PATIENCE;
        while self.read(until) {}
        assert!(Instant::now() < until, "the program did not end:\n{}", self.text());
        let output = String::from_utf8_lossy(&self.bytes);
        let enter_push_pop_leave = ["\x1b[?1049h", "\x1b[>15u", "\x1b[<1u", "\x1b[?1049l"];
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

    /// How many placements the folder `games` holds.
    fn recorded_placements(&self) -> usize {
        let export = command(&self.home, "export games").output().unwrap();
        assert!(export.status.success() && export.stderr.is_empty(), "{export:?}");
        export.stdout.lines().count()
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        if let Ok(None) = self.child.try_wait() {
            let _ = self.child.kill();
            let _ = self.child.wait();
        }
    }
}

fn chunks(mut reader: impl Read) -> impl Iterator<Item = Vec<u8>> {
    let mut buffer = vec![0; 1 << 16];
    std::iter::from_fn(move || {
        let length = reader.read(&mut buffer).ok().filter(|length| *length > 0)?;
        Some(buffer[..length].to_vec())
    })
}

/// A relay to a server, which delays each direction. Gives its address and its connections.
fn relay(server: &str, delay: Duration) -> (String, Receiver<TcpStream>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, server) = (listener.local_addr().unwrap().to_string(), server.to_owned());
    let carry = move |from: &TcpStream, to: &TcpStream| {
        let (from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
        to.set_nodelay(true).unwrap();
        let (sender, delayed) = mpsc::channel();
        thread::spawn(move || chunks(from).try_for_each(|it| sender.send((Instant::now(), it))));
        thread::spawn(move || {
            for (sent, chunk) in delayed {
                thread::sleep(delay.saturating_sub(sent.elapsed()));
                let _ = to.write_all(&chunk);
            }
            let _ = to.shutdown(Shutdown::Both);
        });
    };
    let (sender, connections) = mpsc::channel();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let Ok(server) = TcpStream::connect(&server) else { return };
            carry(&client, &server);
            carry(&server, &client);
            let _ = sender.send(client);
        }
    });
    (address, connections)
}

#[test]
fn without_a_terminal_there_is_a_plain_message() {
    let output = command(&TempDir::new().unwrap(), "play").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.contains("needs a terminal") && !message.contains('\x1b'), "{message}");
    assert!(!output.status.success() && output.stdout.is_empty());
}

#[test]
fn every_way_out_restores_the_terminal_and_saves_the_game() {
    let ways: [fn(&mut Window); 7] = [
        |window| window.send("q"),
        |window| window.send("\x1b"),
        |window| window.send("\x03"),
        // Ctrl-C as a terminal that reports releases sends it.
        |window| window.send("\x1b[99;5u"),
        |window| window.signal("TERM"),
        |window| window.signal("HUP"),
        |window| window.signal("INT"),
    ];
    for way in ways {
        let mut window = Window::play(&format!("{STILL} {PLAIN} --record games"));
        window.wait_for_piece();
        window.send(&format!(" {LEFT}{LEFT} "));
        window.wait_for("| . .O O O O  . . . .|");
        way(&mut window);
        assert_eq!((window.finish(), window.recorded_placements()), (0, 2));
    }
}

#[test]
fn a_lost_server_restores_the_terminal_and_is_named() {
    let (server, address) = Background::server("--players 1 --grace 0.3");
    let mut window = Window::play(&format!("--connect {address}"));
    window.wait_for("Press enter when you are ready");
    window.send("\r");
    window.wait_for_piece();
    drop(server);
    assert_eq!(window.finish(), 1);
    window.wait_for("lost the connection to");
}

#[test]
fn a_match_against_a_bot_has_a_pause_a_result_and_a_rematch() {
    let mut window = Window::play(&format!("{STILL} {PLAIN} --vs dellacherie --height 8"));
    window.wait_for_piece();
    window.send("p");
    window.wait_until("a pause", |it| it.contains("Paused") && it.contains("p resume  i info  q quit"));
    // Neither key acts, now or later.
    window.send(&format!("{LEFT} "));
    window.send("p");
    window.wait_for("p pause");
    window.wait_for("| . . . .:::: . . . .|");
    window.send(&" ".repeat(5));
    window.wait_for("dellacherie wins");
    window.wait_for("Press enter to play again");
    window.send("r");
    window.wait_until("a new match", |screen| !screen.contains("wins"));
    window.wait_for_piece();
    window.send("q");
    assert_eq!(window.finish(), 0);
    window.wait_for("ada topped out");
}

#[test]
fn with_releases_a_held_key_shifts_through_a_turn_and_a_held_drop_drops_once() {
    let mut window = Window::play(&format!("{STILL} {PLAIN} --record games"));
    window.wait_for_piece();
    // Enter comes up, left goes down, and x goes down and comes up.
    window.send("\x1b[13;1:3u\x1b[D\x1b[120u\x1b[120;1:3u");
    window.wait_for("|:::: . . . . . . . .|");
    // Right goes down and comes up, and left is still held.
    window.send("\x1b[C\x1b[1;1:3C");
    // Space goes down, repeats twice and comes up. Then left comes up and right goes down.
    window.send("\x1b[32u\x1b[32;1:2u\x1b[32;1:2u\x1b[32;1:3u\x1b[1;1:3D\x1b[C");
    window.wait_for(" . . . . .::::|");
    window.send("q");
    assert_eq!((window.finish(), window.recorded_placements()), (0, 1));
}

#[test]
fn keys_can_be_rebound_and_the_screen_shows_them() {
    let mut window = Window::play(&format!("{STILL} {PLAIN} --key-left a --key-hard-drop w"));
    window.wait_for("a/right move");
    window.send(&format!("{LEFT}{LEFT} aw"));
    window.wait_for("| . . .O O  . . . . .|");
}

#[test]
fn eight_boards_follow_the_size_of_the_window() {
    let mut window = Window::play(&"--vs fahey ".repeat(7));
    let shows_all = |screen: &str| screen.matches("fahey").count() == 7 && screen.contains("ada");
    window.wait_for_piece();
    window.wait_until("eight boards", shows_all);
    window.resize(30, 8);
    window.wait_for("has 30x8");
    window.wait_for("needs ");
    window.resize(120, 40);
    window.wait_until("seven boards with rates", |it| {
        shows_all(it) && it.matches("ppm").count() == 7
    });
    window.wait_for("Paused");
}

#[test]
fn the_environment_chooses_the_colours() {
    let cases = [
        ("COLORTERM", "truecolor", [true, false]),
        ("TERM", "screen", [false, true]),
        ("NO_COLOR", "1", [false, false]),
    ];
    for (name, value, expected) in cases {
        let mut window = Window::play_as("ada", "", &[(name, value)]);
        window.wait_for_piece();
        let output = String::from_utf8_lossy(&window.bytes);
        assert_eq!(["38;2;", "38;5;"].map(|code| output.contains(code)), expected, "{name}");
    }
}

#[test]
fn two_people_see_who_is_waited_for_and_the_result_outlasts_the_server() {
    let (mut server, address) = Background::server(&format!("{STILL} --height 2 --matches 1"));
    let join = |name| Window::play_as(name, &format!("{PLAIN} --connect {address}"), &[]);
    let mut windows = ["ada", "bob"].map(join);
    for window in &mut windows {
        window.wait_for("Press enter");
        window.send("\r");
    }
    let [ada, bob] = &mut windows;
    ada.wait_for_piece();
    ada.send(" ");
    ada.wait_for("waiting for");
    bob.wait_for_piece();
    bob.send("q");
    assert_eq!(bob.finish(), 0);
    assert!(server.child.wait().unwrap().success());
    ada.wait_for("The server has closed");
    ada.wait_for("You win");
    ada.send("k");
    assert_eq!(ada.finish(), 0);
}

#[test]
fn play_goes_on_after_the_connection_is_cut() {
    let (_server, address) = Background::server(&format!("{STILL} --players 1 --turn-time 0"));
    let (address, connections) = relay(&address, Duration::from_millis(30));
    let mut window = Window::play(&format!("{PLAIN} --connect {address}"));
    window.wait_for("Press enter");
    window.send("\r");
    window.wait_for_piece();
    // The second piece moves only once the server has answered the first.
    window.send(&format!(" {LEFT}{LEFT}"));
    window.wait_for("| . .::::O O  . . . .|");
    connections.recv().unwrap().shutdown(Shutdown::Both).unwrap();
    window.wait_for("| . . . .:::: . . . .|");
    window.send(&format!("{RIGHT}{RIGHT} {LEFT}{LEFT}"));
    window.wait_for("| . .::::O O O O  . .|");
}

/// The figures in docs/playing.md.
#[test]
#[ignore = "a measurement, which takes about two minutes"]
#[cfg(target_os = "linux")]
fn measure_latency_and_load() {
    fn settle(window: &mut Window, time: Duration) {
        let until = Instant::now() + time;
        while window.read(until) {}
    }

    /// From writing a key to reading a screen on which the falling piece has changed.
    fn latency(window: &mut Window, keys: &[&str], count: usize, pause: u64) -> String {
        let ghost = |text: String| text.find('░').map(|at| text[..at].chars().count());
        let mut time = |key: &&str| {
            settle(window, Duration::from_millis(pause));
            let (before, start) = (ghost(window.text()), Instant::now());
            window.send(key);
            window.wait_until("a change", |it| {
                ghost(it.to_owned()).is_some_and(|at| Some(at) != before)
            });
            start.elapsed()
        };
        let mut times: Vec<_> = keys.iter().cycle().take(count).map(&mut time).collect();
        times.sort();
        format!("median {:.1?}, p99 {:.1?} of {count}", times[count / 2], times[count * 99 / 100])
    }

    fn load(window: &mut Window) -> String {
        let tasks = format!("/proc/{}/task", window.child.process_id().unwrap());
        let nanoseconds = || -> f64 {
            let read =
                |task: std::fs::DirEntry| std::fs::read_to_string(task.path().join("schedstat"));
            let stats = std::fs::read_dir(&tasks).unwrap().flatten().flat_map(read);
            stats.map(|stat| stat.split(' ').next().unwrap().parse::<f64>().unwrap()).sum()
        };
        let before = nanoseconds();
        settle(window, Duration::from_secs(10));
        format!("{:.2}% of a core", (nanoseconds() - before) / 1e8)
    }

    let mut local = Window::play(&"--vs fahey ".repeat(7));
    local.wait_for_piece();
    println!("eight seats, a piece falling: {}", load(&mut local));
    local.send("p");
    println!("eight seats, paused: {}", load(&mut local));
    let mut local = Window::play(&format!("{STILL} {}", "--vs fahey ".repeat(7)));
    local.wait_for_piece();
    println!("eight seats, shifts: {}", latency(&mut local, &[LEFT, RIGHT], 1000, 10));

    let rules = format!("{STILL} --players 1 --turn-time 0 --pace free --width 4");
    let (_server, address) = Background::server(&rules);
    let (address, _) = relay(&address, Duration::from_millis(75));
    let mut far = Window::play(&format!("--connect {address}"));
    far.wait_for("Press enter");
    far.send("\r");
    far.wait_for_piece();
    println!("150 ms away, shifts: {}", latency(&mut far, &[LEFT, RIGHT], 1000, 10));
    // Each drop is timed up to the next piece's shift, which shows that piece to be there.
    far.send(LEFT);
    let drops = [format!(" {RIGHT}"), format!(" {LEFT}")];
    println!("150 ms away, next piece: {}", latency(&mut far, &[&drops[0], &drops[1]], 300, 200));
}
