//! Putting the shards of a tournament together.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use stackbout_record::{Overwrite, save};

use crate::bracket::Bracket;
use crate::results_log::{fault, read_results, recording_in};
use crate::tournament::{Games, scoreboard};
use crate::{FileError, Manifest, ResultsLog, Shard};

impl ResultsLog {
    /// Gathers the results and recordings of all the shards of one tournament in `out`.
    pub fn merge(folders: &[PathBuf], out: &Path) -> Result<Self, FileError> {
        let mut shards = BTreeMap::<u64, (&Path, Manifest)>::new();
        for folder in folders {
            let plan =
                Self::plan_in(folder)?.ok_or_else(|| fault(folder, "it holds no tournament"))?;
            if let Some((first, known)) = shards.values().next() {
                let difference = known
                    .difference(&plan)
                    .or((known.shard.of != plan.shard.of).then(|| "number of shards".to_owned()));
                difference.map_or(Ok(()), |part| {
                    Err(fault(
                        folder,
                        format!(
                            "it is of another tournament than {}, and differs in its {part}",
                            first.display()
                        ),
                    ))
                })?;
            }
            let shard = plan.shard;
            if let Some((twin, _)) = shards.insert(shard.index, (folder, plan)) {
                return Err(fault(
                    folder,
                    format!("it is shard {shard}, and so is {}; name each once", twin.display()),
                ));
            }
        }
        let (first, plan) =
            shards.values().next().ok_or_else(|| fault(out, "no shards are named"))?;
        if let Some(index) = (1..=plan.shard.of).find(|index| !shards.contains_key(index)) {
            return Err(fault(
                first,
                format!(
                    "of its tournament, shard {} is missing; name that folder too",
                    Shard { index, ..plan.shard }
                ),
            ));
        }
        for (folder, plan) in shards.values() {
            require_finished(folder, plan)?;
        }

        let mut whole = plan.clone();
        whole.shard = Shard::WHOLE;
        let merged = Self::open(out, whole)?;
        let mut known = Games::default();
        merged.read(|result| _ = known.insert(result.game))?;
        for (folder, plan) in shards.values() {
            read_results(folder, plan, |result| {
                let (from, to) = (recording_in(folder, result.game), merged.recording(result.game));
                if from.exists() && !to.exists() {
                    fs::read(&from)
                        .and_then(|bytes| save(&to, &bytes, Overwrite::Refuse))
                        .map_err(|error| fault(&to, error))?;
                }
                if known.insert(result.game) { merged.add(&result, None) } else { Ok(()) }
            })?;
        }
        Ok(merged)
    }
}

/// Fails unless the folder holds exactly the games of its shard.
fn require_finished(folder: &Path, plan: &Manifest) -> Result<(), FileError> {
    let (_, terms) = plan.settings().map_err(|cause| fault(folder, cause))?;
    let round = Bracket::new(&terms, plan.entrants.len(), plan.seed)
        .next(&scoreboard(plan.entrants.iter().map(|it| &it.0)));
    let round = round
        .filter(|_| terms.is_fixed())
        .ok_or_else(|| fault(folder, "a tournament of its format has no shards"))?;
    let (mut done, mut stored) = (Games::default(), 0);
    read_results(folder, plan, |result| {
        stored += usize::from(done.insert(result.game));
        Ok(())
    })?;
    match round.games_of(plan.shard).filter(|game| !done.contains(*game)).count() {
        0 if stored == round.games_of(plan.shard).count() => Ok(()),
        0 => Err(fault(folder, "it holds results of another shard")),
        left => Err(fault(
            folder,
            format!("it is unfinished, with {left} games to go; run its command again"),
        )),
    }
}
