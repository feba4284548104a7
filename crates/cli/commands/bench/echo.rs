//! The least that any server could do for a room: when every client has sent a few bytes, send
//! each a turn's worth.

use std::io;
use std::time::{Duration, Instant};

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;

use crate::runtime::runtime;

/// The bytes of one round's two messages.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pattern {
    pub(super) place: usize,
    pub(super) turn: usize,
}

/// Rounds a second, with the server on a thread of its own and the clients on this one.
pub(super) async fn rounds_per_second(
    seats: usize,
    pattern: Pattern,
    duration: Duration,
) -> anyhow::Result<f64> {
    let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
    listener.set_nonblocking(true)?;
    let (address, server) = (listener.local_addr()?, runtime()?);
    // It ends with an error when the clients hang up.
    std::thread::Builder::new().spawn(move || server.block_on(serve(listener, seats, pattern)))?;

    let (began, mut clients) = (Instant::now(), JoinSet::new());
    for _ in 0..seats {
        clients.spawn(async move {
            let mut stream = TcpStream::connect(address).await?;
            stream.set_nodelay(true)?;
            let (mut turn, place, mut rounds) =
                (vec![0; pattern.turn], vec![0; pattern.place], 0u32);
            while began.elapsed() < duration {
                stream.read_exact(&mut turn).await?;
                stream.write_all(&place).await?;
                rounds += 1;
            }
            io::Result::Ok(rounds)
        });
    }
    let rounds = clients.join_next().await.transpose()?.transpose()?.unwrap_or(0);
    Ok(f64::from(rounds) / began.elapsed().as_secs_f64())
}

async fn serve(listener: std::net::TcpListener, seats: usize, pattern: Pattern) -> io::Result<()> {
    let (listener, mut streams) = (TcpListener::from_std(listener)?, Vec::new());
    for _ in 0..seats {
        let (stream, _) = listener.accept().await?;
        stream.set_nodelay(true)?;
        streams.push(stream);
    }
    let (turn, mut place) = (vec![0; pattern.turn], vec![0; pattern.place]);
    loop {
        for stream in &mut streams {
            stream.write_all(&turn).await?;
        }
        for stream in &mut streams {
            stream.read_exact(&mut place).await?;
        }
    }
}
