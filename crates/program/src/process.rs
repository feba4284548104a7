//! A running program, whatever ends it with all that it started.

use std::fmt;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, ExitCode, ExitStatus, Stdio};

use stackbout_bots::BotError;

use crate::command::Command;
use crate::process_group::ProcessGroup;
use crate::sandbox::Limit;
#[cfg(target_os = "linux")]
use crate::supervisor::{self, Supervised};

/// Call this first in `main`. If the process was started to supervise a program, it does so and
/// returns the exit status. From then on this binary supervises the programs that it starts.
pub fn supervise_if_asked() -> Option<ExitCode> {
    #[cfg(target_os = "linux")]
    return supervisor::run_if_asked();
    #[cfg(not(target_os = "linux"))]
    None
}

/// How a program ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub(crate) enum Exit {
    Status(ExitStatus),
    OverLimit(Limit),
    /// Something outside ended its supervisor.
    Interrupted,
}

/// Dropping it ends the program.
pub(crate) trait Process: fmt::Debug + Send {
    /// How the program ended, if it has.
    fn exit(&mut self) -> Option<Exit>;

    /// Ends a confined program at once if it is over a limit.
    fn check_limits(&mut self) -> Option<Limit> {
        None
    }

    /// Stops or continues the program, and returns whether that can be done.
    fn set_paused(&mut self, _paused: bool) -> bool {
        false
    }
}

pub(crate) struct Pipes {
    pub(crate) input: ChildStdin,
    pub(crate) output: ChildStdout,
    pub(crate) errors: ChildStderr,
}

impl Pipes {
    pub(crate) fn request(command: &mut std::process::Command) {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    }

    pub(crate) fn of(child: &mut Child) -> std::io::Result<Self> {
        match (child.stdin.take(), child.stdout.take(), child.stderr.take()) {
            (Some(input), Some(output), Some(errors)) => Ok(Self { input, output, errors }),
            _ => Err(std::io::ErrorKind::BrokenPipe.into()),
        }
    }
}

pub(crate) fn start(command: &Command) -> Result<(Box<dyn Process>, Pipes), BotError> {
    #[cfg(target_os = "linux")]
    if supervisor::is_available() {
        let (process, pipes) = Supervised::start(command)?;
        return Ok((Box::new(process), pipes));
    }
    if command.confinement.is_some() {
        return Err(BotError::Host("only the stackbout command on Linux can confine".to_owned()));
    }
    let (process, pipes) = ProcessGroup::start(command).map_err(|it| command.cannot_run(&it))?;
    Ok((Box::new(process), pipes))
}
