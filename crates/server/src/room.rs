//! A room: who is in it, and what they may ask for. `series` has its matches, and `door` its
//! comings and goings.

mod door;
mod member;
mod series;

use std::sync::Arc;
use std::time::{Duration, Instant};

use stackbout_engine::{Name, Rules, Settings};
use stackbout_protocol::{self as protocol, Code, Refusal, Reply, Request, RoomInfo, Update};

use self::member::{Kind, Member, Role};
use crate::RoomSettings;
use crate::bout::Bout;
use crate::hub::Shared;
use crate::outbox::Conn;
use crate::pacing::Throttle;

/// However fast others come, go and play, nobody is sent more than this.
const ROOM_INTERVAL: Duration = Duration::from_millis(100);
const UPDATE_INTERVAL: Duration = Duration::from_micros(16_667);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RoomId(pub(crate) u64);

impl RoomId {
    pub(crate) const MAIN: Self = Self(0);
}

/// What a room is opened with.
pub(crate) struct Charter {
    pub(crate) name: Name,
    pub(crate) password: Option<String>,
    pub(crate) rules: Rules,
    pub(crate) settings: RoomSettings,
    /// Whether quick joins may be sent here.
    pub(crate) open_to_all: bool,
}

pub(crate) struct Room {
    id: RoomId,
    pub(crate) charter: Charter,
    seed: u64,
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
    room_news: Throttle,
    board_news: Throttle,
}

enum Phase {
    Waiting,
    Countdown { until: Instant },
    Playing(Box<Bout>),
}

impl Room {
    pub(crate) fn new(now: Instant, id: RoomId, charter: Charter, seed: u64) -> Self {
        Self {
            id,
            charter,
            seed,
            members: Vec::new(),
            phase: Phase::Waiting,
            matches_played: 0,
            rested_at: now,
            begun: false,
            short_since: None,
            stalled_since: None,
            room_news: Throttle::new(now, ROOM_INTERVAL),
            board_news: Throttle::new(now, UPDATE_INTERVAL),
        }
    }

    pub(crate) fn is_deserted(&self) -> bool {
        self.members.is_empty() && self.bout().is_none()
    }

    fn bout(&self) -> Option<&Bout> {
        match &self.phase {
            Phase::Playing(bout) => Some(bout),
            _ => None,
        }
    }

    fn find(&self, conn: Conn) -> Option<usize> {
        self.members.iter().position(|member| member.conn() == Some(conn))
    }

    /// The guest who has been seated longest. The main room belongs to the organiser alone.
    fn host(&self) -> Option<usize> {
        self.members.iter().position(Member::is_guest).filter(|_| self.id != RoomId::MAIN)
    }

    /// Acts on a member's message. Call [`Room::settle`] afterwards.
    pub(crate) fn handle(
        &mut self,
        now: Instant,
        conn: Conn,
        request: &Request,
        shared: &mut Shared,
    ) -> Result<(), Refusal> {
        let refuse = |why: &str| Err(Refusal::new(Code::NotAllowed, why));
        let Some(index) = self.find(conn) else { return refuse("you are no longer in the room") };
        let is_host = self.host() == Some(index);
        let member = &mut self.members[index];
        match (request, &mut self.phase, member.seat) {
            (Request::Place(place), Phase::Playing(bout), Some(seat)) => {
                return bout.place(now, seat, place, &mut shared.out);
            }
            (Request::Place(place), ..) => {
                return Err(Refusal::new(
                    Code::WrongTurn,
                    format!("turn {} is not open; you are in no match", place.turn),
                ));
            }
            (Request::Pause { paused }, Phase::Playing(bout), Some(seat))
                if self.charter.settings.pausable
                    && member.kind == Kind::Person
                    && bout.is_in(seat) =>
            {
                bout.set_paused(now, *paused);
            }
            (Request::Pause { .. }, ..) => {
                return refuse("only a person who is playing in a `pausable` room can pause");
            }
            (Request::Ready { .. }, ..) if !member.is_seated() => {
                return refuse("you have no seat; join again to get one");
            }
            (Request::Ready { ready }, ..) => member.ready = *ready || member.kind != Kind::Person,
            (Request::Fill { .. } | Request::Begin, ..) if !is_host => {
                return refuse(
                    "only a room's host can do that, and the main room has none; create a room",
                );
            }
            (Request::Fill { bot }, ..) => self.fill(now, bot, Kind::Invited, shared)?,
            (Request::Begin, ..) => (self.begun, member.ready) = (true, true),
            _ => return Ok(()),
        }
        self.room_news.touch();
        Ok(())
    }

