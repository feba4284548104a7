use std::time::{Duration, Instant};

use stackbout_engine::{Name, Setting, parse, setting};

/// What one client, one address and everyone together may take of a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    pub message_size: usize,
    pub message_rate: u32,
    /// Lines a minute.
    pub chat_rate: u32,
    pub connections: usize,
    pub connections_per_address: usize,
    pub connection_rate: u32,
    pub rooms: usize,
    pub house_bots: usize,
    pub name_length: usize,
    pub idle_time: Duration,
    pub queue_size: usize,
    pub total_queue_size: usize,
    pub grace: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            message_size: 16 << 10,
            message_rate: 50,
            chat_rate: 30,
            connections: 4096,
            // A class of 60 behind one router, each with a bot, a terminal and a lost connection.
            connections_per_address: 200,
            connection_rate: 50,
            rooms: 512,
            house_bots: 64,
            name_length: Name::MAX_CHARS,
            idle_time: Duration::from_secs(120),
            // Twice the list of a full server's rooms.
            queue_size: 1 << 20,
            total_queue_size: 64 << 20,
            grace: Duration::from_secs(10),
        }
    }
}

impl Limits {
    /// Bytes that may always wait for a client.
    pub(crate) const MIN_QUEUE: usize = 4096;

    pub const SETTINGS: &'static [Setting<Self>] = &[
        setting!(
            message_size,
            |it| parse::number(it, 256..=1 << 20),
            "The longest message from a client, in bytes"
        ),
        setting!(
            message_rate,
            |it| parse::number(it, 5..=1_000_000),
            "Messages a second from one client, not counting accepted placements"
        ),
        setting!(
            chat_rate,
            |it| parse::number(it, 0..=600),
            "Lines of chat a minute from one client, after a first five; 0 for no chat"
        ),
        setting!(connections, |it| parse::number(it, 1..=1_000_000), "Connections in all"),
        setting!(
            connections_per_address,
            |it| parse::number(it, 1..=1_000_000),
            "Connections from one IPv4 address or IPv6 /64 network"
        ),
        setting!(
            connection_rate,
            |it| parse::number(it, 1..=1_000_000),
            "New connections a second from one address, after a first rush of connections_per_address"
        ),
        setting!(rooms, |it| parse::number(it, 1..=1000), "Rooms, the main one included"),
        setting!(
            house_bots,
            |it| parse::number(it, 0..=500),
            "Seats that the server's own bots may fill in all"
        ),
        setting!(
            name_length,
            |it| parse::number(it, 1..=Name::MAX_CHARS),
            "Characters in the name of a player or room"
        ),
        setting!(
            idle_time,
            seconds,
            "Seconds that a client may take to join, or keep a full room waiting; 0 for no limit"
        ),
        setting!(
            queue_size,
            |it| parse::number(it, Self::MIN_QUEUE..=1 << 30),
            "Bytes that may wait for a client that is not reading, before it is dropped"
        ),
        setting!(
            total_queue_size,
            |it| parse::number(it, Self::MIN_QUEUE..=usize::MAX),
            "Bytes that may wait for all clients together, before those that are behind are dropped"
        ),
        setting!(grace, seconds, "Seconds for which a seat is kept after a lost connection"),
    ];

    /// When the `idle_time` that began at `since` is over, if it is a limit.
    pub(crate) fn idle_deadline(&self, since: Instant) -> Option<Instant> {
        (!self.idle_time.is_zero()).then(|| since + self.idle_time)
    }
}
