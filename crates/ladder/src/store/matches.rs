//! Reading matches.

use rusqlite::Connection;
use serde::Serialize;

use super::{AccountId, Kind, Queries, Store, accounts};
use crate::error::Result;
use crate::rating::{Rating, rounded};
use crate::{LadderError, names};

/// SQLite's largest number.
pub(super) const NO_LIMIT: u64 = i64::MAX as u64;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MatchInfo {
    pub id: u64,
    pub rules: String,
    pub ended: i64,
    pub duration_ms: u64,
    /// Whether its recording is still kept.
    pub recorded: bool,
    /// From first place to last.
    pub standings: Vec<SeatResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SeatResult {
    pub name: String,
    /// None if the account has been deleted.
    pub kind: Option<Kind>,
    pub seat: usize,
    pub place: usize,
    pub ending: String,
    pub pieces: u64,
    pub lines: u64,
    pub attack: u64,
    pub score: u64,
    pub version: u32,
    /// After the match.
    pub rating: f64,
    pub deviation: f64,
    pub provisional: bool,
    pub change: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Matches {
    /// Newest first.
    pub matches: Vec<MatchInfo>,
    /// The `before` of the next page, if there is one.
    pub next: Option<u64>,
}

pub(super) fn by_id(db: &Connection, id: u64) -> Result<MatchInfo> {
    let sql = "SELECT t.rules, m.ended, m.duration_ms, m.recording_bytes IS NOT NULL
               FROM matches m JOIN tables t ON t.id = m.rules WHERE m.id = ?";
    let found = db.first(sql, [id.min(NO_LIMIT)], |row| row.try_into())?;
    let (rules, ended, duration_ms, recorded) =
        found.ok_or_else(|| LadderError::NotFound(format!("there is no match {id}")))?;
    let sql = "SELECT a.name, a.kind, s.seat, s.place, s.ending, s.pieces, s.lines, s.attack,
                      s.score, s.version, s.rating, s.deviation, s.change
               FROM seats s JOIN accounts a ON a.id = s.account
               WHERE s.match = ? ORDER BY s.place, s.seat";
    let standings = db.all(sql, [id], |row| {
        let name: Option<String> = row.get(0)?;
        let rating = Rating { rating: row.get(10)?, deviation: row.get(11)? };
        Ok(SeatResult {
            kind: name.is_some().then_some(row.get(1)?),
            name: name.unwrap_or_else(|| names::DELETED.to_owned()),
            seat: row.get(2)?,
            place: row.get(3)?,
            ending: row.get(4)?,
            pieces: row.get(5)?,
            lines: row.get(6)?,
            attack: row.get(7)?,
            score: row.get(8)?,
            version: row.get(9)?,
            rating: rounded(rating.rating),
            deviation: rounded(rating.deviation),
            provisional: rating.is_provisional(),
            change: rounded(row.get(12)?),
        })
    })?;
    Ok(MatchInfo { id, rules, ended, duration_ms, recorded, standings })
}

/// An account's matches before one, newest first.
pub(super) fn ids_of(db: &Connection, id: AccountId, before: u64, limit: u64) -> Result<Vec<u64>> {
    let sql = "SELECT match FROM seats INDEXED BY seats_by_account
               WHERE account = ? AND match < ? ORDER BY match DESC LIMIT ?";
    db.all(sql, (id, before, limit), |row| row.get(0))
}

impl Store {
    pub fn match_info(&self, id: u64) -> Result<MatchInfo> {
        self.read(|db| by_id(db, id))
    }

    /// A page of one player's matches, or of all.
    pub fn matches(
        &self,
        player: Option<&str>,
        before: Option<u64>,
        limit: u64,
    ) -> Result<Matches> {
        let before = before.unwrap_or(NO_LIMIT).min(NO_LIMIT);
        let limit = limit.clamp(1, NO_LIMIT - 1);
        self.read(|db| {
            let all = "SELECT id FROM matches WHERE id < ? ORDER BY id DESC LIMIT ?";
            let mut ids = match player {
                Some(name) => ids_of(db, accounts::by_name(db, name)?.id, before, limit + 1)?,
                None => db.all(all, (before, limit + 1), |row| row.get(0))?,
            };
            let mut next = None;
            if ids.len() as u64 > limit {
                ids.pop();
                next = ids.last().copied();
            }
            let matches = ids.into_iter().map(|id| by_id(db, id)).collect::<Result<_>>()?;
            Ok(Matches { matches, next })
        })
    }
}
