//! A bot at the other end of some pipes or a socket. Each has a thread, so none can block us.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::sync::{Arc, OnceLock, Weak};
use std::thread;
use std::time::{Duration, Instant};

use stackbout_bots::BotError;
use stackbout_protocol::{
    Encoding, Join, JoinOptions, Reply, Request, ServerCodec, VERSION, Welcome,
};
use stackbout_record::printable;

use crate::command::Command;
use crate::error_output::ErrorOutput;
use crate::process::{self, Exit, Pipes, Process};
use crate::sandbox::{Limit, Limits};
use crate::turn_clock::TurnClock;

/// The wait for a placement in a game without clocks, where a hung program must still end.
pub(crate) const UNTIMED: Duration = Duration::from_secs(60);
const LONGEST_LINE: usize = 1 << 20;
/// How long a program has to exit by itself once its input is closed.
const EXIT_WAIT: Duration = Duration::from_millis(100);
/// How long it may take, on a busy machine, to learn how a program ended.
const STATUS_WAIT: Duration = Duration::from_secs(1);
/// More messages than this in the place of one are a flood.
const FLOOD: u64 = 100;

/// `M` is what it says: [`Request`]s, unless it speaks another protocol.
#[derive(Debug)]
pub(crate) struct Connection<M = Request> {
    /// None for a remote bot.
    process: Option<Box<dyn Process>>,
    /// If it is confined.
    limits: Option<Limits>,
    input: Option<Arc<SyncSender<Vec<u8>>>>,
    output: mpsc::Receiver<Result<M, String>>,
    state: Arc<ReadState>,
    errors: ErrorOutput,
    pub(crate) last_sent: Reply,
    /// From its `join`.
    pub(crate) options: JoinOptions,
}

/// What the reading thread has learned.
#[derive(Debug, Default)]
pub(crate) struct ReadState {
    encoding: OnceLock<Encoding>,
    partial_message: AtomicBool,
    /// The messages and stray lines that have come since we last sent something.
    received: AtomicU64,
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

impl<M> Reader<M> {
    /// Counts a message or a stray line, whether it is passed on or not.
    pub(crate) fn count(&self) {
        self.state.received.fetch_add(1, Ordering::Relaxed);
    }
}

/// A protocol's messages from a bot.
pub(crate) trait Message: Sized + Send + 'static {
    /// Passes on what `source` says, until it ends or nobody listens.
    fn listen(source: impl Read, reader: Reader<Self>);
}

