use std::time::{Duration, Instant};

use serde::Serialize;
use stackbout_client::Transport::{Tcp, Udp};
use stackbout_engine::Settings;
use tempfile::TempDir;
use tokio::task::JoinSet;

use super::echo;
use super::load_clients::{LoadClients, Until};
use super::server_process::{ServerProcess, percentiles};
use crate::output::{note, print, print_json};
use crate::runtime::runtime;

/// Load a real, recording server on loopback: many rooms, many matches, and one room flat out
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Rooms of eight bots, each placing two pieces a second
    #[arg(long, value_name = "N", default_value_t = 250, value_parser = clap::value_parser!(u32).range(1..=500))]
    rooms: u32,
    /// For how long they play; the room that plays flat out gets half of it
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u64).range(2..=3600))]
    seconds: u64,
    /// Short matches, each in a new room with new connections, over which memory is watched
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = clap::value_parser!(u64).range(10..=100_000))]
    matches: u64,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

const SEATS: usize = 8;
const PERIOD: Duration = Duration::from_millis(500);

#[derive(Serialize)]
struct Crowd {
    rooms: u32,
    placements_per_second: f64,
    p50_ms: f64,
    p99_ms: f64,
    max_ms: f64,
    server_mb: f64,
    server_cpu_share: f64,
}

#[derive(Serialize)]
struct Churn {
    matches: u64,
    /// After each tenth of the matches.
    server_mb: Vec<f64>,
}

#[derive(Serialize)]
struct FlatOut {
    rounds_per_second: f64,
    echo_rounds_per_second: f64,
    ratio: f64,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let wanted = u64::from(self.rooms) * SEATS as u64 + 100;
        let granted = rlimit::increase_nofile_limit(wanted).unwrap_or(wanted);
        anyhow::ensure!(
            granted >= wanted,
            "the system allows {granted} open files; raise `ulimit -n`, or give fewer --rooms"
        );
        let (runtime, duration) = (runtime()?, Duration::from_secs(self.seconds));
        note(format_args!("1 of 3: {} rooms for {} s", self.rooms, self.seconds));
        let crowd = runtime.block_on(crowd(self.rooms, duration))?;
        note(format_args!("2 of 3: {} matches", self.matches));
        let churn = runtime.block_on(churn(self.matches))?;
        note("3 of 3: one room flat out, by turns with a bare echo");
        let flat_out = runtime.block_on(flat_out(duration / 2))?;
        if self.json {
            let all = serde_json::json!({"crowd": crowd, "churn": churn, "flat_out": flat_out});
            return Ok(print_json(&all)?);
        }
        let Crowd { rooms, placements_per_second, p50_ms, p99_ms, max_ms, server_mb, .. } = crowd;
        let cpu = 100.0 * crowd.server_cpu_share;
        let levels: Vec<_> = churn.server_mb.iter().map(|mb| format!("{mb:.1}")).collect();
        let (matches, levels) = (churn.matches, levels.join(" "));
        let FlatOut { rounds_per_second, echo_rounds_per_second, ratio } = flat_out;
        Ok(print(format_args!(
            "{rooms} rooms of eight, half over TCP and half over UDP: {placements_per_second:.0} placements a second
  last placement to next turn: p50 {p50_ms:.2} ms, p99 {p99_ms:.2} ms, most {max_ms:.2} ms
  the server: {server_mb:.0} MB, {cpu:.0}% of a core
{matches} matches: the server's MB after each tenth
  {levels}
one room of eight over TCP, flat out
  {rounds_per_second:.0} rounds a second; a bare echo {echo_rounds_per_second:.0}; ratio {ratio:.2}"
        ))?)
    }
}

fn start_server() -> anyhow::Result<(TempDir, ServerProcess)> {
    let folder = tempfile::tempdir()?;
    let server = ServerProcess::start(folder.path(), "--seed 1 --rest 0")?;
    Ok((folder, server))
}

impl ServerProcess {
    fn clients(&self, room: String, until: Until) -> LoadClients {
        let (settings, transports) = (Settings::default(), vec![Tcp; SEATS]);
        LoadClients { server: self.address, room, settings, transports, schedule: None, until }
    }
}

async fn crowd(rooms: u32, duration: Duration) -> anyhow::Result<Crowd> {
    let (_folder, server) = start_server()?;
    let (began, mut running) = (Instant::now(), JoinSet::new());
    let end = began + PERIOD + duration;
    for room in 0..rooms {
        // Rooms that opened at different times do not place at the same moment.
        let first = began + PERIOD * room / rooms;
        tokio::time::sleep_until(first.into()).await;
        let clients = server.clients(format!("room-{room}"), Until::Time(end));
        let transports = [Tcp, Udp].repeat(SEATS / 2);
        running.spawn(LoadClients { transports, schedule: Some((first, PERIOD)), ..clients }.run());
    }
    tokio::time::sleep_until((end - PERIOD / 5).into()).await;
    let ((server_mb, cpu), elapsed) = (server.usage()?, began.elapsed());

    let (mut waits, mut placements) = (Vec::new(), 0);
    while let Some(log) = running.join_next().await {
        let log = log??;
        waits.extend(log.waits);
        placements += log.placements;
    }
    let [p50_ms, p99_ms, max_ms] = percentiles(waits);
    let (placements_per_second, server_cpu_share) =
        (placements as f64 / duration.as_secs_f64(), cpu / elapsed.as_secs_f64());
    Ok(Crowd { rooms, placements_per_second, p50_ms, p99_ms, max_ms, server_mb, server_cpu_share })
}

async fn churn(matches: u64) -> anyhow::Result<Churn> {
    const AT_ONCE: usize = 16;
    let (_folder, server) = start_server()?;
    let mut server_mb = Vec::new();
    for tenth in 0..10 {
        let mut running = JoinSet::new();
        for number in matches * tenth / 10..matches * (tenth + 1) / 10 {
            if running.len() == AT_ONCE {
                running.join_next().await.transpose()?.transpose()?;
            }
            let clients = server.clients(format!("room-{number}"), Until::FirstResult);
            let settings = Settings::from_iter([("max_pieces", 20)]);
            running.spawn(LoadClients { transports: vec![Tcp, Udp], settings, ..clients }.run());
        }
        running.join_all().await.into_iter().try_for_each(|log| log.map(drop))?;
        server_mb.push(server.usage()?.0);
    }
    Ok(Churn { matches, server_mb })
}

/// The two take turns, so that whatever else the machine does slows both alike.
async fn flat_out(duration: Duration) -> anyhow::Result<FlatOut> {
    const TURNS: u32 = 5;
    let (_folder, server) = start_server()?;
    let slice = duration / (2 * TURNS);
    // Nobody goes out, so that every round has the echo's eight messages each way.
    let settings = Settings::from_iter([("attack", "nobody"), ("max_pieces", "500")]);
    let (mut ours, mut bare) = (0.0, 0.0);
    for turn in 0..TURNS {
        let clients = server.clients(format!("room-{turn}"), Until::Time(Instant::now() + slice));
        let log = LoadClients { settings: settings.clone(), ..clients }.run().await?;
        ours += log.placements as f64 / SEATS as f64 / slice.as_secs_f64() / f64::from(TURNS);
        bare += echo::rounds_per_second(SEATS, log.mean_bytes(), slice).await? / f64::from(TURNS);
    }
    Ok(FlatOut { rounds_per_second: ours, echo_rounds_per_second: bare, ratio: ours / bare })
}
