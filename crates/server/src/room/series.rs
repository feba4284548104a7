//! From waiting, through the countdown, to a match and its result, and on to the next.

use std::time::{Duration, Instant};

use stackbout_engine::match_seed;
use stackbout_protocol::{Outcome, Reply};
use stackbout_record::Player;

use super::member::{Kind, Member, Role};
use super::{Phase, Room};
use crate::FinishedMatch;
use crate::hosted_match::{HostedMatch, Participant};
use crate::outbox::{Output, refusal};
use crate::shared::Shared;

/// The server's own bots think on its cores, so they never go flat out.
const HOUSE_BOT_TURN: Duration = Duration::from_millis(10);
/// A bot without a placement in this many matches in a row has hung, and would spoil the rest.
pub(crate) const MAX_IDLE_MATCHES: u8 = 2;

impl Room {
    pub(super) fn run_matches(&mut self, now: Instant, shared: &mut Shared) {
        // Twice at most, so that matches which end by themselves cannot keep the server here.
        for _ in 0..2 {
            if self.spec.pairing.is_some() {
                self.start_rated(now, |_| false, shared);
            } else if !self.is_playing() {
                self.prepare(now, shared);
            }
            let Phase::Playing(hosted) = &mut self.phase else { return };
            if hosted.advance(now, &mut shared.out) {
                self.board_updates.touch();
            }
            if !hosted.is_over() {
                return;
            }
            self.conclude(now, shared);
        }
    }

    pub(super) fn is_in_series(&self) -> bool {
        self.members.iter().any(|member| member.seat.is_some())
    }

    /// Who would play next, by index: those in the middle of a series, or else the players and then
    /// the server's bots.
    fn lineup(&self) -> Vec<usize> {
        let in_series = self.is_in_series();
        let plays =
            |member: &Member| if in_series { member.seat.is_some() } else { member.is_seated() };
        let mut lineup: Vec<_> =
            (0..self.members.len()).filter(|&i| plays(&self.members[i])).collect();
        lineup.sort_by_key(|&i| self.members[i].kind == Kind::FillerBot);
        lineup.truncate(self.spec.settings.players.get());
        // By name, so that a seed gives the same match whoever connected first.
        lineup.sort_by_key(|&i| &self.members[i].name);
        lineup
    }

    fn prepare(&mut self, now: Instant, shared: &mut Shared) {
        self.manage_seats(now, shared);
        let mut lineup = self.lineup();
        let seat_of =
            |member: &Member| shared.config.seating.iter().position(|it| *it == member.name);
        lineup.sort_by_key(|&i| seat_of(&self.members[i]).unwrap_or(usize::MAX));
        let players = || lineup.iter().map(|&i| &self.members[i]);
        let in_series = players().any(|member| member.seat.is_some());
        let full = lineup.len() == self.spec.settings.players.get() || self.begun || in_series;
        let all_ready = players().all(|member| member.ready && member.conn().is_some());
        let someone_waits =
            players().any(|member| member.is_player() && member.ready && member.conn().is_some());

        self.short_since = (!full && someone_waits).then(|| self.short_since.unwrap_or(now));
        self.stalled_since = (full && someone_waits).then(|| self.stalled_since.unwrap_or(now));
        let allowed = self.quota(shared).is_none_or(|(to_start, _)| *to_start > 0);
        if !(full && all_ready && someone_waits && allowed) {
            if matches!(self.phase, Phase::Countdown { .. }) {
                self.phase = Phase::Waiting;
                self.room_updates.touch();
            }
            return;
        }
        let until = match self.phase {
            Phase::Countdown { until } => until,
            _ => {
                let has_person = players().any(|member| member.kind == Kind::Person);
                let countdown =
                    if has_person { self.spec.settings.countdown } else { Duration::ZERO };
                self.room_updates.touch();
                self.rested_at.max(now + countdown)
            }
        };
        self.phase = Phase::Countdown { until };
        if until <= now {
            self.start(now, &lineup, shared);
        }
    }

