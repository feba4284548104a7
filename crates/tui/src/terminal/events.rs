use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::time::Instant;

use crossterm::event::{Event, EventStream};
use futures_core::Stream;
use tokio::sync::mpsc;

type Stamped = io::Result<(Event, Instant)>;

/// Beyond this many unhandled events, input waits in the terminal's own buffer.
const BACKLOG: usize = 1024;

/// The terminal's events, each with the moment at which it was read.
///
/// They are read on a thread of their own, because crossterm blocks on half an escape sequence
/// and never returns from a terminal that has hung up.
pub(super) struct Events(mpsc::Receiver<Stamped>);

impl Events {
    pub(super) fn read() -> io::Result<Self> {
        let (sender, receiver) = mpsc::channel(BACKLOG);
        let runtime = tokio::runtime::Builder::new_current_thread();
        let read = move || match { runtime }.build() {
            Ok(runtime) => runtime.block_on(forward(&sender)),
            Err(error) => drop(sender.blocking_send(Err(error))),
        };
        std::thread::Builder::new().name("keys".to_owned()).spawn(read)?;
        Ok(Self(receiver))
    }

    pub(super) async fn next(&mut self) -> Stamped {
        self.0.recv().await.unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into()))
    }

    pub(super) fn waiting(&mut self) -> Option<Stamped> {
        self.0.try_recv().ok()
    }
}

/// Ends as soon as nobody listens, so that what is typed next goes to the shell.
async fn forward(sender: &mpsc::Sender<Stamped>) {
    let mut stream = EventStream::new();
    loop {
        let next = poll_fn(|context| Pin::new(&mut stream).poll_next(context));
        let event = tokio::select! {
            biased;
            () = sender.closed() => None,
            event = next => event,
        };
        let Some(event) = event else { return };
        let _ = sender.send(event.map(|event| (event, Instant::now()))).await;
    }
}
