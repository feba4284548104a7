//! Running a server, and the bots that this program seats at one.

use std::net::SocketAddr;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};

use anyhow::{Context, anyhow};
use stackbout_client::{Address, Client, Join, Stderr, Transport};
use stackbout_server::{Config, House, Server, Stopper, Totals};
use tokio::runtime::Runtime;

use crate::roster::{NamedBot, built_in_names};

pub(crate) fn runtime() -> anyhow::Result<Runtime> {
    let built = tokio::runtime::Builder::new_current_thread().enable_all().build();
    built.map_err(|error| anyhow!("cannot start the network runtime: {error}"))
}

/// Catches Ctrl-C and SIGTERM from now on. The future ends at the first of them.
#[cfg(unix)]
pub(crate) fn interruption() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
pub(crate) fn interruption() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_c, ctrl_close};

    let (mut interrupt, mut close) = (ctrl_c()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = close.recv() => {}
        }
    })
}

/// The seed that was asked for, or one that nobody can guess.
pub(crate) fn seed(flag: Option<u64>) -> anyhow::Result<u64> {
    // 53 bits, which every JSON reader holds exactly.
    let random = || {
        getrandom::u64()
            .map(|bits| bits >> 11)
            .map_err(|error| anyhow!("cannot pick a seed: {error}; give --seed"))
    };
    flag.map_or_else(random, Ok)
}

/// Offers the built-in bots, and nothing that a client could turn into a path or a command.
struct BuiltInBots;

pub(crate) fn house() -> Option<Arc<dyn House>> {
    Some(Arc::new(BuiltInBots))
}

impl House for BuiltInBots {
    fn names(&self) -> Vec<String> {
        built_in_names().map(str::to_owned).collect()
    }

    fn summon(&self, bot: &str, server: SocketAddr, join: Join) {
        let bot = bot.to_owned();
        tokio::spawn(async move {
            let played = async {
                let typed = bot.clone();
                let player = tokio::task::spawn_blocking(move || {
                    NamedBot::find(&typed, Stderr::Hide)?.launch()
                })
                .await??;
                let client = Client::join(&Address::new(Transport::Tcp, server), join).await?;
                anyhow::Ok(stackbout_client::play(client, player, |_| {}).await?)
            };
            if let Err(error) = played.await {
                tracing::warn!("the server's own {bot} has left: {error}");
            }
        });
    }
}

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
