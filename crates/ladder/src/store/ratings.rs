//! An account's rating in a table: reading it, moving it by a match, and making all of them again.

use std::collections::HashMap;

use rusqlite::{Connection, Row};

use super::tables::{self, TableId};
use super::{AccountId, Kind, Queries, Store, now};
use crate::error::Result;
use crate::rating::{MAX_DEVIATION, Rating, rate};

/// An imitator that is learned again is much like the one before it.
const NEW_IMITATOR_DEVIATION: f64 = 150.0;
/// Matches that a rebuild holds in memory at once.
const REBUILD_BATCH: u64 = 5000;

/// A row of `ratings`, or what stands for it before the first match.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Record {
    kind: Kind,
    stored: Rating,
    pub(crate) games: u64,
    pub(super) wins: u64,
    version: u32,
    /// When its last match ended.
    pub(crate) played: i64,
}

/// One seat of a match, as far as ratings go.
pub(super) struct Seat {
    pub(super) record: Record,
    pub(super) version: u32,
    pub(super) place: usize,
}

impl Record {
    /// What [`Self::of_row`] reads, from the account `a` and its row `r` of `ratings`, if any.
    pub(super) const COLUMNS: &str = "
        a.kind, a.start_rating, a.anchor,
        r.rating, r.deviation, r.games, r.wins, r.version, r.played";

    /// From the last nine columns of a row.
    pub(super) fn of_row(row: &Row) -> rusqlite::Result<Self> {
        let first = row.as_ref().column_count() - 9;
        let kind = row.get(first)?;
        let Some(rating) = row.get(first + 3)? else {
            let start = if row.get(first + 2)? { Rating::anchor } else { Rating::new };
            let stored = start(row.get(first + 1)?);
            return Ok(Self { kind, stored, games: 0, wins: 0, version: 0, played: 0 });
        };
        Ok(Self {
            kind,
            stored: Rating { rating, deviation: row.get(first + 4)? },
            games: row.get(first + 5)?,
            wins: row.get(first + 6)?,
            version: row.get(first + 7)?,
            played: row.get(first + 8)?,
        })
    }

    /// With no table, as before any match.
    pub(super) fn load(db: &Connection, id: AccountId, table: Option<TableId>) -> Result<Self> {
        let sql = format!(
            "SELECT {} FROM accounts a LEFT JOIN ratings r ON r.account = a.id AND r.rules = ?
             WHERE a.id = ?",
            Self::COLUMNS
        );
        Ok(db
            .first(&sql, (table, id), Self::of_row)?
            .ok_or(rusqlite::Error::QueryReturnedNoRows)?)
    }

    /// The rating of this version at this time. A pause and a new version make it less certain.
    pub(crate) fn rating(&self, version: u32, time: i64) -> Rating {
        let rating = self.stored.after_pause(time - self.played);
        match self.kind {
            _ if version == self.version => rating,
            Kind::Imitator => rating.at_least_as_uncertain(NEW_IMITATOR_DEVIATION),
            _ => rating.at_least_as_uncertain(MAX_DEVIATION),
        }
    }

    pub(super) fn stored(&self) -> Rating {
        self.stored
    }

    pub(super) fn save(&self, db: &Connection, id: AccountId, table: TableId) -> Result<()> {
        let Self { stored: Rating { rating, deviation }, games, wins, version, played, .. } = self;
        let sql = format!(
            "INSERT INTO ratings VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ({LISTED} ?1), '{{}}')
             ON CONFLICT DO UPDATE
             SET (rating, deviation, games, wins, version, played) = (?3, ?4, ?5, ?6, ?7, ?8)"
        );
        db.run(&sql, (id, table, rating, deviation, games, wins, version, played)).map(drop)
    }
}

/// Whether the account whose id follows is in the standings. An imitator is while it has a model.
const LISTED: &str = "
    SELECT a.name IS NOT NULL AND NOT a.suspended AND NOT coalesce(o.suspended, 0)
           AND (a.kind != 'imitator' OR EXISTS (SELECT 1 FROM hosted h WHERE h.account = a.id))
    FROM accounts a LEFT JOIN accounts o ON o.id = a.owner WHERE a.id =";

