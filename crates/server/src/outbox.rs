use stackbout_protocol::{Join, Refusal, Reply};
use stackbout_record::Header;

use crate::{FinishedMatch, LadderEvent, PersonMatch};

/// A [`Refusal`] with this `Code`, and a message as `format!` takes it.
macro_rules! refusal {
    ($code:ident, $($message:tt)+) => {
        stackbout_protocol::Refusal::new(stackbout_protocol::Code::$code, format_args!($($message)+))
    };
}
pub(crate) use refusal;

/// A connection, whatever carries it. The hub numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub(crate) u64);

/// What the hub wants done.
#[derive(Debug)]
pub(crate) enum Output {
    Send(ConnectionId, Reply),
    /// Deliver what was sent, and hang up.
    Close(ConnectionId),
    Record(Chunk),
    /// Comes after the last chunk of the match's recording.
    Finished(FinishedMatch),
    PersonMatch(PersonMatch),
    Ladder(LadderEvent),
    SpawnBot(String, Box<Join>),
}

/// The next bytes of a match's recording.
#[derive(Debug, Default)]
pub(crate) struct Chunk {
    pub(crate) number: u64,
    /// In the first chunk.
    pub(crate) header: Option<Box<Header>>,
    pub(crate) bytes: Vec<u8>,
}

#[derive(Debug, Default)]
pub(crate) struct Outbox(pub(crate) Vec<Output>);

impl Outbox {
    /// A message for someone who is away is dropped: on their return they get the present state.
    pub(crate) fn send(&mut self, to: impl Into<Option<ConnectionId>>, reply: impl Into<Reply>) {
        if let Some(conn) = to.into() {
            self.0.push(Output::Send(conn, reply.into()));
        }
    }

    /// Says why, and hangs up.
    pub(crate) fn dismiss(&mut self, to: impl Into<Option<ConnectionId>>, refusal: Refusal) {
        if let Some(conn) = to.into() {
            self.send(conn, Refusal { closing: true, ..refusal });
            self.0.push(Output::Close(conn));
        }
    }

    pub(crate) fn record(&mut self, number: u64, header: Option<Box<Header>>, bytes: Vec<u8>) {
        if !bytes.is_empty() {
            self.0.push(Output::Record(Chunk { number, header, bytes }));
        }
    }
}
