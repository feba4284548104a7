//! From waiting, through the countdown, to a match and its result, and on to the next.

use std::time::{Duration, Instant};

use stackbout_engine::match_seed;
use stackbout_protocol::{Code, Outcome, Refusal, Reply};
use stackbout_record::Player;

use super::member::{Kind, Member, Role};
use super::{Phase, Room};
use crate::bout::{Billing, Bout, Entrant};
use crate::hub::Shared;

/// The server's own bots think on its cores, so they never go flat out.
const HOUSE_TURN: Duration = Duration::from_millis(10);
/// A bot that sleeps through this many matches in a row has hung, and would spoil all that follow.
const NAPS: u8 = 2;

impl Room {
    pub(super) fn run_matches(&mut self, now: Instant, shared: &mut Shared) {
        // Twice at most, so that matches which end by themselves cannot keep the server here.
        for _ in 0..2 {
            if !self.is_playing() {
                self.prepare(now, shared);
            }
            let Phase::Playing(bout) = &mut self.phase else { return };
            if bout.advance(now, &mut shared.out) {
                self.board_news.touch();
            }
            if !bout.is_over() {
                return;
            }
            let outcome = bout.close(&mut shared.out);
            self.conclude(now, outcome, shared);
        }
    }

    /// Who would play next, by index: those in the middle of a series, or else the guests and then
    /// the server's bots.
    fn lineup(&self) -> Vec<usize> {
        let in_series = self.members.iter().any(|member| member.seat.is_some());
        let plays =
            |member: &Member| if in_series { member.seat.is_some() } else { member.is_seated() };
        let mut lineup: Vec<_> =
            (0..self.members.len()).filter(|&i| plays(&self.members[i])).collect();
        lineup.sort_by_key(|&i| self.members[i].kind == Kind::StandIn);
        lineup.truncate(self.charter.settings.players.get());
        // By name, so that a seed gives the same match whoever connected first.
        lineup.sort_by_key(|&i| &self.members[i].name);
        lineup
    }

    fn prepare(&mut self, now: Instant, shared: &mut Shared) {
        self.manage_seats(now, shared);
        let mut lineup = self.lineup();
        lineup.sort_by_key(|&i| {
            shared
                .seating
                .iter()
                .position(|name| *name == self.members[i].name)
                .unwrap_or(usize::MAX)
        });
        let players = || lineup.iter().map(|&i| &self.members[i]);
        let in_series = players().any(|member| member.seat.is_some());
        let full = lineup.len() == self.charter.settings.players.get() || self.begun || in_series;
        let all_ready = players().all(|member| member.ready && member.conn().is_some());
        let someone_waits =
            players().any(|member| member.is_guest() && member.ready && member.conn().is_some());

        self.short_since = (!full && someone_waits).then(|| self.short_since.unwrap_or(now));
        self.stalled_since = (full && someone_waits).then(|| self.stalled_since.unwrap_or(now));
        let allowed = self.quota(shared).is_none_or(|(to_start, _)| *to_start > 0);
        if !(full && all_ready && someone_waits && allowed) {
            if matches!(self.phase, Phase::Countdown { .. }) {
                self.phase = Phase::Waiting;
                self.room_news.touch();
            }
            return;
        }
        let until = match self.phase {
            Phase::Countdown { until } => until,
            _ => {
                let has_person = players().any(|member| member.kind == Kind::Person);
                self.room_news.touch();
                self.rested_at.max(
                    now + if has_person { self.charter.settings.countdown } else { Duration::ZERO },
                )
            }
        };
        self.phase = Phase::Countdown { until };
        if until <= now {
            self.start(now, &lineup, shared);
        }
    }

