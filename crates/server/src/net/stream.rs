//! One connection over a stream of bytes. Nothing here makes the hub wait, whatever the client does.

use std::io;
use std::time::Duration;

use stackbout_protocol::{Encoding, Malformed, Refusal, Reply, Request, ServerCodec};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio::time::timeout;

use crate::outbox::ConnectionId;
use crate::queue_meter::QueueMeter;
use crate::udp_port::LINGER;

/// How long a last message waits for the client's first byte, which shows its encoding.
const FIRST_BYTE: Duration = Duration::from_millis(500);

/// What a connection tells the hub.
pub(super) enum Event {
    Request(Result<Request, Malformed>),
    /// With the cause, and what the client is told.
    End(String, Option<Refusal>),
}

struct Connection<R, W> {
    reader: R,
    writer: W,
    codec: ServerCodec,
    unsent: Vec<u8>,
    queue: QueueMeter,
    /// Replies that came before the encoding was known.
    unencoded: Vec<Reply>,
}

/// Carries messages until the hub drops the sender of `replies`, and then delivers the last.
pub(super) async fn run(
    id: ConnectionId,
    (reader, writer): (impl AsyncRead + Unpin, impl AsyncWrite + Unpin),
    queue: QueueMeter,
    hub: mpsc::Sender<(ConnectionId, Event)>,
    mut replies: mpsc::UnboundedReceiver<Reply>,
) {
    let codec = ServerCodec::new(queue.limits.message_size);
    let (unsent, unencoded) = Default::default();
    let mut connection = Connection { reader, writer, codec, unsent, queue, unencoded };
    if let Some(last) = connection.carry(id, &hub, &mut replies).await {
        let _ = hub.send((id, last)).await;
    }
    while replies.recv_many(&mut connection.unencoded, usize::MAX).await > 0 {}
    let _ = timeout(LINGER, connection.close()).await;
}

impl<R: AsyncRead + Unpin, W: AsyncWrite + Unpin> Connection<R, W> {
    /// Returns the last event for the hub, unless it was the hub that hung up.
    async fn carry(
        &mut self,
        id: ConnectionId,
        hub: &mpsc::Sender<(ConnectionId, Event)>,
        replies: &mut mpsc::UnboundedReceiver<Reply>,
    ) -> Option<Event> {
        let mut buffer = [0; 1024];
        let mut metered = 0;
        loop {
            tokio::select! {
                biased;
                written = self.writer.write(&self.unsent), if !self.unsent.is_empty() => match written {
                    Ok(count) => drop(self.unsent.drain(..count)),
                    // What the client sent before it went, such as `leave`, can still be read.
                    Err(_) => self.unsent.clear(),
                },
                // After the write, since only what the stream will not take counts against the client.
                () = std::future::ready(()), if metered != self.unsent.len() => {
                    metered = self.unsent.len();
                    self.unsent.shrink_to(2 * metered);
                    if let Err(refusal) = self.queue.set(metered) {
                        return Some(Event::End(refusal.to_string(), Some(refusal)));
                    }
                }
                count = replies.recv_many(&mut self.unencoded, usize::MAX) => match self.codec.encoding() {
                    _ if count == 0 => return None,
                    Some(encoding) => self.encode(encoding),
                    None => {}
                },
                read = self.reader.read(&mut buffer) => {
                    match read {
                        Ok(0) => return Some(Event::End("it closed the connection".to_owned(), None)),
                        Ok(count) => self.codec.feed(&buffer[..count]),
                        Err(error) => return Some(Event::End(error.to_string(), None)),
                    }
                    while let Some(request) = self.codec.next_request() {
                        if matches!(request, Err(Malformed::TooLarge(_))) {
                            return Some(Event::Request(request));
                        }
                        hub.send((id, Event::Request(request))).await.ok()?;
                    }
                }
            }
        }
    }

    fn encode(&mut self, encoding: Encoding) {
        for reply in self.unencoded.drain(..) {
            encoding.put(&mut self.unsent, &reply);
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        let mut buffer = [0; 1024];
        if self.codec.encoding().is_none()
            && let Ok(count) = timeout(FIRST_BYTE, self.reader.read(&mut buffer)).await
        {
            self.codec.feed(&buffer[..count?]);
        }
        self.encode(self.codec.encoding().unwrap_or(Encoding::JsonLines));
        self.writer.write_all(&self.unsent).await?;
        self.writer.shutdown().await?;
        // Closing with unread input would reset the connection, and could lose the last messages.
        while self.reader.read(&mut buffer).await? > 0 {}
        Ok(())
    }
}
