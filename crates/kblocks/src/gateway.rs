//! A UDP port on which KBlocks' players and displays reach a server's main room.
//!
//! Each player becomes an ordinary client of the server, so it can do no more than any other.

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use stackbout_client::{Address, Client, ClientError, Join, RoomEvent};
use stackbout_engine::{Name, SeatCount};
use stackbout_protocol::{Outcome, Table, Update};
use tokio::net::UdpSocket;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};

use crate::seat::Seat;
use crate::wire::{Command, MATCH_OVER, State};

/// A poll brings back up to 90 times its size, to an address that anyone can forge.
const POLLS_A_SECOND: u32 = 100;

pub struct Gateway {
    socket: Arc<UdpSocket>,
    server: Address,
    /// Where each player's keys go. Dropping a sender gives up the seat.
    players: HashMap<SocketAddr, mpsc::Sender<Vec<u8>>>,
    /// The room as last seen, once a display has asked.
    table: Option<watch::Receiver<Option<Arc<Table>>>>,
    /// When the current second began, and its polls.
    polls: (Instant, u32),
    seated: JoinSet<()>,
}

impl Gateway {
    /// The board of the main room of `server` must be 10 by 20.
    pub async fn bind(listen: &str, server: Address) -> io::Result<Self> {
        Ok(Self {
            socket: Arc::new(UdpSocket::bind(listen).await?),
            server,
            players: HashMap::new(),
            table: None,
            polls: (Instant::now(), 0),
            seated: JoinSet::new(),
        })
    }

    pub fn address(&self) -> io::Result<SocketAddr> {
        self.socket.local_addr()
    }

    /// Serves until `work` is done, and then lets the players hear that their match is over.
    pub async fn beside<T>(mut self, work: impl Future<Output = T>) -> T {
        let (mut work, mut datagram) = (std::pin::pin!(work), [0; 512]);
        let done = loop {
            tokio::select! {
                done = &mut work => break done,
                // An error is some system's report that an earlier datagram went astray.
                received = self.socket.recv_from(&mut datagram) => if let Ok((length, from)) = received {
                    self.handle(Command::read(&datagram[..length]), from);
                },
            }
        };
        self.players.clear();
        self.seated.join_all().await;
        done
    }

    fn handle(&mut self, command: Option<Command>, from: SocketAddr) {
        match command {
            Some(Command::Join { name, .. }) => self.seat(&name, from),
            Some(Command::Keys(keys)) => {
                drop(self.players.get(&from).map(|player| player.try_send(keys)))
            }
            Some(Command::Leave) => drop(self.players.remove(&from)),
            Some(Command::Poll) => self.show(from),
            // Anyone can send these. The room starts and ends its own matches.
            Some(Command::Start | Command::Stop) | None => {}
        }
    }

    fn seat(&mut self, name: &str, from: SocketAddr) {
        while self.seated.try_join_next().is_some() {}
        self.players.retain(|_, player| !player.is_closed());
        // Those who are still leaving count too, so that joining and leaving cannot pile up work.
        if self.players.contains_key(&from) || self.seated.len() >= 2 * SeatCount::MAX {
            return;
        }
        let name = Name::lossy(if name.trim().is_empty() { "kblocks" } else { name });
        let ((sender, keys), socket) = (mpsc::channel(4), Arc::clone(&self.socket));
        let player = Player { socket, address: from, keys };
        let server = self.server.clone();
        self.players.insert(from, sender);
        self.seated.spawn(player.run(server, name));
    }

    fn show(&mut self, to: SocketAddr) {
        if self.polls.0.elapsed() >= Duration::from_secs(1) {
            self.polls = (Instant::now(), 0);
            // A spectator that was refused or has been dropped tries again.
            self.table.take_if(|table| table.has_changed().is_err());
        }
        let server = &self.server;
        let table = self.table.get_or_insert_with(|| {
            let (sender, table) = watch::channel(None);
            tokio::spawn(watch_room(server.clone(), sender));
            table
        });
        self.polls.1 = self.polls.1.saturating_add(1);
        let table = if self.polls.1 <= POLLS_A_SECOND { table.borrow().clone() } else { None };
        for (seat, game) in table.iter().flat_map(|table| table.games()).enumerate() {
            let _ = self.socket.try_send_to(&State::of(seat, game).bytes(), to);
        }
    }
}

async fn watch_room(
    server: Address,
    latest: watch::Sender<Option<Arc<Table>>>,
) -> Result<(), ClientError> {
    let mut client = Client::join(&server, Join { watch: true, ..Join::named("kblocks") }).await?;
    loop {
        if let RoomEvent::Update(Update { table, .. }, _)
        | RoomEvent::Finished(Outcome { table, .. }, _) = client.next_event().await?
        {
            latest.send_replace(Some(table));
        }
    }
}

struct Player {
    socket: Arc<UdpSocket>,
    address: SocketAddr,
    keys: mpsc::Receiver<Vec<u8>>,
}

impl Player {
    /// Plays one match, after which a KBlocks player exits.
    async fn run(mut self, server: Address, name: Name) {
        let join = Join { matches: Some(1), ..Join::named(name.as_str()) };
        let played = async {
            let mut client = Client::join(&server, join).await?;
            let played = self.play(&mut client).await;
            client.leave().await;
            played
        };
        if let Err(error) = played.await {
            tracing::info!("the KBlocks player {name} at {} cannot play: {error}", self.address);
        }
        let _ = self.socket.send_to(&MATCH_OVER, self.address).await;
    }

    async fn play(&mut self, client: &mut Client) -> Result<(), ClientError> {
        let mut seat = Seat::default();
        let began = Instant::now();
        loop {
            if let Some(state) = seat.poll_state(began.elapsed()) {
                let _ = self.socket.send_to(&state.bytes(), self.address).await;
            }
            let wake = seat.next_wake();
            tokio::select! {
                event = client.next_event() => match event? {
                    RoomEvent::Turn(turn, info) => seat.handle_turn(turn, info.rules, began.elapsed()),
                    RoomEvent::Finished(..) => return Ok(()),
                    _ => {}
                },
                keys = self.keys.recv() => {
                    let Some(keys) = keys else { return Ok(()) };
                    if let Some(place) = seat.handle_keys( &keys, began.elapsed()) {
                        client.send(place);
                    }
                }
                () = sleep_until(began + wake.unwrap_or_default()), if wake.is_some() => {}
            }
        }
    }
}
