//! Kills a busy server again and again, and then looks for each result that a player was told of.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::time::Duration;

use anyhow::Context;
use serde::Serialize;
use stackbout_client::{Client, RoomEvent};
use stackbout_engine::Rng;
use stackbout_ladder::Store;
use stackbout_protocol::{Outcome, Place};
use stackbout_record::Recording;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use super::{DIR, join_rated, new_ladder};
use crate::commands::bench::server_process::ServerProcess;
use crate::progress::Progress;

const PLAYERS: u64 = 32;
/// After its first result, a server lives for up to so many milliseconds.
const LONGEST_LIFE: usize = 400;

#[derive(Serialize)]
pub(super) struct Kills {
    kills: u64,
    /// Results that players were told of.
    told: usize,
    /// Of those, the ones that are not stored as told, with their recording.
    lost: usize,
    /// Matches that are stored more than once.
    repeated: usize,
    /// Ratings that a rebuild from the matches makes otherwise.
    misrated: usize,
}

pub(super) async fn measure(kills: u64) -> anyhow::Result<Kills> {
    // Each client would warn of each kill.
    let _quiet = tracing::subscriber::set_default(tracing::subscriber::NoSubscriber::default());
    let folder = tempfile::tempdir()?;
    let bots = new_ladder(folder.path(), PLAYERS)?.1;
    let (progress, mut rng) = (Progress::new("killing", kills), Rng::new(1, 0));
    let mut told = BTreeMap::new();
    for run in 0..kills {
        let server = ServerProcess::start(folder.path(), &format!("--ladder {DIR} --cpu-share 0"))?;
        let ((sender, mut results), mut players) = (unbounded_channel(), JoinSet::new());
        for (_, key) in &bots {
            players.spawn(play(
                join_rated(server.address, key.clone()).await?,
                rng.next_u64(),
                sender.clone(),
            ));
        }
        drop(sender);
        let first = timeout(Duration::from_secs(60), results.recv()).await.ok().flatten();
        let mut next = Some(first.context("no rated match was played")?);
        sleep(Duration::from_millis(rng.below(LONGEST_LIFE) as u64)).await;
        drop(server);
        while let Some(outcome) = next {
            told.insert((run, outcome.number), outcome);
            next = results.recv().await;
        }
        progress.add(1);
    }

    let store = Store::open(&folder.path().join(DIR), Default::default())?;
    let stored = store.matches(None, None, u64::MAX)?.matches;
    // Each match has a secret seed of its own, so no two recordings are the same.
    let recordings: Vec<_> = stored.iter().filter_map(|it| store.recording(it.id).ok()).collect();
    Ok(Kills {
        kills,
        told: told.len(),
        lost: told.values().filter(|outcome| is_stored(&store, outcome) != Some(true)).count(),
        repeated: recordings.len() - recordings.iter().collect::<BTreeSet<_>>().len(),
        misrated: store.rebuild(&|_, _| {})?,
    })
}

/// Places at random, which makes short matches, until the connection is lost.
async fn play(mut client: Client, seed: u64, results: UnboundedSender<Outcome>) {
    let mut rng = Rng::new(seed, 0);
    loop {
        match client.next_event().await {
            Ok(RoomEvent::Turn(turn, info)) => {
                let Some(view) = turn.view(&info.rules) else { continue };
                let placements = view.placements();
                let chosen = placements.get(rng.below(placements.len().max(1))).copied();
                client.send(Place::new(turn.turn, chosen.unwrap_or(view.untouched())));
            }
            Ok(RoomEvent::Finished(outcome, _)) => drop(results.send(outcome)),
            Ok(RoomEvent::Reconnecting) | Err(_) => return,
            Ok(_) => {}
        }
    }
}

fn is_stored(store: &Store, outcome: &Outcome) -> Option<bool> {
    let rated = outcome.rated.as_ref()?;
    let recording = Recording::from_bytes(&store.recording(rated.id).ok()?).ok()?;
    let seats = store.match_info(rated.id).ok()?.standings;
    let is_as_told = seats.iter().all(|it| {
        let game = &outcome.table.games()[it.seat];
        outcome.table.seats()[it.seat].name.as_str() == it.name
            && game.finish.is_some_and(|finish| finish.place == it.place)
            && recording.last()[it.seat].tally == game.tally
            && rated.seats[it.seat].rating == it.rating.round() as i32
    });
    Some(is_as_told && seats.len() == rated.seats.len() && recording.verify().is_ok())
}

impl fmt::Display for Kills {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kills, told, lost, repeated, misrated } = self;
        write!(
            f,
            "{kills} kills: players were told of {told} results; {lost} lost, {repeated} stored twice, {misrated} ratings wrong"
        )
    }
}
