//! Remote entrants: clients that connect over TCP, each with its own token, and are then played
//! with as a program is.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

use stackbout_protocol::{Code, Refusal, Reply, Request, VERSION, Welcome};

use crate::child::Child;

/// Connections that may be open without having shown a token.
const STRANGERS: usize = 64;
const GREETING: Duration = Duration::from_secs(10);
/// For how long a client is told to keep trying, which covers a restart of the tournament.
const GRACE_MS: u64 = 60_000;

/// Where one remote entrant's latest connection waits to be played with.
#[derive(Default)]
pub struct Slot {
    waiting: Mutex<Option<Child>>,
    arrived: Condvar,
}

impl std::fmt::Debug for Slot {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Slot")
    }
}

impl Slot {
    /// Whether a connection is waiting, or comes within `patience`.
    pub fn is_taken(&self, patience: Duration) -> bool {
        let waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let waited =
            self.arrived.wait_timeout_while(waiting, patience, |waiting| waiting.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.is_some()
    }

    pub(crate) fn take(&self, patience: Duration) -> Option<Child> {
        self.is_taken(patience);
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

/// Listens for as long as the process runs, and puts each client in the slot of its token. The
/// guests are names, tokens and slots.
pub fn open_door(listen: &str, guests: Vec<(String, String, Arc<Slot>)>) -> io::Result<SocketAddr> {
    let (listener, guests) = (TcpListener::bind(listen)?, Arc::new(guests));
    let address = listener.local_addr()?;
    thread::Builder::new().spawn(move || {
        for stream in listener.incoming() {
            match stream {
                Ok(stream) if Arc::strong_count(&guests) <= STRANGERS => {
                    let guests = Arc::clone(&guests);
                    let _ = thread::Builder::new().spawn(move || admit(stream, &guests));
                }
                Ok(_) => {}
                Err(_) => thread::sleep(Duration::from_millis(200)),
            }
        }
    })?;
    Ok(address)
}

fn admit(stream: TcpStream, guests: &[(String, String, Arc<Slot>)]) -> io::Result<()> {
    let mut child = Child::attach(stream)?;
    let refusal = match child.receive(Instant::now() + GREETING) {
        Ok(Request::Join(join) | Request::JoinWith { join, .. }) if join.version != VERSION => {
            Refusal::new(
                Code::Version,
                format!("this tournament speaks protocol version {VERSION}"),
            )
        }
        Ok(Request::Join(join) | Request::JoinWith { join, .. })
            if let Some((name, token, slot)) =
                guests.iter().find(|it| Some(&it.1) == join.token.as_ref()) =>
        {
            let (name, room, token) = (name.clone(), "tournament".to_owned(), token.clone());
            child.send(Reply::Welcome(Welcome {
                version: VERSION,
                name,
                room,
                token,
                grace_ms: GRACE_MS,
            }));
            *slot.waiting.lock().unwrap_or_else(PoisonError::into_inner) = Some(child);
            slot.arrived.notify_all();
            return Ok(());
        }
        _ => Refusal::new(
            Code::UnknownToken,
            "this is a tournament; send `join` with the `token` that its organiser gave you",
        ),
    };
    child.send(Refusal { closing: true, ..refusal }.into());
    Ok(())
}
