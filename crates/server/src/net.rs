//! The server's edge: sockets, the clock, and the loop that feeds the hub.

mod bind;
mod tcp;

use std::collections::HashMap;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use stackbout_protocol::udp::MAX_DATAGRAM;
use stackbout_protocol::{Refusal, Reply};
use tokio::net::{TcpListener, TcpStream, UdpSocket};
use tokio::sync::{Notify, mpsc};
use tokio::task::JoinSet;
use tokio::time::sleep_until;

use self::tcp::News;
use crate::hub::{Hub, Start};
use crate::outbox::{Conn, Output};
use crate::scribe::Scribe;
use crate::udp_port::{LINGER, REFUSALS, UdpPort};
use crate::{Config, House};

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

/// What a server has done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Totals {
    pub matches: u64,
    /// Recordings that the disk did not take whole.
    pub recordings_cut: u64,
}

/// Stops a [`Server`] from any thread.
#[derive(Clone, Debug, Default)]
pub struct Stopper(Arc<Notify>);

impl Stopper {
    pub fn stop(&self) {
        self.0.notify_one();
    }
}

/// A server that is listening on TCP and UDP. It is meant for a current-thread runtime of its own.
pub struct Server {
    address: SocketAddr,
    listener: TcpListener,
    socket: UdpSocket,
    hub: Hub,
    udp: UdpPort,
    streams: HashMap<u64, mpsc::UnboundedSender<Reply>>,
    streams_opened: u64,
    tasks: JoinSet<()>,
    /// Connections that are kept only to be told why they are refused.
    refusals: JoinSet<()>,
    scribe: Option<Scribe>,
    house: Option<Arc<dyn House>>,
    stopper: Stopper,
}

impl Server {
    /// Binds `HOST:PORT`. Call it within a runtime.
    pub fn bind(listen: &str, config: Config) -> Result<Self, ServerError> {
        let (listener, socket, address) = bind::both(listen)
            .map_err(|cause| ServerError::Listen { address: listen.to_owned(), cause })?;
        let start_scribe = |folder: PathBuf| {
            let started = stackbout_record::prepare_folder(&folder)
                .and_then(|()| Scribe::start(folder.clone()));
            started.map_err(|cause| ServerError::Record { folder, cause })
        };
        let random = || getrandom::u64().map_err(ServerError::Random);
        let unix_time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let start = Start { now: Instant::now(), unix_time, secret: [random()?, random()?] };
        Ok(Self {
            address,
            listener,
            socket,
            udp: UdpPort::default(),
            streams: HashMap::new(),
            streams_opened: 0,
            tasks: JoinSet::new(),
            refusals: JoinSet::new(),
            scribe: config.record.clone().map(start_scribe).transpose()?,
            house: config.house.clone(),
            stopper: Stopper::default(),
            hub: Hub::new(config, start)?,
        })
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The address at which a client on this machine reaches it.
    pub fn local_address(&self) -> SocketAddr {
        match self.address {
            address if !address.ip().is_unspecified() => address,
            SocketAddr::V4(any) => (Ipv4Addr::LOCALHOST, any.port()).into(),
            SocketAddr::V6(any) => (Ipv6Addr::LOCALHOST, any.port()).into(),
        }
    }

    pub fn stopper(&self) -> Stopper {
        self.stopper.clone()
    }

    /// Serves until it is stopped or has hosted its matches. Then it tells the clients, and closes
    /// the recordings.
    pub async fn run(mut self) -> Totals {
        let (sender, mut inbox) = mpsc::channel(1024);
        let (stopper, mut news) = (self.stopper(), Vec::new());
        let (mut accept_at, mut complained_at) = (None::<Instant>, None::<Instant>);
        let mut exit_at = None::<Instant>;
        let alarm = sleep_until(Instant::now().into());
        tokio::pin!(alarm);
        loop {
            let mut stopping = false;
            // A wake-up that comes too early is harmless, and cheaper than moving the timer each time.
            let next = [self.hub.deadline(), self.udp.deadline(), accept_at, exit_at]
                .into_iter()
                .flatten()
                .min();
            if let Some(next) =
                next.filter(|next| alarm.is_elapsed() || *next < alarm.deadline().into_std())
            {
                alarm.as_mut().reset(next.into());
            }
            tokio::select! {
                _ = inbox.recv_many(&mut news, 256) => self.hear(news.drain(..)),
                _ = self.socket.readable() => self.read_datagrams(),
                () = &mut alarm, if next.is_some() => drop(accept_at.take_if(|time| *time <= Instant::now())),
                Some(_) = self.tasks.join_next() => {}
                Some(_) = self.refusals.join_next() => {}
                () = stopper.0.notified() => stopping = true,
                accepted = self.listener.accept(), if accept_at.is_none() && exit_at.is_none() => match accepted {
                    Ok((stream, peer)) => self.accept(stream, peer, &sender),
                    Err(error) => {
                        if complained_at.is_none_or(|time| time.elapsed() > Duration::from_secs(30)) {
                            tracing::error!("cannot take new connections: {error}; matches go on. Raise `ulimit -n`");
                            complained_at = Some(Instant::now());
                        }
                        accept_at = Some(Instant::now() + ACCEPT_PAUSE);
                    }
                },
            }
            let now = Instant::now();
            self.hub.wake(now);
            if exit_at.is_none() && (stopping || self.hub.is_done()) {
                self.hub.shut_down(if stopping {
                    "the server is shutting down"
                } else {
                    "the server has hosted its last match"
                });
                exit_at = Some(now + LINGER);
            }
            self.deliver(now).await;
            if exit_at
                .is_some_and(|time| time <= now || (self.tasks.is_empty() && self.udp.is_empty()))
            {
                return Totals {
                    matches: self.hub.matches_ended(),
                    recordings_cut: self.scribe.map_or(0, Scribe::finish),
                };
            }
        }
    }

    fn accept(&mut self, stream: TcpStream, peer: SocketAddr, sender: &mpsc::Sender<(u64, News)>) {
        let limits = *self.hub.limits();
        self.streams_opened += 1;
        let (id, (replies, inbox)) = (self.streams_opened, mpsc::unbounded_channel());
        let tasks = match self.hub.opened(Instant::now(), Conn::Tcp(id), peer.ip()) {
            true => &mut self.tasks,
            false if self.refusals.len() < REFUSALS => &mut self.refusals,
            false => return,
        };
        tasks.spawn(tcp::serve(id, stream, limits, sender.clone(), inbox));
        self.streams.insert(id, replies);
    }

    fn hear(&mut self, news: impl Iterator<Item = (u64, News)>) {
        let now = Instant::now();
        for (id, news) in news {
            match news {
                News::Request(request) => self.hub.received(now, Conn::Tcp(id), request),
                News::Clogged => self.hub.clogged(now, Conn::Tcp(id)),
                News::Closed(cause) => self.hub.hung_up(now, Conn::Tcp(id), &cause),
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
                    self.udp.received(Instant::now(), datagram, &mut self.hub);
                }
            }
        }
    }

