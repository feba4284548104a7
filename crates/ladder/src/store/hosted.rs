//! The bots that the server plays: built-in, entered and uploaded.

use rusqlite::Connection;
use serde::Serialize;

use super::accounts::{self, by_id};
use super::ratings::Record;
use super::tables::{self, TableId};
use super::{Account, AccountId, Kind, Queries, Store, now};
use crate::entry::Entry;
use crate::error::{Result, refuse};
use crate::rating::{self, Rating, rounded};
use crate::{LadderError, names};

/// It has this rating in every table, for ever. The gaps to the others depend on the rules, so
/// theirs are only where they start.
const ANCHOR: &str = "intermediate";
const BUILT_IN: [(&str, f64); 9] = [
    ("beginner", 1050.0),
    ("improver", 1300.0),
    ("casual", 1400.0),
    (ANCHOR, rating::START),
    ("advanced", 1700.0),
    ("expert", 1800.0),
    ("dellacherie", 1900.0),
    ("bcts", 1950.0),
    ("master", 2400.0),
];

/// Someone who can be challenged at any time.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Opponent {
    pub name: String,
    pub kind: Kind,
    pub owner: Option<String>,
    pub rating: f64,
    pub deviation: f64,
    pub provisional: bool,
}

/// A hosted bot in one table.
#[derive(Clone, Debug)]
pub(crate) struct Hosted {
    pub(crate) account: Account,
    pub(crate) rating: Rating,
    /// When its last match ended.
    pub(crate) played: i64,
}

/// Makes `entry` the account's latest version.
pub(super) fn set_entry(db: &Connection, id: AccountId, entry: &Entry, is_new: bool) -> Result<()> {
    db.run(
        "REPLACE INTO hosted (account, entered, typed, data) VALUES (?, ?, ?, ?)",
        (id, now(), &entry.typed, &entry.data),
    )?;
    db.run("UPDATE accounts SET version = version + ? WHERE id = ?", (!is_new, id)).map(drop)
}

pub(super) fn entry(db: &Connection, id: AccountId) -> Result<Option<Entry>> {
    db.first("SELECT typed, data FROM hosted WHERE account = ?", [id], |row| {
        Ok(Entry { typed: row.get(0)?, data: row.get(1)? })
    })
}

/// In one query, since every person may have an imitator.
fn list(db: &Connection, table: Option<TableId>) -> Result<Vec<Hosted>> {
    let sql = format!(
        "SELECT {}, {} FROM hosted h CROSS JOIN accounts a ON a.id = h.account
         LEFT JOIN accounts o ON o.id = a.owner
         LEFT JOIN ratings r ON r.account = a.id AND r.rules = ?
         WHERE a.name IS NOT NULL",
        accounts::COLUMNS,
        Record::COLUMNS
    );
    let now = now();
    let mut hosted = db.all(&sql, [table], |row| {
        let (account, record) = (accounts::account(row)?, Record::of_row(row)?);
        Ok(Hosted { rating: record.rating(account.version, now), played: record.played, account })
    })?;
    hosted.retain(|it| !it.account.suspended);
    Ok(hosted)
}

impl Store {
    /// Gives an account to each built-in bot that has none yet.
    pub(crate) fn add_built_in(&self) -> Result<()> {
        self.write(|db| {
            for (bot, rating) in BUILT_IN {
                let name = names::marked(bot, names::BUILT_IN);
                if accounts::find(db, &name)?.is_none() {
                    let id = accounts::insert(db, &name, Kind::BuiltIn, None, rating)?;
                    db.run("UPDATE accounts SET anchor = ? WHERE id = ?", (bot == ANCHOR, id))?;
                    set_entry(db, id, &Entry { typed: bot.to_owned(), data: None }, true)?;
                }
            }
            Ok(())
        })
    }

    /// The organiser enters any `BOT`, or a new version of it.
    pub fn enter(&self, name: &str, typed: &str, owner: Option<AccountId>) -> Result<Account> {
        names::check(name)?;
        self.host(name, &Entry::of_typed(typed)?, owner)
    }

    /// A player enters a model or weights file, or a new version of their bot.
    pub fn upload(&self, owner: AccountId, name: &str, bytes: &[u8]) -> Result<Account> {
        names::check(name)?;
        let entry = Entry::of_upload(bytes, self.default_rules()?, self.settings())?;
        self.host(name, &entry, Some(owner))
    }

    fn host(&self, name: &str, entry: &Entry, owner: Option<AccountId>) -> Result<Account> {
        self.write(|db| {
            let Some(account) = accounts::find(db, name)? else {
                let id = self.insert_checked(db, name, Kind::Bot, owner)?;
                set_entry(db, id, entry, true)?;
                return by_id(db, id);
            };
            let name = &account.name;
            if account.kind != Kind::Bot {
                refuse!("`{name}` is a person's account; give the bot a name of its own");
            }
            if owner.is_some_and(|owner| owner != account.id && owner != account.household) {
                refuse!("the name `{name}` is taken; choose another");
            }
            let sql = "SELECT EXISTS (SELECT 1 FROM ratings WHERE account = ?)";
            let has_played: bool = db.value(sql, [account.id])?;
            set_entry(db, account.id, entry, !account.hosted && !has_played)?;
            by_id(db, account.id)
        })
    }

    /// Best first.
    pub fn opponents(&self, rules: Option<&str>) -> Result<Vec<Opponent>> {
        let mut hosted = self.read(|db| list(db, tables::choose(db, rules)?.0))?;
        hosted.sort_by(|a, b| b.rating.rating.total_cmp(&a.rating.rating));
        let describe = |Hosted { account, rating, .. }| Opponent {
            name: account.name,
            kind: account.kind,
            owner: account.owner,
            rating: rounded(rating.rating),
            deviation: rounded(rating.deviation),
            provisional: rating.is_provisional(),
        };
        Ok(hosted.into_iter().map(describe).collect())
    }

    /// All that are not suspended.
    pub(crate) fn hosted(&self, rules: &str) -> Result<Vec<Hosted>> {
        self.read(|db| list(db, tables::find(db, rules)?))
    }

    pub(crate) fn entry(&self, account: &Account) -> Result<Entry> {
        let gone = || LadderError::NotFound(format!("`{}` is no longer hosted", account.name));
        self.read(|db| entry(db, account.id))?.ok_or_else(gone)
    }
}