/// Puts an account and those that it owns into the standings, or takes them out.
pub(super) fn relist(db: &Connection, id: AccountId) -> Result<()> {
    let sql = format!(
        "UPDATE ratings SET listed = ({LISTED} ratings.account)
         WHERE account IN (SELECT id FROM accounts WHERE id = ?1 OR owner = ?1)"
    );
    db.run(&sql, [id]).map(drop)
}

/// Moves each seat's record by a match, and returns the changes of rating.
pub(super) fn apply(seats: &mut [Seat], ended: i64) -> Vec<f64> {
    let before = seats.iter().map(|it| (it.record.rating(it.version, ended), it.place));
    let after = rate(&before.collect::<Vec<_>>());
    let has_winner = seats.iter().filter(|seat| seat.place == 1).count() == 1;
    let advance = |(Seat { record, version, place }, after): (&mut Seat, Rating)| {
        let change = after.rating - record.stored.rating;
        record.stored = after;
        record.games += 1;
        record.wins += u64::from(has_winner && *place == 1);
        record.version = *version;
        record.played = ended;
        change
    };
    seats.iter_mut().zip(after).map(advance).collect()
}

impl Store {
    /// An account's rating under these rules now.
    pub(crate) fn rating(&self, account: &super::Account, rules: &str) -> Result<Rating> {
        let record = self.read(|db| Record::load(db, account.id, tables::find(db, rules)?))?;
        Ok(record.rating(account.version, now()))
    }

    /// Makes every rating and its history again from the matches' places. `progress` is told the
    /// matches that are done, and how many there are. Returns how many ratings came out otherwise.
    pub fn rebuild(&self, progress: &dyn Fn(u64, u64)) -> Result<usize> {
        self.write(|db| {
            let last: u64 = db.value("SELECT coalesce(max(id), 0) FROM matches", [])?;
            let mut records = HashMap::new();
            for done in (0..last).step_by(REBUILD_BATCH as usize) {
                progress(done, last);
                rebuild_batch(db, done, &mut records)?;
            }
            let mut changed = 0;
            for ((id, table), record) in records {
                changed += usize::from(Record::load(db, id, Some(table))? != record);
                record.save(db, id, table)?;
            }
            Ok(changed)
        })
    }
}

fn rebuild_batch(
    db: &Connection,
    done: u64,
    records: &mut HashMap<(AccountId, TableId), Record>,
) -> Result<()> {
    struct Stored {
        match_id: u64,
        ended: i64,
        key: (AccountId, TableId),
        version: u32,
        place: usize,
    }
    let sql = "SELECT m.id, m.ended, s.account, m.rules, s.version, s.place
               FROM matches m JOIN seats s ON s.match = m.id
               WHERE m.id > ?1 AND m.id <= ?1 + ?2 ORDER BY m.id, s.seat";
    let rows = db.all(sql, (done, REBUILD_BATCH), |row| {
        let (match_id, ended, account, table, version, place) = row.try_into()?;
        Ok(Stored { match_id, ended, key: (account, table), version, place })
    })?;
    for rows in rows.chunk_by(|a, b| a.match_id == b.match_id) {
        let mut seats = Vec::new();
        for &Stored { key, version, place, .. } in rows {
            let known = records.get(&key).copied();
            let record = known.map_or_else(|| Record::load(db, key.0, None), Ok)?;
            seats.push(Seat { record, version, place });
        }
        let changes = apply(&mut seats, rows[0].ended);
        for (seat, (row, Seat { record, .. })) in rows.iter().zip(seats).enumerate() {
            let Rating { rating, deviation } = record.stored;
            db.run(
                "UPDATE seats SET (rating, deviation, change) = (?1, ?2, ?3)
                 WHERE match = ?4 AND seat = ?5 AND (rating, deviation, change) != (?1, ?2, ?3)",
                (rating, deviation, changes[seat], row.match_id, seat),
            )?;
            records.insert(row.key, record);
        }
    }
    Ok(())
}
