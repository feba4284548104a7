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
use stackbout_protocol::{
    Encoding, Join, JoinOptions, Reply, Request, ServerCodec, VERSION, Welcome,
};

use crate::process_group::ProcessGroup;

/// The wait for a placement in a game without clocks, where a hung program must still end.
pub(crate) const UNTIMED: Duration = Duration::from_secs(60);
const LONGEST_LINE: usize = 1 << 20;
const KEPT_ERROR_BYTES: usize = 2000;
/// How long a program has to exit by itself once its input is closed.
const EXIT_WAIT: Duration = Duration::from_millis(100);

/// What becomes of a program's error output. Its last lines are always kept for messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stderr {
    Show,
    Hide,
}

/// A program and its arguments.
#[derive(Clone, Debug)]
pub(crate) struct Command {
    pub(crate) words: Vec<String>,
    pub(crate) stderr: Stderr,
    pub(crate) folder: Option<std::path::PathBuf>,
}

/// `M` is what it says: [`Request`]s, unless it speaks another protocol.
#[derive(Debug)]
pub(crate) struct Connection<M = Request> {
    /// None for a remote bot.
    process: Option<ProcessGroup>,
    input: Option<Arc<SyncSender<Vec<u8>>>>,
    output: mpsc::Receiver<Result<M, String>>,
    state: Arc<ReadState>,
    /// Held also by the thread that must end before the bot counts as gone.
    errors: Arc<Mutex<VecDeque<u8>>>,
    pub(crate) last_sent: Reply,
    /// From its `join`.
    pub(crate) options: JoinOptions,
}

/// What the reading thread has learned.
#[derive(Debug, Default)]
pub(crate) struct ReadState {
    encoding: OnceLock<Encoding>,
    partial_message: AtomicBool,
}

/// Why no message came.
pub(crate) enum ReceiveError {
    Silent,
    Exited,
    Malformed(String),
}

/// The ends of a new [`Connection`] that the thread which reads its output holds.
pub(crate) struct Reader<M> {
    pub(crate) messages: SyncSender<Result<M, String>>,
    state: Arc<ReadState>,
    answers: Weak<SyncSender<Vec<u8>>>,
}

/// A protocol's messages from a bot.
pub(crate) trait Message: Sized + Send + 'static {
    /// Passes on what `source` says, until it ends or nobody listens.
    fn listen(source: impl Read, reader: Reader<Self>);
}

impl Message for Request {
    fn listen(source: impl Read, Reader { messages, state, answers }: Reader<Self>) {
        let mut codec = ServerCodec::new(LONGEST_LINE);
        drain(source, |bytes| {
            codec.feed(bytes);
            let encoding =
                *state.encoding.get_or_init(|| codec.encoding().unwrap_or(Encoding::JsonLines));
            while let Some(request) = codec.next_request() {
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
            state.partial_message.store(codec.has_partial_message(), Ordering::Relaxed);
            true
        });
    }
}

impl<M: Message> Connection<M> {
    pub(crate) fn spawn(
        &Command { ref words, stderr, ref folder }: &Command,
    ) -> Result<Self, BotError> {
        let failed = |error: io::Error| {
            let remedy = match Path::new(&words[0]).is_file() {
                true => {
                    "put its interpreter first, as in \"exec:python3 bot.py\", or make it \
                    executable and give its folder, as in exec:./bot"
                }
                false => "check its path",
            };
            BotError::Failed(format!("cannot run `{}`: {error}; {remedy}", words[0]))
        };
        let (process, (mut stdin, stdout, error_output)) =
            ProcessGroup::start(words, folder.as_deref()).map_err(failed)?;
        let (mut connection, lines) = Self::reading(stdout).map_err(failed)?;
        connection.process = Some(process);
        let write = move || lines.iter().try_for_each(|line| stdin.write_all(&line));
        thread::Builder::new().spawn(write).map_err(failed)?;
        let errors = Arc::clone(&connection.errors);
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
        Ok(connection)
    }

    pub(crate) fn attach(mut stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(Duration::from_secs(10)))?;
        let (connection, lines) = Self::reading(stream.try_clone()?)?;
        let unfinished = Arc::clone(&connection.errors);
        thread::Builder::new().spawn(move || {
            let _ = lines.iter().try_for_each(|line| stream.write_all(&line));
            drop((stream.shutdown(Shutdown::Both), unfinished));
        })?;
        Ok(connection)
    }

    /// A bot whose output is being read, and the lines that are to be written to it.
    fn reading(source: impl Read + Send + 'static) -> io::Result<(Self, mpsc::Receiver<Vec<u8>>)> {
        let ((input, lines), (messages, output)) = (mpsc::sync_channel(64), mpsc::sync_channel(16));
        let (input, state) = (Arc::new(input), Arc::<ReadState>::default());
        let reader =
            Reader { messages, state: Arc::clone(&state), answers: Arc::downgrade(&input) };
        thread::Builder::new().spawn(move || M::listen(source, reader))?;
        let (process, errors, options) = Default::default();
        let (input, last_sent) = (Some(input), Reply::Unknown);
        Ok((Self { process, input, output, state, errors, last_sent, options }, lines))
    }
}

