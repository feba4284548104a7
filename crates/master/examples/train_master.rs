//! Makes `master`'s networks. `models/README.md` has the commands.

use std::path::PathBuf;

use anyhow::Context;
use clap::Parser;
use stackbout_engine::Preset;
use stackbout_master::{Model, Training};

/// Trains a network of `master` by self-play, on one thread.
#[derive(Parser)]
struct Args {
    /// The file to write
    out: PathBuf,
    /// Go on from this network, instead of random weights
    #[arg(long)]
    from: Option<PathBuf>,
    /// Play by `league` instead of `modern`
    #[arg(long)]
    league: bool,
    #[arg(long, default_value_t = 1_000_000)]
    placements: usize,
    /// The search's budget for each placement
    #[arg(long, default_value_t = 300)]
    nodes: usize,
    /// The learning rate at the start
    #[arg(long, default_value_t = 0.001)]
    rate: f32,
    /// The learning rate at the end
    #[arg(long, default_value_t = 0.0001)]
    last_rate: f32,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn main() -> anyhow::Result<()> {
    let Args { out, from, league, placements, nodes, rate, last_rate, seed } = Args::parse();
    let read = |path: &PathBuf| anyhow::Ok(Model::from_bytes(&std::fs::read(path)?)?);
    let from = from.map(|path| read(&path).context(path.display().to_string())).transpose()?;
    let rules = if league { Preset::League } else { Preset::Modern }.rules();
    let training = Training { rules, placements, nodes, rates: [rate, last_rate], seed };
    let mut placed = 0;
    let model = training.run(from, |progress| {
        placed += progress.placements;
        let attack = progress.attack as f64 / progress.placements as f64;
        let lifetime = progress.placements / progress.top_outs.max(1);
        println!("{placed} placements: {attack:.3} attack rows each, a top-out in {lifetime}");
    });
    std::fs::write(&out, model.to_bytes()).context(out.display().to_string())
}
