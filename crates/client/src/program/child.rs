//! A child process and its three pipes. Each pipe has a thread, so none can block us.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::process::{self, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use stackbout_bots::BotError;
use stackbout_protocol::{Encoding, Malformed, Reply, Request, ServerCodec};

use super::Stderr;

const LONGEST_LINE: usize = 1 << 20;
const KEPT_ERROR_BYTES: usize = 2000;
/// How long a program has to exit by itself once its input is closed.
const EXIT_WAIT: Duration = Duration::from_millis(100);

pub(super) struct Child {
    process: process::Child,
    input: Option<mpsc::SyncSender<Vec<u8>>>,
    output: mpsc::Receiver<Vec<u8>>,
    codec: ServerCodec,
    errors: Arc<Mutex<VecDeque<u8>>>,
    pub(super) last_sent: Reply,
}

/// Why no message came.
pub(super) enum Trouble {
    Silent,
    Exited,
    Malformed(Malformed),
}

impl Child {
    pub(super) fn spawn(words: &[String], stderr: Stderr) -> Result<Self, BotError> {
        let failed = |error: io::Error| {
            BotError::Failed(format!(
                "cannot run `{}`: {error}; check its path and that it is executable",
                words[0]
            ))
        };
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let process = command.spawn().map_err(failed)?;

        let (input, lines) = mpsc::sync_channel::<Vec<u8>>(64);
        let (chunks, output) = mpsc::sync_channel(16);
        let (codec, errors) = (ServerCodec::new(LONGEST_LINE), Arc::default());
        let mut child =
            Self { process, input: Some(input), output, codec, errors, last_sent: Reply::Unknown };
        let pipes =
            (child.process.stdin.take(), child.process.stdout.take(), child.process.stderr.take());
        let (Some(mut stdin), Some(stdout), Some(error_output)) = pipes else {
            return Err(failed(io::ErrorKind::BrokenPipe.into()));
        };
        let write = move || lines.iter().try_for_each(|line| stdin.write_all(&line));
        thread::Builder::new().spawn(write).map_err(failed)?;
        drain(stdout, move |bytes| chunks.send(bytes.to_vec()).is_ok()).map_err(failed)?;
        let errors = Arc::clone(&child.errors);
        let keep = move |bytes: &[u8]| {
            if stderr == Stderr::Show {
                let _ = io::stderr().write_all(bytes);
            }
            let mut kept = errors.lock().unwrap_or_else(PoisonError::into_inner);
            kept.extend(bytes);
            let excess = kept.len().saturating_sub(KEPT_ERROR_BYTES);
            kept.drain(..excess);
            true
        };
        drain(error_output, keep).map_err(failed)?;
        Ok(child)
    }

    pub(super) fn send(&mut self, reply: Reply) {
        let mut line = Vec::new();
        Encoding::JsonLines.put(&mut line, &reply);
        self.send_line(line);
        self.last_sent = reply;
    }

    /// A program that has stopped reading misses this, and then runs out of time.
    pub(super) fn send_line(&self, line: Vec<u8>) {
        let _ = self.input.as_ref().map(|input| input.try_send(line));
    }

    pub(super) fn close_input(&mut self) {
        self.input = None;
    }

    pub(super) fn receive(&mut self, deadline: Instant) -> Result<Request, Trouble> {
        loop {
            if let Some(request) = self.codec.decode() {
                return request.map_err(Trouble::Malformed);
            }
            let left = deadline.checked_duration_since(Instant::now()).ok_or(Trouble::Silent)?;
            match self.output.recv_timeout(left) {
                Ok(bytes) => self.codec.feed(&bytes),
                Err(RecvTimeoutError::Timeout) => return Err(Trouble::Silent),
                Err(RecvTimeoutError::Disconnected) => return Err(Trouble::Exited),
            }
        }
    }

    pub(super) fn has_exited(&mut self) -> bool {
        !matches!(self.process.try_wait(), Ok(None))
    }

    /// Says what went wrong while `awaited` was due within `allowed`, and names the usual cause.
    pub(super) fn explain(
        &mut self,
        trouble: Trouble,
        awaited: &str,
        allowed: Duration,
    ) -> BotError {
        let late = format!("it sent no {awaited} within {:.1} s", allowed.as_secs_f64());
        let (kind, cause): (fn(String) -> BotError, _) = match trouble {
            Trouble::Silent if self.codec.has_partial_message() => {
                (BotError::TimedOut, format!("{late}; end each message with a newline"))
            }
            Trouble::Silent => {
                (BotError::TimedOut, format!("{late}; is its output flushed after each line?"))
            }
            Trouble::Malformed(malformed) => {
                (BotError::Failed, format!("{malformed}; debug prints belong on standard error"))
            }
            Trouble::Exited => {
                let status =
                    self.wait_for_exit().map_or("its output closed".into(), |it| it.to_string());
                (BotError::Failed, format!("it ended ({status}) before sending {awaited}"))
            }
        };
        let mut kept = self.errors.lock().unwrap_or_else(PoisonError::into_inner);
        let text = String::from_utf8_lossy(kept.make_contiguous());
        let text = text.trim_end().replace(|c: char| c.is_control() && c != '\n', " ");
        match text.is_empty() {
            true => kind(cause),
            false => {
                kind(format!("{cause}\nits error output ends:\n  {}", text.replace('\n', "\n  ")))
            }
        }
    }

    /// Waits a moment for the process to end, and for the last of its error output.
    fn wait_for_exit(&mut self) -> Option<process::ExitStatus> {
        let deadline = Instant::now() + EXIT_WAIT;
        while Instant::now() < deadline
            && !(self.has_exited() && Arc::strong_count(&self.errors) == 1)
        {
            thread::sleep(Duration::from_millis(1));
        }
        self.process.try_wait().ok().flatten()
    }
}

/// Gives all that `pipe` yields to `take` on a new thread, for as long as `take` wants more.
fn drain(
    mut pipe: impl Read + Send + 'static,
    mut take: impl FnMut(&[u8]) -> bool + Send + 'static,
) -> io::Result<()> {
    let mut buffer = [0; 4096];
    let read = move || {
        while matches!(pipe.read(&mut buffer), Ok(count @ 1..) if take(&buffer[..count])) {}
    };
    thread::Builder::new().spawn(read).map(drop)
}

impl Drop for Child {
    fn drop(&mut self) {
        self.close_input();
        self.wait_for_exit();
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
