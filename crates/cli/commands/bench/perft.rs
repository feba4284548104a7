use std::time::Instant;

use indicatif::HumanCount;
use stackbout_engine::{Board, Piece, Position, Rules};

use crate::output::{note, print, print_json};

/// Count the ways to place some pieces on an empty 10x20 board: SRS, without hold, 180 or spins
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  stackbout bench perft IOLJSZ")]
pub(crate) struct Args {
    /// Up to ten pieces in their order
    #[arg(value_parser = queue)]
    queue: Queue,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone)]
struct Queue(Vec<Piece>);

fn queue(text: &str) -> Result<Queue, &'static str> {
    let letters = text.chars().filter(|letter| !matches!(letter, ',' | ' '));
    match letters.map(Piece::from_letter).collect::<Option<Vec<_>>>() {
        Some(pieces) if (1..=10).contains(&pieces.len()) => Ok(Queue(pieces)),
        _ => Err("give one to ten of the letters I, O, T, S, Z, J and L, such as IOLJSZ"),
    }
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let (rules, Queue(queue)) = (Rules::default(), self.queue);
        if queue.len() > 6 {
            note(
                "counting; seven pieces take about 20 seconds, and each further one about 25 times as long",
            );
        }
        let began = Instant::now();
        let nodes = rules.perft(&Position::new(Board::empty(rules.size)), &queue);
        let seconds = began.elapsed().as_secs_f64();
        let rate = (nodes as f64 / seconds.max(1e-9)) as u64;
        if self.json {
            let result =
                serde_json::json!({"nodes": nodes, "seconds": seconds, "nodes_per_second": rate});
            return Ok(print_json(&result)?);
        }
        let (nodes, rate) = (HumanCount(nodes), HumanCount(rate));
        Ok(print(format_args!("{nodes} nodes in {seconds:.3} s: {rate} a second"))?)
    }
}
