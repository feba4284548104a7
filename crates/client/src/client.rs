use std::io;

use stackbout_protocol::{Code, QUEUE_ROOM, RATED_ROOM_PREFIX, Refusal};
use stackbout_protocol::{Join, JoinOptions, Reply, Request, RoomInfo, Welcome};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use crate::link::Link;
use crate::session::{Incoming, Session, handshake, leave};
use crate::{Address, ClientError, MatchTracker, RoomEvent};

/// Messages that may wait for [`Client::next`]. Beyond this the server's own queue fills.
const INBOX: usize = 256;

/// A place in a room on a server. It runs on the current tokio runtime, which must not be kept
/// from running for long.
///
/// ```no_run
/// # use stackbout_client::{Client, Join, RoomEvent};
/// # async fn run() -> Result<(), Box<dyn std::error::Error>> {
/// let mut client = Client::join(&"localhost".parse()?, Join::named("ada")).await?;
/// loop {
///     if let RoomEvent::Turn(turn, info) = client.next_event().await? {
///         let view = turn.view(&info.rules).ok_or("no piece")?;
///         client.send(stackbout_protocol::Place::new(turn.turn, view.untouched()));
///     }
/// }
/// # }
/// ```
#[derive(Debug)]
pub struct Client {
    pub(crate) matches_wanted: Option<u64>,
    welcome: Welcome,
    tracker: MatchTracker,
    requests: mpsc::UnboundedSender<Request>,
    incoming: mpsc::Receiver<Result<Incoming, ClientError>>,
    session: JoinHandle<()>,
}

impl Client {
    /// Connects, trying each address of the host's name, and enters a room.
    pub async fn join(address: &Address, join: Join) -> Result<Self, ClientError> {
        Self::join_with(address, join, JoinOptions::current()).await
    }

    /// The same, with other options than [`JoinOptions::current`].
    pub async fn join_with(
        address: &Address,
        join: Join,
        options: JoinOptions,
    ) -> Result<Self, ClientError> {
        if options.key.is_some() && !(address.is_private() || options.key_in_clear) {
            return Err(ClientError::KeyInClear(address.clone()));
        }
        let joined = handshake(address, join.clone(), &options).await;
        let (link, welcome) = joined.map_err(unreachable(address))??;
        // A server from before ladders passes over `rated`, and seats the client in its main room.
        let is_rated_room =
            welcome.room == QUEUE_ROOM || welcome.room.starts_with(RATED_ROOM_PREFIX);
        if options.is_rated() && !is_rated_room {
            leave(link).await;
            return Err(Refusal::new(Code::Unavailable, "this server has no ladder").into());
        }
        let (requests, outbox) = mpsc::unbounded_channel();
        let (inbox, incoming) = mpsc::channel(INBOX);
        let mut tracker = MatchTracker::default();
        tracker.token = Some(welcome.token.clone());
        let (address, matches_wanted) = (address.clone(), join.matches);
        let session = Session { address, join, options, welcome: welcome.clone(), outbox, inbox };
        let session = session.spawn(link);
        Ok(Self { matches_wanted, welcome, tracker, requests, incoming, session })
    }

    /// The server's latest answer to `join`.
    pub fn welcome(&self) -> &Welcome {
        &self.welcome
    }

    /// Sends a message without waiting. If the connection has ended, [`Client::next`] says why.
    pub fn send(&self, request: impl Into<Request>) {
        let _ = self.requests.send(request.into());
    }

    /// Waits for a message. Cancelling this loses nothing, and an error is final.
    pub async fn next(&mut self) -> Result<Incoming, ClientError> {
        let incoming = self.incoming.recv().await.ok_or(ClientError::Ended)??;
        if let Incoming::Reply(Reply::Welcome(welcome)) = &incoming {
            self.welcome = welcome.clone();
        }
        Ok(incoming)
    }

    /// As [`Client::next`], but with the match that each message belongs to. Use one or the other.
    pub async fn next_event(&mut self) -> Result<RoomEvent, ClientError> {
        match self.next().await? {
            Incoming::Reply(reply) => Ok(self.tracker.follow(reply)?),
            Incoming::Reconnecting => Ok(RoomEvent::Reconnecting),
        }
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
