//! The JSON of a replay, in today's layout and in that from before 2024. Of a player, only the
//! name is read.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};
use stackbout_engine::{Ending, Finish, Name};

use super::totals::Totals;

#[derive(Deserialize)]
struct File {
    version: u64,
    replay: Replay,
    #[serde(default)]
    users: Vec<User>,
}

#[derive(Deserialize)]
struct OldSoloFile {
    user: Option<User>,
    endcontext: Totals,
    data: Replay,
}

#[derive(Deserialize)]
struct User {
    username: Option<String>,
}

/// One player's part in a round.
#[derive(Deserialize)]
pub(super) struct Side {
    username: Option<String>,
    replay: Replay,
}

/// Either the rounds of a match, or one player's game.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Replay {
    rounds: Option<Vec<Vec<Side>>>,
    events: Vec<Event>,
    options: Option<Map<String, Value>>,
    results: Results,
}

#[derive(Default, Deserialize)]
struct Results {
    stats: Option<Totals>,
    gameoverreason: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Event {
    pub(super) frame: u32,
    #[serde(rename = "type")]
    pub(super) kind: EventKind,
    #[serde(default)]
    pub(super) data: EventData,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum EventKind {
    KeyDown,
    KeyUp,
    /// An in-game event: a message from the server.
    Ige,
    End,
    #[serde(other)]
    Other,
}

/// The fields of all kinds of event.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct EventData {
    pub(super) key: Option<Key>,
    pub(super) subframe: f64,
    /// Whether the key was held before the game began.
    pub(super) hoisted: bool,
    #[serde(rename = "type")]
    pub(super) message: Option<Message>,
    #[serde(rename = "data")]
    pub(super) attack: Option<Attack>,
    options: Option<Map<String, Value>>,
    game: Option<Snapshot>,
    export: Option<Box<EventData>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Key {
    MoveLeft,
    MoveRight,
    SoftDrop,
    HardDrop,
    #[serde(rename = "rotateCW")]
    RotateCw,
    #[serde(rename = "rotateCCW")]
    RotateCcw,
    Rotate180,
    Hold,
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Message {
    Interaction,
    InteractionConfirm,
    #[serde(other)]
    Other,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub(super) struct Attack {
    #[serde(rename = "amt")]
    pub(super) rows: u32,
    /// Its number among the sender's attacks.
    #[serde(rename = "iid")]
    pub(super) id: u32,
    /// The last of the receiver's attacks that had reached the sender.
    #[serde(rename = "ackiid")]
    pub(super) acknowledged: u32,
}

#[derive(Deserialize)]
struct Snapshot {
    /// From the top.
    #[serde(default)]
    board: Vec<Vec<Option<IgnoredAny>>>,
}

pub(super) fn rounds(text: &str) -> Result<Vec<Vec<Side>>, String> {
    if text.contains("\"endcontext\"") {
        return old_rounds(text);
    }
    let unsupported = |version| {
        format!("its `version` is {version}, and only TETR.IO replays of version 1 are read")
    };
    let file: File = serde_json::from_str(text).map_err(|error| {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        match serde_json::from_str(text) {
            Ok(Versioned { version }) if version != 1 => unsupported(version),
            _ => damaged(&error),
        }
    })?;
    let File { version, mut replay, users } = file;
    if version != 1 {
        return Err(unsupported(version));
    }
    let username = users.into_iter().next().and_then(|user| user.username);
    Ok(replay.rounds.take().unwrap_or_else(|| vec![vec![Side { username, replay }]]))
}

fn old_rounds(text: &str) -> Result<Vec<Vec<Side>>, String> {
    if text.contains("\"replays\"") {
        return Err("it is a TETR.IO versus replay in the layout from before 2024, and of versus \
                    games only version 19 is read"
            .into());
    }
    let OldSoloFile { user, endcontext, data: mut replay } =
        serde_json::from_str(text).map_err(|error| damaged(&error))?;
    replay.results.stats = Some(endcontext);
    Ok(vec![vec![Side { username: user.and_then(|user| user.username), replay }]])
}

fn damaged(error: &serde_json::Error) -> String {
    let what = if error.is_eof() { "cut short" } else { "damaged" };
    format!("it is a TETR.IO replay, but {what} ({:.200}); download it again", error.to_string())
}

impl Side {
    pub(super) fn name(&self) -> Option<Name> {
        self.username.as_deref().filter(|name| !name.trim().is_empty()).map(Name::lossy)
    }

    pub(super) fn events(&self) -> &[Event] {
        &self.replay.events
    }

    pub(super) fn frames(&self) -> u32 {
        self.events().iter().map(|event| event.frame).max().unwrap_or(0)
    }

    /// The old layout has them in its first snapshot.
    pub(super) fn options(&self) -> Option<&Map<String, Value>> {
        let in_snapshot = || self.events().iter().find_map(|event| event.data.options.as_ref());
        self.replay.options.as_ref().or_else(in_snapshot)
    }

    pub(super) fn stats(&self) -> Option<&Totals> {
        self.replay.results.stats.as_ref()
    }

    /// The columns of the board when the game ended, in files that have it.
    pub(super) fn last_board(&self) -> Option<impl Iterator<Item = u64>> {
        let end = &self.events().iter().find(|event| event.kind == EventKind::End)?.data;
        let rows = &end.export.as_deref().unwrap_or(end).game.as_ref()?.board;
        let column = |x: usize| {
            let cells = rows.iter().map(|row| row.get(x).is_some_and(Option::is_some));
            cells.fold(0, |column, is_filled| column << 1 | u64::from(is_filled))
        };
        Some((0..rows.first()?.len()).map(column))
    }

    /// How the game ended, in a round of so many players.
    pub(super) fn finish(&self, players: usize) -> Option<Finish> {
        let (place, ending) = match self.replay.results.gameoverreason.as_deref()? {
            "winner" | "clear" => (1, Ending::Survived),
            "topout" | "topout_clear" => (players, Ending::ToppedOut),
            "garbagesmash" => (players, Ending::Buried),
            _ => (players, Ending::Left),
        };
        Some(Finish { place, ending })
    }
}
