//! Many rated players and spectators at once, while the server stores their results and its hosted
//! bots play each other.

use std::collections::HashMap;
use std::fmt;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, bail, ensure};
use serde::Serialize;
use stackbout_bots::{Bot, Weights};
use stackbout_client::{AccountKey, Address, Client, Join, RoomEvent, Transport};
use stackbout_engine::match_seed;
use stackbout_protocol::Place;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{sleep, sleep_until, timeout_at};

use super::{DIR, join_rated, new_ladder};
use crate::commands::bench::server_process::{ServerProcess, percentiles};
use crate::output::note;

const PERIOD: Duration = Duration::from_millis(500);

#[derive(Serialize)]
pub(super) struct Crowd {
    players: u64,
    spectators: u64,
    placements: u64,
    results: u64,
    /// That the spectators got.
    updates: u64,
    p50_ms: f64,
    p99_ms: f64,
    max_ms: f64,
    server_mb: f64,
    server_cpu_share: f64,
}

#[derive(Default)]
struct Log {
    /// By match and round, its last placement.
    placed: HashMap<(u64, u64), Instant>,
    waits: Vec<Duration>,
    placements: u64,
    results: u64,
    updates: u64,
}

#[derive(Clone, Default)]
struct SharedLog(Arc<Mutex<Log>>);

impl SharedLog {
    fn lock(&self) -> MutexGuard<'_, Log> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) async fn measure(
    players: u64,
    spectators: u64,
    duration: Duration,
) -> anyhow::Result<Crowd> {
    let wanted = players + spectators + 100;
    let granted = rlimit::increase_nofile_limit(wanted).unwrap_or(wanted);
    ensure!(granted >= wanted, "the system allows {granted} open files; raise `ulimit -n`");
    let folder = tempfile::tempdir()?;
    let (_, bots) = new_ladder(folder.path(), players)?;
    // Each match takes a third of the run. Players arrive over that time, so results come evenly.
    let ramp = duration / 3;
    let pieces = (ramp.as_millis() / PERIOD.as_millis()).clamp(2, 500);
    let server =
        ServerProcess::start(folder.path(), &format!("--ladder {DIR} --max-pieces {pieces}"))?;
    note(format_args!(
        "{players} players and {spectators} spectators for {} s",
        duration.as_secs()
    ));

    let (began, log, mut clients) = (Instant::now(), SharedLog::default(), JoinSet::new());
    for (number, (_, key)) in (0..).zip(bots) {
        sleep_until((began + ramp.mul_f64(number as f64 / players as f64)).into()).await;
        let (room, followed) = watch::channel(String::new());
        clients.spawn(play(server.address, key, room, log.clone()));
        for _ in (number..spectators).step_by(players as usize) {
            clients.spawn(spectate(server.address, followed.clone(), log.clone()));
        }
    }
    // Only the full crowd counts.
    log.lock().waits.clear();
    if let Ok(Some(ended)) = timeout_at((began + duration).into(), clients.join_next()).await {
        ended??;
    }
    let (server_mb, cpu) = server.usage()?;
    let server_cpu_share = cpu / began.elapsed().as_secs_f64();
    clients.shutdown().await;
    let Log { waits, placements, results, updates, .. } = std::mem::take(&mut *log.lock());
    let [p50_ms, p99_ms, max_ms] = percentiles(waits);
    Ok(Crowd {
        players,
        spectators,
        placements,
        results,
        updates,
        p50_ms,
        p99_ms,
        max_ms,
        server_mb,
        server_cpu_share,
    })
}

async fn play(
    server: SocketAddr,
    key: AccountKey,
    room: watch::Sender<String>,
    log: SharedLog,
) -> anyhow::Result<()> {
    let (mut client, mut bot) = (join_rated(server, key).await?, Weights::DELLACHERIE);
    loop {
        match client.next_event().await? {
            RoomEvent::Started(_) => drop(room.send_replace(client.welcome().room.clone())),
            RoomEvent::Turn(turn, info) => {
                let round = turn.table.round();
                let placed = log.lock().placed.get(&(turn.number, round.wrapping_sub(1))).copied();
                log.lock().waits.extend(placed.map(|at| at.elapsed()));
                sleep(thinking_time(turn.number, round)).await;
                let view = turn.view(&info.rules).context("a turn without a piece")?;
                client.send(Place::new(turn.turn, bot.choose(&view)?));
                let mut log = log.lock();
                log.placed.insert((turn.number, round), Instant::now());
                log.placed.remove(&(turn.number, round.wrapping_sub(2)));
                log.placements += 1;
            }
            RoomEvent::Finished(_, info) => log.lock().results += u64::from(info.seat == Some(0)),
            RoomEvent::Reconnecting => bail!("a bot lost its connection"),
            _ => {}
        }
    }
}

/// From half of [`PERIOD`] to one and a half, and the same for both seats. With one fixed time, rooms
/// that were once delayed together would place together for the rest of their matches.
fn thinking_time(number: u64, round: u64) -> Duration {
    PERIOD * (500 + (match_seed(number, round) % 1000) as u32) / 1000
}

/// Follows one player from match to match.
async fn spectate(
    server: SocketAddr,
    mut room: watch::Receiver<String>,
    log: SharedLog,
) -> anyhow::Result<()> {
    while room.changed().await.is_ok() {
        let join =
            Join { room: Some(room.borrow().clone()), watch: true, ..Join::named("spectator") };
        let mut client = Client::join(&Address::new(Transport::Tcp, server), join).await?;
        while let Ok(event) = client.next_event().await {
            log.lock().updates += u64::from(matches!(event, RoomEvent::Update(..)));
        }
    }
    Ok(())
}

impl fmt::Display for Crowd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            players,
            spectators,
            placements,
            results,
            updates,
            p50_ms,
            p99_ms,
            max_ms,
            server_mb,
            ..
        } = self;
        let cpu = 100.0 * self.server_cpu_share;
        write!(
            f,
            "{players} rated players, {spectators} spectators: {placements} placements, {results} results, {updates} updates
  last placement to next turn: p50 {p50_ms:.2} ms, p99 {p99_ms:.2} ms, most {max_ms:.2} ms
  the server: {server_mb:.0} MB, {cpu:.0}% of a core with its hosted bots"
        )
    }
}
