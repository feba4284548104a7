//! Remote entrants: clients that connect over TCP, each with its own token, and are then played
//! with as a program is.

use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, PoisonError, Weak};
use std::time::Duration;
use std::{io, thread};

use stackbout_protocol::{Code, Refusal, VERSION};

use crate::connection::{Connection, ReadState, as_join, welcome};
use crate::turn_clock::TurnClock;

/// Connections that may be open without having shown a token.
const MAX_PENDING: usize = 64;
const JOIN_TIMEOUT: Duration = Duration::from_secs(10);
/// For how long a client is told to keep trying, which covers a restart of the tournament.
const GRACE_MS: u64 = 60_000;

/// Where one remote entrant's latest connection waits to be played with.
#[derive(Debug, Default)]
pub struct RemoteSlot {
    waiting: Mutex<Option<Connection>>,
    arrived: Condvar,
    latest: Mutex<Weak<ReadState>>,
}

impl RemoteSlot {
    /// Whether its latest connection is open, here or in a game.
    pub fn is_connected(&self) -> bool {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner).strong_count() == 2
    }

    /// Whether a connection is waiting, or comes within `timeout`.
    fn is_taken(&self, timeout: Duration) -> bool {
        let waiting = self.waiting.lock().unwrap_or_else(PoisonError::into_inner);
        let waited = self.arrived.wait_timeout_while(waiting, timeout, |waiting| waiting.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.is_some()
    }

    pub(crate) fn take(&self, timeout: Duration) -> Option<Connection> {
        self.is_taken(timeout);
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}

pub struct RemoteEntrant {
    pub name: String,
    pub token: String,
    pub slot: Arc<RemoteSlot>,
}

/// Listens for as long as the process runs, and puts each client in the slot of its token.
pub fn listen(address: &str, entrants: Vec<RemoteEntrant>) -> io::Result<SocketAddr> {
    let listener = TcpListener::bind(address)?;
    let entrants = Arc::new(entrants);
    let address = listener.local_addr()?;
    thread::Builder::new().spawn(move || {
        for stream in listener.incoming() {
            match stream {
                Ok(stream) if Arc::strong_count(&entrants) <= MAX_PENDING => {
                    let entrants = Arc::clone(&entrants);
                    let _ = thread::Builder::new().spawn(move || admit(stream, &entrants));
                }
                Ok(_) => {}
                Err(_) => thread::sleep(Duration::from_millis(200)),
            }
        }
    })?;
    Ok(address)
}

fn admit(stream: TcpStream, entrants: &[RemoteEntrant]) -> io::Result<()> {
    let mut connection = Connection::attach(stream)?;
    let refusal = match connection.expect("`join`", &mut TurnClock::start(JOIN_TIMEOUT), as_join) {
        Ok((join, _)) if join.version != VERSION => {
            let why = format!("this tournament speaks protocol version {VERSION}");
            Refusal::new(Code::Version, why)
        }
        Ok((join, options))
            if let Some(it) = entrants.iter().find(|it| Some(&it.token) == join.token.as_ref()) =>
        {
            connection.options = options;
            connection.send(welcome(&it.name, "tournament", &it.token, GRACE_MS));
            *it.slot.latest.lock().unwrap_or_else(PoisonError::into_inner) = connection.liveness();
            *it.slot.waiting.lock().unwrap_or_else(PoisonError::into_inner) = Some(connection);
            it.slot.arrived.notify_all();
            return Ok(());
        }
        _ => Refusal::new(
            Code::UnknownToken,
            "this is a tournament; send `join` with the `token` that its organiser gave you",
        ),
    };
    connection.send(Refusal { closing: true, ..refusal }.into());
    Ok(())
}
