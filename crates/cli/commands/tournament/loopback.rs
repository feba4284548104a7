//! `--over`: each game on a real server of its own.

use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use stackbout_arena::{ArenaError, Ended, GameHost, Recorded, ScheduledGame};
use stackbout_bots::Bot;
use stackbout_client::{Client, ClientError, Join, Transport, play};
use stackbout_engine::{Game, SeatCount};
use stackbout_record::{Completion, load};
use stackbout_server::{Background, RoomSettings};
use tokio::task::JoinSet;

use crate::runtime::runtime;

pub(super) struct Loopback(pub(super) Transport);

impl GameHost for Loopback {
    fn host(&self, game: &ScheduledGame, bots: Vec<Box<dyn Bot>>) -> Result<Ended, ArenaError> {
        let hosted = runtime().and_then(|runtime| runtime.block_on(self.serve(game, bots)));
        hosted.map_err(|error| {
            ArenaError::Host(format!("game {} over {} failed: {error}", game.number, self.0))
        })
    }
}

impl Loopback {
    async fn serve(
        &self,
        ScheduledGame { conditions, number, names }: &ScheduledGame<'_>,
        bots: Vec<Box<dyn Bot>>,
    ) -> anyhow::Result<Ended> {
        let record = conditions.record.as_ref().map(|folder| folder.join(number.to_string()));
        // The tournament times the programs itself, as it does in process.
        let players = SeatCount::new(names.len()).context("no such number of seats")?;
        let (finished, mut announced) = tokio::sync::mpsc::unbounded_channel();
        let config = stackbout_server::Config {
            rules: conditions.rules,
            room: RoomSettings { players, turn_time: Duration::ZERO, ..RoomSettings::default() },
            seed: Some(conditions.seed),
            seating: names.to_vec(),
            matches: Some(1),
            record,
            finished: Some(finished),
            ..Default::default()
        };
        let server = Background::start(Background::PRIVATE, config)?;
        let mut players = JoinSet::new();
        for (name, bot) in names.iter().zip(bots) {
            let client = Client::join(&server.over(self.0), Join::named(name.as_str())).await?;
            players.spawn(play(client, bot, |_| {}));
        }
        // A bot that fails has left, which the result shows.
        let played = players.join_all().await;
        played
            .into_iter()
            .filter(|it| !matches!(it, Err(ClientError::Bot(_))))
            .collect::<Result<(), _>>()?;
        server.stop()?;
        let finished = announced.try_recv().context("the match has no result")?;
        let games = finished.outcome.table.games().to_vec();
        let is_cut = finished.recording.as_deref().is_some_and(|file| is_cut(file, &games));
        let recording = finished.recording.map(Recorded::File);
        Ok(Ended { games, forfeits: Vec::new(), recording, is_cut })
    }
}

/// Whether the match outgrew its recording, which only the file of a long one is read for.
fn is_cut(file: &Path, games: &[Game]) -> bool {
    let mut recorded = std::iter::once_with(|| load(file)).flatten().flatten();
    games.iter().map(|game| game.tally.pieces).sum::<u64>() > 100_000
        && recorded.any(|loaded| loaded.recording.completion() == Completion::CutShort)
}
