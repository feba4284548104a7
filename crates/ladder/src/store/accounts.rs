//! Making accounts, finding them, and changing their names and keys.

use std::net::IpAddr;

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, Row, ToSql};
use serde::Serialize;
use stackbout_engine::{Name, word_enum};

use super::{Queries, Store, lock, now};
use crate::error::{Result, refuse};
use crate::key::{Key, hash};
use crate::{LadderError, names, rating};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct AccountId(pub(crate) i64);

word_enum! {
    #[derive(Serialize)]
    #[serde(rename_all = "snake_case")]
    pub enum Kind {
        Person = "person",
        Bot = "bot",
        Imitator = "imitator",
        BuiltIn = "built_in",
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Account {
    #[serde(skip)]
    pub id: AccountId,
    pub name: String,
    pub kind: Kind,
    /// Whose bot or imitator it is.
    pub owner: Option<String>,
    /// Whether the server plays it.
    pub hosted: bool,
    pub version: u32,
    /// It or its owner.
    pub suspended: bool,
    /// Whether this person agrees to have an imitator.
    pub imitate: bool,
    pub created: i64,
    /// Its owner, or else itself. No match seats two of one household.
    #[serde(skip)]
    pub(crate) household: AccountId,
}

impl ToSql for AccountId {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        self.0.to_sql(parameter)
    }
}

impl FromSql for AccountId {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(Self)
    }
}

impl FromSql for Kind {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map_err(FromSqlError::other)
    }
}

/// What [`account`] reads, from the account `a`, its owner `o`, and its row `h` of `hosted`.
pub(super) const COLUMNS: &str = "
    a.id, a.name, a.kind, o.name, h.account IS NOT NULL, a.version,
    a.suspended OR coalesce(o.suspended, 0), a.imitate, a.created, coalesce(a.owner, a.id)";

pub(super) fn account(row: &Row) -> rusqlite::Result<Account> {
    Ok(Account {
        id: row.get(0)?,
        name: row.get(1)?,
        kind: row.get(2)?,
        owner: row.get(3)?,
        hosted: row.get(4)?,
        version: row.get(5)?,
        suspended: row.get(6)?,
        imitate: row.get(7)?,
        created: row.get(8)?,
        household: row.get(9)?,
    })
}

/// The accounts, called `a`, that meet a condition and are not deleted.
pub(super) fn select(
    db: &Connection,
    condition: &'static str,
    params: impl rusqlite::Params,
) -> Result<Vec<Account>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM accounts a
         LEFT JOIN accounts o ON o.id = a.owner LEFT JOIN hosted h ON h.account = a.id
         WHERE a.name IS NOT NULL AND {condition} ORDER BY a.id"
    );
    db.all(&sql, params, account)
}

pub(super) fn by_id(db: &Connection, id: AccountId) -> Result<Account> {
    let found = select(db, "a.id = ?", [id])?.pop();
    found.ok_or_else(|| LadderError::NotFound("the account has been deleted".into()))
}

pub(super) fn find(db: &Connection, name: &str) -> Result<Option<Account>> {
    Ok(select(db, "a.lowercase = ?", [names::lowercase(name)])?.pop())
}

pub(super) fn by_name(db: &Connection, name: &str) -> Result<Account> {
    let missing = || format!("there is no account `{}` on this ladder", Name::lossy(name));
    find(db, name)?.ok_or_else(|| LadderError::NotFound(missing()))
}

/// The account that has this name, or one that could be taken for it.
fn look_alike(db: &Connection, name: &str) -> Result<Option<Account>> {
    let forms = (names::lowercase(name), names::appearance(name));
    Ok(select(db, "(a.lowercase = ? OR a.appearance = ?)", forms)?.pop())
}

/// An account such as `name-2`, which is what a room calls the second guest of this name.
fn numbered(db: &Connection, name: &str) -> Result<Option<Account>> {
    let condition = "a.appearance > ?1 || '-' AND a.appearance < ?1 || '.'";
    let stem = names::appearance(name);
    let is_numbered = |account: &Account| {
        (2..10).any(|copy| names::appearance(&account.name) == format!("{stem}-{copy}"))
    };
    Ok(select(db, condition, [&stem])?.into_iter().find(is_numbered))
}

fn require_free(db: &Connection, name: &str, but_for: Option<AccountId>) -> Result<()> {
    match look_alike(db, name)? {
        Some(other) if Some(other.id) == but_for => Ok(()),
        Some(other) if other.name == name => refuse!("the name `{name}` is taken; choose another"),
        Some(other) => refuse!("`{name}` looks like the account `{}`; choose another", other.name),
        None => Ok(()),
    }
}

/// The name may have a mark.
pub(super) fn insert(
    db: &Connection,
    name: &str,
    kind: Kind,
    owner: Option<AccountId>,
    start_rating: f64,
) -> Result<AccountId> {
    require_free(db, name, None)?;
    db.value(
        "INSERT INTO accounts (name, lowercase, appearance, kind, owner, created, start_rating)
         VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
        (
            name,
            names::lowercase(name),
            names::appearance(name),
            kind.word(),
            owner,
            now(),
            start_rating,
        ),
    )
}

/// Makes a running server check the keys of those who are connected.
pub(super) fn note_revocation(db: &Connection) -> Result<()> {
    db.run("UPDATE state SET revocations = revocations + 1", []).map(drop)
}

pub(super) fn require_active(account: Account) -> Result<Account> {
    if account.suspended {
        refuse!("the account `{}` is suspended; ask the organiser", account.name);
    }
    Ok(account)
}

