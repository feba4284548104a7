//! A room: who is in it, and what they may ask for. `series` has its matches, `membership` its
//! joining and leaving, and `host` what its host may do.

mod chat;
mod host;
mod member;
mod membership;
mod rated;
mod scores;
mod series;

use std::sync::Arc;
use std::time::{Duration, Instant};

use stackbout_engine::Settings;
use stackbout_protocol::{self as protocol, Lobby, Refusal, Reply, Request, RoomInfo, Update};

use self::chat::ChatLimits;
pub(crate) use self::member::Member;
use self::member::{Kind, Role};
use self::rated::RatedResult;
pub(crate) use self::rated::Ticket;
use self::scores::Scores;
pub(crate) use self::series::MAX_IDLE_MATCHES;
use crate::hosted_match::HostedMatch;
use crate::outbox::{ConnectionId, Outbox, refusal};
use crate::rate::Throttle;
use crate::room_settings::{HostRights, RoomSettings, RoomSpec};
use crate::shared::Shared;

/// However fast others come, go and play, nobody is sent more than this.
const ROOM_INTERVAL: Duration = Duration::from_millis(100);
const UPDATE_INTERVAL: Duration = Duration::from_micros(16_667);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RoomId(pub(crate) u64);

impl RoomId {
    pub(crate) const MAIN: Self = Self(0);
}

pub(crate) struct Room {
    id: RoomId,
    pub(crate) spec: RoomSpec,
    /// Its matches' seeds derive from it. Without it, each has a secret one.
    seed: Option<u64>,
    /// In order of arrival.
    members: Vec<Member>,
    phase: Phase,
    matches_played: u64,
    rested_at: Instant,
    /// Whether the host has chosen to play with empty seats.
    begun: bool,
    /// Since when someone has waited for empty seats to fill.
    short_since: Option<Instant>,
    /// Since when someone has waited for a full room to be ready.
    stalled_since: Option<Instant>,
    has_had_host: bool,
    scores: Scores,
    rated_result: RatedResult,
    chat_limits: ChatLimits,
    room_updates: Throttle,
    board_updates: Throttle,
}

enum Phase {
    Waiting,
    Countdown { until: Instant },
    Playing(Box<HostedMatch>),
}

