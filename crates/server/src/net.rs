//! The server's edge: sockets, the clock, and the loop that feeds the hub.

mod running_clock;
mod sniff;
mod sockets;
mod stream;

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant, SystemTime};

use fnv::FnvHashMap;
use stackbout_client::Address;
use stackbout_protocol::udp::MAX_DATAGRAM;
use stackbout_protocol::{Refusal, Reply};
use stackbout_record::{create_recording_file, prepare_folder};
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream};
use tokio::net::{TcpListener, UdpSocket};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::sleep_until;

use self::running_clock::RunningClock;
use self::sniff::Sniffed;
pub use self::sniff::{TLS_HANDSHAKE, TlsClient};
pub use self::sockets::{listen_tcp, tune};
use self::stream::Event;
use crate::Config;
use crate::hub::Hub;
use crate::ladder_link::LadderCommand;
use crate::outbox::{ConnectionId, Output};
use crate::rate::ThrottledLog;
use crate::recording_writer::RecordingWriter;
use crate::shared::Start;
use crate::udp_port::{LINGER, REFUSALS, UdpPort};
use crate::write_ahead::WriteAhead;

/// How long to leave the listener alone after it fails, as it does without file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(200);
/// Datagrams read in one go, before TCP and the clocks get their turn.
const DATAGRAM_BATCH: usize = 64;

/// Why a server cannot start, or did not end well.
#[derive(Debug, thiserror::Error)]
pub enum ServerError {
    #[error(
        "cannot listen on {address}: {cause}; give another HOST:PORT (port 0 picks a free one)"
    )]
    Listen { address: String, cause: io::Error },
    #[error("cannot record in {}: {cause}; choose another folder with --record", folder.display())]
    Record { folder: PathBuf, cause: io::Error },
    #[error("{0}")]
    Settings(#[from] Refusal),
    #[error("the system gives no random numbers for tokens: {0}")]
    Random(getrandom::Error),
    #[error("cannot start the server's thread: {0}")]
    Thread(io::Error),
    #[error("the server failed")]
    Panicked,
    #[error("the disk did not take {0} of the recordings whole; free some space, or use --record")]
    RecordingsCut(u64),
}

enum Command {
    Connect(DuplexStream, Option<IpAddr>),
    Ladder(Box<LadderCommand>),
    Stop,
}

/// Reaches a [`Server`] from any thread.
#[derive(Clone, Debug)]
pub struct Handle(mpsc::UnboundedSender<Command>);

impl Handle {
    /// A new connection, which carries the same bytes as one over TCP. It counts against the limits
    /// of `peer`, if there is one. To a server that has stopped, it reads as closed.
    pub fn connect(&self, peer: Option<IpAddr>) -> DuplexStream {
        let (near, far) = tokio::io::duplex(16 << 10);
        let _ = self.0.send(Command::Connect(far, peer));
        near
    }

    /// The address at which a client in this process connects in memory, as `peer`.
    pub fn address(&self, peer: Option<IpAddr>) -> Address {
        let handle = self.clone();
        Address::in_memory(move || handle.connect(peer))
    }

    pub fn send(&self, command: LadderCommand) {
        let _ = self.0.send(Command::Ladder(command.into()));
    }

    pub fn stop(&self) {
        let _ = self.0.send(Command::Stop);
    }
}

/// A server that is listening on TCP and UDP. It is meant for a current-thread runtime of its own.
pub struct Server {
    pub address: SocketAddr,
    listener: TcpListener,
    socket: UdpSocket,
    pub handle: Handle,
    commands: mpsc::UnboundedReceiver<Command>,
    clock: RunningClock,
    hub: Hub,
    udp: UdpPort,
    /// The connections that the UDP port does not carry.
    streams: FnvHashMap<ConnectionId, mpsc::UnboundedSender<Reply>>,
    tasks: JoinSet<()>,
    /// Connections that are kept only to be told why they are refused.
    refusals: JoinSet<()>,
    writer: Option<RecordingWriter>,
    write_ahead: WriteAhead,
}

