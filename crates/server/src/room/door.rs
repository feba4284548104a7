//! Coming, going and coming back.

use std::time::{Duration, Instant};

use stackbout_engine::{Ending, Name, suggestion};
use stackbout_protocol::{Code, Join, Refusal, Reply, Update, VERSION, Welcome};

use super::member::{Kind, Member, Presence, Role};
use super::{Phase, Room};
use crate::Limits;
use crate::hub::Shared;
use crate::outbox::{Conn, Output};

/// How long a seat waits for one of the server's own bots to connect.
const SUMMONS: Duration = Duration::from_secs(10);

impl Room {
    /// Whether a newcomer may have this member's seat. A bot that simply exits looks like a lost
    /// connection, and must not keep its successor out; nor must a person who has walked away. So
    /// their seats are kept only while something is at stake.
    fn gives_way(&self, now: Instant, member: &Member, limits: &Limits) -> bool {
        let at_stake = member.seat.is_some_and(|seat| {
            self.charter.settings.first_to > 1 || self.bout().is_some_and(|bout| bout.is_in(seat))
        });
        let is_idle = !member.ready
            && !limits.idle_time.is_zero()
            && now >= member.active_at + limits.idle_time;
        member.is_guest() && (member.conn().is_none() || is_idle) && !at_stake
    }

    pub(crate) fn free_seats(&self, now: Instant, limits: &Limits) -> usize {
        let holds_seat = |it: &&Member| {
            it.is_seated() && it.kind != Kind::StandIn && !self.gives_way(now, it, limits)
        };
        self.charter
            .settings
            .players
            .get()
            .saturating_sub(self.members.iter().filter(holds_seat).count())
    }

    pub(crate) fn is_playing(&self) -> bool {
        self.bout().is_some()
    }

    pub(crate) fn admit(
        &mut self,
        now: Instant,
        conn: Conn,
        name: Name,
        join: &Join,
        shared: &mut Shared,
    ) -> Result<(), Refusal> {
        let (room, seats) = (&self.charter.name, self.charter.settings.players.get());
        if self.charter.password.is_some() && self.charter.password != join.password {
            let problem = if join.password.is_some() { "another" } else { "a" };
            return Err(Refusal::new(
                Code::WrongPassword,
                format!("room `{room}` needs {problem} password"),
            ));
        }
        if !join.watch {
            if self.free_seats(now, &shared.limits) == 0 {
                let away = self.members.iter().find(|it| it.is_guest() && it.conn().is_none());
                let grace = shared.limits.grace.as_secs_f64();
                let kept = away.map(|it| format!(" ({}'s is kept for up to {grace} s)", it.name));
                let (kept, remedy) =
                    (kept.unwrap_or_default(), "you may `watch`, or ask for any room with `quick`");
                return Err(Refusal::new(
                    Code::RoomFull,
                    format!("all {seats} seats of room `{room}` are taken{kept}; {remedy}"),
                ));
            }
            self.make_way(now, &name, shared);
        }
        let kind = if join.person { Kind::Person } else { Kind::Bot };
        let name = self.unused_name(&name);
        self.members.push(Member {
            role: if join.watch { Role::Watching } else { Role::Seated },
            matches_left: join.matches.filter(|matches| *matches > 0),
            ..Member::new(now, name, shared.token(self.id), kind, Presence::Here(conn))
        });
        self.greet(now, self.members.len() - 1, shared);
        Ok(())
    }

    /// Unseats an absent member of the same name, and another if its seat is needed.
    fn make_way(&mut self, now: Instant, name: &Name, shared: &mut Shared) {
        let seated =
            self.members.iter().filter(|it| it.is_seated() && it.kind != Kind::StandIn).count();
        let yielding = || {
            (0..self.members.len())
                .filter(|&i| self.gives_way(now, &self.members[i], &shared.limits))
        };
        let namesake =
            yielding().find(|&i| self.members[i].name == *name && self.members[i].conn().is_none());
        let Some(index) = namesake
            .or(yielding().next().filter(|_| seated >= self.charter.settings.players.get()))
        else {
            return;
        };
        let member = &mut self.members[index];
        tracing::info!("{} in room {} gives way to {name}", member.name, self.charter.name);
        member.role = member.expiry().map_or(Role::Watching, |until| Role::Retired { until });
        let why = "you were not ready for the `idle_time`, so a newcomer has your seat; join again for another";
        shared.out.send(member.conn(), Refusal::new(Code::Idle, why));
    }

