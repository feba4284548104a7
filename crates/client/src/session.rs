//! The task behind a [`Client`](crate::Client): it carries messages, notices a dead connection,
//! and gets the seat back.

use std::io;
use std::time::Duration;

use stackbout_protocol::{Code, Join, Refusal, Reply, Request, Welcome};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::link::{Link, silence};
use crate::{Address, ClientError, Incoming};

/// After this much silence the server is pinged, which also keeps a router's mapping open.
const QUIET: Duration = Duration::from_secs(1);
/// After this much the connection counts as dead, with half of the usual grace period left.
const DEAD: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_millis(200);
/// How long `leave` is given to reach the server.
const PARTING: Duration = Duration::from_secs(1);

pub(crate) struct Session {
    pub(crate) address: Address,
    pub(crate) join: Join,
    pub(crate) welcome: Welcome,
    pub(crate) requests: mpsc::UnboundedReceiver<Request>,
    pub(crate) incoming: mpsc::Sender<Result<Incoming, ClientError>>,
}

/// Why a connection is no longer carried.
enum Stop {
    /// The `Client` has left, or was dropped.
    Leaving,
    Dismissed(Refusal),
    Broken(io::Error),
}

/// Connects and joins.
pub(crate) async fn greet(
    address: &Address,
    join: Join,
) -> io::Result<Result<(Link, Welcome), Refusal>> {
    match Link::open(address, &join.into()).await? {
        (link, Reply::Welcome(welcome)) => Ok(Ok((link, welcome))),
        (_, Reply::Error(refusal)) => Ok(Err(refusal)),
        _ => Err(io::Error::other("the answer to `join` was not `welcome`")),
    }
}

impl Session {
    pub(crate) async fn run(mut self, mut link: Link) {
        let mut last_result = None;
        let error = loop {
            let cause = match self.carry(&mut link, &mut last_result).await {
                Stop::Leaving => return part(link).await,
                Stop::Dismissed(refusal) => break refusal.into(),
                Stop::Broken(cause) => cause,
            };
            tracing::warn!(
                "lost the connection to {} ({cause}); trying to get it back",
                self.address
            );
            let incoming = self.incoming.clone();
            let _ = incoming.send(Ok(Incoming::Reconnecting)).await;
            tokio::select! {
                back = self.come_back(cause, &mut last_result) => match back {
                    Ok(new) => link = new,
                    Err(error) => break error,
                },
                () = incoming.closed() => return,
            }
            let _ = incoming.send(Ok(Incoming::Reply(Reply::Welcome(self.welcome.clone())))).await;
        };
        let _ = self.incoming.send(Err(error)).await;
    }

    async fn carry(&mut self, link: &mut Link, last_result: &mut Option<u64>) -> Stop {
        let mut heard = Instant::now();
        let alarm = sleep_until(heard + QUIET);
        tokio::pin!(alarm);
        loop {
            tokio::select! {
                biased;
                request = self.requests.recv() => match request {
                    Some(Request::Leave) | None => return Stop::Leaving,
                    Some(request) => link.send(&request),
                },
                reply = link.receive() => {
                    match reply {
                        Err(cause) => return Stop::Broken(cause),
                        Ok(Reply::Error(refusal)) if refusal.closing => return Stop::Dismissed(refusal),
                        Ok(Reply::Pong | Reply::Unknown) => {}
                        // The server repeats the last result to whoever comes back, in case it was lost.
                        Ok(Reply::Result(outcome)) if *last_result == Some(outcome.number) => {}
                        Ok(reply) => {
                            if let Reply::Result(outcome) = &reply {
                                *last_result = Some(outcome.number);
                                self.join.matches = self.join.matches.map(|left| left.saturating_sub(1).max(1));
                            }
                            if self.incoming.send(Ok(Incoming::Reply(reply))).await.is_err() {
                                return Stop::Leaving;
                            }
                        }
                    }
                    heard = Instant::now();
                }
                () = &mut alarm => {
                    match heard.elapsed() {
                        silent if silent >= DEAD => return Stop::Broken(silence()),
                        silent if silent >= QUIET => link.send(&Request::Ping),
                        _ => {}
                    }
                    alarm.as_mut().reset(Instant::now() + QUIET / 2);
                }
            }
        }
    }

    /// Gets the seat back, or, if it is no longer kept, a new one in the same room.
    async fn come_back(
        &mut self,
        mut cause: io::Error,
        last_result: &mut Option<u64>,
    ) -> Result<Link, ClientError> {
        let grace = Duration::from_millis(self.welcome.grace_ms).min(Duration::from_secs(3600));
        let (give_up, mut token) = (Instant::now() + grace, Some(self.welcome.token.clone()));
        let room = Some(self.welcome.room.clone());
        loop {
            let join = Join {
                token: token.clone(),
                room: room.clone(),
                create: None,
                quick: false,
                ..self.join.clone()
            };
            match greet(&self.address, join).await {
                Ok(Ok((mut link, welcome))) => {
                    // A placement answered the old connection. The server repeats an open turn.
                    let waiting = std::iter::from_fn(|| self.requests.try_recv().ok());
                    waiting
                        .filter(|it| !matches!(it, Request::Place(_)))
                        .for_each(|it| link.send(&it));
                    // A new seat may be on a new server, which counts its matches from 1 again.
                    last_result.take_if(|_| token.is_none());
                    self.welcome = welcome;
                    return Ok(link);
                }
                Ok(Err(refusal)) if refusal.is(Code::UnknownToken) && token.take().is_some() => {
                    continue;
                }
                Ok(Err(refusal)) if !refusal.is(Code::TooManyConnections) => {
                    return Err(refusal.into());
                }
                Ok(Err(_)) => {}
                Err(error) => cause = error,
            }
            if Instant::now() >= give_up {
                return Err(ClientError::Lost { address: self.address.clone(), cause });
            }
            sleep(RETRY).await;
        }
    }
}

/// Says `leave`, and waits for the server to hang up.
async fn part(mut link: Link) {
    link.send(&Request::Leave);
    let _ = timeout(PARTING, async { while link.receive().await.is_ok() {} }).await;
}
