//! The task behind a [`Client`](crate::Client): it carries messages, notices a dead connection,
//! and gets the seat back.

use std::io;
use std::time::Duration;

use stackbout_protocol::{Code, Join, JoinOptions, Refusal, Reply, Request, Welcome};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::link::{Link, silence};
use crate::{Address, ClientError};

/// After this much silence the server is pinged, which also keeps a router's mapping open.
const QUIET: Duration = Duration::from_secs(1);
/// After this much the connection counts as dead, with half of the usual grace period left.
const DEAD: Duration = Duration::from_secs(5);
/// How long a server is waited for that neither answers nor refuses. It may only be suspended, and
/// its grace period with it.
const SILENT_SERVER: Duration = Duration::from_secs(120);
const RETRY: Duration = Duration::from_millis(200);
/// How long `leave` is given to reach the server.
const LEAVE_TIMEOUT: Duration = Duration::from_secs(1);

/// What a [`Client`](crate::Client) learns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Incoming {
    Reply(Reply),
    /// The connection is lost. If it is got back, a [`Reply::Welcome`] follows, and then the start
    /// of a match in progress and an open turn, again.
    Reconnecting,
}

pub(crate) struct Session {
    pub(crate) address: Address,
    pub(crate) join: Join,
    pub(crate) options: JoinOptions,
    pub(crate) welcome: Welcome,
    pub(crate) outbox: mpsc::UnboundedReceiver<Request>,
    pub(crate) inbox: mpsc::Sender<Result<Incoming, ClientError>>,
}

/// Why a connection is no longer carried.
enum Stop {
    /// The `Client` has left, or was dropped.
    Leaving,
    Dismissed(Refusal),
    Broken(io::Error),
}

/// Connects and joins.
pub(crate) async fn handshake(
    address: &Address,
    join: Join,
    options: &JoinOptions,
) -> io::Result<Result<(Link, Welcome), Refusal>> {
    let request = Request::JoinWith { join: join.clone().into(), options: options.clone() };
    let mut opened = Link::open(address, &request).await?;
    // A tournament of the first release hangs up unless the very first frame is the `join`.
    if matches!(&opened.1, Reply::Error(it) if it.closing && it.is(Code::UnknownToken)) {
        opened = Link::open(address, &join.into()).await?;
    }
    match opened {
        (link, Reply::Welcome(welcome)) => Ok(Ok((link, welcome))),
        (_, Reply::Error(refusal)) => Ok(Err(refusal)),
        _ => Err(io::Error::other("the answer to `join` was not `welcome`")),
    }
}

impl Session {
    pub(crate) fn spawn(self, link: Link) -> JoinHandle<()> {
        tokio::spawn(self.run(link))
    }

    async fn run(mut self, mut link: Link) {
        let mut last_result = None;
        let error = loop {
            let cause = match self.carry(&mut link, &mut last_result).await {
                Stop::Leaving => return leave(link).await,
                Stop::Dismissed(refusal) => break refusal.into(),
                Stop::Broken(cause) => cause,
            };
            let address = &self.address;
            tracing::warn!("lost the connection to {address} ({cause}); trying to get it back");
            let inbox = self.inbox.clone();
            let _ = inbox.send(Ok(Incoming::Reconnecting)).await;
            tokio::select! {
                back = self.reconnect(cause, &mut last_result) => match back {
                    Ok(new) => link = new,
                    Err(error) => break error,
                },
                () = inbox.closed() => return,
            }
            let _ = inbox.send(Ok(Incoming::Reply(Reply::Welcome(self.welcome.clone())))).await;
        };
        let _ = self.inbox.send(Err(error)).await;
    }