    /// Carries out what the hub wants: recordings first, so that no client knows more than a file.
    async fn deliver(&mut self, now: Instant) {
        loop {
            let (mut pages, mut rest) = (Vec::new(), Vec::new());
            for output in self.hub.take_outputs() {
                match output {
                    Output::Record(page) => pages.push(page),
                    other => rest.push(other),
                }
            }
            if let Some(scribe) = self.scribe.as_mut().filter(|_| !pages.is_empty()) {
                scribe.write(pages);
            }
            rest.into_iter().for_each(|output| self.carry_out(now, output));
            for (address, datagram) in self.udp.poll(now, &mut self.hub) {
                // A datagram that cannot leave is a lost one, and is sent again.
                let _ = self.socket.try_send_to(&datagram, address);
            }
            if !self.hub.has_outputs() {
                // A flood of datagrams keeps the socket ready for ever; the connections' tasks must still run.
                return tokio::task::coop::consume_budget().await;
            }
        }
    }

    fn carry_out(&mut self, now: Instant, output: Output) {
        match output {
            Output::Send(Conn::Tcp(id), reply) => {
                drop(self.streams.get(&id).map(|stream| stream.send(reply)))
            }
            Output::Send(Conn::Udp(id), reply) => self.udp.send(now, id, &reply, &mut self.hub),
            Output::Close(conn) => {
                match conn {
                    Conn::Tcp(id) => drop(self.streams.remove(&id)),
                    Conn::Udp(id) => self.udp.close(now, id),
                }
                self.hub.closed(now, conn, "the server hung up");
            }
            Output::Summon { bot, join } => {
                self.house
                    .as_ref()
                    .inspect(|house| house.summon(&bot, self.local_address(), *join));
            }
            Output::Record(_) => {}
        }
    }
}