    fn quota<'a>(&self, shared: &'a mut Shared) -> Option<&'a mut (u64, u64)> {
        shared.quota.as_mut().filter(|_| self.charter.open_to_all)
    }

    pub(super) fn fill_time(&self) -> Option<Instant> {
        let settings = &self.charter.settings;
        self.short_since
            .filter(|_| settings.fill.is_some())
            .map(|since| since + settings.fill_after)
    }

    pub(super) fn unseating_time(&self, shared: &Shared) -> Option<Instant> {
        let idle_time = shared.limits.idle_time;
        self.stalled_since.filter(|_| !idle_time.is_zero()).map(|since| since + idle_time)
    }

    /// Frees the seats of people who keep others waiting, and brings or sends home the server's bots.
    fn manage_seats(&mut self, now: Instant, shared: &mut Shared) {
        if self.unseating_time(shared).is_some_and(|time| time <= now) {
            self.stalled_since = None;
            let mut broke_series = false;
            for member in
                self.members.iter_mut().filter(|member| member.is_seated() && !member.ready)
            {
                let why = "you kept the others waiting for the `idle_time`, and now only watch; join again for a seat";
                shared.out.send(member.conn(), Refusal::new(Code::Idle, why));
                member.role = Role::Watching;
                broke_series |= member.seat.is_some();
                self.room_news.touch();
            }
            if broke_series {
                self.break_series(shared);
            }
        }
        if self.fill_time().is_some_and(|time| time <= now)
            && let Some(bot) = self.charter.settings.fill.clone()
            && let Err(refusal) = self.fill(now, bot.as_str(), Kind::StandIn, shared)
        {
            tracing::warn!("room {} stays unfilled: {refusal}", self.charter.name);
            self.short_since = Some(now + Duration::from_secs(5));
        }
        let has_guests = self.members.iter().any(Member::is_guest);
        let needed: Vec<_> =
            self.lineup().into_iter().map(|i| self.members[i].name.clone()).collect();
        self.send_home(now, shared, |bot| {
            !has_guests || (bot.kind == Kind::StandIn && !needed.contains(&bot.name))
        });
    }

    fn start(&mut self, now: Instant, lineup: &[usize], shared: &mut Shared) {
        if self.members.iter().all(|member| member.seat.is_none()) {
            self.members.iter_mut().for_each(|member| member.wins = 0);
        }
        let entrant = |(seat, &index): (usize, &usize)| {
            let member = &mut self.members[index];
            member.seat = Some(seat);
            let player = Player { name: member.name.clone(), person: member.kind == Kind::Person };
            let least_turn = match member.kind {
                Kind::Person => Duration::ZERO,
                Kind::Bot => self.charter.settings.bot_turn(),
                Kind::Invited | Kind::StandIn => self.charter.settings.bot_turn().max(HOUSE_TURN),
            };
            Entrant { player, conn: member.conn(), first_turn: member.next_turn, least_turn }
        };
        let entrants = lineup.iter().enumerate().map(entrant).collect();
        shared.matches_started += 1;
        self.quota(shared).into_iter().for_each(|(to_start, _)| *to_start -= 1);
        let billing = Billing {
            number: shared.matches_started,
            seed: match_seed(self.seed, self.matches_played),
            rules: self.charter.rules,
            settings: self.charter.settings.clone(),
            recorded_at: shared.recording_time(now),
        };
        let Some(bout) = Bout::new(now, billing, entrants, &mut shared.out) else { return };
        for member in
            self.members.iter().filter(|member| member.seat.is_some() || member.looks_on())
        {
            shared.out.send(member.conn(), bout.start_message(member.seat));
        }
        (self.phase, self.stalled_since) = (Phase::Playing(bout.into()), None);
        self.room_news.touch();
    }

    fn conclude(&mut self, now: Instant, mut outcome: Outcome, shared: &mut Shared) {
        let Phase::Playing(bout) = std::mem::replace(&mut self.phase, Phase::Waiting) else {
            return;
        };
        let (first_to, mut stayers) = (self.charter.settings.first_to, 0);
        for member in &mut self.members {
            let Some(seat) = member.seat else { continue };
            member.wins += outcome.wins[seat];
            outcome.wins[seat] = member.wins;
            // One number is skipped, since in free pace a client may have placed a turn ahead.
            member.next_turn = bout.turn_number(seat) + 2;
            member.matches_left = member.matches_left.map(|left| left - 1);
            (member.active_at, member.naps) =
                (now, if bout.slept(seat) { member.naps + 1 } else { 0 });
            if member.matches_left == Some(0) {
                member.role =
                    Role::Retired { until: now + shared.limits.grace.max(Duration::from_secs(5)) };
            } else if member.naps >= NAPS {
                member.role = Role::Retired { until: now };
            }
            stayers += usize::from(member.is_seated());
        }
        let decided = first_to == 1 || outcome.wins.iter().any(|wins| *wins >= first_to);
        outcome.series_over = decided || stayers < outcome.wins.len().max(2);
        tracing::info!(
            "match {} in room {}: {}",
            outcome.number,
            self.charter.name,
            summary(&outcome)
        );

        for member in
            self.members.iter_mut().filter(|member| member.seat.is_some() || member.looks_on())
        {
            shared.out.send(member.conn(), Reply::Result(outcome.clone()));
            member.last_result = Some(outcome.clone());
        }
        if outcome.series_over {
            self.end_series();
        }
        (self.matches_played, self.rested_at) =
            (self.matches_played + 1, now + self.charter.settings.rest);
        shared.matches_ended += 1;
        self.quota(shared).into_iter().for_each(|(_, to_end)| *to_end -= 1);
        self.room_news.touch();
    }

    /// Ends a series that one of its players has left between two matches.
    pub(super) fn break_series(&mut self, shared: &mut Shared) {
        let stayers =
            || self.members.iter().filter(|member| member.seat.is_some() && member.is_seated());
        let scores: Vec<_> =
            stayers().map(|member| format!("{} ({} won)", member.name, member.wins)).collect();
        let news = format!("a player has left, which concedes the series to {}", scores.join(", "));
        tracing::info!("in room {} {news}", self.charter.name);
        stayers()
            .for_each(|member| shared.out.send(member.conn(), Refusal::new(Code::Conceded, &news)));
        self.end_series();
    }

    /// People are asked again before a rematch. Wins stay on show until then.
    fn end_series(&mut self) {
        for member in &mut self.members {
            if member.seat.take().is_some() {
                member.ready = member.kind != Kind::Person;
            }
        }
    }

    /// Closes the recording of a match that the server will not finish.
    pub(crate) fn abandon(&mut self, shared: &mut Shared) {
        if let Phase::Playing(bout) = &mut self.phase {
            tracing::info!("match {} in room {} is abandoned", bout.number, self.charter.name);
            bout.close(&mut shared.out);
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
