use std::hint::black_box;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::HumanCount;
use stackbout_engine::{MoveList, Preset};

use crate::games;
use crate::output::{print, print_json};

/// More would measure the memory.
const MOST_BOARDS: usize = 100_000;

/// Measure the move generator on the boards of some games, under `league`: all spins, and 180
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout bench moves recordings")]
pub(crate) struct Args {
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let mut positions = Vec::new();
        games::for_each(&self.paths, |_, game| {
            let decisions = game.recording.decisions().take(MOST_BOARDS - positions.len());
            positions.extend(decisions.map(|it| (it.game.board, it.placement.piece())));
            Ok(())
        })?;
        anyhow::ensure!(!positions.is_empty(), "the games hold no placements");

        let (rules, mut moves) = (Preset::League.rules(), MoveList::default());
        let (began, mut calls, mut placements) = (Instant::now(), 0, 0);
        while began.elapsed() < Duration::from_secs(1) {
            for (board, piece) in &positions {
                moves.generate(&rules, black_box(board), *piece);
                placements += moves.len();
            }
            calls += positions.len();
        }
        let seconds = began.elapsed().as_secs_f64();
        let [calls, placements] = [calls, placements].map(|count| (count as f64 / seconds) as u64);
        if self.json {
            return Ok(print_json(&serde_json::json!({
                "boards": positions.len(),
                "boards_per_second": calls,
                "placements_per_second": placements,
            }))?);
        }
        let [boards, calls, placements] =
            [positions.len() as u64, calls, placements].map(HumanCount);
        Ok(print(format_args!("{boards} boards: {calls} a second, with {placements} placements"))?)
    }
}
