//! Putting the shards of a tournament together.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::bracket::Bracket;
use crate::results_log::{error_output_in, left_out_in, read_results, recording_in};
use crate::round::GameSet;
use crate::store::{FileError, write};
use crate::{Manifest, Report, ResultsLog, Shard};

/// Gathers the results and recordings of all the shards of one tournament in `out`.
pub fn merge(folders: &[PathBuf], out: &Path) -> Result<Report, FileError> {
    let mut shards = BTreeMap::<u64, (&Path, Manifest)>::new();
    for folder in folders {
        let refuse = |cause: &str| FileError::new(folder, cause);
        let manifest = ResultsLog::manifest_in(folder)?.ok_or(refuse("it holds no tournament"))?;
        let shard = manifest.shard;
        if let Some((first, known)) = shards.values().next() {
            let count = (known.shard.of != shard.of).then(|| "number of shards".to_owned());
            if let Some(part) = known.difference(&manifest).or(count) {
                let other = format!("it is of another tournament than {}", first.display());
                return Err(refuse(&format!("{other}, and differs in its {part}")));
            }
        }
        if let Some((twin, _)) = shards.insert(shard.index, (folder, manifest)) {
            let twin = twin.display();
            return Err(refuse(&format!("it is shard {shard}, and so is {twin}; name each once")));
        }
    }
    let (first, mut whole) =
        shards.values().next().cloned().ok_or(FileError::new(out, "no shards are named"))?;
    if let Some(index) = (1..=whole.shard.of).find(|index| !shards.contains_key(index)) {
        let shard = Shard { index, ..whole.shard };
        let cause = format!("of its tournament, shard {shard} is missing; name that folder too");
        return Err(FileError::new(first, cause));
    }
    for (folder, manifest) in shards.values() {
        require_finished(folder, manifest)?;
    }

    whole.shard = Shard::WHOLE;
    let mut board = whole.scoreboard();
    let merged = ResultsLog::open(out, whole)?;
    let mut known = GameSet::default();
    for result in merged.results()? {
        let result = result?;
        if known.insert(result.game) {
            board.add(&result.seats);
        }
    }
    for (folder, manifest) in shards.values() {
        for result in read_results(folder, manifest)? {
            let result = result?;
            let places = [*folder, out];
            copy(places.map(|folder| recording_in(folder, result.game)))?;
            for seat in (0..result.seats.len()).filter(|it| result.seats[*it].error_bytes > 0) {
                copy(places.map(|folder| error_output_in(folder, result.game, seat)))?;
            }
            if known.insert(result.game) {
                merged.add(&result)?;
                board.add(&result.seats);
            }
        }
    }
    if let left_out @ [_, ..] = &left_out_in(first)?[..] {
        merged.set_left_out(left_out)?;
    }
    Report::of_tournament(&merged, board.results(None, None))
}

fn copy([from, to]: [PathBuf; 2]) -> Result<(), FileError> {
    if from.exists() && !to.exists() {
        write(&to, &fs::read(&from).map_err(FileError::at(&from))?)?;
    }
    Ok(())
}

/// Fails unless the folder holds exactly the games of its shard.
fn require_finished(folder: &Path, manifest: &Manifest) -> Result<(), FileError> {
    let (_, config) = manifest.settings().map_err(FileError::at(folder))?;
    let mut bracket = Bracket::of(manifest, &config);
    let (true, Some(round)) = (config.is_fixed(), bracket.next(&manifest.scoreboard())) else {
        return Err(FileError::new(folder, "a tournament of its format has no shards"));
    };
    let (mut done, mut stored) = (GameSet::default(), 0);
    for result in read_results(folder, manifest)? {
        stored += usize::from(done.insert(result?.game));
    }
    let cause = match round.games_of(manifest.shard).filter(|game| !done.contains(*game)).count() {
        0 if stored == round.games_of(manifest.shard).count() => return Ok(()),
        0 => "it holds results of another shard".to_owned(),
        left => format!("it is unfinished, with {left} games to go; run its command again"),
    };
    Err(FileError::new(folder, cause))
}
