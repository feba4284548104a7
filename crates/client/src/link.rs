//! One connection, over any transport.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::Pin;
use std::time::{Duration, Instant};

use stackbout_protocol::udp::{Dialer, MAX_DATAGRAM};
use stackbout_protocol::{ClientCodec, Reply, Request};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpStream, UdpSocket};
use tokio::time::{sleep_until, timeout};

use crate::address::{Address, Target, Transport};
use crate::tls;

/// How long each address of a name has to answer.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(4);

pub(crate) struct Link {
    wire: Wire,
    codec: ClientCodec,
    unsent: Vec<u8>,
}

enum Wire {
    Stream(Box<dyn AsyncRead + Unpin + Send>, Box<dyn AsyncWrite + Unpin + Send>),
    Udp(UdpSocket, Box<Dialer>),
}

/// Boxed, since an `async fn` and its TLS would be compiled again in each crate that connects.
type Opening<'a> = Pin<Box<dyn Future<Output = io::Result<(Link, Reply)>> + Send + 'a>>;

impl Link {
    /// Sends `first` to each address of the name in turn, and returns the first answer.
    pub(crate) fn open<'a>(address: &'a Address, first: &'a Request) -> Opening<'a> {
        Box::pin(Self::try_each(address, first))
    }

    async fn try_each(address: &Address, first: &Request) -> io::Result<(Self, Reply)> {
        let (host, port) = match &address.0 {
            Target::Network { host, port, .. } | Target::Tls { host, port, .. } => {
                (host.as_str(), *port)
            }
            Target::Memory(connect) => {
                let (reader, writer) = tokio::io::split(connect.0());
                return Self::ask(Wire::Stream(Box::new(reader), Box::new(writer)), first).await;
            }
        };
        let mut failure = io::Error::new(ErrorKind::NotFound, "the name has no address");
        for peer in tokio::net::lookup_host((host, port)).await? {
            let attempt = async { Self::ask(Wire::open(&address.0, peer).await?, first).await };
            match timeout(CONNECT_TIMEOUT, attempt).await.unwrap_or_else(|_| Err(silence())) {
                Ok(opened) => return Ok(opened),
                // A refused certificate says more than that nothing listens at the next address.
                Err(_) if failure.kind() == ErrorKind::InvalidData => {}
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    async fn ask(wire: Wire, first: &Request) -> io::Result<(Self, Reply)> {
        let mut link = Self { wire, codec: ClientCodec::default(), unsent: Vec::new() };
        link.send(first);
        let answer = link.receive().await?;
        Ok((link, answer))
    }

    /// Queues a message, which leaves during the next [`Link::receive`].
    pub(crate) fn send(&mut self, request: &Request) {
        ClientCodec::put(&mut self.unsent, request);
    }

    /// The next message. Cancelling this loses nothing.
    pub(crate) async fn receive(&mut self) -> io::Result<Reply> {
        loop {
            if let Some(reply) = self.codec.decode() {
                return reply
                    .map_err(|_| io::Error::other("what answers there is not a stackbout server"));
            }
            self.pump().await?;
        }
    }

    /// Sends or receives some bytes.
    async fn pump(&mut self) -> io::Result<()> {
        let Self { wire, codec, unsent } = self;
        let mut buffer = [0; 2048];
        match wire {
            Wire::Stream(reader, writer) => tokio::select! {
                biased;
                written = writer.write(unsent), if !unsent.is_empty() => match written {
                    Ok(count) => drop(unsent.drain(..count)),
                    // The server may have said why it hung up, and that can still be read.
                    Err(_) => unsent.clear(),
                },
                read = reader.read(&mut buffer) => match read? {
                    0 => return Err(hung_up()),
                    count => codec.feed(&buffer[..count]),
                },
            },
            Wire::Udp(socket, dialer) => {
                dialer.write(unsent.drain(..).as_slice());
                while let Some(datagram) = dialer.poll(Instant::now()) {
                    socket.send(&datagram).await?;
                }
                let deadline = dialer.deadline();
                tokio::select! {
                    biased;
                    read = socket.recv(&mut buffer[..=MAX_DATAGRAM]) => {
                        let handled = dialer.handle(Instant::now(), &buffer[..read?], |bytes| codec.feed(bytes));
                        handled.map_err(|_| hung_up())?;
                    }
                    () = sleep_until(deadline.unwrap_or_else(Instant::now).into()), if deadline.is_some() => {}
                }
            }
        }
        Ok(())
    }
}

impl Wire {
    async fn open(target: &Target, peer: SocketAddr) -> io::Result<Self> {
        if !matches!(target, Target::Network { transport: Transport::Udp, .. }) {
            let stream = TcpStream::connect(peer).await?;
            stream.set_nodelay(true)?;
            if let Target::Tls { host, pin, .. } = target {
                let (reader, writer) = tokio::io::split(tls::connect(stream, host, *pin).await?);
                return Ok(Self::Stream(Box::new(reader), Box::new(writer)));
            }
            let (reader, writer) = stream.into_split();
            return Ok(Self::Stream(Box::new(reader), Box::new(writer)));
        }
        let local: IpAddr = match (peer.is_ipv4(), peer.ip().is_loopback()) {
            (true, true) => Ipv4Addr::LOCALHOST.into(),
            (true, false) => Ipv4Addr::UNSPECIFIED.into(),
            (false, true) => Ipv6Addr::LOCALHOST.into(),
            (false, false) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket = UdpSocket::bind((local, 0)).await?;
        socket.connect(peer).await?;
        let id = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self::Udp(socket, Box::new(Dialer::new(id))))
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if let Wire::Udp(socket, dialer) = &self.wire {
            // If this is lost, the server notices the silence instead.
            let _ = socket.try_send(&dialer.farewell());
        }
    }
}

fn hung_up() -> io::Error {
    io::Error::new(ErrorKind::UnexpectedEof, "the server closed the connection")
}

pub(crate) fn silence() -> io::Error {
    io::Error::new(ErrorKind::TimedOut, "the server does not answer")
}
