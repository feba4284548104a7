//! What all rooms of a server share.

use std::time::{Duration, Instant};

use stackbout_engine::{Name, Stream, suggestion};
use stackbout_protocol::Refusal;

use crate::Config;
use crate::outbox::{Outbox, refusal};

/// The hub's inputs from the system, since it has no randomness or clock of its own.
pub(crate) struct Start {
    pub(crate) now: Instant,
    /// The same moment in seconds since 1970.
    pub(crate) unix_time: u64,
    /// Tokens and secret seeds derive from it.
    pub(crate) secret: [u64; 2],
}

pub(crate) struct Shared {
    pub(crate) config: Config,
    pub(crate) out: Outbox,
    /// Seats that the server's bots hold.
    pub(crate) house_bots: usize,
    pub(crate) matches_started: u64,
    pub(crate) matches_ended: u64,
    /// How many more may start, and how many more must end, in the rooms that are open to all. A
    /// stranger's own room cannot use them up.
    pub(crate) quota: Option<(u64, u64)>,
    /// The bots that a client may ask for.
    pub(crate) bot_names: Vec<String>,
    /// For how long the process has been stopped in all, which the hub's time leaves out.
    pub(crate) stopped_for: Duration,
    start: Start,
    secrets: Stream,
}

impl Shared {
    pub(crate) fn new(config: Config, start: Start) -> Self {
        Self {
            quota: config.matches.map(|matches| (matches, matches)),
            bot_names: config.spawner.as_ref().map(|it| it.names()).unwrap_or_default(),
            stopped_for: Duration::ZERO,
            config,
            out: Outbox::default(),
            house_bots: 0,
            matches_started: 0,
            matches_ended: 0,
            secrets: Stream::new(start.secret[0], start.secret[1]),
            start,
        }
    }

    /// A token begins with its room's number, so that no index of tokens is needed.
    pub(crate) fn token(&mut self, room: u64) -> String {
        format!("{room}-{:016x}{:016x}", self.secrets.next_u64(), self.secrets.next_u64())
    }

    /// A match seed that tells nothing of any other. JSON readers hold its 53 bits exactly.
    pub(crate) fn secret_seed(&mut self) -> u64 {
        self.secrets.next_u64() >> 11
    }

    /// Seconds since 1970.
    pub(crate) fn unix_time(&self, now: Instant) -> u64 {
        let uptime = now.duration_since(self.start.now) + self.stopped_for;
        self.start.unix_time + uptime.as_secs()
    }

    /// The server's own spelling of one of its bots.
    pub(crate) fn house_bot(&self, wanted: &str) -> Result<String, Refusal> {
        let names = &self.bot_names;
        let known = names.iter().find(|name| name.eq_ignore_ascii_case(wanted.trim()));
        known.cloned().ok_or_else(|| {
            let remedy = suggestion(wanted, names.iter().map(String::as_str));
            refusal!(BadSettings, "the server has no bot `{}`; {remedy}", Name::lossy(wanted))
        })
    }
}
