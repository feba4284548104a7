use std::path::Path;

use serde_json::Value;
use stackbout_arena::{
    FileError, GameResult, ResultsLog, error_output_in, read_results, recording_in,
};

use crate::batches::{Details, Replay, Source};
use crate::page::{Game, Page};
use crate::{Options, Written};

/// Writes in `out` the report of the tournament in `folder`, which may be the same. `tables` is what
/// `standings.json` holds. `progress` is told of the games done, and of all.
pub fn write_tournament(
    folder: &Path,
    tables: Value,
    out: &Path,
    options: &Options,
    progress: impl Fn(u64, u64),
) -> Result<Written, FileError> {
    let manifest =
        ResultsLog::manifest_in(folder)?.ok_or(FileError::new(folder, "it holds no tournament"))?;
    let games = read_results(folder, &manifest)?.count() as u64;
    let mut page = Page::new(out, options, "Tournament");
    // In the order of the log, which only grows, so that a resumed run keeps its batches.
    for (done, result) in (1..).zip(read_results(folder, &manifest)?) {
        let result = result?;
        page.add(|| {
            let replay = Source::at(recording_in(folder, result.game)).map(Replay::Stored);
            let details = Details { replay, error_output: error_output(folder, &result) };
            Game { number: result.game, seats: result.seats, file: None, details }
        })?;
        if done % 64 == 0 {
            progress(done, games);
        }
    }
    let entrants = manifest.entrants.iter().map(|(label, _)| label.clone()).collect();
    page.finish(tables, entrants)
}

pub(crate) fn error_output(folder: &Path, result: &GameResult) -> Vec<Option<Source>> {
    let of_seat = |seat: usize| match result.seats[seat].error_bytes {
        0 => None,
        _ => Source::at(error_output_in(folder, result.game, seat)),
    };
    (0..result.seats.len()).map(of_seat).collect()
}
