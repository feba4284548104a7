//! TLS on the port of plain TCP. A connection's first byte shows which it is.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, DuplexStream, ReadBuf};
use tokio::net::TcpStream;
use tokio::sync::{mpsc, oneshot};

/// The first byte of every TLS connection. It begins neither JSON nor bincode.
pub const TLS_HANDSHAKE: u8 = 0x16;

/// A client that speaks TLS. Another thread decrypts it, so that no room waits for a handshake.
/// The server has counted it against its limits.
pub struct TlsClient {
    pub socket: std::net::TcpStream,
    /// The server's side, in the clear.
    pub plain: DuplexStream,
    /// Ends when the server has forgotten the connection.
    pub forgotten: oneshot::Receiver<()>,
}

trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

/// A socket that reads and writes in the clear, whether or not its client speaks TLS.
pub(super) struct Sniffed {
    /// The socket, unless it has been handed over.
    socket: Option<TcpStream>,
    /// Where to hand it over, until its first byte has come.
    tls: Option<mpsc::UnboundedSender<TlsClient>>,
    decrypted: Option<(DuplexStream, oneshot::Sender<()>)>,
}

impl Sniffed {
    pub(super) fn new(socket: TcpStream, tls: mpsc::UnboundedSender<TlsClient>) -> Self {
        Self { socket: Some(socket), tls: Some(tls), decrypted: None }
    }

    fn poll_sniff(&mut self, context: &mut Context) -> Poll<io::Result<()>> {
        let (Some(socket), Some(_)) = (&self.socket, &self.tls) else { return Poll::Ready(Ok(())) };
        let mut first = [0];
        ready!(socket.poll_peek(context, &mut ReadBuf::new(&mut first)))?;
        if let Some(tls) = self.tls.take()
            && let Some(socket) = self.socket.take_if(|_| first == [TLS_HANDSHAKE])
        {
            let (near, plain) = tokio::io::duplex(16 << 10);
            let (remembered, forgotten) = oneshot::channel();
            self.decrypted = Some((near, remembered));
            // If nothing decrypts any more, the connection reads as closed.
            let _ = tls.send(TlsClient { socket: socket.into_std()?, plain, forgotten });
        }
        Poll::Ready(Ok(()))
    }

    fn stream(&mut self) -> io::Result<Pin<&mut dyn Stream>> {
        match (&mut self.socket, &mut self.decrypted) {
            (Some(socket), _) => Ok(Pin::new(socket)),
            (_, Some((plain, _))) => Ok(Pin::new(plain)),
            (None, None) => Err(io::ErrorKind::NotConnected.into()),
        }
    }
}

impl AsyncRead for Sniffed {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        ready!(self.poll_sniff(context))?;
        self.stream()?.poll_read(context, buffer)
    }
}

impl AsyncWrite for Sniffed {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.stream()?.poll_write(context, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.stream()?.poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.stream()?.poll_shutdown(context)
    }
}
