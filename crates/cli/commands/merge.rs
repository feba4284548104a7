use std::path::PathBuf;

use stackbout_arena::Ledger;

use crate::results::Report;

/// Put the shards of a tournament together
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout merge shard-1 shard-2 --out cup")]
pub(crate) struct Args {
    /// The folder of each shard
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// The folder for the whole tournament
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let ledger = Ledger::merge(&self.shards, &self.out)?;
        Report::publish(&ledger, &self.out, ledger.results()?, self.json)
    }
}
