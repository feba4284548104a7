//! Log-in links, and the sessions of browsers.

use rusqlite::Connection;

use super::accounts::{by_id, require_active, require_person_or_bot, select};
use super::{Account, AccountId, Queries, Store, now};
use crate::error::{Result, refuse};
use crate::key::{Key, hash};

const DAY: i64 = 86_400;
const LINK_DAYS: i64 = 7;
const SESSION_DAYS: i64 = 90;
/// Of each sort. A further one ends the oldest.
const TOKENS_PER_ACCOUNT: usize = 20;

fn issue(db: &Connection, id: AccountId, is_link: bool) -> Result<Key> {
    require_person_or_bot(&require_active(by_id(db, id)?)?)?;
    db.run(
        "DELETE FROM tokens WHERE hash IN (SELECT hash FROM tokens WHERE account = ? AND is_link = ?
                                           ORDER BY expires DESC LIMIT -1 OFFSET ?)",
        (id, is_link, TOKENS_PER_ACCOUNT - 1),
    )?;
    let token = Key::new()?;
    let expires = now() + DAY * if is_link { LINK_DAYS } else { SESSION_DAYS };
    db.run("INSERT INTO tokens VALUES (?, ?, ?, ?)", (hash(token.expose()), id, is_link, expires))?;
    Ok(token)
}

fn holder(db: &Connection, token: &str, is_link: bool) -> Result<Option<Account>> {
    let condition =
        "a.id = (SELECT account FROM tokens WHERE hash = ? AND is_link = ? AND expires > ?)";
    Ok(select(db, condition, (hash(token), is_link, now()))?.pop())
}

impl Store {
    /// The token of a link that logs one browser in, within a week.
    pub fn login_link(&self, id: AccountId) -> Result<Key> {
        self.write(|db| issue(db, id, true))
    }

    /// Uses a link up, and gives a session's token.
    pub fn redeem_link(&self, token: &str) -> Result<Key> {
        self.write(|db| {
            let Some(account) = holder(db, token, true)? else {
                refuse!("this link has been used or is over a week old; ask for a new one")
            };
            db.run("DELETE FROM tokens WHERE hash = ?", [hash(token)])?;
            issue(db, account.id, false)
        })
    }

    pub fn start_session(&self, id: AccountId) -> Result<Key> {
        self.write(|db| issue(db, id, false))
    }

    /// Who is logged in with this token.
    pub fn session(&self, token: &str) -> Result<Option<Account>> {
        Ok(self.read(|db| holder(db, token, false))?.filter(|account| !account.suspended))
    }

    pub fn end_session(&self, token: &str) -> Result<()> {
        self.write(|db| db.run("DELETE FROM tokens WHERE hash = ?", [hash(token)]).map(drop))
    }
}
