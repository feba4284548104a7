//! Without a supervisor: a program and its process group, which end together and never outlive us.

use std::io;
use std::process::{Child, Command};

use crate::process::{Exit, Pipes, Process};

#[derive(Debug)]
pub(crate) struct ProcessGroup {
    program: Child,
    _watchdog: Watchdog,
}

impl ProcessGroup {
    pub(crate) fn start(wanted: &crate::command::Command) -> io::Result<(Self, Pipes)> {
        let mut command = Command::new(&wanted.words[0]);
        command.args(&wanted.words[1..]);
        if let Some(folder) = &wanted.folder {
            command.current_dir(folder);
        }
        Pipes::request(&mut command);
        let (_watchdog, program) = Watchdog::spawn(&mut command)?;
        let mut group = Self { program, _watchdog };
        let pipes = Pipes::of(&mut group.program)?;
        Ok((group, pipes))
    }
}

impl Process for ProcessGroup {
    fn exit(&mut self) -> Option<Exit> {
        self.program.try_wait().ok().flatten().map(Exit::Status)
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let _ = self.program.kill();
        let _ = self.program.wait();
    }
}

/// Leads the process group, and kills it when its input closes. The system closes that
/// however we end, even by `kill -9`, which no handler of ours could see.
#[cfg(unix)]
#[derive(Debug)]
struct Watchdog(Child);

#[cfg(unix)]
impl Watchdog {
    fn spawn(program: &mut Command) -> io::Result<(Self, Child)> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;

        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", "read line; kill -9 0"]).process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        let watchdog = Self(shell.spawn()?);
        let program = program.process_group(watchdog.0.id() as i32).spawn()?;
        Ok((watchdog, program))
    }
}

#[cfg(unix)]
impl Drop for Watchdog {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.0.wait();
    }
}

/// A job, whose processes the system ends when its handle closes, however we end.
#[cfg(windows)]
#[derive(Debug)]
struct Watchdog {
    _job: win32job::Job,
}

#[cfg(windows)]
impl Watchdog {
    fn spawn(program: &mut Command) -> io::Result<(Self, Child)> {
        use std::os::windows::io::AsRawHandle;

        let mut limits = win32job::ExtendedLimitInfo::new();
        let job = win32job::Job::create_with_limit_info(limits.limit_kill_on_job_close())?;
        let program = program.spawn()?;
        // A program that has ended already cannot join, and its exit is reported instead.
        let _ = job.assign_process(program.as_raw_handle() as isize);
        Ok((Self { _job: job }, program))
    }
}
