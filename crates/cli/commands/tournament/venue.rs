//! `--over`: each game on a real server of its own.

use std::time::Duration;

use anyhow::Context;
use stackbout_arena::{ArenaError, Ended, GameHost, ScheduledGame};
use stackbout_bots::Bot;
use stackbout_client::{Address, Client, ClientError, Incoming, Join, Transport, play};
use stackbout_engine::SeatCount;
use stackbout_protocol::Reply;
use stackbout_server::{Background, RoomSettings};
use tokio::task::JoinSet;

use crate::runtime::runtime;

pub(super) struct Loopback(pub(super) Transport);

impl GameHost for Loopback {
    fn host(&self, fixture: &ScheduledGame, bots: Vec<Box<dyn Bot>>) -> Result<Ended, ArenaError> {
        let hosted = runtime().and_then(|runtime| runtime.block_on(self.serve(fixture, bots)));
        hosted.map_err(|error| {
            ArenaError::Host(format!("game {} over {} failed: {error}", fixture.number, self.0))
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
        let room = RoomSettings {
            players: SeatCount::new(names.len()).context("no such table")?,
            turn_time: Duration::ZERO,
            ..RoomSettings::default()
        };
        let (rules, seed, seating) = (conditions.rules, conditions.seed, names.to_vec());
        let config = stackbout_server::Config {
            rules,
            room,
            seed,
            seating,
            matches: Some(1),
            record: record.clone(),
            ..Default::default()
        };
        let server = Background::start(Background::PRIVATE, config)?;

        // A bot that fails leaves, so only a watcher is sure to hear the result.
        let (address, mut players) = (Address::new(self.0, server.address), JoinSet::new());
        let watcher = (1..)
            .map(|number| format!("watcher-{number}"))
            .find(|name| names.iter().all(|it| it.as_str() != name));
        let mut watcher = Client::join(
            &address,
            Join { watch: true, ..Join::named(watcher.unwrap_or_default()) },
        )
        .await?;
        for (name, bot) in names.iter().zip(bots) {
            players.spawn(play(
                Client::join(&address, Join::named(name.as_str())).await?,
                bot,
                |_| {},
            ));
        }
        let games = loop {
            if let Incoming::Reply(Reply::Result(outcome)) = watcher.next().await? {
                break outcome.table.games().to_vec();
            }
        };
        watcher.leave().await;
        players
            .join_all()
            .await
            .into_iter()
            .filter(|it| !matches!(it, Err(ClientError::Bot(_))))
            .collect::<Result<(), _>>()?;
        server.stop()?;
        let recording = record
            .map(|folder| stackbout_record::find(&[folder]))
            .transpose()?
            .and_then(|mut found| found.files.pop());
        Ok(Ended { games, forfeits: Vec::new(), recording })
    }
}
