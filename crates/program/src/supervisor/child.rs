//! What the supervisor's own process does.

use std::convert::Infallible;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Command, ExitStatus};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{fs, thread};

use rlimit::Resource;
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGKILL, SIGSTOP, SIGTERM};
use signal_hook::iterator::Signals;

use super::usage::{self, Usage};
use super::{Report, Task, order, seccomp, sys};
use crate::sandbox::Limits;

/// Enough for any bot. Each pipe and socket holds memory that no count shows.
const OPEN_FILES: u64 = 256;
/// In a sandbox: one for orders, and one that waits for the program.
const OWN_THREADS: u64 = 2;

const SHUTDOWN: [i32; 3] = [SIGHUP, SIGINT, SIGTERM];

struct Supervisor {
    socket: UnixStream,
    /// Also the number of its process group.
    program: i32,
    limits: Option<Limits>,
    /// Held while reporting, and for ever by the thread that ends it all.
    reporting: Mutex<()>,
}

/// Runs the program, and exits when it and all that it started have ended.
pub(super) fn supervise(task: Task, words: &[OsString]) -> io::Result<Infallible> {
    let Task { socket, limits } = task;
    let socket = sys::inherited_socket(socket)?;
    let (program, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = Command::new(program);
    command.args(arguments);
    let mut signals = None;
    match limits {
        Some(limits) => confine(&mut command, limits)?,
        None => {
            sys::adopt_orphans()?;
            sys::end_with_us(command.process_group(0));
            signals = Some(Signals::new(SHUTDOWN)?);
        }
    }
    let program = match command.spawn() {
        Ok(program) => program.id() as i32,
        Err(error) => {
            write_report(&socket, Report::CannotRun(error.raw_os_error().unwrap_or(libc::EINVAL)));
            process::exit(0);
        }
    };
    let supervisor = Arc::new(Supervisor { socket, program, limits, reporting: Mutex::default() });
    if let Err(error) = Supervisor::run(&supervisor, signals) {
        eprintln!("the supervisor failed: {error}");
    }
    supervisor.end(None)
}

/// Prepares the limits that bubblewrap does not set, and guards us against the program.
fn confine(command: &mut Command, limits: Limits) -> io::Result<()> {
    // Anywhere else, signals to all the processes that we see would reach strangers.
    if process::id() != 1 {
        return Err(io::Error::other("it is not in a sandbox"));
    }
    // Should the machine run out of memory, the system kills the sandbox and not the host.
    fs::write("/proc/self/oom_score_adj", "1000")?;
    sys::refuse_inspection()?;
    sys::keep_descriptors_from_children()?;
    Resource::CORE.set(0, 0)?;
    let open_files = OPEN_FILES.min(Resource::NOFILE.get_hard()?);
    Resource::NOFILE.set(open_files, open_files)?;
    let is_root = sys::is_root();
    if is_root {
        // So that another user can open /dev/stderr.
        sys::share_standard_pipes()?;
    }
    // One more than the limit, so that going over it can be seen.
    let tasks = limits.processes + 1 + if is_root { 0 } else { OWN_THREADS };
    let tasks = tasks.min(Resource::NPROC.get_hard()?);
    let filters = seccomp::filters().map_err(io::Error::other)?;
    sys::restrict(command, is_root, tasks, filters);
    Ok(())
}

fn write_report(mut socket: &UnixStream, report: Report) {
    // If the host has gone, reading its next order shows that.
    let _ = socket.write_all(&crate::tbp::line(&report));
}

impl Supervisor {
    /// Returns when the host has gone or wants the program ended.
    fn run(this: &Arc<Self>, signals: Option<Signals>) -> io::Result<()> {
        sys::release_input_and_output()?;
        let reporting = this.reporting.lock();
        let waiter = Arc::clone(this);
        thread::Builder::new().spawn(move || waiter.wait_for_program())?;
        if let Some(mut signals) = signals {
            let listener = Arc::clone(this);
            thread::Builder::new().spawn(move || {
                signals.forever().next();
                listener.end(None)
            })?;
        }
        write_report(&this.socket, Report::Started);
        drop(reporting);
        this.follow_orders()
    }

    fn wait_for_program(&self) {
        while let Some((process, status)) = sys::wait_for_child() {
            if process == self.program {
                if ExitStatus::from_raw(status).signal().is_some_and(|it| SHUTDOWN.contains(&it)) {
                    // A scheduler ends a job by signalling all its processes, and ours may be next.
                    thread::sleep(Duration::from_millis(200));
                }
                // What made it fail may still be there to see.
                self.enforce_limits();
                self.end(Some(Report::Exited(status)));
            }
        }
    }

    fn follow_orders(&self) -> io::Result<()> {
        let mut received = [order::RESUME];
        self.enforce_limits();
        loop {
            match (&self.socket).read(&mut received) {
                Ok(0) => return Ok(()),
                Ok(_) if received == [order::PAUSE] => self.signal_all(SIGSTOP)?,
                Ok(_) if received == [order::RESUME] => self.signal_all(SIGCONT)?,
                Ok(_) => {
                    self.enforce_limits();
                    let _reporting = self.reporting.lock();
                    write_report(&self.socket, Report::WithinLimits);
                }
                Err(error) => match error.kind() {
                    io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted => self.enforce_limits(),
                    _ => return Ok(()),
                },
            }
        }
    }

    /// Ends the program if it is over a limit, and otherwise sets when to look again.
    fn enforce_limits(&self) {
        let Some(limits) = self.limits else { return };
        let usage = Usage::measure(limits).unwrap_or_else(|error| {
            eprintln!("the supervisor cannot measure the program: {error}");
            self.end(None)
        });
        if let Some(limit) = usage.exceeded(limits) {
            self.end(Some(Report::OverLimit(limit)));
        }
        let _ = self.socket.set_read_timeout(Some(usage.time_to_next_look(limits)));
    }

    fn signal_all(&self, signal: i32) -> io::Result<()> {
        match self.limits {
            Some(_) => {
                for process in usage::other_processes()? {
                    sys::signal(process, signal);
                }
            }
            None => sys::signal_group(self.program, signal),
        }
        Ok(())
    }

    /// Without a report, the host does not hold the end against the program.
    fn end(&self, report: Option<Report>) -> ! {
        let _reporting = self.reporting.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(report) = report {
            write_report(&self.socket, report);
        }
        // In a sandbox the system kills all when process 1 exits.
        if self.limits.is_none() {
            sys::signal_group(self.program, SIGKILL);
            kill_descendants();
        }
        process::exit(0)
    }
}

/// The children of each process that dies become ours, so this reaches every generation.
fn kill_descendants() {
    // A search of /proc can miss a process, but one that runs as another user is beyond us.
    let mut fruitless = 0;
    while sys::has_children() && fruitless < 200 {
        let children = usage::children().unwrap_or_default();
        let killed = children.into_iter().filter(|child| sys::signal(*child, SIGKILL)).count();
        fruitless = if killed == 0 { fruitless + 1 } else { 0 };
        thread::sleep(Duration::from_millis(1));
    }
}
