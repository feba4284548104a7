//! A second copy of our binary that stands between us and each program, on Linux.
//!
//! It adopts every process that the program leaves behind, and kills them all when the program ends
//! or its socket to us closes. The system closes that however we end, even by `kill -9`. In a
//! sandbox it is process 1, and also enforces the limits.

mod child;
mod handle;
mod seccomp;
mod sys;
mod usage;

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};

pub(crate) use handle::Supervised;
pub(crate) use sys::is_root;

use crate::sandbox::{Limit, Limits};

/// The first argument of a supervisor. Its [`Task`] in JSON and the program's words follow.
const ARGUMENT: &str = "--supervise-program";

/// Whether this binary calls [`run_if_asked`].
static AVAILABLE: AtomicBool = AtomicBool::new(false);

#[derive(Serialize, Deserialize)]
struct Task {
    /// The descriptor of its end of the socket.
    socket: i32,
    /// In a sandbox.
    limits: Option<Limits>,
}

/// To the supervisor, as one byte.
mod order {
    pub(super) const PAUSE: u8 = b'p';
    pub(super) const RESUME: u8 = b'r';
    /// It answers [`super::Report::WithinLimits`], or ends the program.
    pub(super) const CHECK: u8 = b'c';
}

/// From the supervisor, as a line of JSON.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Report {
    Started,
    /// With the system's number for the error.
    CannotRun(i32),
    WithinLimits,
    /// With the status as `wait` gives it.
    Exited(i32),
    OverLimit(Limit),
}

pub(crate) fn is_available() -> bool {
    AVAILABLE.load(Ordering::Relaxed)
}

pub(crate) fn run_if_asked() -> Option<ExitCode> {
    AVAILABLE.store(true, Ordering::Relaxed);
    let mut arguments = std::env::args_os().skip(1);
    if arguments.next()? != ARGUMENT {
        return None;
    }
    let task = serde_json::from_slice(arguments.next()?.as_encoded_bytes()).ok()?;
    let Err(error) = child::supervise(task, &arguments.collect::<Vec<_>>());
    eprintln!("the supervisor failed: {error}");
    Some(ExitCode::FAILURE)
}
