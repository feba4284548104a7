//! Gathers what the page shows, a game at a time.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;
use stackbout_arena::{FileError, PAGE, Score};

use crate::batches::{Batches, Details, FOLDER, write};
use crate::{html, redact};

/// Further games count in the tables, but are not listed: a browser would take seconds over them.
const MOST_GAMES: usize = 200_000;
/// Once the forfeits' causes are this long together, further ones keep only their first line.
const CAUSE_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub title: Option<String>,
    /// Whether to leave out error output, paths and the seed.
    pub redact: bool,
}

/// A report that is complete.
pub struct Written {
    pub page: PathBuf,
    pub warnings: Vec<String>,
}

/// A game, and where the rest of it is.
pub(crate) struct Game {
    pub(crate) number: u64,
    pub(crate) seats: Vec<Score>,
    /// Its recording as the reader would name it, if the number does not tell.
    pub(crate) file: Option<String>,
    pub(crate) details: Details,
}

/// Entrant, place, pieces, lines, attack, microseconds of thinking, cause of a forfeit, and whether
/// there is error output. Tuples keep the page small.
type SeatRow = (usize, u8, u32, u32, u32, u64, Option<usize>, u8);
/// Number, batch, file and seats.
type GameRow = (u64, Option<usize>, Option<String>, Vec<SeatRow>);

/// `Data` in `data.js`.
#[derive(Serialize)]
struct Data<'a> {
    title: &'a str,
    redacted: bool,
    tables: Value,
    entrants: Vec<String>,
    folder: &'a str,
    batches: &'a [String],
    causes: Vec<String>,
    games: Vec<GameRow>,
    unlisted: u64,
}

pub(crate) struct Page {
    out: PathBuf,
    title: String,
    redact: bool,
    batches: Batches,
    games: Vec<GameRow>,
    unlisted: u64,
    /// Each different cause of a forfeit, and its index.
    causes: HashMap<String, usize>,
    cause_bytes: usize,
}

impl Page {
    pub(crate) fn new(out: &Path, options: &Options, default_title: &str) -> Self {
        let title = options.title.as_deref().map(str::trim).filter(|title| !title.is_empty());
        Self {
            out: out.to_owned(),
            title: title.unwrap_or(default_title).to_owned(),
            redact: options.redact,
            batches: Batches::new(out),
            games: Vec::new(),
            unlisted: 0,
            causes: HashMap::new(),
            cause_bytes: 0,
        }
    }

    /// `game` is called unless the list is full.
    pub(crate) fn add(&mut self, game: impl FnOnce() -> Game) -> Result<(), FileError> {
        if self.games.len() == MOST_GAMES {
            self.unlisted += 1;
            return Ok(());
        }
        let Game { number, seats, mut file, mut details } = game();
        if self.redact {
            file = None;
            details.error_output.clear();
        }
        let mut rows = Vec::with_capacity(seats.len());
        for (seat, score) in seats.into_iter().enumerate() {
            let Score { entrant, place, pieces, lines, attack, thinking_us, forfeit, .. } = score;
            let cause = forfeit.map(|cause| self.index_of(cause));
            let has_output = details.error_output.get(seat).is_some_and(Option::is_some);
            rows.push((
                entrant,
                place,
                pieces,
                lines,
                attack,
                thinking_us,
                cause,
                has_output.into(),
            ));
        }
        let batch = self.batches.add(number, details)?;
        self.games.push((number, batch, file, rows));
        Ok(())
    }

    fn index_of(&mut self, mut cause: String) -> usize {
        if self.redact {
            cause = redact::message(&cause);
        } else if self.cause_bytes > CAUSE_BYTES && !self.causes.contains_key(&cause) {
            cause = cause.lines().next().unwrap_or_default().to_owned();
        }
        let next = self.causes.len();
        *self.causes.entry(cause).or_insert_with_key(|cause| {
            self.cause_bytes += cause.len();
            next
        })
    }

    /// `tables` is what `standings.json` holds, and `entrants` are the names that seats number.
    pub(crate) fn finish(
        mut self,
        mut tables: Value,
        mut entrants: Vec<String>,
    ) -> Result<Written, FileError> {
        self.batches.finish()?;
        if self.redact {
            let names = redact::names(&entrants);
            tables = redact::tables(tables, &entrants, &names);
            entrants = names;
        }
        let mut causes = Vec::from_iter(self.causes);
        causes.sort_by_key(|(_, index)| *index);
        self.games.sort_by_key(|(number, ..)| *number);
        let data = html::embeddable(&Data {
            title: &self.title,
            redacted: self.redact,
            tables,
            entrants,
            folder: FOLDER,
            batches: &self.batches.names,
            causes: causes.into_iter().map(|(cause, _)| cause).collect(),
            games: self.games,
            unlisted: self.unlisted,
        });

        let page = self.out.join(PAGE);
        write(&page, &html::page(&self.title, &data, &self.batches.first().unwrap_or_default()))?;
        self.batches.remove_others()?;
        let mut warnings = self.batches.warnings;
        if self.unlisted > 0 {
            warnings
                .push(format!("the report lists only {MOST_GAMES} games; its tables count all"));
        }
        Ok(Written { page, warnings })
    }
}
