//! Reading the terminal.

use std::io;
use std::time::Instant;

use tokio::sync::mpsc;

use super::keystroke::Input;

type Stamped = (Input, Instant);

/// Beyond this many unhandled events, input waits in the terminal's own buffer.
const BACKLOG: usize = 1024;

/// The terminal's input, each with the moment at which it was read. It is read on a thread of its
/// own, so that drawing does not delay those moments.
pub(super) struct Events(mpsc::Receiver<io::Result<Stamped>>);

impl Events {
    pub(super) fn read() -> io::Result<Self> {
        let (sender, receiver) = mpsc::channel(BACKLOG);
        let read = move || {
            let forward = async {
                // It ends as soon as nobody listens, so that what is typed next goes to the shell.
                tokio::select! {
                    biased;
                    () = sender.closed() => Ok(()),
                    ended = forward(&sender) => ended,
                }
            };
            let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build();
            if let Err(error) = runtime.and_then(|runtime| runtime.block_on(forward)) {
                let _ = sender.blocking_send(Err(error));
            }
        };
        std::thread::Builder::new().name("keys".to_owned()).spawn(read)?;
        Ok(Self(receiver))
    }

    /// Nothing once the terminal has hung up.
    pub(super) async fn next(&mut self) -> io::Result<Option<Stamped>> {
        self.0.recv().await.transpose()
    }

    pub(super) fn waiting(&mut self) -> io::Result<Option<Stamped>> {
        self.0.try_recv().ok().transpose()
    }
}

#[cfg(unix)]
async fn forward(sender: &mpsc::Sender<io::Result<Stamped>>) -> io::Result<()> {
    use std::os::fd::AsFd;

    let input = io::stdin().as_fd().try_clone_to_owned()?;
    let terminal = tokio::net::unix::pipe::Receiver::from_owned_fd_unchecked(input)?;
    let mut decoder = super::decode::Decoder::default();
    // More than a terminal ever holds, so one read takes all that is there.
    let mut buffer = vec![0; 1 << 16];
    loop {
        terminal.readable().await?;
        let read = terminal.try_read(&mut buffer);
        // The terminal stays blocking, since the shell shares it. So it cannot say that it is empty.
        let _ = terminal.try_io(|| Err::<(), _>(io::ErrorKind::WouldBlock.into()));
        let length = match read {
            Ok(0) => return Ok(()),
            Ok(length) => length,
            Err(error) if error.raw_os_error() == Some(libc::EIO) => return Ok(()),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => continue,
            Err(error) => return Err(error),
        };
        let now = Instant::now();
        for input in decoder.feed(&buffer[..length]) {
            let _ = sender.send(Ok((input, now))).await;
        }
    }
}

#[cfg(windows)]
async fn forward(sender: &mpsc::Sender<io::Result<Stamped>>) -> io::Result<()> {
    use futures_core::Stream;

    let mut stream = std::pin::pin!(crossterm::event::EventStream::new());
    while let Some(event) = std::future::poll_fn(|context| stream.as_mut().poll_next(context)).await
    {
        let _ = sender.send(Ok((Input::Event(event?), Instant::now()))).await;
    }
    Ok(())
}
