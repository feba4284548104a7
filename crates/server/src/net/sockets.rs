use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::time::Duration;

use socket2::{Domain, SockRef, Socket, TcpKeepalive, Type};
use tokio::net::{TcpListener, TcpStream, UdpSocket};

/// A TCP listener and a UDP socket on one port, at the first of the name's addresses that works.
pub(super) fn bind(listen: &str) -> io::Result<(TcpListener, UdpSocket, SocketAddr)> {
    let mut failure = io::Error::new(io::ErrorKind::NotFound, "the name has no address");
    for address in listen.to_socket_addrs()? {
        // A port that is free for TCP may be taken for UDP.
        for _ in 0..if address.port() == 0 { 20 } else { 1 } {
            match bind_at(address) {
                Ok(bound) => return Ok(bound),
                Err(error) => failure = error,
            }
        }
        // Another server has it. Taking the name's next address would only split the clients.
        if failure.kind() == io::ErrorKind::AddrInUse {
            break;
        }
    }
    Err(failure)
}

/// A listener that does not block, and that no runtime has yet.
pub fn listen_tcp(address: SocketAddr) -> io::Result<std::net::TcpListener> {
    let tcp = socket(address, Type::STREAM)?;
    // Lets a server restart at once. On Windows it would let another program take the port.
    tcp.set_reuse_address(cfg!(unix))?;
    tcp.bind(&address.into())?;
    tcp.listen(4096)?;
    Ok(tcp.into())
}

fn bind_at(address: SocketAddr) -> io::Result<(TcpListener, UdpSocket, SocketAddr)> {
    let listener = TcpListener::from_std(listen_tcp(address)?)?;
    let address = listener.local_addr()?;

    let udp = socket(address, Type::DGRAM)?;
    // All clients share these buffers. The system may grant less, which costs only resends.
    let _ = (udp.set_recv_buffer_size(4 << 20), udp.set_send_buffer_size(4 << 20));
    udp.bind(&address.into())?;
    Ok((listener, UdpSocket::from_std(udp.into())?, address))
}

fn socket(address: SocketAddr, kind: Type) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    if address.is_ipv6() {
        // So that `[::]` serves IPv4 as well, whatever the system's default.
        socket.set_only_v6(false)?;
    }
    socket.set_nonblocking(true)?;
    Ok(socket)
}

/// Sets up a client's socket for small, urgent messages.
pub fn tune(stream: &TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let socket = SockRef::from(stream);
    // Left alone, the system would keep megabytes for a client that never reads.
    socket.set_send_buffer_size(64 << 10)?;
    // A simple bot sends nothing while it waits, so only this notices a pulled cable.
    let keepalive = TcpKeepalive::new().with_time(Duration::from_secs(10));
    socket.set_tcp_keepalive(&keepalive.with_interval(Duration::from_secs(2)))
}
