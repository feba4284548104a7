mod crowd;
mod kills;
mod pages;

use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use serde_json::json;
use stackbout_client::{AccountKey, Address, Client, Join, JoinOptions, Transport};
use stackbout_engine::SeatCount;
use stackbout_ladder::{Account, Kind, LadderSettings, Simulation, Store, simulate};

use crate::output::{print, print_json, table};
use crate::progress::Progress;
use crate::runtime::runtime;

/// Measure a ladder: its ratings on simulated players, its pages, a crowd, and kill -9
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout bench ladder pages --matches 100000")]
pub(crate) struct Args {
    /// What to measure [default: all]
    #[arg(value_name = "PART")]
    parts: Vec<Part>,
    /// For ratings: simulated ladders of 30 players
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u64).range(1..=10_000))]
    ladders: u64,
    /// For pages: accounts, of which every second is a hosted model
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(2..=1_000_000))]
    accounts: u64,
    /// For pages: made-up duels, of which one account plays a tenth
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = clap::value_parser!(u64).range(1..))]
    matches: u64,
    /// For crowd: rated bots in duels, each placing two pieces a second
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(2..=4000))]
    players: u64,
    /// For crowd: spectators, spread over the matches
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(0..=4000))]
    spectators: u64,
    /// For crowd: for how long they play
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u64).range(2..=3600))]
    seconds: u64,
    /// For kills: how often the server is killed while bots play flat out
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u64).range(1..))]
    kills: u64,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Part {
    Ratings,
    Pages,
    Crowd,
    Kills,
}

/// The ladder's folder, inside the server's working folder.
const DIR: &str = "club";

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let wants = |part| self.parts.is_empty() || self.parts.contains(&part);
        let mut all = serde_json::Map::new();
        let mut report = |key: &str, figures, text: String| {
            all.insert(key.to_owned(), figures);
            if self.json { Ok(()) } else { print(text) }
        };
        if wants(Part::Ratings) {
            let seats = [2, 4, 8].into_iter().filter_map(SeatCount::new);
            let runs: Vec<_> = seats.map(|seats| simulate(seats, self.ladders, 1)).collect();
            report("ratings", json!(runs), ratings_table(&runs))?;
        }
        if wants(Part::Pages) {
            let pages = pages::measure(self.accounts, self.matches)?;
            report("pages", json!(pages), pages.to_string())?;
        }
        if wants(Part::Crowd) {
            let duration = Duration::from_secs(self.seconds);
            let crowd =
                runtime()?.block_on(crowd::measure(self.players, self.spectators, duration))?;
            report("crowd", json!(crowd), crowd.to_string())?;
        }
        if wants(Part::Kills) {
            let kills = runtime()?.block_on(kills::measure(self.kills))?;
            report("kills", json!(kills), kills.to_string())?;
        }
        if self.json {
            print_json(&all)?;
        }
        Ok(())
    }
}

fn ratings_table(runs: &[Simulation]) -> String {
    let games = |games: Option<usize>| games.map_or("over 150".to_owned(), |it| it.to_string());
    let row = |run: &Simulation| {
        vec![
            run.seats.to_string(),
            format!("{:.3}", run.correlation),
            format!("{:.3}", run.lowest_correlation),
            games(run.games_to_100),
            games(run.games_to_100_for_most),
        ]
    };
    let header = ["seats", "correlation after 40", "lowest", "games to 100 Elo", "for 9 in 10"];
    table(&header, 0, runs.iter().map(row))
}

/// A new ladder in `folder`, with so many bots' accounts.
fn new_ladder(folder: &Path, accounts: u64) -> anyhow::Result<(Store, Vec<(Account, AccountKey)>)> {
    let store = Store::create(&folder.join(DIR), LadderSettings::default())?;
    let progress = Progress::new("making accounts", accounts);
    let add = |number| {
        progress.add(1);
        let (account, key) = store.add(&format!("bot-{number}"), Kind::Bot, None)?;
        Ok((account, AccountKey::new(key.expose())))
    };
    let accounts = (0..accounts).map(add).collect::<anyhow::Result<_>>()?;
    Ok((store, accounts))
}

async fn join_rated(server: SocketAddr, key: AccountKey) -> anyhow::Result<Client> {
    let mut options = JoinOptions::current();
    options.key = Some(key);
    options.rated = true;
    Ok(Client::join_with(&Address::new(Transport::Tcp, server), Join::default(), options).await?)
}
