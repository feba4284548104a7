//! The bots that load a server. They use the ordinary client, and think on the network's thread.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use stackbout_bots::{Bot, Weights};
use stackbout_client::{Address, Client, Join, RoomEvent, Transport};
use stackbout_engine::Settings;
use stackbout_protocol::{ClientCodec, Encoding, Place, Reply, Turn};
use tokio::task::JoinSet;
use tokio::time::timeout_at;

use super::echo::Pattern;

/// One room of bots.
#[derive(Clone)]
pub(super) struct LoadClients {
    pub(super) server: SocketAddr,
    pub(super) room: String,
    pub(super) settings: Settings,
    /// One for each seat.
    pub(super) transports: Vec<Transport>,
    /// A moment at which the bots place, and the time between such moments. None for flat out.
    pub(super) schedule: Option<(Instant, Duration)>,
    pub(super) until: Until,
}

#[derive(Clone, Copy)]
pub(super) enum Until {
    Time(Instant),
    FirstResult,
}

/// What a room's bots saw.
#[derive(Default)]
pub(super) struct Log {
    pub(super) placements: u64,
    /// From a round's last placement to the arrival of each next turn.
    pub(super) waits: Vec<Duration>,
    /// Summed over a sample of the turns.
    bytes: Pattern,
    sampled: usize,
    /// The round in progress, by match and number, and the one before; with their last placements.
    rounds: [Option<((u64, u64), Instant)>; 2],
}

impl Log {
    pub(super) fn mean_bytes(&self) -> Pattern {
        let sampled = self.sampled.max(1);
        Pattern { place: self.bytes.place / sampled, turn: self.bytes.turn / sampled }
    }

    fn turn_arrived(&mut self, turn: &Turn) {
        let before = (turn.number, turn.table.round().wrapping_sub(1));
        let placed = self.rounds.iter().flatten().find(|(round, _)| *round == before);
        self.waits.extend(placed.map(|(_, at)| at.elapsed()));
    }

    fn placing(&mut self, turn: &Turn, place: &Place) {
        let round = (turn.number, turn.table.round());
        if self.rounds[0].is_none_or(|(current, _)| current != round) {
            self.rounds[1] = self.rounds[0];
        }
        self.rounds[0] = Some((round, Instant::now()));
        self.placements += 1;
        if self.placements % 101 == 1 {
            let (mut asked, mut answered) = (Vec::new(), Vec::new());
            Encoding::Bincode.put(&mut asked, &Reply::Turn(turn.clone()));
            ClientCodec::put(&mut answered, &place.clone().into());
            self.bytes.place += answered.len();
            self.bytes.turn += asked.len();
            self.sampled += 1;
        }
    }
}

impl LoadClients {
    /// Creates the room, fills it, and plays.
    pub(super) async fn run(self) -> anyhow::Result<Log> {
        let (log, mut bots) = (Arc::new(Mutex::new(Log::default())), JoinSet::new());
        let settings =
            Settings::from_iter([("players", self.transports.len())]).and(&self.settings);
        for (seat, transport) in self.transports.iter().enumerate() {
            let join = Join {
                room: Some(self.room.clone()),
                create: (seat == 0).then(|| settings.clone().into()),
                matches: matches!(self.until, Until::FirstResult).then_some(1),
                ..Join::named(format!("bot-{seat}"))
            };
            let client = Client::join(&Address::new(*transport, self.server), join).await?;
            bots.spawn(play(client, self.schedule, self.until, Arc::clone(&log)));
        }
        while let Some(played) = bots.join_next().await {
            played??;
        }
        Ok(std::mem::take(&mut *log.lock().unwrap_or_else(PoisonError::into_inner)))
    }
}

async fn play(
    mut client: Client,
    schedule: Option<(Instant, Duration)>,
    until: Until,
    log: Arc<Mutex<Log>>,
) -> anyhow::Result<()> {
    let log = || log.lock().unwrap_or_else(PoisonError::into_inner);
    let mut bot = Weights::DELLACHERIE;
    let matches = async {
        loop {
            match client.next_event().await? {
                RoomEvent::Turn(turn, info) => {
                    log().turn_arrived(&turn);
                    if let Some((first, period)) = schedule {
                        let periods = (first.elapsed().as_micros() / period.as_micros()) as u32 + 1;
                        tokio::time::sleep_until((first + period * periods).into()).await;
                    }
                    let view = turn.view(&info.rules).context("a turn without a piece")?;
                    let place = Place::new(turn.turn, bot.choose(&view)?);
                    log().placing(&turn, &place);
                    client.send(place);
                }
                RoomEvent::Finished(..) if matches!(until, Until::FirstResult) => return Ok(()),
                RoomEvent::Reconnecting => bail!("a bot lost its connection"),
                _ => {}
            }
        }
    };
    match until {
        Until::Time(time) => timeout_at(time.into(), matches).await.unwrap_or(Ok(()))?,
        Until::FirstResult => matches.await?,
    }
    client.leave().await;
    Ok(())
}
