//! The records of a `.kbr` file, from its text or its binary form.

use std::str::FromStr;

use stackbout_engine::Name;

use crate::import::{ImportError, OPENING_LINES, numbered_lines};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Players,
    Seed,
    Skipped,
    Left,
    Right,
    Up,
    Down,
    TurnBack,
    TurnOn,
    Lock,
    GarbageCount,
    GarbageSeed,
}

/// With their names in text, in the order of their codes in binary.
pub(super) const KINDS: [(Kind, &str); 12] = [
    (Kind::Players, "GameCount"),
    (Kind::Seed, "GameSeed"),
    (Kind::Skipped, "Skipped"),
    (Kind::Left, "MovePieceLeft"),
    (Kind::Right, "MovePieceRight"),
    (Kind::Up, "MovePieceUp"),
    (Kind::Down, "MovePieceDown"),
    (Kind::TurnBack, "RotatePieceCW"),
    (Kind::TurnOn, "RotatePieceCCW"),
    (Kind::Lock, "GameOneStep"),
    (Kind::GarbageCount, "PunishLineCount"),
    (Kind::GarbageSeed, "PunishLineSeed"),
];

/// Where a record stands in its file.
#[derive(Clone, Copy)]
pub(super) enum Location {
    Line(usize),
    Byte(usize),
}

impl Location {
    pub(super) fn error(self, cause: impl ToString) -> ImportError {
        let cause = cause.to_string();
        match self {
            Self::Line(line) => ImportError::Line { line, cause },
            Self::Byte(byte) => ImportError::File(format!("byte {byte}: {cause}")),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Record {
    pub(super) location: Location,
    /// Since the record before it.
    pub(super) millis: u32,
    pub(super) kind: Kind,
    pub(super) slot: u8,
    pub(super) value: u8,
}

pub(crate) fn recognises_text(text: &str) -> bool {
    numbered_lines(text).take(OPENING_LINES).any(|(_, line)| {
        let mut words = line.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
        words.next().is_some_and(|delta| delta.parse::<u32>().is_ok())
            && words.next().is_some_and(|name| name.eq_ignore_ascii_case("GameCount"))
    })
}

pub(crate) fn recognises_binary(bytes: &[u8]) -> bool {
    // Many other formats open with three zeros, so the second record's code must fit too.
    let [0, 0, 0, 1..=255, second @ ..] = bytes else { return false };
    matches!(second, [] | [_] | [_, 1 | 2, ..] | [b'\r', b'\n', 1 | 2, ..])
}

/// A binary file that was written as text on Windows has a 13 before each 10. Undoes that, if
/// the bytes show it.
pub(super) fn without_carriage_returns(bytes: &[u8]) -> Option<Vec<u8>> {
    let mut original = Vec::with_capacity(bytes.len());
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        match line {
            [before @ .., b'\r', b'\n'] => original.extend(before.iter().chain(b"\n")),
            [.., b'\n'] => return None,
            last => original.extend(last),
        }
    }
    (original.len() < bytes.len()).then_some(original)
}

pub(super) fn of_text(text: &str) -> impl Iterator<Item = Result<Record, ImportError>> {
    numbered_lines(text).map(|(line, text)| {
        let location = Location::Line(line);
        parse(location, text).map_err(|cause| {
            location.error(format!(
                "{cause}; a record is `delta name slot value`, as in `0 GameOneStep 0 1`"
            ))
        })
    })
}

fn parse(location: Location, line: &str) -> Result<Record, String> {
    let words: Vec<_> = line.split_whitespace().take(5).collect();
    let [millis, name, slot, value] = words[..] else {
        return Err("it is not four words with spaces between them".into());
    };
    let Some(&(kind, _)) = KINDS.iter().find(|(_, known)| known.eq_ignore_ascii_case(name)) else {
        return Err(format!("KBlocks has no record `{}`", Name::lossy(name)));
    };
    let millis = number(millis, u32::MAX)?;
    Ok(Record {
        location,
        millis,
        kind,
        slot: number(slot, u8::MAX)?,
        value: number(value, u8::MAX)?,
    })
}

fn number<T: FromStr + std::fmt::Display>(word: &str, most: T) -> Result<T, String> {
    word.parse().map_err(|_| {
        let word = Name::lossy(word);
        format!("`{word}` is not a whole number from 0 to {most}")
    })
}

pub(super) fn of_binary(records: &[[u8; 4]]) -> impl Iterator<Item = Result<Record, ImportError>> {
    records.iter().enumerate().map(|(index, &[millis, code, slot, value])| {
        let location = Location::Byte(4 * index);
        let Some(&(kind, _)) = KINDS.get(usize::from(code)) else {
            return Err(location.error(format!("KBlocks has no record {code}; {}", super::DAMAGED)));
        };
        Ok(Record { location, millis: millis.into(), kind, slot, value })
    })
}
