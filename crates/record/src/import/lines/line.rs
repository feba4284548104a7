//! One decision, as other programs and data frames write it too.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use stackbout_engine::{
    Board, Counters, Ending, Finish, Game, Garbage, GarbageRow, Piece, Placement, Rules, SeatCount,
    Size, Spin, UnknownWord,
};

use crate::ImportError;

#[derive(Deserialize)]
pub(super) struct Line {
    #[serde(default)]
    pub(super) game: Value,
    #[serde(default)]
    pub(super) player: Value,
    pub(super) board: Vec<String>,
    piece: String,
    #[serde(default)]
    next: Value,
    /// Data frames write whole numbers as `3.0`.
    cells: Vec<[f64; 2]>,
    /// Whether the hold was used, or the piece in it.
    #[serde(default)]
    hold: Value,
    held: Option<String>,
    spin: Option<String>,
    #[serde(default)]
    pub(super) rules: Value,

    // Other people's files use these keys for other things, so any value is let through.
    #[serde(default)]
    r#move: Value,
    #[serde(default)]
    time_ms: Value,
    #[serde(default)]
    think_ms: Value,
    #[serde(default)]
    incoming: Value,
    #[serde(default)]
    combo: Value,
    #[serde(default)]
    back_to_back: Value,
    #[serde(default)]
    back_to_backs: Value,
    #[serde(default)]
    garbage_rows: Value,
    #[serde(default)]
    opener_sent: Value,
    #[serde(default)]
    place: Value,
    #[serde(default)]
    ending: Value,
    #[serde(default)]
    person: Value,
}

/// What a line says besides its position and placement.
pub(super) struct Extras {
    pub(super) number: Option<u64>,
    pub(super) at: Option<Duration>,
    pub(super) think: Option<Duration>,
    /// With `due` counted from this decision.
    pub(super) incoming: Option<Vec<Garbage>>,
    pub(super) combo: Option<u16>,
    pub(super) back_to_back: Option<bool>,
    pub(super) counters: Option<Counters>,
    pub(super) finish: Option<Finish>,
    /// The keys whose values make no sense.
    pub(super) ignored: Vec<&'static str>,
}

pub(super) fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        Value::Number(number) if number.is_f64() && whole::<u64>(value).is_some() => {
            number.as_f64().map(|it| it.to_string())
        }
        other => Some(other.to_string()),
    }
}

fn whole<T: TryFrom<u64>>(value: &Value) -> Option<T> {
    let number = value.as_f64().filter(|it| it.fract() == 0.0 && (0.0..9e15).contains(it))?;
    T::try_from(number as u64).ok()
}

/// A data frame turns a column of booleans with gaps into one of numbers.
fn flag(value: &Value) -> Option<bool> {
    value.as_bool().or(whole::<u8>(value).filter(|it| *it <= 1).map(|it| it == 1))
}

/// To the microsecond, and up to seven weeks.
fn duration(millis: &Value) -> Option<Duration> {
    let millis = millis.as_f64().filter(|it| (0.0..=f64::from(u32::MAX)).contains(it))?;
    Some(Duration::from_micros((1000.0 * millis).round() as u64))
}

fn incoming(rows: &Value, size: Size) -> Option<Vec<Garbage>> {
    let garbage = |row: &Value| {
        let add = |holes: u16, x| Some(holes | 1u16.checked_shl(whole(x)?)?);
        let holes = row["holes"].as_array()?.iter().try_fold(0, add)?;
        Some(Garbage { due: whole(&row["after"])?, row: GarbageRow::from_holes(size, holes)? })
    };
    let rows: Vec<_> = rows.as_array()?.iter().map(garbage).collect::<Option<_>>()?;
    rows.is_sorted_by_key(|it| it.due).then_some(rows)
}

fn piece(key: &str, text: &str) -> Result<Piece, String> {
    text.parse().map_err(|error| format!("`{key}` is \"{text:.20}\", but {error}"))
}