impl<M> Connection<M> {
    pub(crate) fn send(&mut self, reply: Reply) {
        let mut line = Vec::new();
        self.state.encoding.get().unwrap_or(&Encoding::JsonLines).put(&mut line, &reply);
        self.send_line(line);
        self.last_sent = reply;
    }

    /// A program that has stopped reading misses this, and then runs out of time.
    pub(crate) fn send_line(&self, line: Vec<u8>) {
        let _ = self.input.as_ref().map(|input| input.try_send(line));
    }

    /// It has two owners for as long as both this and the reading thread last.
    pub(crate) fn liveness(&self) -> Weak<ReadState> {
        Arc::downgrade(&self.state)
    }

    pub(crate) fn close_input(&mut self) {
        self.input = None;
    }

    pub(crate) fn receive(&mut self, deadline: Instant) -> Result<M, ReceiveError> {
        let left = deadline.checked_duration_since(Instant::now()).ok_or(ReceiveError::Silent)?;
        match self.output.recv_timeout(left) {
            Ok(request) => request.map_err(ReceiveError::Malformed),
            Err(RecvTimeoutError::Timeout) => Err(ReceiveError::Silent),
            Err(RecvTimeoutError::Disconnected) => Err(ReceiveError::Exited),
        }
    }

    /// Waits until `allowed` after `since` for the message that `pick` takes, passing over others.
    pub(crate) fn expect<T>(
        &mut self,
        (name, since, allowed): (&str, Instant, Duration),
        pick: impl Fn(M) -> Option<T>,
    ) -> Result<T, BotError> {
        loop {
            let message =
                self.receive(since + allowed).map_err(|it| self.explain(it, name, allowed))?;
            if let Some(found) = pick(message) {
                return Ok(found);
            }
        }
    }

    pub(crate) fn has_exited(&mut self) -> bool {
        self.process.as_mut().is_none_or(|process| process.status().is_some())
    }

    /// Says what went wrong while `awaited` was due within `allowed`, and names the usual cause.
    pub(crate) fn explain(
        &mut self,
        error: ReceiveError,
        awaited: &str,
        allowed: Duration,
    ) -> BotError {
        let late = format!("it sent no {awaited} within {:.1} s", allowed.as_secs_f64());
        let is_silent = matches!(error, ReceiveError::Silent);
        let cause = match error {
            ReceiveError::Silent if self.state.partial_message.load(Ordering::Relaxed) => {
                format!("{late}; end each message with a newline")
            }
            ReceiveError::Silent => {
                format!("{late}; is it too slow, or its output not flushed after each line?")
            }
            // Only a line that begins as a JSON object does was meant as a message.
            ReceiveError::Malformed(why) if why.starts_with(r#""{\""#) => why,
            ReceiveError::Malformed(why) => format!("{why}; debug prints belong on standard error"),
            ReceiveError::Exited => {
                let status =
                    self.wait_for_exit().map_or("its output closed".into(), |it| it.to_string());
                format!("it ended ({status}) before sending {awaited}")
            }
        };
        let kind = if is_silent { BotError::TimedOut } else { BotError::Failed };
        let mut kept = self.errors.lock().unwrap_or_else(PoisonError::into_inner);
        let text = String::from_utf8_lossy(kept.make_contiguous());
        let text = text.trim_end().replace(|c: char| c.is_control() && c != '\n', " ");
        let heading = if text.is_empty() { "" } else { "\nits error output ends:\n  " };
        kind(format!("{cause}{heading}{}", text.replace('\n', "\n  ")))
    }

    /// Waits a moment for the process to end, and for the last of its error output.
    fn wait_for_exit(&mut self) -> Option<process::ExitStatus> {
        let deadline = Instant::now() + EXIT_WAIT;
        while Instant::now() < deadline
            && !(self.has_exited() && Arc::strong_count(&self.errors) == 1)
        {
            thread::sleep(Duration::from_millis(1));
        }
        self.process.as_mut()?.status()
    }
}

/// Gives all that `pipe` yields to `take`, for as long as `take` wants more.
fn drain(mut pipe: impl Read, mut take: impl FnMut(&[u8]) -> bool) {
    let mut buffer = [0; 4096];
    while matches!(pipe.read(&mut buffer), Ok(count @ 1..) if take(&buffer[..count])) {}
}

/// A `join`, with its options.
pub(crate) fn as_join(request: Request) -> Option<(Box<Join>, JoinOptions)> {
    let Request::JoinWith { join, options } = request else { return None };
    Some((join, options))
}

/// The answer to a `join`, where there are no rooms to choose from.
pub(crate) fn welcome(name: &str, room: &str, token: &str, grace_ms: u64) -> Reply {
    let [name, room, token] = [name, room, token].map(str::to_owned);
    Reply::Welcome(Welcome { version: VERSION, name, room, token, grace_ms })
}

impl<M> Drop for Connection<M> {
    fn drop(&mut self) {
        self.close_input();
        self.wait_for_exit();
    }
}
