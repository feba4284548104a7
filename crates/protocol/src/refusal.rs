use bincode::{Decode, Encode};
use serde::Serialize;
use stackbout_engine::word_enum;

word_enum! {
    /// The causes of an `error`. Later releases may add more.
    #[non_exhaustive]
    pub enum Code {
        Malformed = "malformed",
        Version = "version",
        BadName = "bad_name",
        BadSettings = "bad_settings",
        NoSuchRoom = "no_such_room",
        RoomExists = "room_exists",
        RoomFull = "room_full",
        WrongPassword = "wrong_password",
        UnknownToken = "unknown_token",
        NotAllowed = "not_allowed",
        Illegal = "illegal",
        WrongTurn = "wrong_turn",
        TimedOut = "timed_out",
        Forfeit = "forfeit",
        Conceded = "conceded",
        TooLarge = "too_large",
        TooFast = "too_fast",
        TooSlow = "too_slow",
        TooManyConnections = "too_many_connections",
        TooManyRooms = "too_many_rooms",
        Idle = "idle",
        Replaced = "replaced",
        Shutdown = "shutdown",
        BadKey = "bad_key",
        NameTaken = "name_taken",
        Unavailable = "unavailable",
        Kicked = "kicked",
    }
}

/// An `error` message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Encode, Decode, thiserror::Error)]
#[error("{}", printable(.message))]
pub struct Refusal {
    /// The word of a [`Code`].
    pub code: String,
    /// The cause and the remedy, for people.
    pub message: String,
    /// Whether the server ends the connection after this.
    pub closing: bool,
}

impl Refusal {
    pub fn new(code: Code, message: impl ToString) -> Self {
        Self { code: code.word().to_owned(), message: message.to_string(), closing: false }
    }

    pub fn is(&self, code: Code) -> bool {
        self.code == code.word()
    }
}

/// The server may be a stranger's, and its words end up in a terminal.
fn printable(text: &str) -> String {
    text.chars().take(1000).map(|c| if c.is_control() { '?' } else { c }).collect()
}
