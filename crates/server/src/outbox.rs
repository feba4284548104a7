use stackbout_protocol::{Join, Refusal, Reply};
use stackbout_record::Header;

/// A connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Conn {
    Tcp(u64),
    /// The number is the client's secret, so it is never logged.
    Udp(u64),
}

/// What the hub wants done.
#[derive(Debug)]
pub(crate) enum Output {
    Send(Conn, Reply),
    /// Deliver what was sent, and hang up.
    Close(Conn),
    Record(Page),
    Summon {
        bot: String,
        join: Box<Join>,
    },
}

/// The next bytes of a match's recording.
#[derive(Debug)]
pub(crate) struct Page {
    pub(crate) number: u64,
    /// On the first page.
    pub(crate) header: Option<Box<Header>>,
    pub(crate) bytes: Vec<u8>,
    pub(crate) last: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Outbox(pub(crate) Vec<Output>);

impl Outbox {
    /// A message for someone who is away is dropped: on their return they get the present state.
    pub(crate) fn send(&mut self, to: impl Into<Option<Conn>>, reply: impl Into<Reply>) {
        if let Some(conn) = to.into() {
            self.0.push(Output::Send(conn, reply.into()));
        }
    }

    /// Says why, and hangs up.
    pub(crate) fn dismiss(&mut self, to: impl Into<Option<Conn>>, refusal: Refusal) {
        if let Some(conn) = to.into() {
            self.send(conn, Refusal { closing: true, ..refusal });
            self.0.push(Output::Close(conn));
        }
    }
}