/// Reads optional values, and notes the keys of those that make no sense.
struct Lenient(Vec<&'static str>);

impl Lenient {
    fn get<T>(
        &mut self,
        key: &'static str,
        value: &Value,
        read: impl Fn(&Value) -> Option<T>,
    ) -> Option<T> {
        let found = read(value);
        if found.is_none() && !value.is_null() {
            self.0.push(key);
        }
        found
    }
}

impl Line {
    pub(super) fn parse((line, text): (usize, &str)) -> Result<Self, ImportError> {
        serde_json::from_str(text).map_err(|error| {
            let cause = error.to_string().replace("at line 1 column", "at column");
            let shape =
                "a decision is one JSON object on one line, with `board`, `piece` and `cells`";
            ImportError::Line { line, cause: format!("{cause}; {shape}") }
        })
    }

    /// The previews, from a list of letters or a string of them.
    pub(super) fn next(&self) -> Result<Vec<Piece>, String> {
        let letters: Vec<String> = match &self.next {
            Value::Array(items) => {
                items.iter().map(|it| scalar(it).unwrap_or("null".into())).collect()
            }
            other => scalar(other).unwrap_or_default().trim().chars().map(String::from).collect(),
        };
        letters.iter().map(|letter| piece("next", letter)).collect()
    }

    pub(super) fn spin(&self) -> Result<Spin, UnknownWord> {
        self.spin.as_deref().filter(|word| !word.is_empty()).map_or(Ok(Spin::None), str::parse)
    }

    pub(super) fn shows_hold(&self) -> bool {
        self.held.is_some() || flag(&self.hold) == Some(true) || self.hold.is_string()
    }

    pub(super) fn is_by_person(&self) -> bool {
        flag(&self.person) == Some(true)
    }

    /// Whether `export` wrote it, so that what it leaves out has its default.
    pub(super) fn is_exported(&self) -> bool {
        !self.rules.is_null() && self.incoming.is_array() && self.time_ms.is_number()
    }

    pub(super) fn decision(&self, rules: &Rules) -> Result<(Game, Placement), String> {
        let board = Board::from_rows_under(rules.size, rules.overflow, &self.board)
            .map_err(|error| error.to_string())?;
        if board.full_rows() != 0 {
            return Err(
                "the board has a full row; give the board before the placement, with `.` for empty"
                    .into(),
            );
        }
        let current = piece("piece", &self.piece)?;
        let mut seen = Game::on(board, std::iter::once(current).chain(self.next()?));
        let held = self.held.as_deref().or(self.hold.as_str()).filter(|text| !text.is_empty());
        seen.hold = held.map(|text| piece("held", text)).transpose()?;
        if let Some(odd) = self.cells.as_flattened().iter().find(|it| it.fract() != 0.0) {
            return Err(format!("`cells` has {odd:?}, but must hold whole numbers"));
        }
        let cells: Vec<_> = self.cells.iter().map(|cell| cell.map(|it| it as i64)).collect();
        let placement = Placement::from_cells(&cells).map_err(|error| error.to_string())?;
        let used_hold =
            flag(&self.hold) == Some(true) || (rules.hold && placement.piece() != current);
        let spin = self.spin().map_err(|error| format!("for `spin`, {error}"))?;
        Ok((seen, placement.with_hold(used_hold).with_spin(spin)))
    }

    pub(super) fn extras(&self, size: Size) -> Extras {
        let mut values = Lenient(Vec::new());
        let place = values.get("place", &self.place, |it| SeatCount::new(whole(it)?));
        let ending = values.get("ending", &self.ending, |it| it.as_str()?.parse().ok());
        let finish = place.map(SeatCount::get).map(|place| {
            let usual = if place == 1 { Ending::Survived } else { Ending::ToppedOut };
            Finish { place, ending: ending.unwrap_or(usual) }
        });
        let mut counters = Counters::default();
        counters.back_to_backs =
            values.get("back_to_backs", &self.back_to_backs, whole).unwrap_or(0);
        counters.garbage_rows = values.get("garbage_rows", &self.garbage_rows, whole).unwrap_or(0);
        counters.opener_sent = values.get("opener_sent", &self.opener_sent, whole).unwrap_or(0);
        // `export` leaves out those that are zero.
        let has_counters = self.is_exported() || counters != Counters::default();
        Extras {
            counters: has_counters.then_some(counters),
            number: values.get("move", &self.r#move, whole),
            at: values.get("time_ms", &self.time_ms, duration),
            think: values.get("think_ms", &self.think_ms, duration),
            incoming: values.get("incoming", &self.incoming, |rows| incoming(rows, size)),
            combo: values.get("combo", &self.combo, whole),
            back_to_back: values.get("back_to_back", &self.back_to_back, flag),
            finish,
            ignored: values.0,
        }
    }
}
