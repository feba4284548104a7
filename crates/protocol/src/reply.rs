//! What the server says.
//!
//! The structs that derive `Encode` are also the bincode payloads, so their fields never change.

use std::sync::Arc;
use std::time::Duration;

use bincode::{Decode, Encode};
use serde::Serialize;
use stackbout_engine::{Placement, Rules, View};

use crate::{Chat, FallingPiece, Lobby, Pairs, QueueStatus, Rated, Refusal, Table};

/// A message from the server.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reply {
    Welcome(Welcome),
    /// The client's own room has changed.
    Room(Arc<RoomInfo>),
    Rooms(Vec<RoomInfo>),
    Start(Start),
    Turn(Turn),
    Update(Update),
    Result(Outcome),
    Error(Refusal),
    Pong,
    /// A kind from a later release, which is ignored.
    Unknown,
    Lobby(Arc<Lobby>),
    Chat(Chat),
    Falling(FallingPiece),
    Queue(QueueStatus),
}

/// The answer to a successful `join`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Encode, Decode)]
pub struct Welcome {
    pub version: u32,
    /// The name asked for, with a number added if it was taken.
    pub name: String,
    pub room: String,
    /// A secret that gets the seat back after a lost connection.
    pub token: String,
    /// For how long the seat is then kept.
    pub grace_ms: u64,
}

/// A room, as its members and the list of rooms show it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Encode, Decode)]
pub struct RoomInfo {
    pub name: String,
    pub seats: u32,
    /// Whether it has a password.
    pub locked: bool,
    /// Who is seated.
    pub members: Vec<Member>,
    #[doc(alias = "spectators")]
    pub watchers: u32,
    /// Whether a match is in progress.
    pub playing: bool,
    pub paused: bool,
    /// The time to the next match, once everyone is ready.
    pub starts_in_ms: Option<u64>,
    pub rules: Pairs,
    pub settings: Pairs,
}

/// Someone who is seated in a room.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Encode, Decode)]
pub struct Member {
    pub name: String,
    pub person: bool,
    /// Whether it is one of the server's own bots.
    pub house: bool,
    /// Whether it may `fill` and `begin`.
    pub host: bool,
    pub ready: bool,
    pub away: bool,
    /// In the current series.
    pub wins: u32,
}

/// A match begins, or the client has come in on one. It comes before the match's other messages.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Encode, Decode)]
pub struct Start {
    /// The server counts its matches from 1.
    #[serde(rename = "match")]
    pub number: u64,
    /// None for a spectator.
    pub seat: Option<u8>,
    /// Everyone's name, by seat.
    pub players: Vec<String>,
    pub rules: Pairs,
    /// For a bot's own random choices. It tells nothing of the pieces.
    pub seed: u64,
}

/// The client has a piece to place, and answers with a [`Place`](crate::Place).
///
/// ```
/// # use stackbout_engine::{Match, Name, Rules, SeatCount};
/// # use stackbout_protocol::{MatchSnapshot, Place, Turn};
/// # let rules = Rules::default();
/// # let dealt = Match::new(rules, SeatCount::SOLO, 1);
/// # let turn = Turn::new(1, 0, 0, None, MatchSnapshot::plain(&[Name::lossy("ada")], dealt.games()).into());
/// let view = turn.view(&rules).unwrap();
/// let lowest = view.placements().into_iter().min_by_key(|it| it.top()).unwrap();
/// assert_eq!(Place::new(turn.turn, lowest).judge(&view), Ok(lowest));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn {
    /// The match's number.
    pub number: u64,
    /// What `place` must repeat. It rises by one for each piece, and never restarts.
    pub turn: u64,
    pub seat: usize,
    pub time_left: Option<Duration>,
    pub table: Arc<Table>,
    /// Every legal placement, with its hold and its best spin, if the `join` asked for `all_moves`.
    pub placements: Option<Arc<[Placement]>>,
    /// What JSON lists as `moves`, where that is not simply every straight drop.
    pub(crate) moves: Option<Arc<[Placement]>>,
}

impl Turn {
    pub fn new(
        number: u64,
        turn: u64,
        seat: usize,
        time_left: Option<Duration>,
        table: Arc<Table>,
    ) -> Self {
        Self { number, turn, seat, time_left, table, placements: None, moves: None }
    }

    /// Adds what only the rules can tell: which straight drops are legal, and with `all_moves`
    /// every legal placement.
    #[must_use]
    pub fn with_moves(mut self, rules: &Rules, all_moves: bool) -> Self {
        let Some(view) = View::new(rules, self.table.games(), self.seat) else { return self };
        self.placements = all_moves.then(|| view.game().placements(rules).into());
        if !rules.every_drop_is_legal(view.board()) {
            let legal = view.placements();
            let is_legal = |drop: &Placement| legal.iter().any(|it| it.bare() == *drop);
            let drops: Vec<_> = view.board().drops(view.piece()).filter(is_legal).collect();
            self.moves = Some(if drops.is_empty() { legal } else { drops }.into());
        }
        self
    }

    /// What a bot needs to choose, given the rules from [`Start`].
    pub fn view<'a>(&'a self, rules: &'a Rules) -> Option<View<'a>> {
        Some(View::new(rules, self.table.games(), self.seat)?.with_time_left(self.time_left))
    }
}

/// The boards have changed. People and spectators get these, at most 60 a second.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Update {
    /// The match's number.
    pub number: u64,
    pub table: Arc<Table>,
}

impl Update {
    pub fn new(number: u64, table: Arc<Table>) -> Self {
        Self { number, table }
    }
}

/// A match is over.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The match's number.
    pub number: u64,
    /// The match's seed, where the host discloses it.
    pub seed: Option<u64>,
    /// Every game in it has its finish.
    pub table: Arc<Table>,
    /// Each seat's wins in the series, this match included.
    pub wins: Vec<u32>,
    /// Whether this match decided the series.
    pub series_over: bool,
    /// The new ratings, if it was a rated match.
    pub rated: Option<Arc<Rated>>,
}

impl Outcome {
    /// The outcome of a match that is a series by itself.
    pub fn new(number: u64, seed: Option<u64>, table: Arc<Table>) -> Self {
        let mut outcome =
            Self { number, seed, table, wins: Vec::new(), series_over: true, rated: None };
        let winner = outcome.winner();
        outcome.wins =
            (0..outcome.table.games().len()).map(|seat| (winner == Some(seat)).into()).collect();
        outcome
    }

    /// The seat that is alone in first place, if it had an opponent.
    pub fn winner(&self) -> Option<usize> {
        stackbout_engine::winner(self.table.games())
    }
}

impl From<Refusal> for Reply {
    fn from(refusal: Refusal) -> Self {
        Self::Error(refusal)
    }
}
