//! Deleting what is a player's.

use super::accounts::{by_id, note_revocation, require_person_or_bot, select};
use super::matches::{NO_LIMIT, ids_of};
use super::{AccountId, Queries, Store, ratings};
use crate::error::Result;

/// Matches in one transaction, so that new results need not wait for a long history.
const BATCH: usize = 500;

impl Store {
    /// Deletes an account with its bots, its imitator and the recordings that they are in. Their
    /// places in matches stay, without a name, since others' ratings rest on them.
    pub fn delete(&self, id: AccountId) -> Result<()> {
        let owned = self.read(|db| {
            require_person_or_bot(&by_id(db, id)?)?;
            select(db, "(a.id = ?1 OR a.owner = ?1)", [id])
        })?;
        // The names go last, so that a deletion which is cut short can be asked for again.
        let mut done = Vec::new();
        for account in &owned {
            let matches = self.read(|db| ids_of(db, account.id, NO_LIMIT, NO_LIMIT))?;
            for batch in matches.chunks(BATCH) {
                self.write(|db| {
                    batch.iter().map(|it| self.drop_recording(db, *it)).sum::<Result<u64>>()
                })?;
            }
            done.push((account.id, matches.first().copied().unwrap_or(0)));
        }
        self.write(|db| {
            for account in select(db, "(a.id = ?1 OR a.owner = ?1)", [id])? {
                let newest = done.iter().find(|it| it.0 == account.id).map_or(0, |it| it.1);
                let sql = "SELECT match FROM seats WHERE account = ? AND match > ?";
                for played_meanwhile in db.all(sql, (account.id, newest), |row| row.get(0))? {
                    self.drop_recording(db, played_meanwhile)?;
                }
                for sql in [
                    "DELETE FROM tokens WHERE account = ?",
                    "DELETE FROM hosted WHERE account = ?",
                    "UPDATE ratings SET style = '{}' WHERE account = ?",
                    "UPDATE accounts SET (name, lowercase, appearance, key_hash, imitate) =
                        (NULL, NULL, NULL, NULL, 0) WHERE id = ?",
                ] {
                    db.run(sql, [account.id])?;
                }
            }
            ratings::relist(db, id)?;
            note_revocation(db)
        })
    }
}
