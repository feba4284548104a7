use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use stackbout_engine::{Name, Rules};
use stackbout_protocol::Join;

use crate::{Limits, RoomSettings};

/// Everything that an organiser decides.
#[derive(Clone, Default)]
pub struct Config {
    /// Of the main room and of rooms that quick joins open.
    pub rules: Rules,
    /// The same, and the defaults for rooms that clients create.
    pub room: RoomSettings,
    pub limits: Limits,
    /// All matches' seeds derive from it.
    pub seed: u64,
    /// The server stops when this many matches have ended.
    pub matches: Option<u64>,
    /// The folder for recordings.
    pub record: Option<PathBuf>,
    /// Who takes the first seats, in this order. Everyone else is seated by name.
    pub seating: Vec<Name>,
    pub house: Option<Arc<dyn House>>,
}

/// The server's own bots, which fill empty seats. They join like any other client.
pub trait House: Send + Sync {
    /// The bots that a client may ask for.
    fn names(&self) -> Vec<String>;

    /// Starts `bot` as a client of `server`. Called on the server's runtime, so it must not block.
    fn summon(&self, bot: &str, server: SocketAddr, join: Join);
}
