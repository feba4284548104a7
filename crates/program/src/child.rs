//! A bot at the other end of some pipes or a socket. Each has a thread, so none can block us.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};
use std::time::{Duration, Instant};
use std::{process, thread};

use stackbout_bots::BotError;
use stackbout_protocol::{Encoding, Reply, Request, ServerCodec};

use crate::Stderr;
use crate::family::Family;

const LONGEST_LINE: usize = 1 << 20;
const KEPT_ERROR_BYTES: usize = 2000;
/// How long a program has to exit by itself once its input is closed.
const EXIT_WAIT: Duration = Duration::from_millis(100);

/// `M` is what it says: [`Request`]s, unless it speaks another protocol.
pub(crate) struct Child<M = Request> {
    /// None for a remote bot.
    family: Option<Family>,
    input: Option<Arc<SyncSender<Vec<u8>>>>,
    output: mpsc::Receiver<Result<M, String>>,
    heard: Arc<Heard>,
    /// Held also by the thread that must end before the bot counts as gone.
    errors: Arc<Mutex<VecDeque<u8>>>,
    pub(crate) last_sent: Reply,
}

/// What the reading thread has learned.
#[derive(Default)]
struct Heard {
    encoding: OnceLock<Encoding>,
    partial_message: AtomicBool,
}

/// Why no message came.
pub(crate) enum Trouble {
    Silent,
    Exited,
    Malformed(String),
}

/// The ends of a new [`Child`] that the thread which reads its output holds.
pub(crate) struct Ear<M> {
    pub(crate) messages: SyncSender<Result<M, String>>,
    heard: Arc<Heard>,
    answers: Weak<SyncSender<Vec<u8>>>,
}

/// A protocol's messages from a bot.
pub(crate) trait Speech: Sized + Send + 'static {
    /// Passes on what `source` says, until it ends or nobody listens.
    fn listen(source: impl Read, ear: Ear<Self>);
}

impl Speech for Request {
    fn listen(source: impl Read, Ear { messages, heard, answers }: Ear<Self>) {
        let mut codec = ServerCodec::new(LONGEST_LINE);
        drain(source, |bytes| {
            codec.feed(bytes);
            let encoding =
                *heard.encoding.get_or_init(|| codec.encoding().unwrap_or(Encoding::JsonLines));
            while let Some(request) = codec.decode() {
                let is_last = request.is_err();
                if request == Ok(Request::Ping) {
                    // Here, since a bot that waits for its next game is not being listened to.
                    let mut pong = Vec::new();
                    encoding.put(&mut pong, &Reply::Pong);
                    answers.upgrade().map(|input| input.try_send(pong));
                } else if messages.send(request.map_err(|it| it.to_string())).is_err() || is_last {
                    return false;
                }
            }
            heard.partial_message.store(codec.has_partial_message(), Ordering::Relaxed);
            true
        });
    }
}

impl<M: Speech> Child<M> {
    pub(crate) fn spawn(words: &[String], stderr: Stderr) -> Result<Self, BotError> {
        let failed = |error: io::Error| {
            let remedy = match Path::new(&words[0]).is_file() {
                true => {
                    "put its interpreter first, as in \"exec:python3 bot.py\", or make it executable and give its folder, as in exec:./bot"
                }
                false => "check its path",
            };
            BotError::Failed(format!("cannot run `{}`: {error}; {remedy}", words[0]))
        };
        let (family, (mut stdin, stdout, error_output)) = Family::start(words).map_err(failed)?;
        let (mut child, lines) = Self::reading(stdout).map_err(failed)?;
        child.family = Some(family);
        let write = move || lines.iter().try_for_each(|line| stdin.write_all(&line));
        thread::Builder::new().spawn(write).map_err(failed)?;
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
        thread::Builder::new().spawn(move || drain(error_output, keep)).map_err(failed)?;
        Ok(child)
    }

    pub(crate) fn attach(mut stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(Duration::from_secs(10)))?;
        let (child, lines) = Self::reading(stream.try_clone()?)?;
        let unfinished = Arc::clone(&child.errors);
        thread::Builder::new().spawn(move || {
            let _ = lines.iter().try_for_each(|line| stream.write_all(&line));
            drop((stream.shutdown(Shutdown::Both), unfinished));
        })?;
        Ok(child)
    }

    /// A bot whose output is being read, and the lines that are to be written to it.
    fn reading(source: impl Read + Send + 'static) -> io::Result<(Self, mpsc::Receiver<Vec<u8>>)> {
        let ((input, lines), (messages, output)) = (mpsc::sync_channel(64), mpsc::sync_channel(16));
        let (input, heard) = (Arc::new(input), Arc::<Heard>::default());
        let ear = Ear { messages, heard: Arc::clone(&heard), answers: Arc::downgrade(&input) };
        thread::Builder::new().spawn(move || M::listen(source, ear))?;
        Ok((
            Self {
                family: None,
                input: Some(input),
                output,
                heard,
                errors: Arc::default(),
                last_sent: Reply::Unknown,
            },
            lines,
        ))
    }
}

impl<M> Child<M> {
    pub(crate) fn send(&mut self, reply: Reply) {
        let mut line = Vec::new();
        self.heard.encoding.get().unwrap_or(&Encoding::JsonLines).put(&mut line, &reply);
        self.send_line(line);
        self.last_sent = reply;
    }

    /// A program that has stopped reading misses this, and then runs out of time.
    pub(crate) fn send_line(&self, line: Vec<u8>) {
        let _ = self.input.as_ref().map(|input| input.try_send(line));
    }

    pub(crate) fn close_input(&mut self) {
        self.input = None;
    }

    pub(crate) fn receive(&mut self, deadline: Instant) -> Result<M, Trouble> {
        let left = deadline.checked_duration_since(Instant::now()).ok_or(Trouble::Silent)?;
        match self.output.recv_timeout(left) {
            Ok(request) => request.map_err(Trouble::Malformed),
            Err(RecvTimeoutError::Timeout) => Err(Trouble::Silent),
            Err(RecvTimeoutError::Disconnected) => Err(Trouble::Exited),
        }
    }

    pub(crate) fn has_exited(&mut self) -> bool {
        self.family.as_mut().is_none_or(|family| family.status().is_some())
    }

    /// Says what went wrong while `awaited` was due within `allowed`, and names the usual cause.
    pub(crate) fn explain(
        &mut self,
        trouble: Trouble,
        awaited: &str,
        allowed: Duration,
    ) -> BotError {
        let late = format!("it sent no {awaited} within {:.1} s", allowed.as_secs_f64());
        let (kind, cause): (fn(String) -> BotError, _) = match trouble {
            Trouble::Silent if self.heard.partial_message.load(Ordering::Relaxed) => {
                (BotError::TimedOut, format!("{late}; end each message with a newline"))
            }
            Trouble::Silent => (
                BotError::TimedOut,
                format!("{late}; is it too slow, or its output not flushed after each line?"),
            ),
            // Only a line that begins as a JSON object does was meant as a message.
            Trouble::Malformed(malformed) if malformed.starts_with(r#""{\""#) => {
                (BotError::Failed, malformed)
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
        self.family.as_mut()?.status()
    }
}

/// Gives all that `pipe` yields to `take`, for as long as `take` wants more.
fn drain(mut pipe: impl Read, mut take: impl FnMut(&[u8]) -> bool) {
    let mut buffer = [0; 4096];
    while matches!(pipe.read(&mut buffer), Ok(count @ 1..) if take(&buffer[..count])) {}
}

impl<M> Drop for Child<M> {
    fn drop(&mut self) {
        self.close_input();
        self.wait_for_exit();
    }
}
