//! A room for one rated match. Its players come from the queue and go back there, and its result
//! waits until the ladder has stored it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use stackbout_engine::Name;
use stackbout_protocol::{Join, JoinOptions, Outcome, Rated, Reply};

use super::member::{Kind, Member, Presence};
use super::{Phase, Room};
use crate::hosted_match::HostedMatch;
use crate::ladder_link::{LadderEvent, PairingId};
use crate::outbox::{ConnectionId, Output, refusal};
use crate::shared::Shared;

/// What a rated player takes along from match to match.
#[derive(Clone, Debug)]
pub(crate) struct Ticket {
    /// With the account's name, and the matches that are left.
    pub(crate) join: Join,
    pub(crate) options: JoinOptions,
    pub(crate) next_turn: u64,
    pub(crate) idle_matches: u8,
}

#[derive(Debug, Default)]
pub(super) enum RatedResult {
    #[default]
    None,
    Unstored(Outcome),
    Announced,
}

impl Room {
    /// Seats the players in this order, and starts the countdown. Nobody is asked to be ready.
    pub(crate) fn seat_rated(
        &mut self,
        now: Instant,
        players: Vec<(ConnectionId, Ticket)>,
        shared: &mut Shared,
    ) {
        let has_person = players.iter().any(|(_, ticket)| ticket.join.person);
        for (conn, ticket) in players {
            let kind = if ticket.join.person { Kind::Person } else { Kind::Bot };
            let (name, token) = (Name::lossy(&ticket.join.name), shared.token(self.id.0));
            self.members.push(Member {
                ready: true,
                options: ticket.options.clone(),
                next_turn: ticket.next_turn,
                ticket: Some(ticket.into()),
                ..Member::new(now, name, token, kind, Presence::Here(conn))
            });
            self.welcome(now, self.members.len() - 1, shared);
        }
        let countdown = if has_person { self.spec.settings.countdown } else { Duration::ZERO };
        self.phase = Phase::Countdown { until: now + countdown };
    }

    /// Starts the match when the countdown is over, or when a player is about to go, since leaving
    /// is a loss even then.
    pub(super) fn start_rated(
        &mut self,
        now: Instant,
        goes: impl Fn(&Member) -> bool,
        shared: &mut Shared,
    ) {
        if let Phase::Countdown { until } = self.phase
            && (until <= now || self.members.iter().any(|it| it.is_seated() && goes(it)))
        {
            let lineup: Vec<_> = (0..self.spec.settings.players.get()).collect();
            self.start(now, &lineup, shared);
        }
    }

    pub(super) fn conclude_rated(
        &mut self,
        pairing: PairingId,
        mut hosted: Box<HostedMatch>,
        shared: &mut Shared,
    ) {
        for member in &mut self.members {
            let (Some(seat), Some(ticket)) = (member.seat, &mut member.ticket) else { continue };
            // One number is skipped, since in free pace a client may have placed a turn ahead.
            ticket.next_turn = hosted.turn_number(seat) + 2;
            ticket.join.matches = ticket.join.matches.map(|left| left.saturating_sub(1));
            ticket.idle_matches = if hosted.was_idle(seat) { ticket.idle_matches + 1 } else { 0 };
        }
        let recording = hosted.take_recording();
        let outcome = hosted.close(&mut shared.out);
        self.rated_result = RatedResult::Unstored(outcome.clone());
        shared.out.0.push(Output::Ladder(LadderEvent::Finished { pairing, outcome, recording }));
    }

    /// Tells everyone the result, which is now stored.
    pub(crate) fn announce_rated(&mut self, now: Instant, rated: Rated, shared: &mut Shared) {
        let RatedResult::Unstored(mut outcome) =
            std::mem::replace(&mut self.rated_result, RatedResult::Announced)
        else {
            return;
        };
        outcome.rated = Some(rated.into());
        for member in &mut self.members {
            shared.out.send(member.conn(), Reply::Result(outcome.clone()));
            member.last_result = Some(outcome.clone());
            member.ready = member.kind != Kind::Person;
        }
        // The players leave before the room's next regular update, which would ask them to be ready.
        let info = Arc::new(self.info(now));
        for member in &self.members {
            shared.out.send(member.conn(), Reply::Room(Arc::clone(&info)));
        }
    }

    /// Once the result is told, dismisses the spectators and gives up the players. One who is away
    /// stays for the grace period, to get the result on their return.
    pub(crate) fn take_finished_players(
        &mut self,
        shared: &mut Shared,
    ) -> Vec<(ConnectionId, Ticket)> {
        let mut players = Vec::new();
        if matches!(self.rated_result, RatedResult::Announced) {
            for member in self.members.extract_if(.., |member| member.conn().is_some()) {
                match (member.conn(), member.ticket) {
                    (Some(conn), Some(ticket)) => players.push((conn, *ticket)),
                    (conn, _) => shared.out.dismiss(conn, refusal!(Shutdown, "the match is over")),
                }
            }
        }
        players
    }

    /// The token of the seat that an account has in a rated match which is still to be decided.
    pub(crate) fn rated_seat_of(&self, name: &Name) -> Option<String> {
        let is_in = |member: &Member| match (&self.phase, member.seat) {
            (Phase::Playing(hosted), Some(seat)) => hosted.is_in(seat),
            (phase, _) => matches!(phase, Phase::Countdown { .. }),
        };
        let has_seat = |it: &&Member| it.ticket.is_some() && it.name == *name && is_in(it);
        self.members.iter().find(has_seat).map(|member| member.token.clone())
    }

    /// Lets a new client have a rated seat on its own terms.
    pub(crate) fn replace_ticket(&mut self, token: &str, ticket: Ticket) {
        if let Some(member) = self.members.iter_mut().find(|member| member.token == token) {
            member.options = ticket.options.clone();
            member.ticket = Some(ticket.into());
        }
    }
}
