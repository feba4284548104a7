//! Running a server beside other work.

use std::net::SocketAddr;
use std::thread::{self, JoinHandle};

use stackbout_client::{Address, Transport};

use crate::{Config, Handle, Server, ServerError};

/// A server on a thread of its own. Dropping it stops it, and closes its recordings.
pub struct Background {
    pub address: SocketAddr,
    pub handle: Handle,
    thread: Option<JoinHandle<Result<u64, ServerError>>>,
}

impl Background {
    /// A free port that only this machine can reach.
    pub const PRIVATE: &str = "127.0.0.1:0";

    pub fn start(listen: &str, config: Config) -> Result<Self, ServerError> {
        let listen = listen.to_owned();
        let (sender, bound) = std::sync::mpsc::channel();
        let serve = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.map_err(ServerError::Thread)?.block_on(async {
                let server = Server::bind(&listen, config)?;
                let _ = sender.send((server.address, server.handle.clone()));
                server.run().await
            })
        };
        let thread = thread::Builder::new().spawn(serve).map_err(ServerError::Thread)?;
        match bound.recv() {
            Ok((address, handle)) => Ok(Self { address, handle, thread: Some(thread) }),
            Err(_) => {
                Err(thread.join().ok().and_then(Result::err).unwrap_or(ServerError::Panicked))
            }
        }
    }

    pub fn over(&self, transport: Transport) -> Address {
        Address::new(transport, self.address)
    }

    /// Stops it, and says whether its recordings are whole.
    pub fn stop(mut self) -> Result<(), ServerError> {
        self.halt()
    }

    fn halt(&mut self) -> Result<(), ServerError> {
        self.handle.stop();
        let Some(thread) = self.thread.take() else { return Ok(()) };
        thread.join().unwrap_or(Err(ServerError::Panicked)).map(drop)
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.halt();
    }
}
