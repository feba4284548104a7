//! A ladder's folder: `ladder.db`, and the recordings beside it. Several processes may use it at
//! once, but only one as its server.

mod accounts;
mod backup;
mod export;
mod hosted;
mod imitator_model;
mod imitators;
mod matches;
mod ratings;
mod recordings;
mod removal;
mod results;
mod sessions;
mod standings;
mod tables;
#[cfg(test)]
pub(crate) mod tests;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, TransactionBehavior};

pub use self::accounts::{Account, AccountId, Kind};
pub use self::backup::Backup;
pub(crate) use self::hosted::Hosted;
pub use self::hosted::Opponent;
pub use self::imitators::ImitatorInfo;
pub(crate) use self::imitators::Learned;
pub use self::matches::{MatchInfo, Matches, SeatResult};
pub use self::results::{MatchResult, Placing};
pub use self::standings::{Player, PlayerRating, Point, Standing, Standings};
pub use self::tables::TableInfo;
use crate::error::{Result, file_error, refuse};
use crate::sign_up_limiter::SignUpLimiter;
use crate::{LadderError, LadderSettings};

const DATABASE: &str = "ladder.db";
const LOCK: &str = "server.lock";
/// "SBLD", which tells our database from another program's.
const APPLICATION_ID: i32 = 0x5342_4c44;
/// A database's `user_version` is how many of these it has had.
const MIGRATIONS: &[&str] = &[include_str!("store/001.sql")];
const IDLE_READERS: usize = 4;

/// Every method may wait for the disk. Readers never wait for a writer.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    dir: PathBuf,
    settings: LadderSettings,
    readers: Mutex<Vec<Connection>>,
    writer: Mutex<Connection>,
    sign_ups: Mutex<SignUpLimiter>,
}

/// Held by a folder's one server. The system frees it however the process ends.
pub struct ServerLock(#[expect(dead_code, reason = "it holds the lock")] File);

impl Store {
    /// Opens the ladder in `dir`, and makes both if need be.
    pub fn create(dir: &Path, settings: LadderSettings) -> Result<Self> {
        create_private_folder(dir)?;
        let path = dir.join(DATABASE);
        let opened = connect(&path).and_then(|mut db| migrate(&mut db).map(|()| db));
        Ok(Self(Arc::new(Shared {
            dir: dir.to_owned(),
            settings,
            readers: Mutex::default(),
            writer: Mutex::new(opened.map_err(file_error(&path))?),
            sign_ups: Mutex::default(),
        })))
    }

    /// Opens a ladder that exists.
    pub fn open(dir: &Path, settings: LadderSettings) -> Result<Self> {
        if !dir.join(DATABASE).is_file() {
            return Err(LadderError::NotFound(format!(
                "{} holds no ladder; check the folder, or begin one with `ladder add` or `serve --ladder`",
                dir.display()
            )));
        }
        Self::create(dir, settings)
    }

    pub fn dir(&self) -> &Path {
        &self.0.dir
    }

    pub fn settings(&self) -> &LadderSettings {
        &self.0.settings
    }

    pub fn lock(&self) -> Result<ServerLock> {
        let path = self.dir().join(LOCK);
        let file = File::options().create(true).append(true).open(&path);
        let file = file.map_err(file_error(&path))?;
        match file.try_lock() {
            Ok(()) => Ok(ServerLock(file)),
            Err(TryLockError::WouldBlock) => {
                refuse!("a server is already running on {}; stop it first", self.dir().display())
            }
            Err(TryLockError::Error(cause)) => Err(file_error(&path)(cause)),
        }
    }

    /// All of `work` sees the ladder at one moment.
    fn read<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let idle = lock(&self.0.readers).pop();
        let mut db = idle.map_or_else(|| connect(&self.dir().join(DATABASE)), Ok)?;
        let read = work(&*db.transaction()?);
        let mut readers = lock(&self.0.readers);
        if readers.len() < IDLE_READERS {
            readers.push(db);
        }
        read
    }

    /// All of `work` is on the disk when this returns, or none of it.
    fn write<T>(&self, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let mut db = lock(&self.0.writer);
        let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let written = work(&transaction)?;
        transaction.commit()?;
        Ok(written)
    }
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as i64
}

fn create_private_folder(dir: &Path) -> Result<()> {
    let mut folder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(dir).map_err(file_error(dir))
}

fn connect(path: &Path) -> Result<Connection> {
    let db = Connection::open(path)?;
    db.busy_timeout(Duration::from_secs(10))?;
    db.set_prepared_statement_cache_capacity(64);
    db.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;
         PRAGMA journal_size_limit = 16000000;",
    )?;
    Ok(db)
}

fn migrate(db: &mut Connection) -> Result<()> {
    let version = |db: &Connection| {
        let sql = "SELECT *, (SELECT count(*) FROM sqlite_schema)
                   FROM pragma_application_id, pragma_user_version";
        match db.query_row(sql, [], |row| <(i32, usize, usize)>::try_from(row))? {
            (APPLICATION_ID, version, _) if version > MIGRATIONS.len() => {
                refuse!("a later stackbout has written it; upgrade this one")
            }
            (APPLICATION_ID, version, _) | (0, version @ 0, 0) => Ok(version),
            _ => refuse!("it is another program's database; choose another folder"),
        }
    };
    let found = version(db)?;
    // Changing the journal does not wait for others, as when two commands make one ladder at once.
    let mut tries = 0;
    while let Err(error) = db.execute_batch("PRAGMA journal_mode = WAL") {
        tries += 1;
        if error.sqlite_error_code() != Some(rusqlite::ErrorCode::DatabaseBusy) || tries > 500 {
            return Err(error.into());
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    if found == MIGRATIONS.len() {
        return Ok(());
    }
    let transaction = db.transaction_with_behavior(TransactionBehavior::Immediate)?;
    for migration in &MIGRATIONS[version(&transaction)?..] {
        transaction.execute_batch(migration)?;
    }
    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
    transaction.pragma_update(None, "user_version", MIGRATIONS.len())?;
    Ok(transaction.commit()?)
}

/// Shorthands for cached statements.
trait Queries {
    fn run(&self, sql: &str, params: impl rusqlite::Params) -> Result<usize>;

    fn all<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>>;

    fn first<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnOnce(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>>;

    /// The first column of the first row, of a query that always has one.
    fn value<T: rusqlite::types::FromSql>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
    ) -> Result<T> {
        let value = self.first(sql, params, |row| row.get(0))?;
        Ok(value.ok_or(rusqlite::Error::QueryReturnedNoRows)?)
    }
}

impl Queries for Connection {
    fn run(&self, sql: &str, params: impl rusqlite::Params) -> Result<usize> {
        Ok(self.prepare_cached(sql)?.execute(params)?)
    }

    fn all<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }

    fn first<T>(
        &self,
        sql: &str,
        params: impl rusqlite::Params,
        read: impl FnOnce(&rusqlite::Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        use rusqlite::OptionalExtension;
        Ok(self.prepare_cached(sql)?.query_row(params, read).optional()?)
    }
}
