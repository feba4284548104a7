//! One TCP connection. Nothing here makes the hub wait, whatever the client does.

use std::io;
use std::time::Duration;

use socket2::{SockRef, TcpKeepalive};
use stackbout_protocol::{Encoding, Malformed, Reply, Request, ServerCodec};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::Limits;
use crate::udp_port::LINGER;

/// How long a last message waits for the client's first byte, which shows its encoding.
const FIRST_BYTE: Duration = Duration::from_millis(500);

/// What a connection tells the hub.
pub(super) enum News {
    Request(Result<Request, Malformed>),
    Clogged,
    Closed(String),
}

struct Connection {
    stream: TcpStream,
    codec: ServerCodec,
    unsent: Vec<u8>,
    /// Replies that came before the encoding was known.
    unencoded: Vec<Reply>,
}

/// Carries messages until the hub drops the sender of `replies`, and then delivers the last.
pub(super) async fn serve(
    id: u64,
    stream: TcpStream,
    limits: Limits,
    hub: mpsc::Sender<(u64, News)>,
    mut replies: mpsc::UnboundedReceiver<Reply>,
) {
    // Without these a connection still works, only less well.
    let _ = tune(&stream);
    let codec = ServerCodec::new(limits.message_size);
    let mut connection = Connection { stream, codec, unsent: Vec::new(), unencoded: Vec::new() };
    if let Some(last) = connection.carry(id, &limits, &hub, &mut replies).await {
        let _ = hub.send((id, last)).await;
    }
    while let Some(reply) = replies.recv().await {
        connection.unencoded.push(reply);
    }
    let _ = timeout(LINGER, connection.part()).await;
}

fn tune(stream: &TcpStream) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let socket = SockRef::from(stream);
    // Left alone, the system would hoard megabytes for a client that never reads.
    socket.set_send_buffer_size(64 << 10)?;
    // A simple bot sends nothing while it waits, so only this notices a pulled cable.
    socket.set_tcp_keepalive(
        &TcpKeepalive::new()
            .with_time(Duration::from_secs(10))
            .with_interval(Duration::from_secs(2)),
    )
}

impl Connection {
    /// Returns the last news for the hub, unless it was the hub that hung up.
    async fn carry(
        &mut self,
        id: u64,
        limits: &Limits,
        hub: &mpsc::Sender<(u64, News)>,
        replies: &mut mpsc::UnboundedReceiver<Reply>,
    ) -> Option<News> {
        let mut buffer = [0; 1024];
        loop {
            let (mut reader, mut writer) = self.stream.split();
            tokio::select! {
                biased;
                written = writer.write(&self.unsent), if !self.unsent.is_empty() => match written {
                    Ok(count) => drop(self.unsent.drain(..count)),
                    // What the client sent before it went, such as `leave`, can still be read.
                    Err(_) => self.unsent.clear(),
                },
                reply = replies.recv() => {
                    self.unencoded.push(reply?);
                    self.unencoded.extend(std::iter::from_fn(|| replies.try_recv().ok()));
                    self.codec.encoding().inspect(|encoding| self.encode(*encoding));
                    // Only what the socket will not take counts against the client.
                    self.unsent.drain(..self.stream.try_write(&self.unsent).unwrap_or(0));
                    if self.unsent.len() > limits.queue_size {
                        return Some(News::Clogged);
                    }
                }
                read = reader.read(&mut buffer) => {
                    match read {
                        Ok(0) => return Some(News::Closed("it closed the connection".to_owned())),
                        Ok(count) => self.codec.feed(&buffer[..count]),
                        Err(error) => return Some(News::Closed(error.to_string())),
                    }
                    while let Some(request) = self.codec.decode() {
                        if matches!(request, Err(Malformed::TooLarge(_))) {
                            return Some(News::Request(request));
                        }
                        hub.send((id, News::Request(request))).await.ok()?;
                    }
                }
            }
        }
    }

    fn encode(&mut self, encoding: Encoding) {
        self.unencoded.drain(..).for_each(|reply| encoding.put(&mut self.unsent, &reply));
    }

    async fn part(&mut self) -> io::Result<()> {
        let mut buffer = [0; 1024];
        if self.codec.encoding().is_none()
            && let Ok(count) = timeout(FIRST_BYTE, self.stream.read(&mut buffer)).await
        {
            self.codec.feed(&buffer[..count?]);
        }
        self.encode(self.codec.encoding().unwrap_or(Encoding::JsonLines));
        self.stream.write_all(&self.unsent).await?;
        self.stream.shutdown().await?;
        // Closing with unread input would reset the connection, and could destroy those last words.
        while self.stream.read(&mut buffer).await? > 0 {}
        Ok(())
    }
}