    async fn carry(&mut self, link: &mut Link, last_result: &mut Option<u64>) -> Stop {
        let mut heard = Instant::now();
        let timer = sleep_until(heard + QUIET);
        tokio::pin!(timer);
        loop {
            tokio::select! {
                biased;
                request = self.outbox.recv() => match request {
                    Some(Request::Leave) | None => return Stop::Leaving,
                    Some(request) => {
                        self.remember(&request);
                        link.send(&request);
                    }
                },
                reply = link.receive() => {
                    match reply {
                        Err(cause) => return Stop::Broken(cause),
                        Ok(Reply::Error(refusal)) if refusal.closing => return Stop::Dismissed(refusal),
                        Ok(Reply::Pong | Reply::Unknown) => {}
                        // The server repeats the last result to whoever comes back, in case it was lost.
                        Ok(Reply::Result(outcome)) if *last_result == Some(outcome.number) => {}
                        Ok(reply) => {
                            // A rated player is welcomed to the queue and to each match.
                            if let Reply::Welcome(welcome) = &reply {
                                self.welcome = welcome.clone();
                            }
                            if let Reply::Result(outcome) = &reply {
                                *last_result = Some(outcome.number);
                                self.join.matches = self.join.matches.map(|left| left.saturating_sub(1).max(1));
                            }
                            if self.inbox.send(Ok(Incoming::Reply(reply))).await.is_err() {
                                return Stop::Leaving;
                            }
                        }
                    }
                    heard = Instant::now();
                }
                () = &mut timer => {
                    match heard.elapsed() {
                        silent if silent >= DEAD => return Stop::Broken(silence()),
                        silent if silent >= QUIET => link.send(&Request::Ping),
                        _ => {}
                    }
                    timer.as_mut().reset(Instant::now() + QUIET / 2);
                }
            }
        }
    }

    /// Keeps the `join` up to date, in case the client has to enter the room anew.
    fn remember(&mut self, request: &Request) {
        match request {
            Request::Spectate => self.join.watch = true,
            Request::TakeSeat => self.join.watch = false,
            Request::Configure { password: Some(new), .. } => {
                self.join.password = Some(new.clone())
            }
            _ => {}
        }
    }

    /// Gets the seat back, or, if it is no longer kept, a new one in the same room.
    async fn reconnect(
        &mut self,
        mut cause: io::Error,
        last_result: &mut Option<u64>,
    ) -> Result<Link, ClientError> {
        let grace = Duration::from_millis(self.welcome.grace_ms).min(Duration::from_secs(3600));
        let lost_at = Instant::now();
        let mut token = Some(self.welcome.token.clone());
        let room = Some(self.welcome.room.clone());
        let same_room = match self.options.is_rated() {
            true => self.join.clone(),
            false => Join { room, create: None, quick: false, ..self.join.clone() },
        };
        loop {
            let join = Join { token: token.clone(), ..same_room.clone() };
            match handshake(&self.address, join, &self.options).await {
                Ok(Ok((mut link, welcome))) => {
                    // A placement answered the old connection. The server repeats an open turn.
                    while let Ok(request) = self.outbox.try_recv() {
                        if !matches!(request, Request::Place(_) | Request::Falling { .. }) {
                            link.send(&request);
                        }
                    }
                    // A new seat may be on a new server, which counts its matches from 1 again.
                    if token.is_none() {
                        *last_result = None;
                    }
                    self.welcome = welcome;
                    return Ok(link);
                }
                Ok(Err(it)) if it.is(Code::UnknownToken) && token.take().is_some() => continue,
                Ok(Err(it)) if !it.is(Code::TooManyConnections) => return Err(it.into()),
                Ok(Err(_)) => {}
                Err(error) => cause = error,
            }
            let is_silent = cause.kind() == io::ErrorKind::TimedOut;
            if lost_at.elapsed() >= if is_silent { grace.max(SILENT_SERVER) } else { grace } {
                return Err(ClientError::Lost { address: self.address.clone(), cause });
            }
            sleep(RETRY).await;
        }
    }
}

/// Says `leave`, and waits for the server to hang up.
pub(crate) async fn leave(mut link: Link) {
    link.send(&Request::Leave);
    let _ = timeout(LEAVE_TIMEOUT, async { while link.receive().await.is_ok() {} }).await;
}
