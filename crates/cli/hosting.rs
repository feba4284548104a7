//! Running a server beside other work.

use std::net::SocketAddr;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use anyhow::Context;
use stackbout_client::{Address, Transport};
use stackbout_server::{Config, Server, Stopper, Totals};

use crate::runtime::runtime;

/// A server on a thread of its own. Dropping it stops it, and closes its recordings.
pub(crate) struct Background {
    pub(crate) address: SocketAddr,
    stopper: Stopper,
    thread: Option<JoinHandle<Option<Totals>>>,
}

impl Background {
    /// A free port that only this machine can reach.
    pub(crate) const PRIVATE: &str = "127.0.0.1:0";

    pub(crate) fn start(listen: &str, config: Config) -> anyhow::Result<Self> {
        let (runtime, listen, (sender, bound)) = (runtime()?, listen.to_owned(), mpsc::channel());
        let serve = move || {
            runtime.block_on(async {
                let server =
                    Server::bind(&listen, config).map_err(|error| sender.send(Err(error))).ok()?;
                sender.send(Ok((server.local_address(), server.stopper()))).ok()?;
                Some(server.run().await)
            })
        };
        let thread = thread::Builder::new().spawn(serve)?;
        let (address, stopper) = bound.recv().context("the server failed to start")??;
        Ok(Self { address, stopper, thread: Some(thread) })
    }

    pub(crate) fn over(&self, transport: Transport) -> Address {
        Address::new(transport, self.address)
    }

    /// Stops it, and says whether its recordings are whole.
    pub(crate) fn stop(mut self) -> anyhow::Result<()> {
        require_recorded(self.halt().context("the server failed")?)
    }

    fn halt(&mut self) -> Option<Totals> {
        self.stopper.stop();
        self.thread.take()?.join().ok()?
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        self.halt();
    }
}

pub(crate) fn require_recorded(totals: Totals) -> anyhow::Result<()> {
    let cut = totals.recordings_cut;
    anyhow::ensure!(
        cut == 0,
        "the disk did not take {cut} of the recordings whole; free some space, or use --record"
    );
    Ok(())
}
