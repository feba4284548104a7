use std::io;
use std::net::{SocketAddr, ToSocketAddrs};

use socket2::{Domain, Socket, Type};
use tokio::net::{TcpListener, UdpSocket};

/// A TCP listener and a UDP socket on one port, at the first of the name's addresses that works.
pub(super) fn both(listen: &str) -> io::Result<(TcpListener, UdpSocket, SocketAddr)> {
    let mut failure = io::Error::new(io::ErrorKind::NotFound, "the name has no address");
    for address in listen.to_socket_addrs()? {
        // A port that is free for TCP may be taken for UDP.
        for _ in 0..if address.port() == 0 { 20 } else { 1 } {
            match both_at(address) {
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

fn both_at(address: SocketAddr) -> io::Result<(TcpListener, UdpSocket, SocketAddr)> {
    let tcp = socket(address, Type::STREAM)?;
    // Lets a server restart at once. On Windows it would let another program take the port.
    tcp.set_reuse_address(cfg!(unix))?;
    tcp.bind(&address.into())?;
    tcp.listen(4096)?;
    let listener = TcpListener::from_std(tcp.into())?;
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
