use std::path::{Path, PathBuf};

use stackbout_arena::Shard;
use stackbout_lab::{Checkpoint, TortoiseHare};

use super::{Common, NOTES, Output};
use crate::output::{count, note};
use crate::wrong_use;

#[derive(clap::Args)]
#[group(id = "grid")]
pub(super) struct Args {
    /// What each weight may be, with commas between [default: -5 to 5]
    #[arg(long, value_name = "LIST", value_delimiter = ',', allow_hyphen_values = true)]
    values: Vec<i8>,
    /// Stop after the first seed (1), after the second (2), or after ten more (12)
    #[arg(long, value_name = "N", default_value = "12", value_parser = ["1", "2", "12"])]
    seeds: String,
    /// The pieces at which a tortoise's game is cut; 0 for hares only [default: 1000000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..1 << 40))]
    cap: Option<u64>,
    /// Count ten eroded cells for each row and only open wells, as the paper describes them
    #[arg(long)]
    papers_features: bool,
    /// Play only this share of the grid; `stackbout merge` puts the shares together
    #[arg(long, value_name = "I/N", requires = "out")]
    shard: Option<Shard>,
}

const NAME: &str = "tortoise-hare";

fn notes_in(folder: &Path) -> PathBuf {
    folder.join(format!("{NAME}.{NOTES}"))
}

fn require_sound(study: &TortoiseHare) -> anyhow::Result<()> {
    let most = TortoiseHare::MAX_VALUES;
    if !(2..=most).contains(&study.values.len()) {
        return Err(wrong_use(format!("give --values 2 to {most} different numbers")));
    }
    Ok(())
}

impl Args {
    pub(super) fn run(
        mut self,
        &Common { quick, seed, json, .. }: &Common,
        folder: &Path,
    ) -> anyhow::Result<()> {
        if self.values.is_empty() {
            self.values = if quick { vec![-4, -1, 1] } else { (-5..=5).collect() };
        }
        self.values.sort_unstable();
        self.values.dedup();
        let study = TortoiseHare {
            seed,
            quick,
            values: self.values,
            conditions: self.seeds.parse().unwrap_or(3).min(3),
            cap: self.cap.unwrap_or(if quick { 2000 } else { 1_000_000 }),
            papers_features: self.papers_features,
        };
        require_sound(&study)?;
        let output = Output { folder, name: NAME, json, quick };
        let Some(shard) = self.shard else { return output.run(&study) };
        output.with_checkpoint(&study, study.parts_of(shard), |it| study.run_shard(it, shard))?;
        note(format_args!(
            "shard {shard} is done; give all the shards' folders to `stackbout merge`"
        ));
        Ok(())
    }
}

pub(in crate::commands) fn is_shard(folder: &Path) -> bool {
    notes_in(folder).exists()
}

/// Puts the shards' slices of the grid together, and finishes the study.
pub(in crate::commands) fn merge(shards: &[PathBuf], out: &Path, json: bool) -> anyhow::Result<()> {
    let notes: Vec<_> = shards.iter().map(|folder| notes_in(folder)).collect();

    let study: TortoiseHare = serde_json::from_value(Checkpoint::merge(&notes, notes_in(out))?)?;
    require_sound(&study)?;
    let output = Output { folder: out, name: NAME, json, quick: study.quick };
    let missing = output.with_checkpoint(&study, 0, |checkpoint| Ok(study.missing(checkpoint)))?;
    anyhow::ensure!(
        missing == 0,
        "the grid lacks {}; name every shard's folder, and let each finish",
        count(missing, "slice")
    );
    output.run(&study)
}