impl Store {
    /// A person's or a bot's account, and its key, which is never known again.
    pub fn add(&self, name: &str, kind: Kind, owner: Option<AccountId>) -> Result<(Account, Key)> {
        let key = Key::new()?;
        self.write(|db| {
            let id = self.insert_checked(db, name, kind, owner)?;
            db.run("UPDATE accounts SET key_hash = ? WHERE id = ?", (hash(key.expose()), id))?;
            Ok((by_id(db, id)?, key))
        })
    }

    pub(super) fn insert_checked(
        &self,
        db: &Connection,
        name: &str,
        kind: Kind,
        owner: Option<AccountId>,
    ) -> Result<AccountId> {
        let name = names::check(name)?;
        if !matches!((kind, owner), (Kind::Person, None) | (Kind::Bot, _)) {
            refuse!("an account is a person's or a bot's, and only a bot has an owner");
        }
        let owner = owner.map(|id| by_id(db, id).and_then(require_active)).transpose()?;
        let household = owner.map(|owner| owner.household);
        let most = self.settings().bots_per_account;
        if household.is_some()
            && select(db, "a.owner = ? AND a.kind = 'bot'", [household])?.len() >= most
        {
            refuse!("a player may have {most} bots here (`bots_per_account`); delete one first");
        }
        insert(db, name.as_str(), kind, household, rating::START)
    }

    /// [`Store::add`] for a stranger.
    pub fn sign_up(&self, name: &str, kind: Kind, peer: IpAddr) -> Result<(Account, Key)> {
        if !self.settings().sign_up {
            refuse!("sign-up is closed; ask the organiser for an account");
        }
        let mut limiter = lock(&self.0.sign_ups);
        if !limiter.allows(now(), peer, self.settings().sign_up_rate) {
            let why = "there have been too many sign-ups; try in an hour, or ask the organiser";
            return Err(LadderError::TooFast(why.into()));
        }
        self.add(name, kind, None).inspect(|_| limiter.count(now(), peer))
    }

    pub fn account(&self, name: &str) -> Result<Account> {
        self.read(|db| by_name(db, name))
    }

    /// All of them, oldest first.
    pub fn accounts(&self) -> Result<Vec<Account>> {
        self.read(|db| select(db, "true", []))
    }

    /// The account `name`, if it is this player's own, or their bot or imitator.
    pub fn owns(&self, owner: AccountId, name: &str) -> Result<Account> {
        let account = self.account(name)?;
        if account.id != owner && account.household != owner {
            refuse!("`{}` is not yours", account.name);
        }
        Ok(account)
    }

    pub fn authenticate(&self, key: &str) -> Result<Account> {
        match self.read(|db| select(db, "a.key_hash = ?", [hash(key)]))?.pop() {
            Some(account) => require_active(account),
            None => {
                refuse!("no account has that key; check it, or ask the organiser for a new one")
            }
        }
    }

    /// Refuses a name that someone without a key may not play under.
    pub fn check_guest(&self, name: &str) -> Result<()> {
        if let Some(mark) = names::mark_in(name) {
            refuse!("only the server's own players have {mark} in their names; choose another");
        }
        match self.read(|db| Ok(look_alike(db, name)?.or(numbered(db, name)?)))? {
            Some(Account { name, .. }) => {
                refuse!("that name is too like the account `{name}`; give its key, or another name")
            }
            None => Ok(()),
        }
    }

    /// The old key stops working, and so do the account's log-in links and sessions.
    pub fn replace_key(&self, id: AccountId) -> Result<Key> {
        let key = Key::new()?;
        self.write(|db| {
            require_person_or_bot(&by_id(db, id)?)?;
            db.run("UPDATE accounts SET key_hash = ? WHERE id = ?", (hash(key.expose()), id))?;
            db.run("DELETE FROM tokens WHERE account = ?", [id])?;
            note_revocation(db).map(|()| key)
        })
    }

    /// A person's imitator is renamed too. Recordings keep the name of their time.
    pub fn rename(&self, id: AccountId, name: &str) -> Result<Account> {
        let name = names::check(name)?;
        let set = |db: &Connection, id, name: &str| {
            require_free(db, name, Some(id))?;
            db.run(
                "UPDATE accounts SET name = ?, lowercase = ?, appearance = ? WHERE id = ?",
                (name, names::lowercase(name), names::appearance(name), id),
            )
        };
        self.write(|db| {
            require_person_or_bot(&by_id(db, id)?)?;
            set(db, id, name.as_str())?;
            if let Some(imitator) = super::imitators::of(db, id)? {
                set(db, imitator.id, &names::marked(name.as_str(), names::IMITATOR))?;
            }
            by_id(db, id)
        })
    }

    /// A suspended account cannot play or log in, and is in no standings. Nor are its bots.
    pub fn set_suspended(&self, id: AccountId, suspended: bool) -> Result<()> {
        self.write(|db| {
            by_id(db, id)?;
            db.run("UPDATE accounts SET suspended = ? WHERE id = ?", (suspended, id))?;
            super::ratings::relist(db, id)?;
            note_revocation(db)
        })
    }

    pub(crate) fn revocations(&self) -> Result<u64> {
        self.read(|db| db.value("SELECT revocations FROM state", []))
    }
}

pub(super) fn require_person_or_bot(account: &Account) -> Result<()> {
    if matches!(account.kind, Kind::Imitator | Kind::BuiltIn) {
        refuse!("`{}` is one of the server's own players; it can only be suspended", account.name);
    }
    Ok(())
}