    fn quota<'a>(&self, shared: &'a mut Shared) -> Option<&'a mut (u64, u64)> {
        if self.spec.open_to_all { shared.quota.as_mut() } else { None }
    }

    pub(super) fn fill_time(&self) -> Option<Instant> {
        self.spec.settings.fill.as_ref()?;
        Some(self.short_since? + self.spec.settings.fill_after)
    }

    pub(super) fn unseating_time(&self, shared: &Shared) -> Option<Instant> {
        shared.config.limits.idle_deadline(self.stalled_since?)
    }

    /// Frees the seats of people who keep others waiting, and adds or removes the server's bots.
    fn manage_seats(&mut self, now: Instant, shared: &mut Shared) {
        if self.unseating_time(shared).is_some_and(|time| time <= now) {
            self.stalled_since = None;
            let mut broke_series = false;
            for member in self.members.iter_mut().filter(|it| it.is_seated() && !it.ready) {
                let why =
                    "you kept the others waiting for the `idle_time`, and are now a spectator";
                shared.out.send(member.conn(), refusal!(Idle, "{why}"));
                member.unseat();
                broke_series |= member.seat.is_some();
                self.room_updates.touch();
            }
            if broke_series {
                self.break_series(shared);
            }
        }
        if self.fill_time().is_some_and(|time| time <= now)
            && let Some(bot) = self.spec.settings.fill.clone()
            && let Err(refusal) = self.fill(now, bot.as_str(), Kind::FillerBot, shared)
        {
            tracing::warn!("room {} stays unfilled: {refusal}", self.spec.name);
            self.short_since = Some(now + Duration::from_secs(5));
        }
        let has_players = self.members.iter().any(Member::is_player);
        let needed: Vec<_> =
            self.lineup().into_iter().map(|i| self.members[i].name.clone()).collect();
        self.remove_house_bots(now, shared, |bot| {
            !has_players || (bot.kind == Kind::FillerBot && !needed.contains(&bot.name))
        });
    }

    pub(super) fn start(&mut self, now: Instant, lineup: &[usize], shared: &mut Shared) {
        if !self.is_in_series() {
            for member in &mut self.members {
                member.wins = 0;
            }
        }
        let bot_turn = self.spec.settings.bot_turn();
        let participant = |(seat, &index): (usize, &usize)| {
            let member = &mut self.members[index];
            member.seat = Some(seat);
            let player = Player { name: member.name.clone(), person: member.kind == Kind::Person };
            let least_turn = match member.kind {
                Kind::Person => Duration::ZERO,
                Kind::Bot => bot_turn,
                Kind::RequestedBot | Kind::FillerBot => bot_turn.max(HOUSE_BOT_TURN),
            };
            let mut participant =
                Participant::new(player, member.conn(), member.next_turn, least_turn, &self.spec);
            participant.all_moves = member.options.all_moves;
            participant.token = (member.kind == Kind::Person).then(|| member.token.clone());
            participant
        };
        let participants = lineup.iter().enumerate().map(participant).collect();
        shared.matches_started += 1;
        if let Some((to_start, _)) = self.quota(shared) {
            *to_start -= 1;
        }
        let derived = self.seed.map(|seed| match_seed(seed, self.matches_played));
        let seed = derived.unwrap_or_else(|| shared.secret_seed());
        let Some(hosted) = HostedMatch::new(now, &self.spec, seed, participants, shared) else {
            return;
        };
        for member in self.members.iter().filter(|member| member.follows_match()) {
            shared.out.send(member.conn(), hosted.start_message(member.seat));
        }
        (self.phase, self.stalled_since) = (Phase::Playing(hosted.into()), None);
        self.room_updates.touch();
    }

    fn conclude(&mut self, now: Instant, shared: &mut Shared) {
        let Phase::Playing(mut hosted) = std::mem::replace(&mut self.phase, Phase::Waiting) else {
            return;
        };
        if let Some(pairing) = self.spec.pairing {
            return self.conclude_rated(pairing, hosted, shared);
        }
        let mut outcome = hosted.close(&mut shared.out);
        let first_to = self.spec.settings.first_to;
        self.scores.add(&outcome);
        let mut stayers = 0;
        for member in &mut self.members {
            let Some(seat) = member.seat else { continue };
            member.wins += outcome.wins[seat];
            outcome.wins[seat] = member.wins;
            // One number is skipped, since in free pace a client may have placed a turn ahead.
            member.next_turn = hosted.turn_number(seat) + 2;
            member.matches_left = member.matches_left.map(|left| left - 1);
            member.active_at = now;
            member.idle_matches = if hosted.was_idle(seat) { member.idle_matches + 1 } else { 0 };
            if member.matches_left == Some(0) {
                let grace = shared.config.limits.grace.max(Duration::from_secs(5));
                member.role = Role::Retired { until: now + grace };
            } else if member.idle_matches >= MAX_IDLE_MATCHES {
                member.role = Role::Retired { until: now };
            }
            stayers += usize::from(member.is_seated());
        }
        let decided = first_to == 1 || outcome.wins.iter().any(|wins| *wins >= first_to);
        outcome.series_over = decided || stayers < outcome.wins.len().max(2);
        let room = self.spec.name.clone();
        tracing::info!("match {} in room {room}: {}", outcome.number, summary(&outcome));

        for member in self.members.iter_mut().filter(|member| member.follows_match()) {
            shared.out.send(member.conn(), Reply::Result(outcome.clone()));
            member.last_result = Some(outcome.clone());
        }
        if outcome.series_over {
            self.end_series();
        }
        shared.out.0.push(Output::Finished(FinishedMatch { room, outcome, recording: None }));
        self.matches_played += 1;
        self.rested_at = now + self.spec.settings.rest;
        shared.matches_ended += 1;
        if let Some((_, to_end)) = self.quota(shared) {
            *to_end = to_end.saturating_sub(1);
        }
        self.room_updates.touch();
    }

    /// Ends a series that one of its players has left between two matches.
    pub(super) fn break_series(&mut self, shared: &mut Shared) {
        let stayers =
            || self.members.iter().filter(|member| member.seat.is_some() && member.is_seated());
        let scores: Vec<_> =
            stayers().map(|member| format!("{} ({} won)", member.name, member.wins)).collect();
        let news = format!("a player has left, which concedes the series to {}", scores.join(", "));
        tracing::info!("in room {} {news}", self.spec.name);
        for member in stayers() {
            shared.out.send(member.conn(), refusal!(Conceded, "{news}"));
        }
        self.end_series();
    }

    /// People are asked again before a rematch. Wins stay on show until then.
    pub(super) fn end_series(&mut self) {
        for member in &mut self.members {
            if member.seat.take().is_some() || !member.ready {
                member.ask_if_ready();
            }
        }
    }

    /// Closes the recording of a match that the server will not finish.
    pub(crate) fn abandon(&mut self, shared: &mut Shared) {
        if let Phase::Playing(hosted) = &mut self.phase {
            tracing::info!("match {} in room {} is abandoned", hosted.number, self.spec.name);
            hosted.close(&mut shared.out);
        }
    }
}

fn summary(Outcome { table, .. }: &Outcome) -> String {
    let standing = |seat: usize| {
        let finish = table.games()[seat].finish?;
        Some(format!("{}. {} {}", finish.place, table.seats()[seat].name, finish.ending.phrase()))
    };
    let standings: Vec<_> = table.ranking().into_iter().filter_map(standing).collect();
    format!("{} after {} rounds", standings.join(", "), table.round())
}