    fn unused_name(&self, wanted: &Name) -> Name {
        let is_present = |member: &&Member| !matches!(member.role, Role::Retired { .. });
        wanted.distinct(|name| {
            self.members.iter().filter(is_present).any(|member| member.name == *name)
        })
    }

    /// Gives a member's place to the connection that knows its token.
    pub(crate) fn readmit(
        &mut self,
        now: Instant,
        conn: Conn,
        token: &str,
        shared: &mut Shared,
    ) -> Option<()> {
        let index = self.members.iter().position(|member| member.token == token)?;
        let replaced =
            Refusal::new(Code::Replaced, "another connection has taken this seat with its token");
        shared.out.dismiss(self.members[index].conn(), replaced);
        self.members[index].presence = Presence::Here(conn);
        self.greet(now, index, shared);
        Some(())
    }

    /// Welcomes a member, and brings it up to date.
    fn greet(&mut self, now: Instant, index: usize, shared: &mut Shared) {
        let (member, out) = (&self.members[index], &mut shared.out);
        let (conn, room) = (member.conn(), self.charter.name.to_string());
        tracing::info!(
            "{} is in room {room}{}",
            member.name,
            if member.is_seated() { "" } else { ", without a seat" }
        );
        let grace_ms = shared.limits.grace.as_millis() as u64;
        let welcome = Welcome {
            version: VERSION,
            name: member.name.to_string(),
            room,
            token: member.token.clone(),
            grace_ms,
        };
        out.send(conn, Reply::Welcome(welcome));
        if let Some(outcome) = &member.last_result {
            out.send(conn, Reply::Result(outcome.clone()));
        }
        if let Phase::Playing(bout) = &mut self.phase
            && (member.seat.is_some() || member.looks_on())
        {
            out.send(conn, bout.start_message(member.seat));
            if let Some(seat) = member.seat {
                bout.connect(now, seat, conn, out);
            }
            if member.looks_on() {
                out.send(conn, Reply::Update(Update::new(bout.number, bout.table())));
            }
        }
        self.room_news.touch();
        self.board_news.touch();
    }

    /// Starts the grace period of the member on a connection that is lost.
    pub(crate) fn lose(&mut self, now: Instant, conn: Conn, cause: &str, shared: &mut Shared) {
        let Some(index) = self.find(conn) else { return };
        let member = &mut self.members[index];
        tracing::info!("{} in room {} is away: {cause}", member.name, self.charter.name);
        member.presence = Presence::Away { until: now + shared.limits.grace };
        if let (Phase::Playing(bout), Some(seat)) = (&mut self.phase, member.seat) {
            bout.connect(now, seat, None, &mut shared.out);
        }
        self.room_news.touch();
        self.board_news.touch();
    }

    /// Removes the member on a connection at once.
    pub(crate) fn expel(
        &mut self,
        now: Instant,
        conn: Conn,
        what_happened: &str,
        shared: &mut Shared,
    ) {
        self.remove(now, shared, what_happened, |member| member.conn() == Some(conn));
    }

    /// Removes those whose time is up, and the server's bots once nobody else is left.
    pub(super) fn expire(&mut self, now: Instant, shared: &mut Shared) {
        let is_due = |member: &Member| member.expiry().is_some_and(|until| until <= now);
        for member in self.members.iter().filter(|member| is_due(member)) {
            let why = match (member.matches_left, member.naps) {
                (Some(0), _) => "you have played the matches that you asked for",
                (_, 0) => "a newcomer took your seat while you were away; join again",
                _ => "you made no placement in two matches running; answer each `turn`, and flush",
            };
            shared.out.dismiss(member.conn(), Refusal::new(Code::Idle, why));
        }
        self.remove(now, shared, "is gone", is_due);
        if self.members.iter().all(|member| member.kind.is_house()) {
            self.send_home(now, shared, |_| true);
        }
    }

