use std::future::poll_fn;
use std::io;
use std::task::{Context, Poll};

type Signal = Box<dyn FnMut(&mut Context<'_>) -> Poll<Option<()>> + Send>;

/// The system's ways of asking the process to end.
pub(super) struct Signals(Vec<Signal>);

macro_rules! caught {
    ($($signal:expr),+) => {
        Ok(Self(vec![$({
            let mut signal = $signal?;
            Box::new(move |context| signal.poll_recv(context))
        }),+]))
    };
}

impl Signals {
    #[cfg(unix)]
    pub(super) fn catch() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind as Kind, signal};
        caught!(
            signal(Kind::terminate()),
            signal(Kind::hangup()),
            signal(Kind::interrupt()),
            signal(Kind::quit())
        )
    }

    #[cfg(windows)]
    pub(super) fn catch() -> io::Result<Self> {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};
        caught!(ctrl_c(), ctrl_break(), ctrl_close(), ctrl_shutdown())
    }

    pub(super) async fn next(&mut self) {
        poll_fn(|context| match self.0.iter_mut().any(|signal| signal(context).is_ready()) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        })
        .await;
    }
}
