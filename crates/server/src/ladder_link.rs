//! What passes between a server and its ladder. The ladder knows accounts and ratings, and decides
//! who meets; the server knows connections, and hosts the matches. Neither waits for the other.

use std::sync::Arc;

use stackbout_engine::{Name, Rules, SeatCount};
use stackbout_protocol::{AccountKey, Outcome, Rated, Refusal, Reply};

use crate::ConnectionId;

/// Called on the rooms' thread, so it must not block.
pub type LadderListener = Arc<dyn Fn(LadderEvent) + Send + Sync>;

/// A rated match, as the ladder numbers them in one run.
pub type PairingId = u64;

/// What someone wants to play.
#[derive(Clone, Debug)]
pub struct Wish {
    pub rules: Rules,
    pub seats: SeatCount,
    /// Whom to meet instead of waiting.
    pub challenge: Option<String>,
}

#[derive(Debug)]
pub enum LadderEvent {
    /// Someone wants to join, or to queue again. They wait for `Admit` or `Refuse`.
    Join {
        conn: ConnectionId,
        name: String,
        key: Option<AccountKey>,
        person: bool,
        rated: bool,
    },
    /// An admitted player is in the queue, until `Seat` or `Gone`.
    Queued {
        conn: ConnectionId,
        wish: Box<Wish>,
    },
    Challenge {
        conn: ConnectionId,
        opponent: String,
    },
    Gone(ConnectionId),
    /// A `Seat` came too late for one of its players. The others are still in the queue.
    NotSeated(PairingId),
    /// Nobody is told of the result before `Stored`.
    Finished {
        pairing: PairingId,
        outcome: Outcome,
        recording: Vec<u8>,
    },
}

#[derive(Debug)]
pub enum LadderCommand {
    Admit(ConnectionId, Identity),
    /// Answers a `Join`. One that is `closing` drops a client at any time.
    Refuse(ConnectionId, Refusal),
    Send(ConnectionId, Reply),
    /// Starts a match of players in the queue, seated in this order.
    Seat {
        pairing: PairingId,
        players: Vec<ConnectionId>,
    },
    Stored {
        pairing: PairingId,
        rated: Rated,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Identity {
    /// Under the name that they asked for.
    Guest,
    /// It gets back a seat that is kept under its name.
    Account(Name),
    /// One of the ladder's own players, which may be in several matches at once.
    Hosted(Name),
}

/// The most rounds that may come before a rated match's rules force its end.
const MAX_ROUNDS: u64 = 5000;

impl Wish {
    /// Refuses what cannot be rated, with the remedy.
    pub fn new(rules: Rules, seats: SeatCount) -> Result<Self, String> {
        let ends = [rules.sudden_death.map(|it| it.get().into()), rules.max_pieces.map(u64::from)];
        if seats.get() < 2 {
            Err("a rated match has 2 to 8 `players`".to_owned())
        } else if ends.into_iter().flatten().all(|rounds| rounds > MAX_ROUNDS) {
            Err(format!(
                "a rated match needs `sudden_death` or `max_pieces`, of at most {MAX_ROUNDS}"
            ))
        } else {
            Ok(Self { rules, seats, challenge: None })
        }
    }
}
