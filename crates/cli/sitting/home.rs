//! Matches on a server of the person's own, which they and the bots join as they would any other.

use std::time::Duration;

use stackbout_client::{Client, Join, Transport};
use stackbout_engine::{Pace, Rules, SeatCount, Settings};
use stackbout_server::{Limits, RoomSettings};
use stackbout_tui::PlayOptions;

use super::{Played, Sitting};
use crate::hosting::Background;
use crate::house::house;
use crate::roster::NamedBot;
use crate::seed::seed;
use crate::wrong_use;

pub(crate) struct HomeMatch {
    pub(crate) rules: Rules,
    pub(crate) bots: Vec<NamedBot>,
    pub(crate) room: RoomSettings,
    pub(crate) seed: Option<u64>,
    /// Where others may join, if they may.
    pub(crate) listen: Option<String>,
    pub(crate) options: PlayOptions,
}

impl HomeMatch {
    /// A private match without clocks, unless `room` says otherwise.
    pub(crate) fn new(rules: Rules, bots: Vec<NamedBot>, room: &Settings) -> anyhow::Result<Self> {
        let players = SeatCount::new(bots.len() + 1)
            .ok_or_else(|| wrong_use("a match has room for seven --vs bots"))?;
        bots.iter().try_for_each(|bot| bot.require_suited(rules))?;
        // An uncapped bot would finish a free-paced match before a person had placed a piece.
        let speed = if rules.pace == Pace::Free { "1" } else { "0" };
        let at_home =
            [("turn_time", "0"), ("countdown", "0"), ("pausable", "true"), ("bot_speed", speed)];
        let room = Settings::from_iter(at_home)
            .and(room)
            .apply(RoomSettings::default(), RoomSettings::SETTINGS)
            .map_err(wrong_use)?;
        let options = PlayOptions { ready_at_once: true, ..PlayOptions::default() };
        Ok(Self {
            rules,
            bots,
            room: RoomSettings { players, ..room },
            seed: None,
            listen: None,
            options,
        })
    }
}

impl Sitting {
    pub(crate) async fn host(&mut self, home: HomeMatch) -> anyhow::Result<Played> {
        let launched = home.bots.iter().map(NamedBot::launch).collect::<Result<Vec<_>, _>>()?;
        let limits = Limits::default();
        let hosting = stackbout_server::Config {
            rules: home.rules,
            room: home.room,
            limits: Limits {
                idle_time: if home.listen.is_some() { limits.idle_time } else { Duration::ZERO },
                // Games in another room would be recorded among the person's own.
                rooms: 1,
                ..limits
            },
            seed: seed(home.seed)?,
            matches: home.options.blind.then_some(1),
            record: Some(self.games.clone()),
            seating: Vec::new(),
            house: house(),
        };
        let server =
            Background::start(home.listen.as_deref().unwrap_or(Background::PRIVATE), hosting)?;
        let address = server.over(Transport::Tcp);
        // First, so that a bot of the same name is the one that gets a number.
        let person =
            Client::join(&address, Join { person: true, ..Join::named(self.name.as_str()) })
                .await?;
        let mut opponents = Vec::new();
        for (bot, player) in home.bots.iter().zip(launched) {
            let client = Client::join(&address, Join::named(bot.name.as_str())).await?;
            opponents.push(tokio::spawn(stackbout_client::play(client, player, |_| {})));
        }

        let summary = self.console.play(person, home.options, &mut |_| {}).await;
        // On another thread, since the server waits for the bots on this one to hang up.
        let stopped = tokio::task::spawn_blocking(|| server.stop()).await?;
        let mut warnings = Vec::new();
        for (bot, opponent) in
            home.bots.iter().zip(opponents).filter(|(_, opponent)| opponent.is_finished())
        {
            warnings.extend(opponent.await?.err().map(|error| format!("{}: {error}", bot.label)));
        }
        let summary = summary?;
        Ok(Played {
            outcomes: summary.outcomes,
            recorded: true,
            warnings,
            error: summary.error.map(Into::into).or(stopped.err()),
        })
    }
}
