//! HTTP's connections: accepting them, their TLS, and their limits.

use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use stackbout_protocol::Refusal;
use stackbout_server::{TLS_HANDSHAKE, tune};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, copy, sink};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::limiter::Limiter;
use crate::routes;
use crate::site::Site;
use crate::socket::Socket;

/// How long to leave the listener alone after it fails, as it does without file descriptors.
const ACCEPT_PAUSE: Duration = Duration::from_millis(200);
/// Connections that are kept at once, for a second at most, to be told why they are refused.
const REFUSALS: usize = 64;
/// The least that hyper takes as the limit on a request's head.
const MIN_HEAD: usize = 8 << 10;

/// What the socket tells of a request. A reverse proxy may say otherwise.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Connection {
    pub(crate) peer: IpAddr,
    pub(crate) is_tls: bool,
}

pub(crate) async fn accept_all(listener: TcpListener, site: Arc<Site>) {
    let router = routes::router(&site);
    let limiter = Limiter::new(site.config.limits);
    let mut refusals = JoinSet::new();
    let mut is_failing = false;
    loop {
        let (stream, peer) = match listener.accept().await {
            Ok((stream, peer)) => (stream, peer.ip().to_canonical()),
            Err(error) => {
                if !std::mem::replace(&mut is_failing, true) {
                    tracing::error!(
                        "the site takes no new connections: {error}. Raise `ulimit -n`"
                    );
                }
                sleep(ACCEPT_PAUSE).await;
                continue;
            }
        };
        is_failing = false;
        while refusals.try_join_next().is_some() {}
        // A proxy's connections are everyone's. Its requests count against their own addresses.
        let counted = (!site.config.access.is_proxy(peer)).then_some(peer);
        match limiter.enter(counted) {
            Ok(permit) => {
                // Without this a connection still works, only less well.
                let _ = tune(&stream);
                let socket = Socket::new(stream, site.patience(), permit);
                tokio::spawn(serve(socket, peer, Arc::clone(&site), router.clone()));
            }
            Err(refusal) if refusals.len() < REFUSALS && site.config.https.is_none() => {
                refusals.spawn(timeout(Duration::from_secs(1), refuse(stream, refusal)));
            }
            Err(_) => {}
        }
    }
}

async fn refuse(mut stream: TcpStream, Refusal { message, .. }: Refusal) -> io::Result<()> {
    let head = "HTTP/1.1 429 Too Many Requests\r\nconnection: close\r\nretry-after: 1\r\n\
        content-type: text/plain; charset=utf-8";
    let response = format!("{head}\r\ncontent-length: {}\r\n\r\n{message}", message.len());
    stream.write_all(response.as_bytes()).await?;
    stream.shutdown().await?;
    // Closing with unread input would reset the connection, and could lose the answer.
    copy(&mut stream, &mut sink()).await.map(drop)
}

async fn serve(socket: Socket, peer: IpAddr, site: Arc<Site>, router: Router) -> io::Result<()> {
    if let Some(certificate) = &site.config.https {
        let mut first = [0];
        timeout(site.patience(), socket.stream.peek(&mut first)).await??;
        // Whoever types the address without `https` gets a redirect, not a broken page.
        if first == [TLS_HANDSHAKE] {
            let stream = timeout(site.patience(), certificate.acceptor.accept(socket)).await??;
            return answer(stream, Connection { peer, is_tls: true }, &site, router).await;
        }
    }
    answer(socket, Connection { peer, is_tls: false }, &site, router).await
}

async fn answer(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    connection: Connection,
    site: &Site,
    router: Router,
) -> io::Result<()> {
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request| {
        request.extensions_mut().insert(connection);
        router.call(request)
    });
    let served = http1::Builder::new()
        .timer(TokioTimer::new())
        // This also ends a connection that is idle between two requests.
        .header_read_timeout(site.patience())
        .max_buf_size(site.config.limits.message_size.max(MIN_HEAD))
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades();
    served.await.map_err(io::Error::other)
}
