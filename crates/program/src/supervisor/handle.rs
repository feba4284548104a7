//! Our end of a supervisor.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::net::Shutdown;
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Child, ExitStatus};

use stackbout_bots::BotError;

use super::{ARGUMENT, Report, Task, order, sys};
use crate::command::Command;
use crate::process::{Exit, Pipes, Process};
use crate::sandbox::Limit;

/// Our binary, even if its file has been replaced since we started.
const OWN_BINARY: &str = "/proc/self/exe";

#[derive(Debug)]
pub(crate) struct Supervised {
    /// The supervisor, or bubblewrap around it.
    child: Child,
    socket: BufReader<UnixStream>,
    is_confined: bool,
    exit: Option<Exit>,
}

impl Supervised {
    pub(crate) fn start(command: &Command) -> Result<(Self, Pipes), BotError> {
        let (mut supervised, pipes) = Self::spawn(command).map_err(|error| match error.kind() {
            // The command's own words are to blame.
            io::ErrorKind::InvalidInput | io::ErrorKind::ArgumentListTooLong => {
                command.cannot_run(&error)
            }
            _ => command.host_failed(&error),
        })?;
        match supervised.read_report() {
            Some(Report::Started) => Ok((supervised, pipes)),
            Some(Report::CannotRun(code)) => {
                Err(command.cannot_run(&io::Error::from_raw_os_error(code)))
            }
            _ => {
                drop(supervised);
                let said = io::read_to_string(pipes.errors).unwrap_or_default();
                let cause = said.lines().next().unwrap_or("its supervisor was ended");
                Err(command.host_failed(&io::Error::other(stackbout_record::printable(cause))))
            }
        }
    }

    fn spawn(wanted: &Command) -> io::Result<(Self, Pipes)> {
        let (ours, theirs) = UnixStream::pair()?;
        let mut inherited = vec![theirs.as_raw_fd()];
        let binary;
        let (mut command, words) = match &wanted.confinement {
            Some(confinement) => {
                // Run through a descriptor, our binary need not be visible in the sandbox.
                binary = File::open(OWN_BINARY)?;
                inherited.push(binary.as_raw_fd());
                let mut bubblewrap = confinement.bubblewrap();
                bubblewrap.arg(format!("/proc/self/fd/{}", binary.as_raw_fd()));
                (bubblewrap, &confinement.words)
            }
            None => {
                let mut supervisor = process::Command::new(OWN_BINARY);
                supervisor.arg0("supervisor");
                if let Some(folder) = &wanted.folder {
                    supervisor.current_dir(folder);
                }
                (supervisor, &wanted.words)
            }
        };
        let limits = wanted.confinement.as_ref().map(|confinement| confinement.limits);
        let task = serde_json::to_string(&Task { socket: theirs.as_raw_fd(), limits })?;
        // In a group of its own it gets no Ctrl-C, and so lives to clean up.
        command.args([ARGUMENT, &task]).args(words).process_group(0);
        sys::pass_on(&mut command, inherited);
        Pipes::request(&mut command);
        let (child, socket) = (command.spawn()?, BufReader::new(ours));
        let mut supervised = Self { child, socket, is_confined: limits.is_some(), exit: None };
        let pipes = Pipes::of(&mut supervised.child)?;
        Ok((supervised, pipes))
    }

    fn send(&mut self, order: u8) {
        // A supervisor that has gone has left its report.
        let _ = self.socket.get_mut().write_all(&[order]);
    }

    /// Waits for the next report, and notes if it or its absence tells of the program's end.
    fn read_report(&mut self) -> Option<Report> {
        let mut line = String::new();
        let _ = self.socket.read_line(&mut line);
        let report = serde_json::from_str(&line).ok();
        self.exit = match report {
            Some(Report::Exited(status)) => Some(Exit::Status(ExitStatus::from_raw(status))),
            Some(Report::OverLimit(limit)) => Some(Exit::OverLimit(limit)),
            Some(_) => None,
            None => Some(Exit::Interrupted),
        };
        report
    }
}

impl Process for Supervised {
    fn exit(&mut self) -> Option<Exit> {
        if self.exit.is_none()
            && (!self.socket.buffer().is_empty() || sys::is_readable(self.socket.get_ref()))
        {
            self.read_report();
        }
        self.exit
    }

    fn check_limits(&mut self) -> Option<Limit> {
        if self.is_confined && self.exit.is_none() {
            self.send(order::CHECK);
            self.read_report();
        }
        match self.exit {
            Some(Exit::OverLimit(limit)) => Some(limit),
            _ => None,
        }
    }

    fn set_paused(&mut self, paused: bool) -> bool {
        self.send(if paused { order::PAUSE } else { order::RESUME });
        true
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        let _ = self.socket.get_ref().shutdown(Shutdown::Both);
        let _ = self.child.wait();
    }
}
