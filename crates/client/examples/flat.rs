//! A bot in Rust that keeps its stack low and free of holes.
//!
//!     cargo run -p stackbout-client --example flat -- udp://localhost:7878

use std::error::Error;

use stackbout_bots::{Bot, BotError};
use stackbout_client::{Client, Join, play};
use stackbout_engine::{Placement, View};

struct Flat;

impl Bot for Flat {
    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let cost = |placement: &Placement| {
            let mut after = *view.board();
            after.lock(*placement, view.rules().overflow);
            let heights: Vec<usize> = after.heights().collect();
            let bumpiness: usize = heights.windows(2).map(|pair| pair[0].abs_diff(pair[1])).sum();
            (after.overflows(), 8 * after.holes() + bumpiness + 2 * placement.top())
        };
        Ok(view.placements().into_iter().min_by_key(cost).unwrap_or(view.untouched()))
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let address = std::env::args().nth(1).unwrap_or("localhost".to_owned()).parse()?;
    let client =
        Client::join(&address, Join::named("flat")).await.map_err(|error| error.to_string())?;
    let played = play(client, Box::new(Flat), |outcome| match outcome.winner() {
        Some(seat) => println!("{} won match {}", outcome.table.seats()[seat].name, outcome.number),
        None => println!("match {} has no winner", outcome.number),
    });
    Ok(played.await.map_err(|error| error.to_string())?)
}