impl Server {
    /// Binds `HOST:PORT`. Call it within a runtime.
    pub fn bind(listen: &str, config: Config) -> Result<Self, ServerError> {
        let (listener, socket, address) = sockets::bind(listen)
            .map_err(|cause| ServerError::Listen { address: listen.to_owned(), cause })?;
        let start_writer = |folder: PathBuf| {
            let (path, listener) = (folder.clone(), config.finished.clone());
            let start = |()| RecordingWriter::start(path, create_recording_file, listener);
            let started = prepare_folder(&folder).and_then(start);
            started.map_err(|cause| ServerError::Record { folder, cause })
        };
        let random = || getrandom::u64().map_err(ServerError::Random);
        let unix_time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let start = Start { now: Instant::now(), unix_time, secret: [random()?, random()?] };
        let (sender, commands) = mpsc::unbounded_channel();
        Ok(Self {
            address,
            listener,
            socket,
            handle: Handle(sender),
            commands,
            udp: UdpPort::default(),
            streams: FnvHashMap::default(),
            tasks: JoinSet::new(),
            refusals: JoinSet::new(),
            writer: config.record.clone().map(start_writer).transpose()?,
            write_ahead: WriteAhead::default(),
            clock: RunningClock::new(start.now),
            hub: Hub::new(config, start)?,
        })
    }

    /// Serves until it is stopped or has hosted its matches. Then it tells the clients, and closes
    /// the recordings. Returns how many matches were played.
    pub fn run(self) -> Pin<Box<dyn Future<Output = Result<u64, ServerError>> + Send>> {
        // An `async fn` is compiled again in each crate that awaits it, with that crate's optimisation.
        Box::pin(self.serve())
    }

    async fn serve(mut self) -> Result<u64, ServerError> {
        let (sender, mut inbox) = mpsc::channel(1024);
        let mut events = Vec::new();
        let progress = self.writer.as_ref().map(|it| Arc::clone(&it.progress)).unwrap_or_default();
        let mut accept_log = ThrottledLog::default();
        let (mut accept_at, mut exit_at) = (None::<Instant>, None::<Instant>);
        let timer = sleep_until(Instant::now().into());
        tokio::pin!(timer);
        loop {
            let mut stop = None;
            let deadlines = [self.hub.deadline(), self.udp.deadline(), self.write_ahead.deadline()];
            let next = deadlines.into_iter().chain([accept_at, exit_at]).flatten().min();
            let next = self.clock.wake_time(next);
            // A wake-up that comes too early is harmless, and cheaper than moving the timer each time.
            if let Some(next) = next
                && (timer.is_elapsed() || next < timer.deadline().into_std())
            {
                timer.as_mut().reset(next.into());
            }
            tokio::select! {
                _ = inbox.recv_many(&mut events, 256) => self.handle_events(events.drain(..)),
                _ = self.socket.readable() => self.read_datagrams(),
                () = progress.changed.notified(), if deadlines[2].is_some() => {}
                () = &mut timer, if next.is_some() => {}
                Some(_) = self.tasks.join_next() => {}
                Some(_) = self.refusals.join_next() => {}
                Some(command) = self.commands.recv() => match command {
                    Command::Connect(stream, peer) if exit_at.is_none() => self.accept(tokio::io::split(stream), peer, &sender),
                    Command::Ladder(command) => {
                        let now = self.now();
                        self.hub.obey_ladder(now, *command);
                    }
                    _ if self.hub.config().main_has_host => stop = Some("the host has left and ended the room"),
                    _ => stop = Some("the server is shutting down"),
                },
                accepted = self.listener.accept(), if accept_at.is_none() && exit_at.is_none() => match accepted {
                    Ok((stream, peer)) => {
                        // Without this a connection still works, only less well.
                        let _ = sockets::tune(&stream);
                        match self.hub.config().tls.clone() {
                            Some(tls) => self.accept(tokio::io::split(Sniffed::new(stream, tls)), Some(peer.ip()), &sender),
                            None => self.accept(stream.into_split(), Some(peer.ip()), &sender),
                        }
                    }
                    Err(error) => {
                        accept_log.error(format_args!("cannot take new connections: {error}; matches go on. Raise `ulimit -n`"));
                        accept_at = Some(self.now() + ACCEPT_PAUSE);
                    }
                },
            }
            let now = self.now();
            accept_at.take_if(|time| *time <= now);
            self.hub.wake(now);
            let stop =
                stop.or(self.hub.is_done().then_some("the server has hosted its last match"));
            if let (Some(why), None) = (stop, exit_at) {
                self.hub.shut_down(why);
                exit_at = Some(now + LINGER);
            }
            self.write_ahead.set_written(progress.chunks.load(Ordering::Acquire));
            self.deliver(now);
            let is_drained = self.tasks.is_empty() && self.udp.is_empty();
            if exit_at.is_some_and(|time| time <= now || is_drained) {
                return match self.writer.map_or(0, RecordingWriter::stop) {
                    0 => Ok(self.hub.shared.matches_ended),
                    cut => Err(ServerError::RecordingsCut(cut)),
                };
            }
            // A flood of datagrams keeps the socket ready for ever; the connections' tasks must still run.
            tokio::task::coop::consume_budget().await;
        }
    }

