use std::io;

use stackbout_protocol::{Join, Reply, Request, RoomInfo, Welcome};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use crate::link::Link;
use crate::session::{Session, greet};
use crate::{Address, ClientError};

/// Messages that may wait for [`Client::next`]. Beyond this the server's own queue fills.
const INBOX: usize = 256;

/// A place in a room on a server. It runs on the current tokio runtime, which must not be kept
/// from running for long.
#[derive(Debug)]
pub struct Client {
    join: Join,
    welcome: Welcome,
    requests: mpsc::UnboundedSender<Request>,
    incoming: mpsc::Receiver<Result<Incoming, ClientError>>,
    session: JoinHandle<()>,
}

/// What a [`Client`] learns.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Incoming {
    Reply(Reply),
    /// The connection is lost. If it is got back, a [`Reply::Welcome`] follows, and then the start
    /// of a match in progress and an open turn, again.
    Reconnecting,
}

impl Client {
    /// Connects, trying each address of the host's name, and enters a room.
    pub async fn join(address: &Address, join: Join) -> Result<Self, ClientError> {
        let (link, welcome) =
            greet(address, join.clone()).await.map_err(unreachable(address))??;
        let (requests, outbox) = mpsc::unbounded_channel();
        let (inbox, incoming) = mpsc::channel(INBOX);
        let session = Session {
            address: address.clone(),
            join: join.clone(),
            welcome: welcome.clone(),
            requests: outbox,
            incoming: inbox,
        };
        Ok(Self { join, welcome, requests, incoming, session: tokio::spawn(session.run(link)) })
    }

    /// The server's latest answer to `join`.
    pub fn welcome(&self) -> &Welcome {
        &self.welcome
    }

    pub(crate) fn matches_wanted(&self) -> Option<u64> {
        self.join.matches
    }

    /// Sends a message without waiting. If the connection has ended, [`Client::next`] says why.
    pub fn send(&self, request: impl Into<Request>) {
        let _ = self.requests.send(request.into());
    }

    /// Waits for news. Cancelling this loses nothing, and an error is final.
    pub async fn next(&mut self) -> Result<Incoming, ClientError> {
        let incoming = self.incoming.recv().await.ok_or(ClientError::Ended)??;
        if let Incoming::Reply(Reply::Welcome(welcome)) = &incoming {
            self.welcome = welcome.clone();
        }
        Ok(incoming)
    }

    /// Whether [`Client::next`] would return at once.
    pub fn has_news(&self) -> bool {
        !self.incoming.is_empty()
    }

    /// Gives up the seat, and waits up to a second for the server to hear of it.
    pub async fn leave(self) {
        let Self { requests, incoming, session, .. } = self;
        drop((requests, incoming));
        let _ = session.await;
    }
}

/// The rooms of a server, without joining any.
pub async fn list_rooms(address: &Address) -> Result<Vec<RoomInfo>, ClientError> {
    match Link::open(address, &Request::List).await.map_err(unreachable(address))?.1 {
        Reply::Rooms(rooms) => Ok(rooms),
        Reply::Error(refusal) => Err(refusal.into()),
        _ => Err(unreachable(address)(io::Error::other("the answer to `list` was not `rooms`"))),
    }
}

fn unreachable(address: &Address) -> impl FnOnce(io::Error) -> ClientError {
    move |cause| ClientError::Unreachable { address: address.clone(), cause }
}
