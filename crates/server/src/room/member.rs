use std::time::Instant;

use stackbout_engine::Name;
use stackbout_protocol::{JoinOptions, Outcome};

use super::Ticket;
use crate::outbox::ConnectionId;
use crate::rate::RateLimiter;

/// Someone in a room. It outlives a connection by the grace period.
#[derive(Debug)]
pub(crate) struct Member {
    pub(crate) name: Name,
    pub(crate) token: String,
    pub(crate) kind: Kind,
    pub(crate) role: Role,
    pub(crate) presence: Presence,
    pub(crate) ready: bool,
    /// Those of the `join` that brought it in.
    pub(crate) options: JoinOptions,
    pub(crate) host: Option<Hosting>,
    pub(crate) chat_rate: RateLimiter,
    /// When it joined, or last finished a match.
    pub(crate) active_at: Instant,
    /// Matches in a row in which it made no placement.
    pub(crate) idle_matches: u8,
    /// Its seat in the series in progress.
    pub(crate) seat: Option<usize>,
    pub(crate) wins: u32,
    pub(crate) matches_left: Option<u64>,
    pub(crate) next_turn: u64,
    /// What a rated player goes back to the queue with.
    pub(crate) ticket: Option<Box<Ticket>>,
    /// Repeated on its return, in case it was lost with the connection.
    pub(crate) last_result: Option<Outcome>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Person,
    Bot,
    /// One of the server's bots, which the host asked for.
    RequestedBot,
    /// One of the server's bots, which gives way to a newcomer between series.
    FillerBot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Seated,
    Spectating,
    /// It has played the matches that it asked for, or its seat has gone to a newcomer. It stays
    /// only so that it can still get its last result.
    Retired {
        until: Instant,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Here(ConnectionId),
    Away { until: Instant },
}

/// How a member came to be the host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hosting {
    /// It was the room's first player.
    First,
    Inherited,
}

impl Kind {
    pub(crate) fn is_house_bot(self) -> bool {
        matches!(self, Self::RequestedBot | Self::FillerBot)
    }
}

impl Member {
    pub(crate) fn new(
        now: Instant,
        name: Name,
        token: String,
        kind: Kind,
        presence: Presence,
    ) -> Self {
        Self {
            name,
            token,
            kind,
            role: Role::Seated,
            presence,
            ready: kind != Kind::Person,
            options: JoinOptions::default(),
            host: None,
            chat_rate: RateLimiter { clear_at: now },
            active_at: now,
            idle_matches: 0,
            seat: None,
            wins: 0,
            matches_left: None,
            next_turn: 0,
            ticket: None,
            last_result: None,
        }
    }

    pub(crate) fn conn(&self) -> Option<ConnectionId> {
        match self.presence {
            Presence::Here(conn) => Some(conn),
            Presence::Away { .. } => None,
        }
    }

    pub(crate) fn is_seated(&self) -> bool {
        self.role == Role::Seated
    }

    pub(crate) fn is_retired(&self) -> bool {
        matches!(self.role, Role::Retired { .. })
    }

    /// Whether it is seated and not one of the server's bots.
    pub(crate) fn is_player(&self) -> bool {
        self.is_seated() && !self.kind.is_house_bot()
    }

    /// Whether it is shown the boards as they change.
    pub(crate) fn gets_updates(&self) -> bool {
        self.role == Role::Spectating || (self.is_seated() && self.kind == Kind::Person)
    }

    /// Whether it is told of the current match.
    pub(crate) fn follows_match(&self) -> bool {
        self.seat.is_some() || self.gets_updates()
    }

    /// A person must say again that they are ready. The first release's terminal offers no key for
    /// that until a result has ended its series, so there the answer is taken as given.
    pub(crate) fn ask_if_ready(&mut self) {
        let is_mid_series = self.last_result.as_ref().is_some_and(|it| !it.series_over);
        let cannot_answer = self.options.rules_revision == Some(1) && is_mid_series;
        self.ready = self.kind != Kind::Person || cannot_answer;
    }

    /// Takes the seat, and the host's role, from someone who is not attending to the room.
    pub(crate) fn unseat(&mut self) {
        self.role = self.expiry().map_or(Role::Spectating, |until| Role::Retired { until });
        self.host = None;
    }

    /// When it is removed, unless something happens first.
    pub(crate) fn expiry(&self) -> Option<Instant> {
        match (self.presence, self.role) {
            (Presence::Away { until }, _) | (_, Role::Retired { until }) => Some(until),
            _ => None,
        }
    }
}