    fn now(&mut self) -> Instant {
        let now = self.clock.read(Instant::now());
        self.hub.shared.stopped_for = self.clock.stopped_for;
        now
    }

    fn accept(
        &mut self,
        stream: (impl AsyncRead + Unpin + Send + 'static, impl AsyncWrite + Unpin + Send + 'static),
        peer: Option<IpAddr>,
        events: &mpsc::Sender<(ConnectionId, Event)>,
    ) {
        let now = self.now();
        let (conn, admitted) = self.hub.opened(now, peer);
        let tasks = match admitted {
            true => &mut self.tasks,
            false if self.refusals.len() < REFUSALS => &mut self.refusals,
            false => return,
        };
        let (replies, inbox) = mpsc::unbounded_channel();
        tasks.spawn(stream::run(conn, stream, self.hub.queue_meter(), events.clone(), inbox));
        self.streams.insert(conn, replies);
    }

    fn handle_events(&mut self, events: impl Iterator<Item = (ConnectionId, Event)>) {
        let now = self.now();
        for (conn, event) in events {
            match event {
                Event::Request(request) => self.hub.received(now, conn, request),
                Event::End(cause, refusal) => self.hub.hang_up(now, conn, &cause, refusal),
            }
        }
    }

    fn read_datagrams(&mut self) {
        let mut buffer = [0; MAX_DATAGRAM + 1];
        for _ in 0..DATAGRAM_BATCH {
            match self.socket.try_recv_from(&mut buffer) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                read => {
                    let datagram = read.map(|(length, from)| (from, &buffer[..length]));
                    let now = self.now();
                    self.udp.received(now, datagram, &mut self.hub);
                }
            }
        }
    }

    /// Carries out what the hub wants, apart from what must wait for the disk.
    fn deliver(&mut self, now: Instant) {
        loop {
            for output in self.hub.take_outputs() {
                match (output, &mut self.writer) {
                    (Output::Record(chunk), Some(writer)) => {
                        let number = chunk.number;
                        if writer.append(chunk) {
                            self.write_ahead.push_chunk(now, number);
                        }
                    }
                    (output, _) => self.write_ahead.push(now, output),
                }
            }
            for output in self.write_ahead.release(now) {
                self.carry_out(now, output);
            }
            for (address, datagram) in self.udp.poll(now, &mut self.hub) {
                // A datagram that cannot leave is a lost one, and is sent again.
                let _ = self.socket.try_send_to(&datagram, address);
            }
            if !self.hub.has_outputs() {
                return;
            }
        }
    }

    fn carry_out(&mut self, now: Instant, output: Output) {
        let Config { spawner, finished: listener, person_matches, ladder, .. } = self.hub.config();
        match output {
            Output::Send(conn, reply) => match self.streams.get(&conn) {
                Some(stream) => drop(stream.send(reply)),
                None => self.udp.send(now, conn, &reply, &mut self.hub),
            },
            Output::Close(conn) => {
                self.streams.remove(&conn);
                self.udp.close(now, conn);
                self.hub.closed(now, conn, "the server hung up");
            }
            Output::Finished(it) if let Some(writer) = &mut self.writer => writer.finish(it),
            Output::Finished(it) if let Some(listener) = listener => drop(listener.send(it)),
            Output::PersonMatch(it) if let Some(listener) = person_matches => listener(it),
            Output::Ladder(event) if let Some(ladder) = ladder => ladder(event),
            Output::SpawnBot(bot, join) if let Some(spawner) = spawner => {
                spawner.spawn(&bot, self.handle.address(None), *join);
            }
            _ => {}
        }
    }
}
