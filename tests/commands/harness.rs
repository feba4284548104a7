use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Nothing here takes nearly so long; it only keeps a fault from hanging the tests.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub(crate) fn wait_until(what: &str, mut happened: impl FnMut() -> bool) {
    let give_up = Instant::now() + PATIENCE;
    while !happened() {
        assert!(Instant::now() < give_up, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(5));
    }
}

/// A new user's empty home, which is also the working folder.
pub(crate) struct Home(TempDir);

impl Home {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), bytes).unwrap();
    }

    /// Copies a file of the repository here, under its last name.
    pub(crate) fn copy(&self, path: &str) {
        self.write(path.rsplit('/').next().unwrap(), std::fs::read(repository(path)).unwrap());
    }

    pub(crate) fn files_in(&self, folder: &str) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        files.sort();
        files
    }

    pub(crate) fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("HOME", self.0.path());
        command
            .env("XDG_DATA_HOME", self.path("data"))
            .env("XDG_CONFIG_HOME", self.path("settings"));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// `stackbout` with these arguments, split as a shell would.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_stackbout"));
        command.args(shell_words::split(arguments).unwrap());
        command
    }

    pub(crate) fn start(&self, arguments: &str) -> Running {
        Running::of(&mut self.command(arguments))
    }

    /// Standard output of a command that must succeed.
    pub(crate) fn ok(&self, arguments: &str) -> String {
        self.start(arguments).succeeds()
    }

    pub(crate) fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    /// Standard error of a command that must end with `status`.
    pub(crate) fn fails(&self, status: i32, arguments: &str) -> String {
        let ended = self.start(arguments).wait();
        assert_eq!(ended.status, Some(status), "`{arguments}` said: {}", ended.stderr);
        ended.stderr
    }

    /// A server on a free port of loopback that records in `games`, and its address.
    pub(crate) fn serve(&self, arguments: &str) -> (Running, String) {
        self.start(&format!("serve --listen 127.0.0.1:0 --record games {arguments}")).listening()
    }
}

/// A process, which is killed if the test ends first.
pub(crate) struct Running {
    pub(crate) child: Child,
    stderr: Option<JoinHandle<String>>,
}

pub(crate) struct Ended {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

fn collect(pipe: Option<impl Read + Send + 'static>) -> JoinHandle<String> {
    thread::spawn(|| pipe.map(|pipe| std::io::read_to_string(pipe).unwrap()).unwrap_or_default())
}

impl Running {
    pub(crate) fn of(command: &mut Command) -> Self {
        let mut child = command.spawn().unwrap();
        Self { stderr: Some(collect(child.stderr.take())), child }
    }

    /// Reads a server's first line.
    pub(crate) fn listening(mut self) -> (Self, String) {
        let mut line = String::new();
        BufReader::new(self.child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        match line.trim_end().strip_prefix("listening on ") {
            Some(address) => (self, address.to_owned()),
            None => panic!("the server said: {}", self.wait().stderr),
        }
    }

    #[cfg(unix)]
    pub(crate) fn signal(&self, name: &str) {
        let sent =
            Command::new("sh").arg("-c").arg(format!("kill -{name} {}", self.child.id())).status();
        assert!(sent.unwrap().success());
    }

    pub(crate) fn wait(mut self) -> Ended {
        let stdout = collect(self.child.stdout.take());
        wait_until("a process ended", || self.child.try_wait().unwrap().is_some());
        let (status, stderr) =
            (self.child.wait().unwrap().code(), self.stderr.take().unwrap().join().unwrap());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Ended { status, stdout: stdout.join().unwrap(), stderr }
    }

    pub(crate) fn succeeds(self) -> String {
        let ended = self.wait();
        assert_eq!(ended.status, Some(0), "{}", ended.stderr);
        ended.stdout
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// A client that speaks JSON Lines, as one in any language would.
pub(crate) struct Lines(pub(crate) BufReader<TcpStream>);

impl Lines {
    pub(crate) fn connect(address: &str) -> Self {
        let stream = TcpStream::connect(address).unwrap();
        stream.set_nodelay(true).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        Self(BufReader::new(stream))
    }

    pub(crate) fn join(address: &str, name: &str) -> Self {
        let mut client = Self::connect(address);
        client.send(json!({"type": "join", "name": name}));
        client.expect("welcome");
        client
    }

    pub(crate) fn send(&mut self, line: impl std::fmt::Display) {
        self.0.get_mut().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// The next message, unless the server has hung up.
    pub(crate) fn read(&mut self) -> Option<Value> {
        let mut line = String::new();
        self.0.read_line(&mut line).unwrap();
        (!line.is_empty()).then(|| serde_json::from_str(&line).unwrap())
    }

    /// The next message of this type. No `error` may come before it.
    pub(crate) fn expect(&mut self, kind: &str) -> Value {
        loop {
            let message = self.read().unwrap_or_else(|| panic!("no `{kind}` came"));
            if message["type"] == kind {
                return message;
            }
            assert_ne!(message["type"], "error", "{message}");
        }
    }

    /// Answers a turn with the move that lies lowest.
    pub(crate) fn answer(&mut self, turn: &Value) {
        let height = |cells: &&Value| {
            cells.as_array().unwrap().iter().map(|it| it[1].as_u64().unwrap()).sum::<u64>()
        };
        let lowest = turn["moves"].as_array().unwrap().iter().min_by_key(height).unwrap();
        self.send(json!({"type": "place", "turn": turn["turn"], "cells": lowest}));
    }

    /// Answers every turn, and returns the result.
    pub(crate) fn play_on(&mut self) -> Value {
        loop {
            let message = self.read().expect("a result");
            match message["type"].as_str().unwrap() {
                "turn" => self.answer(&message),
                "result" => return message,
                kind => assert_ne!(kind, "error", "{message}"),
            }
        }
    }
}

/// The named player's line in a `result` or in a tournament's standings.
pub(crate) fn standing<'a>(result: &'a Value, name: &str) -> &'a Value {
    result["standings"].as_array().unwrap().iter().find(|line| line["name"] == name).unwrap()
}

#[track_caller]
pub(crate) fn assert_says(text: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| text.contains(part)), "expected {parts:?} in: {text}");
}
