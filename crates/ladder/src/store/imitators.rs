//! Who agrees to an imitator, when it is due to be learned, and its model.

use rusqlite::Connection;
use serde::Serialize;
use stackbout_imitate::ENOUGH;

use super::accounts::{self, by_id, select};
use super::{Account, AccountId, Kind, Queries, Store, hosted, ratings};
use crate::entry::Entry;
use crate::error::{Result, refuse};
use crate::{names, rating};

/// An imitator is learned again when its teacher's placements have grown by a quarter, or by this.
const MOST_NEW_PLACEMENTS: u64 = 3000;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ImitatorInfo {
    pub name: String,
    pub version: u32,
    /// When.
    pub learned: i64,
    /// How many it has learned from.
    pub placements: u64,
    /// The share of held-out placements in which its likeliest is its teacher's.
    pub similarity: Option<f64>,
}

pub(crate) struct Learned {
    pub(crate) model: Vec<u8>,
    pub(crate) placements: u64,
    pub(crate) similarity: Option<f64>,
}

/// It stays, with its results, when its teacher no longer agrees.
pub(super) fn of(db: &Connection, teacher: AccountId) -> Result<Option<Account>> {
    Ok(select(db, "a.owner = ? AND a.kind = 'imitator'", [teacher])?.pop())
}

pub(super) fn info(db: &Connection, teacher: AccountId) -> Result<Option<ImitatorInfo>> {
    let Some(Account { id, name, version, .. }) = of(db, teacher)? else { return Ok(None) };
    let sql = "SELECT entered, placements, similarity FROM hosted WHERE account = ?";
    db.first(sql, [id], |row| {
        let (learned, placements, similarity) = row.try_into()?;
        Ok(ImitatorInfo { name, version, learned, placements, similarity })
    })
}

fn next_learning(learned_at: u64) -> u64 {
    learned_at + (learned_at / 4).clamp(ENOUGH, MOST_NEW_PLACEMENTS)
}

/// An account's placements, and at how many its imitator is next learned.
pub(super) fn progress(db: &Connection, id: AccountId) -> Result<(u64, u64)> {
    let sql = "SELECT placements, placements_learned FROM accounts WHERE id = ?";
    let (placements, learned_at) = db.first(sql, [id], |row| row.try_into())?.unwrap_or((0, 0));
    Ok((placements, next_learning(learned_at)))
}

impl Store {
    /// A person agrees to have an imitator, or no longer. Its model is then deleted.
    pub fn set_imitate(&self, id: AccountId, agrees: bool) -> Result<()> {
        self.write(|db| {
            let account = by_id(db, id)?;
            if account.kind != Kind::Person {
                refuse!("only a person has an imitator, and `{}` is none", account.name);
            }
            if account.imitate == agrees {
                return Ok(());
            }
            let sql = "UPDATE accounts SET imitate = ?, placements_learned = 0 WHERE id = ?";
            db.run(sql, (agrees, id))?;
            if let Some(imitator) = of(db, id)? {
                db.run("DELETE FROM hosted WHERE account = ?", [imitator.id])?;
            }
            ratings::relist(db, id)
        })
    }

    /// The person whose imitator is most overdue, with their placements.
    pub(crate) fn next_teacher(&self) -> Result<Option<(Account, u64)>> {
        self.read(|db| {
            let sql = "SELECT id, placements, placements_learned FROM accounts
                       WHERE imitate AND NOT suspended AND placements >= placements_learned + ?
                       ORDER BY 1.0 * placements_learned / placements";
            let rows: Vec<(AccountId, u64, u64)> = db.all(sql, [ENOUGH], |row| row.try_into())?;
            let due = rows.into_iter().find(|(_, now, then)| *now >= next_learning(*then));
            due.map(|(id, placements, _)| Ok((by_id(db, id)?, placements))).transpose()
        })
    }

    /// An account's latest recorded matches, each with its seat and how many pieces it placed.
    pub(crate) fn recent_seats(&self, id: AccountId, most: u64) -> Result<Vec<(u64, usize, u64)>> {
        let sql = "SELECT s.match, s.seat, s.pieces
                   FROM seats s INDEXED BY seats_by_account JOIN matches m ON m.id = s.match
                   WHERE s.account = ? AND m.recording_bytes IS NOT NULL
                   ORDER BY s.match DESC LIMIT ?";
        self.read(|db| db.all(sql, (id, most), |row| row.try_into()))
    }

    /// Notes an attempt at a teacher's count of placements, and keeps its model if it has one.
    pub(crate) fn save_imitator(
        &self,
        teacher: AccountId,
        at_placements: u64,
        learned: Option<Learned>,
    ) -> Result<()> {
        self.write(|db| {
            // They may have changed their mind while it was learned.
            let Some(person) = select(db, "a.id = ? AND a.imitate", [teacher])?.pop() else {
                return Ok(());
            };
            let sql = "UPDATE accounts SET placements_learned = ? WHERE id = ?";
            db.run(sql, (at_placements, teacher))?;
            let Some(Learned { model, placements, similarity }) = learned else { return Ok(()) };
            let known = of(db, teacher)?.map(|imitator| imitator.id);
            let id = known.map_or_else(|| add(db, &person), Ok)?;
            hosted::set_entry(db, id, &Entry::of_data(model), known.is_none())?;
            let sql = "UPDATE hosted SET placements = ?, similarity = ? WHERE account = ?";
            db.run(sql, (placements, similarity, id))?;
            ratings::relist(db, teacher)
        })
    }
}

/// An imitator starts from its teacher's rating.
fn add(db: &Connection, teacher: &Account) -> Result<AccountId> {
    let sql = "SELECT rating FROM ratings WHERE account = ? ORDER BY games DESC";
    let start = db.first(sql, [teacher.id], |row| row.get(0))?.unwrap_or(rating::START);
    let name = names::marked(&teacher.name, names::IMITATOR);
    accounts::insert(db, &name, Kind::Imitator, Some(teacher.id), start)
}