impl Room {
    pub(crate) fn new(now: Instant, id: RoomId, spec: RoomSpec, seed: Option<u64>) -> Self {
        Self {
            id,
            spec,
            seed,
            members: Vec::new(),
            phase: Phase::Waiting,
            matches_played: 0,
            rested_at: now,
            begun: false,
            short_since: None,
            stalled_since: None,
            has_had_host: false,
            scores: Scores::default(),
            rated_result: RatedResult::None,
            chat_limits: ChatLimits::new(now),
            room_updates: Throttle::new(now, ROOM_INTERVAL),
            board_updates: Throttle::new(now, UPDATE_INTERVAL),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.members.is_empty() && self.current_match().is_none()
    }

    /// Whether this is a created room that lasts only in case a lost connection comes back.
    pub(crate) fn is_vacated(&self) -> bool {
        let is_here = |it: &Member| !it.kind.is_house_bot() && it.expiry().is_none();
        !self.spec.open_to_all && !self.members.iter().any(is_here)
    }

    pub(crate) fn is_playing(&self) -> bool {
        self.current_match().is_some()
    }

    fn current_match(&self) -> Option<&HostedMatch> {
        match &self.phase {
            Phase::Playing(hosted) => Some(hosted),
            _ => None,
        }
    }

    fn find(&self, conn: ConnectionId) -> Option<usize> {
        self.members.iter().position(|member| member.conn() == Some(conn))
    }

    /// Acts on a member's message. Call [`Room::advance`] afterwards.
    pub(crate) fn handle(
        &mut self,
        now: Instant,
        conn: ConnectionId,
        request: &Request,
        shared: &mut Shared,
    ) -> Result<(), Refusal> {
        let refuse = |why: &str| Err(refusal!(NotAllowed, "{why}"));
        let Some(index) = self.find(conn) else { return refuse("you are no longer in the room") };
        let member = &mut self.members[index];
        match (request, &mut self.phase, member.seat) {
            (Request::Place(place), Phase::Playing(hosted), Some(seat)) => {
                return hosted.place(now, seat, place, &mut shared.out);
            }
            (Request::Place(place), ..) => {
                let turn = place.turn;
                return Err(refusal!(WrongTurn, "turn {turn} is not open; you are in no match"));
            }
            (Request::Pause { paused }, Phase::Playing(hosted), Some(seat))
                if self.spec.settings.pausable
                    && member.kind == Kind::Person
                    && hosted.is_in(seat) =>
            {
                hosted.set_paused(now, *paused);
            }
            (Request::Pause { .. }, ..) => {
                return refuse("only a person who is playing in a `pausable` room can pause");
            }
            (Request::Spectate | Request::TakeSeat, ..) if self.spec.pairing.is_some() => {
                return refuse("the ladder gives out the seats of a rated match");
            }
            (Request::Ready { .. }, ..) if !member.is_seated() => {
                return refuse("you are a spectator; take a seat first, or join again");
            }
            (Request::Ready { ready }, ..) => member.ready = *ready || member.kind != Kind::Person,
            (Request::Spectate, ..) => self.spectate(index, shared)?,
            (Request::TakeSeat, ..) => self.take_seat(now, index, shared)?,
            (Request::Chat { text }, ..) => return self.chat(now, index, text, shared),
            (Request::Fill { bot }, ..) => {
                self.require_host(index, HostRights::Start)?;
                self.fill(now, bot, Kind::RequestedBot, shared)?;
            }
            (Request::Begin, ..) => {
                self.require_host(index, HostRights::Start)?;
                self.begun = true;
                self.members[index].ready = true;
            }
            (Request::Configure { settings, password }, ..) => {
                self.require_host(index, HostRights::All)?;
                self.configure(now, settings, password.as_deref(), shared)?;
            }
            (Request::Kick { name }, ..) => {
                self.require_host(index, HostRights::All)?;
                self.kick(now, name, shared)?;
            }
            _ => return Ok(()),
        }
        self.room_updates.touch();
        Ok(())
    }

    /// Passes a player's falling piece on to those who asked for that.
    pub(crate) fn show_falling(
        &self,
        conn: ConnectionId,
        turn: u64,
        cells: &[[i64; 2]],
        out: &mut Outbox,
    ) {
        let seat = self.find(conn).and_then(|index| self.members[index].seat);
        let Some((hosted, seat)) = self.current_match().zip(seat) else { return };
        let Some(piece) = hosted.falling_piece(seat, turn, cells) else { return };
        for member in &self.members {
            if member.options.falling && member.follows_match() && member.seat != Some(seat) {
                out.send(member.conn(), Reply::Falling(piece));
            }
        }
    }

    /// Does whatever has become due, and tells the members.
    pub(crate) fn advance(&mut self, now: Instant, shared: &mut Shared) {
        self.expire(now, shared);
        if self.pause_end(shared).is_some_and(|end| end <= now)
            && let Phase::Playing(hosted) = &mut self.phase
        {
            hosted.set_paused(now, false);
            self.room_updates.touch();
        }
        self.run_matches(now, shared);
        self.appoint_host(now, &mut shared.out);
        if self.room_updates.fire(now) {
            let info = Arc::new(self.info(now));
            let mut lobby = None;
            for member in self.members.iter().filter(|member| !member.is_retired()) {
                if member.options.lobby {
                    let lobby = lobby.get_or_insert_with(|| Arc::new(self.lobby(shared)));
                    shared.out.send(member.conn(), Reply::Lobby(Arc::clone(lobby)));
                }
                shared.out.send(member.conn(), Reply::Room(Arc::clone(&info)));
            }
        }
        if self.board_updates.fire(now)
            && let Some(hosted) = self.current_match()
            && self.members.iter().any(Member::gets_updates)
        {
            let update = Update::new(hosted.number, hosted.table());
            for member in self.members.iter().filter(|member| member.gets_updates()) {
                shared.out.send(member.conn(), Reply::Update(update.clone()));
            }
        }
    }

    /// A pause keeps others waiting, so it lasts no longer than the `idle_time`.
    fn pause_end(&self, shared: &Shared) -> Option<Instant> {
        shared.config.limits.idle_deadline(self.current_match()?.paused_at?)
    }

    /// When [`Room::advance`] next has something to do.
    pub(crate) fn deadline(&self, shared: &Shared) -> Option<Instant> {
        let phase = match &self.phase {
            Phase::Waiting => self.fill_time().into_iter().chain(self.unseating_time(shared)).min(),
            Phase::Countdown { until } => Some(*until),
            Phase::Playing(hosted) => hosted.deadline().or(self.pause_end(shared)),
        };
        let timers = [phase, self.room_updates.deadline(), self.board_updates.deadline()];
        self.members.iter().map(Member::expiry).chain(timers).flatten().min()
    }

    fn info(&self, now: Instant) -> RoomInfo {
        let settings = Settings::of(&self.spec.settings, RoomSettings::SETTINGS).into();
        RoomInfo { rules: self.spec.rules.settings().into(), settings, ..self.listing(now) }
    }

    fn spectators(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|it| it.role == Role::Spectating && it.conn().is_some())
    }

    fn lobby(&self, shared: &Shared) -> Lobby {
        let spectators = self.spectators().take(Lobby::MAX_SPECTATORS);
        Lobby {
            host: self.host().map(|host| host.name.to_string()),
            configurable: self.spec.host_rights == HostRights::All,
            begun: self.begun,
            in_series: self.is_in_series(),
            spectators: spectators.map(|member| member.name.to_string()).collect(),
            scores: self.scores.ranked(),
            bots: shared.bot_names.clone(),
            chat: shared.config.limits.chat_rate > 0,
        }
    }

    /// The room as the list of all rooms shows it: with only the settings that are not defaults.
    pub(crate) fn listing(&self, now: Instant) -> RoomInfo {
        let describe = |member: &Member| protocol::Member {
            name: member.name.to_string(),
            person: member.kind == Kind::Person,
            house: member.kind.is_house_bot(),
            host: member.host.is_some(),
            ready: member.ready,
            away: member.conn().is_none(),
            wins: member.wins,
        };
        let seated = self.members.iter().filter(|member| member.is_seated());
        let defaults = RoomSettings::default();
        let settings = Settings::changed(&self.spec.settings, &defaults, RoomSettings::SETTINGS);
        RoomInfo {
            name: self.spec.name.to_string(),
            seats: self.spec.settings.players.get() as u32,
            locked: self.spec.password.is_some(),
            members: seated.map(describe).collect(),
            watchers: self.spectators().count() as u32,
            playing: self.is_playing(),
            paused: self.current_match().is_some_and(HostedMatch::is_paused),
            starts_in_ms: match self.phase {
                Phase::Countdown { until } => Some(until.duration_since(now).as_millis() as u64),
                _ => None,
            },
            rules: self.spec.rules.changes().into(),
            settings: settings.into(),
        }
    }
}
