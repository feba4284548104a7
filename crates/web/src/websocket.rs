//! `/ws`: the protocol's JSON messages, one a frame. To the server it is one more connection.

use std::io;
use std::time::Duration;

use axum::Extension;
use axum::extract::ws::{Message, WebSocket};
use axum::extract::{Query, State, WebSocketUpgrade};
use axum::http::HeaderMap;
use axum::response::Response;
use serde::Deserialize;
use serde_json::{Map, Value};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::time::{Instant, interval_at, timeout};

use crate::problem::Problem;
use crate::session;
use crate::site::Shared;
use crate::visitor::Visitor;

/// Proxies close a connection that is silent for a minute.
const PING_INTERVAL: Duration = Duration::from_secs(20);
/// How long the client has to answer the closing frame.
const LINGER: Duration = Duration::from_millis(500);
const BUFFER: usize = 2 << 10;

#[derive(Deserialize)]
pub(crate) struct Options {
    /// With this, a `join` is made as the account that the browser is logged in to.
    logged_in: Option<String>,
}

pub(crate) async fn upgrade(
    State(site): Shared,
    Extension(visitor): Extension<Visitor>,
    Query(options): Query<Options>,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Problem> {
    let access = &site.config.access;
    let uses_cookie = options.logged_in.is_some();
    // Another site's page may play, but not as whoever visits it.
    access.check_origin(
        &visitor,
        &headers,
        if uses_cookie { &[] } else { &access.other_origins },
    )?;
    let key = session::token(&headers).filter(|_| uses_cookie && visitor.may_log_in);
    let limit = site.config.limits.message_size;
    let upgrade = upgrade
        .max_message_size(limit)
        .max_frame_size(limit)
        .read_buffer_size(BUFFER)
        .write_buffer_size(0);
    Ok(upgrade.on_upgrade(async move |mut socket| {
        let server = site.config.server.connect(Some(visitor.address));
        if let Err(error) = carry(&mut socket, server, limit, key.as_deref()).await {
            tracing::debug!("a WebSocket ended: {error}");
        }
    }))
}

async fn carry(
    socket: &mut WebSocket,
    server: DuplexStream,
    limit: usize,
    key: Option<&str>,
) -> io::Result<()> {
    let (replies, mut requests) = tokio::io::split(server);
    let mut replies = BufReader::with_capacity(BUFFER, replies).lines();
    let mut pings = interval_at(Instant::now() + PING_INTERVAL, PING_INTERVAL);
    // An empty line settles that the connection speaks JSON, whatever the first frame holds.
    let mut unsent = b"\n".to_vec();
    let mut is_readable = true;
    loop {
        // If the server has hung up, its reason can still be read.
        let _ = requests.write_all(&std::mem::take(&mut unsent)).await;
        let outgoing = tokio::select! {
            reply = replies.next_line() => match reply? {
                Some(reply) => Message::text(reply),
                None => break,
            },
            _ = pings.tick() => Message::Ping(Default::default()),
            frame = socket.recv(), if is_readable => {
                unsent = match frame {
                    None => return Ok(()),
                    Some(Ok(frame)) => line_of(with_key(frame, key)),
                    Some(Err(error)) => match error.into_inner().downcast_ref() {
                        // The server refuses it as it does a line that is too long.
                        Some(tungstenite::Error::Capacity(_)) => {
                            is_readable = false;
                            vec![b' '; limit + 1]
                        }
                        _ => return Err(io::ErrorKind::ConnectionAborted.into()),
                    },
                };
                continue;
            }
        };
        socket.send(outgoing).await.map_err(io::Error::other)?;
    }
    socket.send(Message::Close(None)).await.map_err(io::Error::other)?;
    // Closing with unread input would reset the connection, and could lose the last messages.
    Ok(timeout(LINGER, async { while let Some(Ok(_)) = socket.recv().await {} }).await?)
}

/// Gives a `join` the session's token as its key, so that no script has to see that.
fn with_key(frame: Message, key: Option<&str>) -> Message {
    let (Message::Text(text), Some(key)) = (&frame, key) else { return frame };
    match serde_json::from_str::<Map<String, Value>>(text) {
        Ok(mut join) if join.get("type").is_some_and(|it| it == "join") => {
            join.insert("key".to_owned(), key.into());
            Message::text(Value::Object(join).to_string())
        }
        _ => frame,
    }
}

/// One frame is one line. A control frame is an empty one, so that `message_rate` counts it.
fn line_of(frame: Message) -> Vec<u8> {
    let payload = match frame {
        Message::Text(_) | Message::Binary(_) => frame.into_data(),
        _ => Default::default(),
    };
    let flattened = payload.iter().map(|&byte| if byte == b'\n' { b' ' } else { byte });
    flattened.chain([b'\n']).collect()
}
