//! Storing finished matches. A result, its ratings and its recording arrive together or not at all.

use rusqlite::Connection;
use stackbout_engine::{Ending, Game, Rules, Tally};
use stackbout_record::Recording;

use super::ratings::{self, Record, Seat};
use super::tables::{self, TableId};
use super::{AccountId, MatchInfo, Queries, Store, matches, now};
use crate::error::Result;
use crate::key::random;
use crate::rating::Rating;
use crate::style::StyleSums;

/// A finished match that is to be stored.
#[derive(Clone, Debug)]
pub struct MatchResult {
    uid: i64,
    rules: Rules,
    pub ended: i64,
    duration_ms: u64,
    seats: Vec<Placing>,
    recording: Option<Vec<u8>>,
    styles: Vec<StyleSums>,
    /// Whether only hosted bots played.
    pub(crate) is_background: bool,
}

/// Who had a seat, and how it went.
#[derive(Clone, Copy, Debug)]
pub struct Placing {
    pub account: AccountId,
    pub version: u32,
    pub place: usize,
    pub ending: Ending,
    pub tally: Tally,
}

impl Placing {
    pub fn new(account: AccountId, version: u32, game: &Game) -> Self {
        let (place, ending) = game.finish.map_or((1, Ending::Survived), |it| (it.place, it.ending));
        Self { account, version, place, ending, tally: game.tally }
    }
}

impl MatchResult {
    /// A match that has just ended.
    pub fn new(rules: Rules, seats: Vec<Placing>, recording: Option<Vec<u8>>) -> Result<Self> {
        let read = recording.as_deref().and_then(|bytes| Recording::from_bytes(bytes).ok());
        let last = read.as_ref().and_then(|read| read.entries().last());
        Ok(Self {
            uid: random()? as i64,
            rules,
            ended: now(),
            duration_ms: last.map_or(0, |entry| entry.at.as_millis() as u64),
            seats,
            styles: read.as_ref().map(StyleSums::of).unwrap_or_default(),
            recording,
            is_background: false,
        })
    }
}

impl Store {
    /// Stores and rates matches, in this order. One that is already stored is only looked up, so
    /// after an error the same ones may be given again.
    pub fn record(&self, results: &[MatchResult]) -> Result<Vec<MatchInfo>> {
        let stored = self.write(|db| {
            let mut stored = Vec::new();
            let mut recorded = Vec::new();
            for result in results {
                let known = "SELECT id FROM matches WHERE uid = ?";
                let id = match db.first(known, [result.uid], |row| row.get(0))? {
                    Some(id) => id,
                    None => insert(db, result)?,
                };
                let mut info = matches::by_id(db, id)?;
                // Whoever was deleted during the match wants no recording kept.
                let is_wanted = info.standings.iter().all(|seat| seat.kind.is_some());
                if let Some(bytes) = &result.recording
                    && is_wanted
                    && !info.recorded
                {
                    recorded.push((id, bytes.as_slice()));
                    info.recorded = true;
                }
                stored.push(info);
            }
            self.save_recordings(db, &recorded)?;
            Ok(stored)
        })?;
        if let Err(error) = self.enforce_quota() {
            tracing::warn!("cannot drop old recordings: {error}");
        }
        Ok(stored)
    }
}

fn insert(db: &Connection, result: &MatchResult) -> Result<u64> {
    let table = tables::find_or_add(db, &result.rules)?;
    let visited = if result.is_background { 0 } else { result.ended };
    db.run(
        "UPDATE tables SET matches = matches + 1, visited = max(visited, ?) WHERE id = ?",
        (visited, table),
    )?;
    let id: u64 = db.value(
        "INSERT INTO matches (uid, rules, ended, duration_ms) VALUES (?, ?, ?, ?) RETURNING id",
        (result.uid, table, result.ended, result.duration_ms),
    )?;
    let load = |&Placing { account, version, place, .. }: &Placing| {
        Ok(Seat { record: Record::load(db, account, Some(table))?, version, place })
    };
    let mut seats = result.seats.iter().map(load).collect::<Result<Vec<_>>>()?;
    let changes = ratings::apply(&mut seats, result.ended);
    for (seat, (placing, Seat { record, .. })) in result.seats.iter().zip(seats).enumerate() {
        let Placing { account, version, place, ending, tally } = *placing;
        let Rating { rating, deviation } = record.stored();
        let [pieces, lines, attack, score] = [tally.pieces, tally.lines, tally.attack, tally.score]
            .map(|count| count.min(i64::MAX as u64));
        db.run(
            "INSERT INTO seats VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            rusqlite::params![
                id,
                seat,
                account,
                table,
                version,
                place,
                ending.word(),
                pieces,
                lines,
                attack,
                score,
                record.games,
                rating,
                deviation,
                changes[seat]
            ],
        )?;
        record.save(db, account, table)?;
        if let Some(style) = result.styles.get(seat) {
            add_style(db, account, table, style)?;
            let sql = "UPDATE accounts SET placements = placements + ? WHERE id = ?";
            db.run(sql, (pieces, account))?;
        }
    }
    Ok(id)
}

pub(super) fn style(db: &Connection, id: AccountId, table: TableId) -> Result<StyleSums> {
    let sql = "SELECT style FROM ratings WHERE account = ? AND rules = ?";
    Ok(serde_json::from_str(&db.value::<String>(sql, (id, table))?).unwrap_or_default())
}

fn add_style(db: &Connection, id: AccountId, table: TableId, more: &StyleSums) -> Result<()> {
    let mut sums = style(db, id, table)?;
    sums.add(more);
    let json = serde_json::to_string(&sums).unwrap_or_default();
    let sql = "UPDATE ratings SET style = ? WHERE account = ? AND rules = ?";
    db.run(sql, (json, id, table)).map(drop)
}