    /// Does whatever has become due, and tells the members.
    pub(crate) fn settle(&mut self, now: Instant, shared: &mut Shared) {
        self.expire(now, shared);
        if self.pause_end(shared).is_some_and(|end| end <= now)
            && let Phase::Playing(bout) = &mut self.phase
        {
            bout.set_paused(now, false);
            self.room_news.touch();
        }
        self.run_matches(now, shared);
        if self.room_news.fire(now) {
            let info = Arc::new(self.info(now));
            for member in
                self.members.iter().filter(|member| !matches!(member.role, Role::Retired { .. }))
            {
                shared.out.send(member.conn(), Reply::Room(Arc::clone(&info)));
            }
        }
        if self.board_news.fire(now)
            && let Some(bout) = self.bout()
            && self.members.iter().any(Member::looks_on)
        {
            let update = Update::new(bout.number, bout.table());
            for member in self.members.iter().filter(|member| member.looks_on()) {
                shared.out.send(member.conn(), Reply::Update(update.clone()));
            }
        }
    }

    /// A pause keeps others waiting, so it lasts no longer than the `idle_time`.
    fn pause_end(&self, shared: &Shared) -> Option<Instant> {
        let idle_time = Some(shared.limits.idle_time).filter(|time| !time.is_zero());
        Some(self.bout()?.paused_at()? + idle_time?)
    }

    /// When [`Room::settle`] next has something to do.
    pub(crate) fn deadline(&self, shared: &Shared) -> Option<Instant> {
        let phase = match &self.phase {
            Phase::Waiting => {
                [self.fill_time(), self.unseating_time(shared)].into_iter().flatten().min()
            }
            Phase::Countdown { until } => Some(*until),
            Phase::Playing(bout) => bout.deadline().or(self.pause_end(shared)),
        };
        let expiries = self.members.iter().map(Member::expiry);
        expiries
            .chain([phase, self.room_news.deadline(), self.board_news.deadline()])
            .flatten()
            .min()
    }

    fn info(&self, now: Instant) -> RoomInfo {
        let settings = Settings::of(&self.charter.settings, RoomSettings::SETTINGS);
        RoomInfo {
            rules: self.charter.rules.settings().into(),
            settings: settings.into(),
            ..self.listing(now)
        }
    }

    /// The room as the list of all rooms shows it: with only the settings that are not defaults.
    pub(crate) fn listing(&self, now: Instant) -> RoomInfo {
        let host = self.host();
        let describe = |(index, member): (usize, &Member)| protocol::Member {
            name: member.name.to_string(),
            person: member.kind == Kind::Person,
            house: member.kind.is_house(),
            host: host == Some(index),
            ready: member.ready,
            away: member.conn().is_none(),
            wins: member.wins,
        };
        let settings = Settings::changed(
            &self.charter.settings,
            &RoomSettings::default(),
            RoomSettings::SETTINGS,
        );
        RoomInfo {
            name: self.charter.name.to_string(),
            seats: self.charter.settings.players.get() as u32,
            locked: self.charter.password.is_some(),
            members: self
                .members
                .iter()
                .enumerate()
                .filter(|it| it.1.is_seated())
                .map(describe)
                .collect(),
            watchers: self
                .members
                .iter()
                .filter(|it| it.role == Role::Watching && it.conn().is_some())
                .count() as u32,
            playing: self.bout().is_some(),
            paused: self.bout().is_some_and(Bout::is_paused),
            starts_in_ms: match self.phase {
                Phase::Countdown { until } => Some(until.duration_since(now).as_millis() as u64),
                _ => None,
            },
            rules: self.charter.rules.changes().into(),
            settings: settings.into(),
        }
    }
}
