//! A program and all that it starts, which end together and never outlive us.

use std::io;
use std::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};

pub(super) struct Family {
    program: Child,
    /// Leads the family's process group, and kills it when its input closes. The system closes that
    /// however we end, even by `kill -9`, which no handler of ours could see.
    guardian: Option<Child>,
}

impl Family {
    pub(super) fn start(
        words: &[String],
    ) -> io::Result<(Self, (ChildStdin, ChildStdout, ChildStderr))> {
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut guardian = guard(&mut command)?;
        let mut program = command.spawn().inspect_err(|_| dismiss(&mut guardian))?;
        let pipes = (program.stdin.take(), program.stdout.take(), program.stderr.take());
        let family = Self { program, guardian };
        match pipes {
            (Some(input), Some(output), Some(errors)) => Ok((family, (input, output, errors))),
            _ => Err(io::ErrorKind::BrokenPipe.into()),
        }
    }

    /// How the program ended, if it has.
    pub(super) fn status(&mut self) -> Option<ExitStatus> {
        self.program.try_wait().ok().flatten()
    }
}

#[cfg(unix)]
fn guard(command: &mut Command) -> io::Result<Option<Child>> {
    use std::os::unix::process::CommandExt;

    let mut guardian = Command::new("/bin/sh");
    guardian.args(["-c", "read line; kill -9 0"]).process_group(0);
    let guardian =
        guardian.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    command.process_group(guardian.id() as i32);
    Ok(Some(guardian))
}

/// Here only the program itself is ended.
#[cfg(not(unix))]
fn guard(_: &mut Command) -> io::Result<Option<Child>> {
    Ok(None)
}

fn dismiss(guardian: &mut Option<Child>) {
    // Waiting closes its input first.
    let _ = guardian.as_mut().map(Child::wait);
}

impl Drop for Family {
    fn drop(&mut self) {
        dismiss(&mut self.guardian);
        let _ = self.program.kill();
        let _ = self.program.wait();
    }
}
