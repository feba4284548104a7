//! The state of an unfinished run, kept beside the file that it will write.

use std::path::PathBuf;

use anyhow::anyhow;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use stackbout_learner::{Evolution, OptimiserConfig, Tuner};

use crate::destination::replace;
use crate::output::{count, note};
use crate::progress::Progress;

const VERSION: u32 = 1;
const MAX_MEGABYTES: u64 = 16;

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// As JSON.
    task: String,
    evolution: Evolution,
}

pub(super) struct Checkpoint {
    path: PathBuf,
    /// All that decides the run, apart from its [`OptimiserConfig`].
    task: String,
}

impl Checkpoint {
    pub(super) fn new(path: PathBuf, task: Value) -> Self {
        Self { path, task: task.to_string() }
    }

    fn read(&self, start: &Evolution) -> anyhow::Result<Evolution> {
        let text = stackbout_record::read_text(&self.path, MAX_MEGABYTES)?;
        let Stored { version, task, evolution } = serde_json::from_str(&text)?;
        anyhow::ensure!(version == VERSION, "it is from a newer stackbout");
        anyhow::ensure!(
            task == self.task && evolution.continues(start),
            "its settings differ, and only its own command goes on from it"
        );
        Ok(evolution)
    }

    /// Runs the generations that are left, and stores the state after each.
    pub(super) fn evolve(
        &self,
        tuner: &Tuner,
        optimiser: OptimiserConfig,
        force: bool,
    ) -> anyhow::Result<Evolution> {
        let mut evolution = tuner.begin(optimiser);
        match self.path.exists().then(|| self.read(&evolution)) {
            Some(Ok(earlier)) => {
                note(format_args!(
                    "going on after {}",
                    count(earlier.history().len(), "generation")
                ));
                evolution = earlier;
            }
            Some(Err(cause)) if !force => {
                return Err(anyhow!(
                    "cannot go on from the unfinished run in {}: {cause}; choose another --out, \
                     or add --force to start afresh",
                    self.path.display()
                ));
            }
            _ => {}
        }
        let left = optimiser.generations.saturating_sub(evolution.history().len());
        let progress = Progress::new("tuning", (left * optimiser.population) as u64);
        while !evolution.is_over() {
            tuner.step(&mut evolution, &|| progress.add(1))?;
            let stored =
                Stored { version: VERSION, task: self.task.clone(), evolution: evolution.clone() };
            replace(&self.path, &serde_json::to_vec(&stored)?)?;
            if let Some(last) = evolution.history().last() {
                let decimals = if last.elite < 10.0 { 3 } else { 0 };
                progress.describe(format!(
                    "generation {}: elite {:.decimals$}, all {:.decimals$}",
                    last.generation, last.elite, last.mean
                ));
            }
        }
        Ok(evolution)
    }

    /// One that stays behind does no harm: the same command would only finish at once.
    pub(super) fn remove(self) {
        let _ = std::fs::remove_file(self.path);
    }
}
