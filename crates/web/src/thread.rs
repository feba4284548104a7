//! The thread for HTTP and TLS, which keeps their work away from the rooms.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use stackbout_server::{TlsClient, listen_tcp};
use tokio::net::TcpListener;
use tokio::runtime;
use tokio::sync::{mpsc, oneshot};

use crate::site::Site;
use crate::{Certificate, SiteConfig, WebError, http, tls};

/// A thread that serves until this is dropped.
pub struct WebThread {
    runtime: runtime::Handle,
    _running: oneshot::Sender<()>,
}

impl WebThread {
    pub fn start() -> Result<Self, WebError> {
        let (running, stopped) = oneshot::channel();
        let runtime = runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(WebError::Thread)?;
        let handle = runtime.handle().clone();
        let serve = move || {
            let _ = runtime.block_on(stopped);
            runtime.shutdown_background();
        };
        std::thread::Builder::new().name("web".into()).spawn(serve).map_err(WebError::Thread)?;
        Ok(Self { runtime: handle, _running: running })
    }

    /// Decrypts for a server that has the result as its `Config::tls`.
    pub fn decrypt(&self, certificate: &Certificate) -> mpsc::UnboundedSender<TlsClient> {
        let (sender, clients) = mpsc::unbounded_channel();
        self.runtime.spawn(tls::decrypt_all(certificate.acceptor.clone(), clients));
        sender
    }

    /// Serves the site on `HOST:PORT`, and returns the address that it got.
    pub fn serve(&self, listen: &str, config: SiteConfig) -> Result<SocketAddr, WebError> {
        let _context = self.runtime.enter();
        let (listener, address) =
            bind(listen).map_err(|cause| WebError::Listen { address: listen.to_owned(), cause })?;
        self.runtime.spawn(http::accept_all(listener, Arc::new(Site::new(config, address))));
        Ok(address)
    }
}

/// At the first of the name's addresses that this machine has.
fn bind(listen: &str) -> io::Result<(TcpListener, SocketAddr)> {
    let mut bound = Err(io::Error::new(io::ErrorKind::NotFound, "the name has no address"));
    for address in listen.to_socket_addrs()? {
        bound = listen_tcp(address);
        if !bound.as_ref().is_err_and(|error| error.kind() != io::ErrorKind::AddrInUse) {
            break;
        }
    }
    let listener = TcpListener::from_std(bound?)?;
    let address = listener.local_addr()?;
    Ok((listener, address))
}
