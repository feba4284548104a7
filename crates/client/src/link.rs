//! One connection, over either transport.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::{Duration, Instant};

use stackbout_protocol::udp::{Dialer, MAX_DATAGRAM};
use stackbout_protocol::{ClientCodec, Reply, Request};
use tokio::net::{TcpStream, UdpSocket};
use tokio::time::{sleep_until, timeout};

use crate::{Address, Transport};

/// How long each address of a name has to answer.
const PATIENCE: Duration = Duration::from_secs(4);

pub(crate) struct Link {
    wire: Wire,
    codec: ClientCodec,
}

enum Wire {
    Tcp { stream: TcpStream, unsent: Vec<u8> },
    Udp { socket: UdpSocket, dialer: Box<Dialer> },
}

impl Link {
    /// Sends `first` to each address of the name in turn, and returns the first answer.
    pub(crate) async fn open(address: &Address, first: &Request) -> io::Result<(Self, Reply)> {
        let mut failure = io::Error::new(ErrorKind::NotFound, "the name has no address");
        for peer in tokio::net::lookup_host((address.host.as_str(), address.port)).await? {
            let attempt = async {
                let mut link = Self {
                    wire: Wire::open(address.transport, peer).await?,
                    codec: ClientCodec::default(),
                };
                link.send(first);
                let answer = link.receive().await?;
                Ok((link, answer))
            };
            match timeout(PATIENCE, attempt).await.unwrap_or_else(|_| Err(silence())) {
                Ok(opened) => return Ok(opened),
                Err(error) => failure = error,
            }
        }
        Err(failure)
    }

    /// Queues a message, which leaves during the next [`Link::receive`].
    pub(crate) fn send(&mut self, request: &Request) {
        match &mut self.wire {
            Wire::Tcp { unsent, .. } => ClientCodec::put(unsent, request),
            Wire::Udp { dialer, .. } => {
                let mut bytes = Vec::new();
                ClientCodec::put(&mut bytes, request);
                dialer.write(&bytes);
            }
        }
    }

    /// The next message. Cancelling this loses nothing.
    pub(crate) async fn receive(&mut self) -> io::Result<Reply> {
        loop {
            if let Some(reply) = self.codec.decode() {
                return reply
                    .map_err(|_| io::Error::other("what answers there is not a stackbout server"));
            }
            match &mut self.wire {
                Wire::Tcp { stream, unsent } => pump_tcp(stream, unsent, &mut self.codec).await?,
                Wire::Udp { socket, dialer } => pump_udp(socket, dialer, &mut self.codec).await?,
            }
        }
    }
}

impl Wire {
    async fn open(transport: Transport, peer: SocketAddr) -> io::Result<Self> {
        match transport {
            Transport::Tcp => {
                let stream = TcpStream::connect(peer).await?;
                stream.set_nodelay(true)?;
                Ok(Self::Tcp { stream, unsent: Vec::new() })
            }
            Transport::Udp => {
                let local: SocketAddr = match peer {
                    _ if peer.ip().is_loopback() && peer.is_ipv4() => {
                        (Ipv4Addr::LOCALHOST, 0).into()
                    }
                    _ if peer.ip().is_loopback() => (Ipv6Addr::LOCALHOST, 0).into(),
                    SocketAddr::V4(_) => (Ipv4Addr::UNSPECIFIED, 0).into(),
                    SocketAddr::V6(_) => (Ipv6Addr::UNSPECIFIED, 0).into(),
                };
                let socket = UdpSocket::bind(local).await?;
                socket.connect(peer).await?;
                let id = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
                Ok(Self::Udp { socket, dialer: Box::new(Dialer::new(id)) })
            }
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        if let Wire::Udp { socket, dialer } = &self.wire {
            // If this is lost, the server notices the silence instead.
            let _ = socket.try_send(&dialer.farewell());
        }
    }
}

async fn pump_tcp(
    stream: &mut TcpStream,
    unsent: &mut Vec<u8>,
    codec: &mut ClientCodec,
) -> io::Result<()> {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    let (mut reader, mut writer) = stream.split();
    let mut buffer = [0; 2048];
    tokio::select! {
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
    }
    Ok(())
}

async fn pump_udp(
    socket: &UdpSocket,
    dialer: &mut Dialer,
    codec: &mut ClientCodec,
) -> io::Result<()> {
    while let Some(datagram) = dialer.poll(Instant::now()) {
        socket.send(&datagram).await?;
    }
    let (mut buffer, deadline) = ([0; MAX_DATAGRAM + 1], dialer.deadline());
    tokio::select! {
        biased;
        read = socket.recv(&mut buffer) => {
            dialer.handle(Instant::now(), &buffer[..read?], |bytes| codec.feed(bytes)).map_err(|_| hung_up())
        }
        () = sleep_until(deadline.unwrap_or_else(Instant::now).into()), if deadline.is_some() => Ok(()),
    }
}

fn hung_up() -> io::Error {
    io::Error::new(ErrorKind::UnexpectedEof, "the server closed the connection")
}

pub(crate) fn silence() -> io::Error {
    io::Error::new(ErrorKind::TimedOut, "the server does not answer")
}
