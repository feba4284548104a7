//! Signals to end, suspend and resize.

use std::future::poll_fn;
use std::io;
use std::task::{Context, Poll};

type Listener = Box<dyn FnMut(&mut Context<'_>) -> Poll<Option<()>> + Send>;

/// What the system asks of the process.
#[derive(Clone, Copy)]
#[cfg_attr(not(unix), allow(dead_code, reason = "elsewhere there are only signals to end"))]
pub(super) enum Signal {
    End,
    Suspend,
    Resize,
}

pub(super) struct Signals(Vec<(Signal, Listener)>);

macro_rules! caught {
    ($($meaning:ident: $signal:expr),+ $(,)?) => {
        Ok(Self(vec![$({
            let mut signal = $signal?;
            (Signal::$meaning, Box::new(move |context: &mut Context<'_>| signal.poll_recv(context)) as Listener)
        }),+]))
    };
}

impl Signals {
    #[cfg(unix)]
    pub(super) fn catch() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind as Kind, signal};
        caught!(
            End: signal(Kind::terminate()),
            End: signal(Kind::hangup()),
            End: signal(Kind::interrupt()),
            End: signal(Kind::quit()),
            Suspend: signal(Kind::from_raw(libc::SIGTSTP)),
            Resize: signal(Kind::window_change()),
        )
    }

    #[cfg(windows)]
    pub(super) fn catch() -> io::Result<Self> {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};
        caught!(End: ctrl_c(), End: ctrl_break(), End: ctrl_close(), End: ctrl_shutdown())
    }

    pub(super) async fn next(&mut self) -> Signal {
        poll_fn(|context| {
            for (signal, listener) in &mut self.0 {
                if listener(context).is_ready() {
                    return Poll::Ready(*signal);
                }
            }
            Poll::Pending
        })
        .await
    }
}

/// Stops this process and the rest of its job, as Ctrl-Z does outside raw mode. Returns when the
/// shell lets it go on, or at once if there is no shell that could.
#[cfg(unix)]
#[allow(
    unsafe_code,
    reason = "process control: no safe call lifts a signal's handler for a moment"
)]
pub(super) fn suspend() {
    // SAFETY: `sigaction` is plain data, for which zeroes are valid. The handler that is taken off
    // is put back unchanged.
    unsafe {
        let mut handler: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGTSTP, std::ptr::null(), &mut handler);
        libc::signal(libc::SIGTSTP, libc::SIG_IGN);
        libc::kill(0, libc::SIGTSTP);
        // Unlike `kill`, `raise` does not return before this thread has stopped.
        libc::signal(libc::SIGTSTP, libc::SIG_DFL);
        libc::raise(libc::SIGTSTP);
        libc::sigaction(libc::SIGTSTP, &handler, std::ptr::null_mut());
    }
}

#[cfg(windows)]
pub(super) fn suspend() {}
