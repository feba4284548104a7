use std::time::Instant;

use stackbout_engine::Name;
use stackbout_protocol::Outcome;

use crate::outbox::ConnectionId;

/// Someone in a room. It outlives a connection by the grace period.
#[derive(Debug)]
pub(crate) struct Member {
    pub(crate) name: Name,
    pub(crate) token: String,
    pub(crate) kind: Kind,
    pub(crate) role: Role,
    pub(crate) presence: Presence,
    pub(crate) ready: bool,
    /// Whether its turns list every legal placement.
    pub(crate) all_moves: bool,
    /// When it joined, or last finished a match.
    pub(crate) active_at: Instant,
    /// Matches in a row in which it made no placement.
    pub(crate) idle_matches: u8,
    /// Its seat in the series in progress.
    pub(crate) seat: Option<usize>,
    pub(crate) wins: u32,
    pub(crate) matches_left: Option<u64>,
    pub(crate) next_turn: u64,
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
            all_moves: false,
            active_at: now,
            idle_matches: 0,
            seat: None,
            wins: 0,
            matches_left: None,
            next_turn: 0,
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

    /// When it is removed, unless something happens first.
    pub(crate) fn expiry(&self) -> Option<Instant> {
        match (self.presence, self.role) {
            (Presence::Away { until }, _) | (_, Role::Retired { until }) => Some(until),
            _ => None,
        }
    }
}
