//! Running a server beside other work.

use std::net::SocketAddr;
use std::thread::{self, JoinHandle};

use crate::{Config, Server, ServerError, Stopper, Totals};

/// A server on a thread of its own. Dropping it stops it, and closes its recordings.
pub struct Background {
    pub address: SocketAddr,
    stopper: Stopper,
    thread: Option<JoinHandle<Result<(), ServerError>>>,
}

impl Background {
    /// A free port that only this machine can reach.
    pub const PRIVATE: &str = "127.0.0.1:0";

    pub fn start(listen: &str, config: Config) -> Result<Self, ServerError> {
        let (listen, (sender, bound)) = (listen.to_owned(), std::sync::mpsc::channel());
        let serve = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            let runtime = runtime.map_err(ServerError::Thread)?;
            let _context = runtime.enter();
            let server = Server::bind(&listen, config)?;
            let _ = sender.send((server.local_address(), server.stopper()));
            runtime.block_on(server.run()).require_recorded()
        };
        let thread = thread::Builder::new().spawn(serve).map_err(ServerError::Thread)?;
        match bound.recv() {
            Ok((address, stopper)) => Ok(Self { address, stopper, thread: Some(thread) }),
            Err(_) => Err(join(thread).err().unwrap_or(ServerError::Panicked)),
        }
    }

    /// Stops it, and says whether its recordings are whole.
    pub fn stop(mut self) -> Result<(), ServerError> {
        self.halt()
    }

    fn halt(&mut self) -> Result<(), ServerError> {
        self.stopper.stop();
        self.thread.take().map_or(Ok(()), join)
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let _ = self.halt();
    }
}

fn join(thread: JoinHandle<Result<(), ServerError>>) -> Result<(), ServerError> {
    thread.join().unwrap_or(Err(ServerError::Panicked))
}

impl Totals {
    pub fn require_recorded(self) -> Result<(), ServerError> {
        match self.recordings_cut {
            0 => Ok(()),
            cut => Err(ServerError::RecordingsCut(cut)),
        }
    }
}
