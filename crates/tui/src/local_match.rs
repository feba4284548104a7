//! Matches on a server of the person's own, which they and the bots join as they would any other.

use std::any::Any;
use std::time::Duration;

use stackbout_client::{Client, Join};
use stackbout_engine::{Pace, Rules, SeatCount, Settings};
use stackbout_registry::{NamedBot, built_in_spawner, wrong_use};
use stackbout_server::{Background, FinishedMatch, Limits, RoomSettings};
use tokio::sync::mpsc::UnboundedSender;

use crate::finished_games::FinishedGames;
use crate::play::{Server, join_options};
use crate::room_screen::{PlayOptions, Restart, Summary};
use crate::session::Session;

pub struct LocalMatch {
    pub(crate) rules: Rules,
    pub(crate) bots: Vec<NamedBot>,
    pub(crate) room: RoomSettings,
    /// Without one, it is chosen at random.
    pub seed: Option<u64>,
    /// Without one, nobody else can join.
    pub(crate) listen: Option<Listen>,
    pub(crate) options: PlayOptions,
}

/// Where others may join.
pub(crate) struct Listen {
    /// The interface and the port, which may be 0.
    pub(crate) address: String,
    /// What the others call this machine.
    pub(crate) machine: String,
    pub(crate) serve_site: ServeSite,
}

/// Lets browsers into a hosted room. It gives the site's port, and what serves until it is dropped.
pub type ServeSite = fn(&Background, Limits) -> anyhow::Result<(u16, Box<dyn Any>)>;

impl LocalMatch {
    /// A private match without clocks, unless `room` says otherwise.
    pub fn new(rules: Rules, bots: Vec<NamedBot>, room: &Settings) -> anyhow::Result<Self> {
        let players = SeatCount::new(bots.len() + 1)
            .ok_or_else(|| wrong_use("a match has room for seven --vs bots"))?;
        bots.iter().try_for_each(|bot| bot.require_suited(rules))?;
        // An uncapped bot would finish a free-paced match before a person had placed a piece.
        let is_capped = rules.pace == Pace::Free && !bots.iter().all(NamedBot::has_pace);
        let speed = if is_capped { "1" } else { "0" };
        let defaults =
            [("turn_time", "0"), ("countdown", "0"), ("pausable", "true"), ("bot_speed", speed)];
        let room = Settings::from_iter(defaults)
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

impl Session {
    /// Plays until the person leaves. Each restart has a fresh server and fresh bots.
    pub async fn host(&mut self, mut local: LocalMatch) -> anyhow::Result<Summary> {
        local.options.restartable = local.listen.is_none() && !local.options.blind;
        let (countdown, mut outcomes, mut is_recorded) = (local.room.countdown, Vec::new(), false);
        loop {
            let (announce, mut finished) = FinishedGames::new();
            let mut summary = self.host_once(&local, announce, &mut finished).await?;
            outcomes.append(&mut summary.outcomes);
            let (runs, kept) = finished.close();
            is_recorded |= kept;
            let goes_on = summary.error.is_none() && summary.warnings.is_empty();
            let (Some(restart), true) = (summary.restart, goes_on) else {
                return Ok(Summary { outcomes, recorded: is_recorded, ..summary });
            };
            if let Some(to_beat) = &mut local.options.to_beat {
                to_beat.add(&runs);
            }
            local.options.is_restart = restart == Restart::AtOnce;
            local.room.countdown =
                if local.options.is_restart { Duration::ZERO } else { countdown };
        }
    }

    async fn host_once(
        &mut self,
        local: &LocalMatch,
        announce: UnboundedSender<FinishedMatch>,
        finished: &mut FinishedGames,
    ) -> anyhow::Result<Summary> {
        let launched = local.bots.iter().map(NamedBot::launch).collect::<Result<Vec<_>, _>>()?;
        let limits = Limits::default();
        let hosting = stackbout_server::Config {
            rules: local.rules,
            room: local.room.clone(),
            limits: Limits {
                idle_time: if local.listen.is_some() { limits.idle_time } else { Duration::ZERO },
                // Games in another room would be recorded among the person's own.
                rooms: 1,
                ..limits
            },
            seed: local.seed,
            matches: local.options.blind.then_some(1),
            record: Some(self.games.clone()),
            main_has_host: local.listen.is_some(),
            finished: Some(announce),
            spawner: built_in_spawner(),
            ..Default::default()
        };
        let listen = local.listen.as_ref().map_or(Background::PRIVATE, |it| &it.address);
        let limits = hosting.limits;
        let server = Background::start(listen, hosting)?;
        let site = local.listen.as_ref().map(|it| (it.serve_site)(&server, limits)).transpose()?;
        let mut options = local.options.clone();
        if let Some((Listen { machine, .. }, (site_port, _))) =
            local.listen.as_ref().zip(site.as_ref())
        {
            let port = server.address.port();
            options.note = Some(format!(
                "Others join at {machine}:{port}\nor in a browser: http://{machine}:{site_port}"
            ));
            options.runs_server = true;
        }
        let address = server.handle.address(None);
        // First, so that a bot of the same name is the one that gets a number.
        let join = Join { person: true, ..Join::named(self.name.as_str()) };
        let person = Client::join_with(&address, join, join_options()).await?;
        let mut opponents = Vec::new();
        for (bot, player) in local.bots.iter().zip(launched) {
            let client = Client::join(&address, Join::named(bot.name.as_str())).await?;
            opponents.push(tokio::spawn(stackbout_client::play(client, player, |_| {})));
        }

        let summary = self.play(person, options, Server::Local(finished)).await;
        // On another thread, since the server waits for the bots on this one to hang up.
        let stopped = tokio::task::spawn_blocking(|| server.stop()).await?;
        let mut warnings = Vec::new();
        for (bot, opponent) in
            local.bots.iter().zip(opponents).filter(|(_, opponent)| opponent.is_finished())
        {
            warnings.extend(opponent.await?.err().map(|error| format!("{}: {error}", bot.label)));
        }
        let summary = summary?;
        let error = summary.error.or(stopped.err().map(Into::into));
        Ok(Summary { warnings, error, ..summary })
    }
}
