//! What a client gets if its `join` asks for `lobby` or `falling`.
//!
//! The structs here are also the bincode payloads, so their fields never change.

use bincode::{Decode, Encode};
use serde::Serialize;
use stackbout_engine::{Name, NameError, Placement};

/// What a room tells beyond [`RoomInfo`](crate::RoomInfo). It comes just before each of those.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Encode, Decode)]
pub struct Lobby {
    /// Who may `fill` and `begin`. The host may be a spectator.
    pub host: Option<String>,
    /// Whether the host may also `configure` and `kick`.
    pub configurable: bool,
    /// Whether the host has said `begin`, so that empty seats are not waited for.
    pub begun: bool,
    /// Whether a series has begun and is not yet decided.
    pub in_series: bool,
    /// The names of the first [`Lobby::MAX_SPECTATORS`].
    pub spectators: Vec<String>,
    /// Of those who have played in this room, most wins first.
    pub scores: Vec<Score>,
    /// The server's bots, which `fill` takes.
    pub bots: Vec<String>,
    /// Whether the server allows `chat`.
    pub chat: bool,
}

impl Lobby {
    pub const MAX_SPECTATORS: usize = 32;
}

/// A player's results in a room, over all its series.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Encode, Decode)]
pub struct Score {
    pub name: String,
    pub wins: u32,
    pub matches: u32,
}

/// A line of a room's chat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Encode, Decode)]
pub struct Chat {
    /// Who wrote it. None for a notice from the server.
    pub name: Option<String>,
    pub text: String,
}

impl Chat {
    /// The longest text, in characters.
    pub const MAX_CHARS: usize = 200;

    /// The text on one line, and with `?` for each character that a [`Name`] could not hold.
    ///
    /// ```
    /// # use stackbout_protocol::Chat;
    /// assert_eq!(Chat::printable(" gg\n\u{1b}[2J<b>\u{202e} "), "gg ?[2J<b>?");
    /// ```
    pub fn printable(text: &str) -> String {
        let is_control = |c: char| format!("a{c}").parse::<Name>() == Err(NameError::Control);
        let replace = |c: char| match c {
            _ if c.is_whitespace() => ' ',
            _ if is_control(c) => '?',
            _ => c,
        };
        text.trim().chars().map(replace).collect()
    }
}

/// Where a player says that their piece is now. It is only for show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct FallingPiece {
    /// The match's number.
    pub number: u64,
    pub seat: usize,
    /// How many pieces the seat has placed before this one.
    pub pieces: u64,
    /// Its cells, which need not rest on anything.
    pub position: Placement,
}

impl FallingPiece {
    pub fn new(number: u64, seat: usize, pieces: u64, position: Placement) -> Self {
        Self { number, seat, pieces, position }
    }
}
