//! Decrypting for the clients that speak TLS on the game's port.

use std::io;
use std::time::Duration;

use stackbout_server::TlsClient;
use tokio::io::{DuplexStream, copy_bidirectional_with_sizes};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio_rustls::TlsAcceptor;

/// How long the server's last message may take to leave.
const LINGER: Duration = Duration::from_secs(1);
const BUFFER: usize = 4 << 10;

pub(crate) async fn decrypt_all(
    acceptor: TlsAcceptor,
    mut clients: mpsc::UnboundedReceiver<TlsClient>,
) {
    while let Some(TlsClient { socket, plain, forgotten }) = clients.recv().await {
        let carried = decrypt(acceptor.clone(), socket, plain);
        // The server's limits end a slow handshake or a client that does not read, as for TCP.
        let dropped = async {
            let _ = forgotten.await;
            tokio::time::sleep(LINGER).await;
        };
        tokio::spawn(async {
            tokio::select! {
                ended = carried => if let Err(error) = ended {
                    tracing::debug!("a TLS connection ended: {error}");
                },
                () = dropped => {}
            }
        });
    }
}

async fn decrypt(
    acceptor: TlsAcceptor,
    socket: std::net::TcpStream,
    mut plain: DuplexStream,
) -> io::Result<()> {
    let mut stream = acceptor.accept(TcpStream::from_std(socket)?).await?;
    // What a client does not read should wait in the server's queue, where it is counted.
    stream.get_mut().1.set_buffer_limit(Some(4 * BUFFER));
    copy_bidirectional_with_sizes(&mut stream, &mut plain, BUFFER, BUFFER).await.map(drop)
}
