//! Reading a table, and one player.

use rusqlite::Connection;
use serde::Serialize;

use super::matches::NO_LIMIT;
use super::ratings::Record;
use super::tables::{self, TableId};
use super::{Account, AccountId, ImitatorInfo, Kind, Queries, Store};
use super::{accounts, imitators, now, results};
use crate::Style;
use crate::error::Result;
use crate::rating::rounded;

const PLOT_POINTS: u64 = 200;
/// The most tables that a player's page shows.
const PLAYER_TABLES: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Standings {
    pub rules: String,
    /// On all pages.
    pub total: u64,
    /// Best first. An account is listed from its first match.
    pub standings: Vec<Standing>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Standing {
    pub rank: u64,
    pub name: String,
    pub kind: Kind,
    pub owner: Option<String>,
    pub rating: f64,
    pub deviation: f64,
    pub provisional: bool,
    pub games: u64,
    pub wins: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Player {
    #[serde(flatten)]
    pub account: Account,
    /// The most played first.
    pub ratings: Vec<PlayerRating>,
    pub bots: Vec<Account>,
    /// A person's imitator. For an imitator, itself.
    pub imitator: Option<ImitatorInfo>,
    /// In rated matches.
    pub placements: u64,
    /// At how many `placements` their imitator is next learned, if they agree.
    pub placements_for_imitator: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PlayerRating {
    pub rules: String,
    /// None while it is not in the standings.
    pub rank: Option<u64>,
    pub rating: f64,
    pub deviation: f64,
    pub provisional: bool,
    pub games: u64,
    pub wins: u64,
    /// Evenly spaced, from the first match to the last.
    pub history: Vec<Point>,
    pub style: Style,
}

/// A rating after a match.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Point {
    /// Which of the player's matches in this table it is, from 1.
    pub game: u64,
    pub r#match: u64,
    pub time: i64,
    pub rating: f64,
    pub deviation: f64,
    pub version: u32,
}

impl Store {
    pub fn standings(&self, rules: Option<&str>, offset: u64, limit: u64) -> Result<Standings> {
        let (offset, limit) = (offset.min(NO_LIMIT), limit.min(NO_LIMIT));
        self.read(|db| {
            let (table, rules) = tables::choose(db, rules)?;
            let total =
                db.value("SELECT count(*) FROM ratings WHERE rules = ? AND listed = 1", [table])?;
            let sql = "SELECT account FROM ratings WHERE rules = ? AND listed = 1
                       ORDER BY rating DESC, account LIMIT ? OFFSET ?";
            let ids = db.all(sql, (table, limit, offset), |row| row.get(0))?;
            let standing = |(id, rank)| {
                let Account { name, kind, owner, version, .. } = accounts::by_id(db, id)?;
                let record = Record::load(db, id, table)?;
                let rating = record.rating(version, now());
                Ok(Standing {
                    rank,
                    name,
                    kind,
                    owner,
                    rating: rounded(rating.rating),
                    deviation: rounded(rating.deviation),
                    provisional: rating.is_provisional(),
                    games: record.games,
                    wins: record.wins,
                })
            };
            let standings = ids.into_iter().zip(offset + 1..).map(standing);
            Ok(Standings { rules, total, standings: standings.collect::<Result<_>>()? })
        })
    }

    pub fn player(&self, name: &str) -> Result<Player> {
        self.read(|db| player(db, accounts::by_name(db, name)?))
    }
}

pub(super) fn player(db: &Connection, account: Account) -> Result<Player> {
    let sql = "SELECT t.id, t.rules, r.listed FROM ratings r JOIN tables t ON t.id = r.rules
               WHERE r.account = ? ORDER BY r.games DESC, t.id LIMIT ?";
    let tables = db.all(sql, (account.id, PLAYER_TABLES), |row| row.try_into())?;
    let in_table = |(table, rules, listed): (TableId, String, bool)| {
        let record = Record::load(db, account.id, Some(table))?;
        let rating = record.rating(account.version, now());
        let sql = "SELECT 1 + count(*) FROM ratings WHERE rules = ?1 AND listed = 1
                   AND rating >= ?2 AND (rating > ?2 OR account < ?3)";
        Ok(PlayerRating {
            rules,
            rank: listed.then(|| db.value(sql, (table, rating.rating, account.id))).transpose()?,
            rating: rounded(rating.rating),
            deviation: rounded(rating.deviation),
            provisional: rating.is_provisional(),
            games: record.games,
            wins: record.wins,
            history: history(db, account.id, table, record.games)?,
            style: results::style(db, account.id, table)?.style(),
        })
    };
    let (placements, placements_for_imitator) = imitators::progress(db, account.id)?;
    let teacher = if account.kind == Kind::Imitator { account.household } else { account.id };
    Ok(Player {
        ratings: tables.into_iter().map(in_table).collect::<Result<_>>()?,
        bots: accounts::select(db, "a.owner = ? AND a.kind = 'bot'", [account.id])?,
        imitator: imitators::info(db, teacher)?,
        placements,
        placements_for_imitator,
        account,
    })
}

fn history(db: &Connection, id: AccountId, table: TableId, games: u64) -> Result<Vec<Point>> {
    let sql = "SELECT s.match, m.ended, s.rating, s.deviation, s.version
               FROM seats s INDEXED BY seats_by_game JOIN matches m ON m.id = s.match
               WHERE s.account = ? AND s.rules = ? AND s.game = ?";
    let count = games.min(PLOT_POINTS);
    let mut points = Vec::new();
    for index in 0..count {
        let game = 1 + index * (games - 1) / (count - 1).max(1);
        points.extend(db.first(sql, (id, table, game), |row| {
            let (r#match, time, rating, deviation, version) = row.try_into()?;
            let (rating, deviation) = (rounded(rating), rounded(deviation));
            Ok(Point { game, r#match, time, rating, deviation, version })
        })?);
    }
    Ok(points)
}
