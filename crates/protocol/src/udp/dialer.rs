use std::time::Instant;

use super::{Body, Channel, Packet};

/// The client's end of a connection: a [`Channel`] that answers the server's challenges.
#[derive(Debug)]
pub struct Dialer {
    id: u64,
    cookie: u64,
    channel: Channel,
}

/// The server has ended the connection, or has forgotten it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Closed;

impl Dialer {
    /// `id` must be random, and new for each connection.
    pub fn new(id: u64) -> Self {
        Self { id, cookie: 0, channel: Channel::default() }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.channel.write(bytes);
    }

    /// Takes in a datagram, and gives `deliver` the bytes that are now next in the stream.
    pub fn handle(
        &mut self,
        now: Instant,
        datagram: &[u8],
        deliver: impl FnMut(&[u8]),
    ) -> Result<(), Closed> {
        let Some(packet) = Packet::decode(datagram).filter(|packet| packet.id == self.id) else {
            return Ok(());
        };
        match packet.body {
            Body::Close => return Err(Closed),
            Body::Challenge if packet.cookie != self.cookie => {
                self.cookie = packet.cookie;
                self.channel.resend_all(now);
            }
            body => self.channel.handle(now, body, deliver),
        }
        Ok(())
    }

    /// The next datagram to send.
    pub fn poll(&mut self, now: Instant) -> Option<Vec<u8>> {
        self.channel.poll(now).map(|body| self.datagram(body))
    }

    /// When [`Dialer::poll`] will next have something, if nothing else happens.
    pub fn deadline(&self) -> Option<Instant> {
        self.channel.deadline()
    }

    /// A last datagram, which spares the server its wait for silence.
    pub fn farewell(&self) -> Vec<u8> {
        self.datagram(Body::Close)
    }

    fn datagram(&self, body: Body) -> Vec<u8> {
        Packet { id: self.id, cookie: self.cookie, body }.encode()
    }
}