    /// Dismisses those of the server's bots that `unneeded` picks.
    pub(super) fn send_home(
        &mut self,
        now: Instant,
        shared: &mut Shared,
        unneeded: impl Fn(&Member) -> bool,
    ) {
        let goes = |member: &Member| member.kind.is_house() && unneeded(member);
        for member in self.members.iter().filter(|member| goes(member)) {
            shared.out.dismiss(
                member.conn(),
                Refusal::new(Code::Shutdown, "this bot is no longer needed"),
            );
        }
        self.remove(now, shared, "is no longer needed", goes);
    }

    /// The one way out of a room. Those who go together share a place in the match.
    fn remove(
        &mut self,
        now: Instant,
        shared: &mut Shared,
        what_happened: &str,
        goes: impl Fn(&Member) -> bool,
    ) {
        let going: Vec<_> =
            (0..self.members.len()).rev().filter(|&i| goes(&self.members[i])).collect();
        let mut seats = Vec::new();
        for index in going {
            let member = self.members.remove(index);
            tracing::info!("{} in room {} {what_happened}", member.name, self.charter.name);
            shared.house_bots -= usize::from(member.kind.is_house());
            self.begun &= !member.is_seated();
            seats.extend(member.seat);
            self.room_news.touch();
        }
        match &mut self.phase {
            _ if seats.is_empty() => {}
            Phase::Playing(bout) => {
                seats.iter().for_each(|&seat| bout.connect(now, seat, None, &mut shared.out));
                bout.forfeit(now, &seats, Ending::Left);
                // Whoever paused may be the one who has gone.
                bout.set_paused(now, false);
                self.board_news.touch();
            }
            _ => self.break_series(shared),
        }
    }

    /// Keeps every empty seat for one of the server's bots, which claims it with its token.
    pub(super) fn fill(
        &mut self,
        now: Instant,
        bot: &str,
        kind: Kind,
        shared: &mut Shared,
    ) -> Result<(), Refusal> {
        let bot = shared.house_bot(bot)?;
        let seated = self.members.iter().filter(|member| member.is_seated()).count();
        let empty = self.charter.settings.players.get().saturating_sub(seated);
        // A quarter is kept for the organiser's rooms, so that strangers cannot take them all.
        let most = shared.limits.house_bots;
        if shared.house_bots + empty > if self.charter.open_to_all { most } else { most - most / 4 }
        {
            return Err(Refusal::new(
                Code::NotAllowed,
                format!("the server is at its limit of {most} `house_bots`; try later"),
            ));
        }
        for _ in 0..empty {
            let (name, token) = (self.unused_name(&Name::lossy(&bot)), shared.token(self.id));
            let join = Join { token: Some(token.clone()), ..Join::named(name.as_str()) };
            shared.out.0.push(Output::Summon { bot: bot.clone(), join: join.into() });
            shared.house_bots += 1;
            self.members.push(Member::new(
                now,
                name,
                token,
                kind,
                Presence::Away { until: now + SUMMONS },
            ));
        }
        self.room_news.touch();
        Ok(())
    }
}

impl Shared {
    /// The server's own spelling of one of its bots.
    pub(crate) fn house_bot(&self, wanted: &str) -> Result<String, Refusal> {
        let known = self.house_names.iter().find(|name| name.eq_ignore_ascii_case(wanted.trim()));
        known.cloned().ok_or_else(|| {
            let remedy = suggestion(wanted, self.house_names.iter().map(String::as_str));
            Refusal::new(
                Code::BadSettings,
                format!("the server has no bot `{}`; {remedy}", Name::lossy(wanted)),
            )
        })
    }
}
