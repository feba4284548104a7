use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::Value;
use stackbout_arena::{FileError, GameResult, ResultsLog, Score, read_results, recording_in};
use stackbout_record::{Recording, source_name};
use stackbout_viewer::ReplayData;

use crate::batches::{Details, Replay};
use crate::page::{Game, Page};
use crate::tournament::error_output;
use crate::{Options, Written};

/// The report of recorded matches from anywhere, which are numbered as they come.
pub struct RecordedPage {
    page: Page,
    added: u64,
    /// By the seats' numbers for them.
    players: Vec<String>,
    /// The tournament that the last recording may be from.
    tournament: PathBuf,
    /// Its games with a forfeit or error output, of which a recording does not tell.
    eventful: HashMap<PathBuf, GameResult>,
}

impl RecordedPage {
    pub fn new(out: &Path, options: &Options) -> Self {
        Self {
            page: Page::new(out, options, "Standings"),
            added: 0,
            players: Vec::new(),
            tournament: PathBuf::new(),
            eventful: HashMap::new(),
        }
    }

    /// Adds the match in `file`, with the scores that it gave the tables.
    pub fn add(
        &mut self,
        file: &Path,
        recording: &Recording,
        mut seats: Vec<Score>,
    ) -> Result<(), FileError> {
        for (score, player) in seats.iter().zip(&recording.header().players) {
            self.players.resize(self.players.len().max(score.entrant + 1), String::new());
            self.players[score.entrant] = player.name.to_string();
        }
        let mut errors = Vec::new();
        if let Some(result) = self.result_of(file) {
            errors = error_output(&self.tournament, &result);
            for (score, stored) in seats.iter_mut().zip(result.seats) {
                score.forfeit = stored.forfeit.or(score.forfeit.take());
            }
        }
        self.added += 1;
        self.page.add(|| {
            let data = ReplayData::of(recording).without_names();
            let replay = Some(Replay::Encoded { data, placements: recording.placements() });
            let file = Some(source_name(file).into_owned());
            Game {
                number: self.added,
                seats,
                file,
                details: Details { replay, error_output: errors },
            }
        })
    }

    /// `tables` is what `standings.json` holds.
    pub fn finish(self, tables: Value) -> Result<Written, FileError> {
        self.page.finish(tables, self.players)
    }

    fn result_of(&mut self, file: &Path) -> Option<GameResult> {
        let file = std::path::absolute(file).ok()?;
        let folder = file.parent()?.parent()?;
        if folder != self.tournament {
            self.tournament = folder.to_owned();
            self.eventful = eventful_games(folder).unwrap_or_default();
        }
        self.eventful.remove(&file)
    }
}

/// By their recordings. The tables do not depend on these, so a damaged line is passed over.
fn eventful_games(folder: &Path) -> Option<HashMap<PathBuf, GameResult>> {
    let manifest = ResultsLog::manifest_in(folder).ok()??;
    let is_eventful = |result: &GameResult| {
        result.seats.iter().any(|seat| seat.forfeit.is_some() || seat.error_bytes > 0)
    };
    let results = read_results(folder, &manifest).ok()?.flatten().filter(is_eventful);
    Some(results.map(|result| (recording_in(folder, result.game), result)).collect())
}
