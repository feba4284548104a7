use std::path::PathBuf;
use std::sync::Arc;

use stackbout_client::Address;
use stackbout_engine::{Name, Rules};
use stackbout_protocol::{Join, Outcome};
use tokio::sync::mpsc;

use crate::{LadderListener, Limits, RoomSettings, TlsClient};

/// Everything that an organiser decides.
#[derive(Clone, Default)]
pub struct Config {
    /// Of the main room and of rooms that quick joins open.
    pub rules: Rules,
    /// The same, and the defaults for rooms that clients create.
    pub room: RoomSettings,
    pub limits: Limits,
    /// All matches' seeds derive from it. Without it, each match has a secret seed of its own.
    pub seed: Option<u64>,
    /// The server stops when this many matches have ended.
    pub matches: Option<u64>,
    /// The folder for recordings.
    pub record: Option<PathBuf>,
    /// Who takes the first seats, in this order. Everyone else is seated by name.
    pub seating: Vec<Name>,
    /// Whether the main room has a host, as a created room does. If not, it is the organiser's.
    pub main_has_host: bool,
    /// It is asked about each `join`, and answers through a [`Handle`](crate::Handle).
    pub ladder: Option<LadderListener>,
    pub spawner: Option<Arc<dyn BotSpawner>>,
    /// Where each finished match is announced: once, after its recording is written or given up.
    pub finished: Option<mpsc::UnboundedSender<FinishedMatch>>,
    /// It is given each unrated match in which a person played, whether or not `record` is set.
    /// It is called on the rooms' thread, so it must not block.
    pub person_matches: Option<Arc<dyn Fn(PersonMatch) + Send + Sync>>,
    /// Who decrypts for the clients that begin with a TLS handshake. Without it there is no TLS.
    pub tls: Option<mpsc::UnboundedSender<TlsClient>>,
}

/// Starts the server's own bots, which fill empty seats. They join like any other client.
pub trait BotSpawner: Send + Sync {
    /// The bots that a client may ask for.
    fn names(&self) -> Vec<String>;

    /// The name under which `bot` plays, if a host's `fill` takes it although it is not among the `names`.
    fn unlisted(&self, _bot: &str) -> Option<Name> {
        None
    }

    /// Starts `bot` as a client of `server`. Called on the server's runtime, so it must not block.
    fn spawn(&self, bot: &str, server: Address, join: Join);
}

/// A match that was played to its end.
#[derive(Clone, Debug)]
pub struct FinishedMatch {
    pub room: Name,
    pub outcome: Outcome,
    /// The file that holds all of its recording. None if it was not recorded, or was cut short.
    pub recording: Option<PathBuf>,
}

/// A match in which a person played, for whoever learns their imitator.
#[derive(Clone, Debug)]
pub struct PersonMatch {
    /// Its recording, which is cut after about [`PersonMatch::MAX_BYTES`].
    pub recording: Vec<u8>,
    pub seed: u64,
    /// Each person's seat, with the token that shows it to be theirs.
    pub tokens: Vec<(usize, String)>,
}

impl PersonMatch {
    /// Some thousands of placements.
    pub const MAX_BYTES: usize = 128 << 10;
}