impl Message for Request {
    fn listen(source: impl Read, reader: Reader<Self>) {
        let Reader { messages, state, answers } = &reader;
        let mut codec = ServerCodec::new(LONGEST_LINE);
        drain(source, |bytes| {
            codec.feed(bytes);
            let encoding =
                *state.encoding.get_or_init(|| codec.encoding().unwrap_or(Encoding::JsonLines));
            while let Some(request) = codec.next_request() {
                reader.count();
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
    /// Starts the program. Its error output is added to `errors`.
    pub(crate) fn spawn(command: &Command, errors: &ErrorOutput) -> Result<Self, BotError> {
        let failed = |error: io::Error| command.host_failed(&error);
        let (process, Pipes { mut input, output, errors: error_output }) = process::start(command)?;
        let (mut connection, lines) = Self::reading(output).map_err(failed)?;
        connection.process = Some(process);
        connection.limits = command.confinement.as_ref().map(|confinement| confinement.limits);
        connection.errors = errors.clone();
        let write = move || lines.iter().try_for_each(|line| input.write_all(&line));
        thread::Builder::new().spawn(write).map_err(failed)?;
        let mut pipe = errors.open(command.stderr, command.confinement.is_none());
        let keep = move |bytes: &[u8]| {
            pipe.add(bytes);
            true
        };
        thread::Builder::new().spawn(move || drain(error_output, keep)).map_err(failed)?;
        Ok(connection)
    }

    pub(crate) fn attach(mut stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_write_timeout(Some(Duration::from_secs(10)))?;
        let (connection, lines) = Self::reading(stream.try_clone()?)?;
        // Dropping the connection waits a moment for this, and so for the last line to be sent.
        let unfinished = connection.errors.open(crate::Stderr::Hide, false);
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
        let (process, limits, errors, options) = Default::default();
        let (input, last_sent) = (Some(input), Reply::Unknown);
        Ok((Self { process, limits, input, output, state, errors, last_sent, options }, lines))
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
        self.state.received.store(0, Ordering::Relaxed);
        let _ = self.input.as_ref().map(|input| input.try_send(line));
    }

    /// It has two owners for as long as both this and the reading thread last.
    pub(crate) fn liveness(&self) -> Weak<ReadState> {
        Arc::downgrade(&self.state)
    }

    pub(crate) fn close_input(&mut self) {
        self.input = None;
    }

    /// The next message, if it comes before the clock shows `limit`.
    pub(crate) fn receive(
        &mut self,
        clock: &mut TurnClock,
        limit: Duration,
    ) -> Result<M, ReceiveError> {
        while let Some(wait) = clock.next_wait(limit) {
            // Asked first, so that what it wrote before it ended has had time to come.
            let had_ended = self.exit().is_some();
            let received = self.output.recv_timeout(wait);
            clock.tick(wait, Instant::now());
            match received {
                Ok(message) => return message.map_err(ReceiveError::Malformed),
                // A child of the program may hold its output open.
                Err(RecvTimeoutError::Timeout) if !had_ended => {}
                Err(_) => return Err(ReceiveError::Exited),
            }
        }
        Err(ReceiveError::Silent)
    }

    /// Waits for the message that `pick` takes, passing over others.
    pub(crate) fn expect<T>(
        &mut self,
        name: &str,
        clock: &mut TurnClock,
        pick: impl Fn(M) -> Option<T>,
    ) -> Result<T, BotError> {
        let allowed = clock.allowed();
        loop {
            let message =
                self.receive(clock, allowed).map_err(|it| self.explain(it, name, allowed))?;
            if let Some(found) = pick(message) {
                return Ok(found);
            }
        }
    }

    fn exit(&mut self) -> Option<Exit> {
        self.process.as_mut()?.exit()
    }

    /// Whether the program has ended by itself.
    pub(crate) fn has_quit(&mut self) -> bool {
        matches!(self.exit(), Some(Exit::Status(_)))
    }

    /// Returns whether that can be done.
    pub(crate) fn set_paused(&mut self, paused: bool) -> bool {
        self.process.as_mut().is_some_and(|process| process.set_paused(paused))
    }

    /// Called on each answer, so that a limit costs the game in which it was hit.
    pub(crate) fn require_within_limits(&mut self) -> Result<(), BotError> {
        match (self.process.as_mut().and_then(|process| process.check_limits()), self.limits) {
            (Some(limit), Some(limits)) => {
                Err(BotError::Failed(self.with_error_output(&limits.describe(limit))))
            }
            _ => Ok(()),
        }
    }

    /// Says what went wrong while `awaited` was due within `allowed`, and names the usual cause.
    pub(crate) fn explain(
        &mut self,
        error: ReceiveError,
        awaited: &str,
        allowed: Duration,
    ) -> BotError {
        if let Err(over_limit) = self.require_within_limits() {
            return over_limit;
        }
        let cause = match error {
            ReceiveError::Silent => {
                return BotError::TimedOut(
                    self.with_error_output(&self.why_late(awaited, allowed)),
                );
            }
            // Only a line that begins as a JSON object does was meant as a message.
            ReceiveError::Malformed(why) if why.starts_with(r#""{\""#) => why,
            ReceiveError::Malformed(why) => format!("{why}; debug prints belong on standard error"),
            ReceiveError::Exited => match (self.wait_for_exit(STATUS_WAIT), self.limits) {
                (Some(Exit::Interrupted), _) => {
                    let cause = "the process that supervises a program was ended from outside";
                    return BotError::Host(self.with_error_output(cause));
                }
                (Some(Exit::OverLimit(limit)), Some(limits)) => limits.describe(limit),
                (Some(Exit::Status(status)), limits) => {
                    let ended = format!("it ended ({status}) before sending {awaited}");
                    match limits.zip(Limit::named_in(&self.errors.latest())) {
                        Some((limits, limit)) => {
                            format!("{ended}; it seems that {}", limits.describe(limit))
                        }
                        None => ended,
                    }
                }
                _ => format!("it ended (its output closed) before sending {awaited}"),
            },
        };
        BotError::Failed(self.with_error_output(&cause))
    }

    fn why_late(&self, awaited: &str, allowed: Duration) -> String {
        let has_partial_message = self.state.partial_message.load(Ordering::Relaxed);
        let remedy = match self.state.received.load(Ordering::Relaxed) {
            count @ FLOOD.. => format!("it sent a flood of {count} other messages instead"),
            _ if has_partial_message => "end each message with a newline".to_owned(),
            0 => "is it too slow, or its output not flushed after each line?".to_owned(),
            _ => {
                "it sent only other messages: is it too slow, or the `type` misspelled?".to_owned()
            }
        };
        format!("it sent no {awaited} within {:.1} s; {remedy}", allowed.as_secs_f64())
    }

    /// `cause`, which may quote the program, and the end of its error output.
    pub(crate) fn with_error_output(&self, cause: &str) -> String {
        let text = self.errors.latest();
        let heading = if text.is_empty() { "" } else { "\nits error output ends:\n  " };
        format!("{}{heading}{}", printable(cause), text.replace('\n', "\n  "))
    }

    /// Waits for the process to end, and for the last of its error output.
    fn wait_for_exit(&mut self, timeout: Duration) -> Option<Exit> {
        let mut clock = TurnClock::start(timeout);
        let nap = Duration::from_millis(1);
        while self.process.is_some() && self.exit().is_none() && clock.used() < timeout {
            thread::sleep(nap);
            clock.tick(nap, Instant::now());
        }
        self.errors.wait_for_end(EXIT_WAIT.min(timeout.saturating_sub(clock.used())));
        self.exit()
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
        self.wait_for_exit(EXIT_WAIT);
    }
}
