//! What clients say. None of it has been checked.
//!
//! The structs here are also the bincode payloads, so their fields never change.

use bincode::{Decode, Encode};
use serde::Deserialize;
use stackbout_engine::{Placement, Spin, View};

use crate::{Code, JoinOptions, Pairs, Refusal, VERSION};

/// A message from a client.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Request {
    /// Enters a room. A connection enters one room, once.
    Join(Box<Join>),
    Place(Place),
    /// Asks for [`Reply::Rooms`](crate::Reply::Rooms), before or after joining.
    List,
    /// A person is ready for a match or a rematch, or no longer.
    Ready {
        #[serde(default = "yes")]
        ready: bool,
    },
    /// The host gives the empty seats to one of the server's bots.
    Fill {
        bot: String,
    },
    /// The host starts with the seats that are taken.
    Begin,
    /// A person stops the clocks, or starts them again, where the room is `pausable`.
    Pause {
        #[serde(default = "yes")]
        paused: bool,
    },
    /// Gives up the seat at once, without a grace period, and ends the connection.
    Leave,
    Ping,
    /// The host changes rules and room settings between matches, or the password at any time.
    Configure {
        /// What is not named stays, except that a `preset` resets all rules.
        #[serde(default)]
        settings: Pairs,
        /// An empty one unlocks the room.
        #[serde(default)]
        password: Option<String>,
    },
    /// The host removes a player, a bot or a spectator.
    Kick {
        name: String,
    },
    /// Gives up the seat, and stays as a spectator.
    Spectate,
    /// A spectator takes a free seat.
    TakeSeat,
    /// Says something to the room.
    Chat {
        text: String,
    },
    /// Where the piece of the open turn is now, for others to see. Send at most 20 a second.
    Falling {
        turn: u64,
        cells: [[i64; 2]; 4],
    },
    /// A `join` with options. A server that does not know them sees a plain `join`.
    #[serde(skip)]
    JoinWith {
        join: Box<Join>,
        options: JoinOptions,
    },
    /// Someone in the queue asks for a rated match against a hosted bot or a person's imitator.
    Challenge {
        opponent: String,
    },
    /// How likely a bot is to make each placement, before its `place` for the same turn. Only
    /// measurements of a program use it, and a server ignores it.
    Chances {
        turn: u64,
        placements: Vec<Chance>,
    },
    /// A kind from a later release, which is ignored.
    #[serde(other)]
    Unknown,
}

pub(crate) fn null_as_false<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<bool, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

fn yes() -> bool {
    true
}

/// Asks for a seat: by default in the server's main room.
///
/// ```
/// # use stackbout_protocol::{ClientCodec, Join, Request, ServerCodec};
/// let request = Request::from(Join { room: Some("finals".into()), ..Join::named("ada") });
/// let (mut bytes, mut server) = (Vec::new(), ServerCodec::new(1024));
/// ClientCodec::put(&mut bytes, &request);
/// server.feed(&bytes);
/// assert_eq!(server.decode(), Some(Ok(request)));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Encode, Decode)]
#[serde(default)]
pub struct Join {
    pub version: u32,
    pub name: String,
    pub room: Option<String>,
    pub password: Option<String>,
    /// From an earlier [`Welcome`](crate::Welcome), to get that seat back.
    pub token: Option<String>,
    /// People say when they are ready, see every board move, and have no cap on their speed.
    #[serde(deserialize_with = "null_as_false")]
    pub person: bool,
    /// Takes no seat.
    #[serde(deserialize_with = "null_as_false", alias = "spectate")]
    pub watch: bool,
    /// Any open room will do, or a new one.
    #[serde(deserialize_with = "null_as_false")]
    pub quick: bool,
    /// Gives up the seat after this many matches.
    pub matches: Option<u64>,
    /// Opens `room` with these rules and room settings, locked by `password` if there is one.
    pub create: Option<Pairs>,
}

impl Default for Join {
    fn default() -> Self {
        Self::named("")
    }
}

impl Join {
    /// A bot's request for a seat in the main room.
    pub fn named(name: impl Into<String>) -> Self {
        Self {
            version: VERSION,
            name: name.into(),
            room: None,
            password: None,
            token: None,
            person: false,
            watch: false,
            quick: false,
            matches: None,
            create: None,
        }
    }
}

impl From<Join> for Request {
    fn from(join: Join) -> Self {
        Self::Join(Box::new(join))
    }
}

/// The answer to a [`Turn`](crate::Turn), which has an example.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Encode, Decode)]
pub struct Place {
    pub turn: u64,
    /// `[x, y]` of the four cells, in any order.
    pub cells: Vec<[i64; 2]>,
    #[serde(default, deserialize_with = "null_as_false")]
    pub hold: bool,
    /// `mini` or `full`, if the piece was rotated into place. Nothing means `none`.
    #[serde(default)]
    pub spin: Option<String>,
}

impl Place {
    pub fn new(turn: u64, placement: Placement) -> Self {
        let cells = placement.cells().map(|(x, y)| [x as i64, y as i64]).into();
        let spin = Some(placement.spin()).filter(|it| *it != Spin::None).map(|it| it.to_string());
        Self { turn, cells, hold: placement.hold(), spin }
    }

    /// The placement, if it is legal in this view.
    pub fn judge(&self, view: &View) -> Result<Placement, Refusal> {
        let placement =
            Placement::from_cells(&self.cells).map_err(|why| Refusal::new(Code::Illegal, why))?;
        let spin = self.spin.as_deref().map_or(Ok(Spin::None), str::parse);
        let spin = spin.map_err(|why| Refusal::new(Code::Illegal, format!("for `spin`, {why}")))?;
        let placement = placement.with_hold(self.hold).with_spin(spin);
        let judged = view.game().check(view.rules(), placement);
        judged
            .map(|()| placement)
            .map_err(|why| Refusal::new(Code::Illegal, format!("{placement}: {why}")))
    }
}

impl From<Place> for Request {
    fn from(place: Place) -> Self {
        Self::Place(place)
    }
}

/// One entry of [`Request::Chances`]: the keys of a [`Place`], and a weight.
#[derive(Clone, Debug, Deserialize, Encode, Decode)]
pub struct Chance {
    cells: Vec<[i64; 2]>,
    #[serde(default, deserialize_with = "null_as_false")]
    hold: bool,
    #[serde(default)]
    spin: Option<String>,
    chance: f64,
}

impl Chance {
    pub fn new(placement: Placement, chance: f64) -> Self {
        let Place { cells, hold, spin, .. } = Place::new(0, placement);
        Self { cells, hold, spin, chance }
    }

    /// The placement and its weight, if the one is legal in this view and the other above zero.
    pub fn judge(&self, view: &View) -> Option<(Placement, f64)> {
        let Self { cells, hold, spin, chance } = self.clone();
        let placement = Place { turn: 0, cells, hold, spin }.judge(view).ok()?;
        (chance > 0.0 && chance.is_finite()).then_some((placement, chance))
    }
}

/// By the weight's bits, so that a [`Request`] stays `Eq`.
impl PartialEq for Chance {
    fn eq(&self, other: &Self) -> bool {
        (&self.cells, self.hold, &self.spin, self.chance.to_bits())
            == (&other.cells, other.hold, &other.spin, other.chance.to_bits())
    }
}

impl Eq for Chance {}
