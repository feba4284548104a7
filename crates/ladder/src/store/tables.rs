//! Each set of rules has a table of its own.

use rusqlite::Connection;
use serde::Serialize;
use stackbout_engine::{Name, Rules, Settings};

use super::{Queries, Store};
use crate::LadderError;
use crate::error::Result;

pub(crate) type TableId = i64;

const MOST_LISTED: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct TableInfo {
    /// Such as `modern, height 10`.
    pub rules: String,
    pub matches: u64,
    /// Whether these are the rules of `serve`.
    pub default: bool,
}

pub(super) fn find(db: &Connection, rules: &str) -> Result<Option<TableId>> {
    db.first("SELECT id FROM tables WHERE rules = ?", [rules], |row| row.get(0))
}

pub(super) fn find_or_add(db: &Connection, rules: &Rules) -> Result<TableId> {
    let text = rules.to_string();
    if let Some(id) = find(db, &text)? {
        return Ok(id);
    }
    let settings = serde_json::to_string(&rules.changes().0).unwrap_or_default();
    db.value("INSERT INTO tables (rules, settings) VALUES (?, ?) RETURNING id", (text, settings))
}

/// The default first, and then the most played.
fn list(db: &Connection) -> Result<Vec<TableInfo>> {
    let sql = "SELECT rules, matches, id IS default_table AS is_default FROM tables, state
               WHERE matches > 0 OR is_default ORDER BY is_default DESC, matches DESC, id LIMIT ?";
    db.all(sql, [MOST_LISTED], |row| {
        Ok(TableInfo { rules: row.get(0)?, matches: row.get(1)?, default: row.get(2)? })
    })
}

/// The table that is asked for, or else the default. A new ladder has that without a row.
pub(super) fn choose(db: &Connection, asked: Option<&str>) -> Result<(Option<TableId>, String)> {
    let listed = list(db)?;
    let default =
        listed.first().map_or_else(|| Rules::default().to_string(), |it| it.rules.clone());
    let rules = asked.map_or(default.clone(), |asked| asked.trim().to_owned());
    match find(db, &rules)? {
        None if rules != default => {
            let known: Vec<_> = listed.iter().take(8).map(|it| format!("`{}`", it.rules)).collect();
            let known = if known.is_empty() { "none yet".to_owned() } else { known.join(", ") };
            let rules = Name::lossy(&rules);
            Err(LadderError::NotFound(format!("there is no table `{rules}`; there are: {known}")))
        }
        id => Ok((id, rules)),
    }
}

fn parse(settings: &str) -> Option<Rules> {
    Settings(serde_json::from_str(settings).ok()?).rules().ok()
}

impl Store {
    pub fn tables(&self) -> Result<Vec<TableInfo>> {
        self.read(list)
    }

    pub(crate) fn set_default_rules(&self, rules: &Rules) -> Result<()> {
        self.write(|db| {
            let sql = "UPDATE state SET default_table = ?1 WHERE default_table IS NOT ?1";
            db.run(sql, [find_or_add(db, rules)?]).map(drop)
        })
    }

    pub(crate) fn default_rules(&self) -> Result<Rules> {
        Ok(self.rules_in_use(i64::MAX, 1)?.pop().unwrap_or_default())
    }

    /// The default rules, and the most played of those that a visitor has played by since a time.
    pub(crate) fn rules_in_use(&self, since: i64, most: usize) -> Result<Vec<Rules>> {
        let sql = "SELECT settings FROM tables, state WHERE id IS default_table OR visited >= ?
                   ORDER BY id IS default_table DESC, matches DESC LIMIT ?";
        let settings: Vec<String> = self.read(|db| db.all(sql, (since, most), |row| row.get(0)))?;
        Ok(settings.iter().filter_map(|settings| parse(settings)).collect())
    }
}
