use std::path::PathBuf;

use stackbout_arena::merge;

use super::report::PageFlags;
use super::study;
use crate::results::publish;

/// Put the shards of a tournament, or of `study tortoise-hare`, together
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout merge shard-1 shard-2 --out cup")]
pub(crate) struct Args {
    /// The folder of each shard
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// The folder for the whole
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    page: PageFlags,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        if self.shards.iter().any(|folder| study::is_shard(folder)) {
            return study::merge(&self.shards, &self.out, self.json);
        }
        let report = merge(&self.shards, &self.out)?;
        self.page.write(&report, &self.out)?;
        publish(&report, Some(&self.out), self.json)
    }
}
