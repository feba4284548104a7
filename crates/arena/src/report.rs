//! The tables of some matches, and the files that hold them. The crate `report` makes the page.

use std::collections::HashSet;
use std::path::Path;

use serde::Serialize;
use stackbout_engine::Rules;
use stackbout_record::{Recording, count};

use crate::results_log::{SHEET, STANDINGS, left_out_in};
use crate::store::{FileError, write, write_json};
use crate::{LeftOut, Results, ResultsLog, Score, Scoreboard, Shard};

#[derive(Serialize)]
pub struct Report {
    pub about: String,
    seed: Option<u64>,
    #[serde(flatten)]
    pub results: Results,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<LeftOut>,
}

impl Report {
    pub fn of_tournament(log: &ResultsLog, results: Results) -> Result<Self, FileError> {
        let ResultsLog { manifest, config, rules, .. } = log;
        let mut about = format!("{} of {rules}; seed {}", config.format, manifest.seed);
        if manifest.shard != Shard::WHOLE {
            about += &format!("; shard {}", manifest.shard);
        }
        let left_out = left_out_in(&log.folder)?;
        Ok(Self { about, seed: Some(manifest.seed), results, left_out })
    }

    /// Writes the tables as CSV and as JSON.
    pub fn write(&self, folder: &Path) -> Result<(), FileError> {
        write(&folder.join(SHEET), &self.results.to_csv().map_err(FileError::at(folder))?)?;
        write_json(&folder.join(STANDINGS), self)
    }
}

/// Recorded matches from anywhere, on their way to a [`Report`].
#[derive(Default)]
pub struct RecordedMatches {
    /// The sets of rules that they were played under.
    pub rules: HashSet<Rules>,
    /// The games that had one player.
    pub passed_over: u64,
    /// The matches that had no result.
    pub unfinished: u64,
    matches: u64,
    board: Scoreboard,
}

impl RecordedMatches {
    /// The fit of the ratings takes time by the cube of this.
    const MOST_PLAYERS: usize = 1000;

    /// Returns its scores, unless it is passed over.
    pub fn add(&mut self, recording: &Recording) -> Result<Option<Vec<Score>>, String> {
        let Some(seats) = Score::of_recording(recording, |name| self.board.entrant(name)) else {
            match recording.last().len() {
                1 => self.passed_over += 1,
                _ => self.unfinished += 1,
            }
            return Ok(None);
        };
        if self.board.entrants() > Self::MOST_PLAYERS {
            return Err(format!("there are over {} players; name fewer games", Self::MOST_PLAYERS));
        }
        self.board.add(&seats);
        self.rules.insert(recording.header().rules);
        self.matches += 1;
        Ok(Some(seats))
    }

    pub fn report(self) -> Report {
        let about = count(self.matches, "recorded match");
        let results = self.board.results(None, None);
        Report { about, seed: None, results, left_out: Vec::new() }
    }
}
