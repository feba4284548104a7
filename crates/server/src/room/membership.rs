//! Joining a room, leaving it and reconnecting.

use std::time::{Duration, Instant};

use stackbout_engine::{Ending, Name};
use stackbout_protocol::{Join, JoinOptions, Refusal, Reply, Update, VERSION, Welcome};

use super::member::{Kind, Member, Presence, Role};
use super::{Phase, Room};
use crate::Limits;
use crate::outbox::{ConnectionId, Output, refusal};
use crate::shared::Shared;

/// How long a seat waits for one of the server's own bots to connect.
const SPAWN_TIMEOUT: Duration = Duration::from_secs(10);

impl Room {
    /// Whether a newcomer may have this member's seat. A bot that simply exits looks like a lost
    /// connection, and must not keep its successor out; nor must a person who has walked away. So
    /// their seats are kept only while something is at stake.
    fn gives_way(&self, now: Instant, member: &Member, limits: &Limits) -> bool {
        let at_stake = member.seat.is_some_and(|seat| {
            self.spec.settings.first_to > 1
                || self.current_match().is_some_and(|hosted| hosted.is_in(seat))
        });
        let idle_at = limits.idle_deadline(member.active_at);
        let is_idle = !member.ready && idle_at.is_some_and(|time| time <= now);
        member.is_player() && (member.conn().is_none() || is_idle) && !at_stake
    }

    pub(crate) fn free_seats(&self, now: Instant, limits: &Limits) -> usize {
        let holds_seat = |it: &&Member| {
            it.is_seated() && it.kind != Kind::FillerBot && !self.gives_way(now, it, limits)
        };
        let taken = self.members.iter().filter(holds_seat).count();
        self.spec.settings.players.get().saturating_sub(taken)
    }

    pub(crate) fn admit(
        &mut self,
        now: Instant,
        conn: ConnectionId,
        name: Name,
        join: &Join,
        options: &JoinOptions,
        shared: &mut Shared,
    ) -> Result<(), Refusal> {
        let room = &self.spec.name;
        if self.spec.password.is_some() && self.spec.password != join.password {
            let problem = if join.password.is_some() { "another" } else { "a" };
            return Err(refusal!(WrongPassword, "room `{room}` needs {problem} password"));
        }
        if let Err(refusal) = options.admit(&self.spec.rules) {
            let news = format!("{name} cannot join: their program is too old for these rules");
            self.announce(now, news, &mut shared.out);
            return Err(refusal);
        }
        if !join.watch && self.spec.pairing.is_some() {
            return Err(refusal!(RoomFull, "room `{room}` has a rated match; you may `watch` it"));
        }
        if !join.watch {
            let remedy = "you may `watch`, or ask for any room with `quick`";
            self.free_a_seat(now, &name, remedy, shared)?;
        }
        let kind = if join.person { Kind::Person } else { Kind::Bot };
        let name = self.unused_name(&name);
        self.members.push(Member {
            role: if join.watch { Role::Spectating } else { Role::Seated },
            options: options.clone(),
            matches_left: join.matches.filter(|matches| *matches > 0),
            ..Member::new(now, name, shared.token(self.id.0), kind, Presence::Here(conn))
        });
        self.welcome(now, self.members.len() - 1, shared);
        Ok(())
    }

    /// Sees to it that a seat is free for `name`, or refuses with the `remedy`.
    fn free_a_seat(
        &mut self,
        now: Instant,
        name: &Name,
        remedy: &str,
        shared: &mut Shared,
    ) -> Result<(), Refusal> {
        if self.free_seats(now, &shared.config.limits) > 0 {
            self.make_way(now, name, shared);
            return Ok(());
        }
        let room = &self.spec.name;
        let seats = self.spec.settings.players.get();
        let away = self.members.iter().find(|it| it.is_player() && it.conn().is_none());
        let grace = shared.config.limits.grace.as_secs_f64();
        let kept = away.map(|it| format!(" ({}'s is kept for up to {grace} s)", it.name));
        let kept = kept.unwrap_or_default();
        Err(refusal!(RoomFull, "all {seats} seats of room `{room}` are taken{kept}; {remedy}"))
    }

    pub(super) fn take_seat(
        &mut self,
        now: Instant,
        index: usize,
        shared: &mut Shared,
    ) -> Result<(), Refusal> {
        let member = &self.members[index];
        match member.role {
            Role::Seated => return Ok(()),
            Role::Retired { .. } => return Err(refusal!(NotAllowed, "join again for a seat")),
            Role::Spectating if member.seat.is_some() => {
                return Err(refusal!(NotAllowed, "wait for the end of this match"));
            }
            Role::Spectating => {}
        }
        self.free_a_seat(now, &member.name.clone(), "ask the host for another", shared)?;
        let member = &mut self.members[index];
        member.role = Role::Seated;
        member.active_at = now;
        member.wins = 0;
        member.ask_if_ready();
        Ok(())
    }

    pub(super) fn spectate(&mut self, index: usize, shared: &mut Shared) -> Result<(), Refusal> {
        let is_playing = self.is_playing();
        let member = &mut self.members[index];
        if !member.is_seated() {
            return Ok(());
        }
        if is_playing && member.seat.is_some() {
            return Err(refusal!(NotAllowed, "you are in this match; spectate when it is over"));
        }
        let was_following = member.follows_match();
        member.role = Role::Spectating;
        self.begun = false;
        if member.seat.is_some() {
            self.break_series(shared);
        } else if let (Phase::Playing(hosted), false) = (&self.phase, was_following) {
            shared.out.send(member.conn(), hosted.start_message(None));
            self.board_updates.touch();
        }
        Ok(())
    }

    /// Unseats an absent member of the same name, and another if its seat is needed.
    fn make_way(&mut self, now: Instant, name: &Name, shared: &mut Shared) {
        let seated = self.members.iter().filter(|it| it.is_seated() && it.kind != Kind::FillerBot);
        let is_full = seated.count() >= self.spec.settings.players.get();
        let gives_way = |it: &Member| self.gives_way(now, it, &shared.config.limits);
        let is_namesake = |it: &Member| it.name == *name && it.conn().is_none() && gives_way(it);
        let namesake = self.members.iter().position(is_namesake);
        let other = self.members.iter().position(|it| is_full && gives_way(it));
        let Some(index) = namesake.or(other) else { return };
        let member = &mut self.members[index];
        tracing::info!("{} in room {} gives way to {name}", member.name, self.spec.name);
        member.unseat();
        let why = "you were not ready for the `idle_time`, so a newcomer has your seat and you are a spectator";
        shared.out.send(member.conn(), refusal!(Idle, "{why}"));
    }

    fn unused_name(&self, wanted: &Name) -> Name {
        wanted.distinct(|name| self.members.iter().any(|it| !it.is_retired() && it.name == *name))
    }

    /// Gives a member's place to the connection that knows its token, if there is one.
    pub(crate) fn readmit(
        &mut self,
        now: Instant,
        conn: ConnectionId,
        token: &str,
        shared: &mut Shared,
    ) -> bool {
        let Some(index) = self.members.iter().position(|it| it.token == token) else {
            return false;
        };
        let replaced = refusal!(Replaced, "another connection has taken this seat with its token");
        shared.out.dismiss(self.members[index].conn(), replaced);
        self.members[index].presence = Presence::Here(conn);
        self.welcome(now, index, shared);
        true
    }

    /// Welcomes a member, and brings it up to date.
    pub(super) fn welcome(&mut self, now: Instant, index: usize, shared: &mut Shared) {
        let (member, out) = (&self.members[index], &mut shared.out);
        let conn = member.conn();
        let (name, room) = (member.name.to_string(), self.spec.name.to_string());
        let role = if member.is_seated() { "" } else { ", without a seat" };
        tracing::info!("{name} is in room {room}{role}");
        let token = member.token.clone();
        let grace_ms = shared.config.limits.grace.as_millis() as u64;
        out.send(conn, Reply::Welcome(Welcome { version: VERSION, name, room, token, grace_ms }));
        if let Some(outcome) = &member.last_result {
            out.send(conn, Reply::Result(outcome.clone()));
        }
        if let Phase::Playing(hosted) = &mut self.phase
            && member.follows_match()
        {
            out.send(conn, hosted.start_message(member.seat));
            if let Some(seat) = member.seat {
                hosted.connect(now, seat, conn, out);
            }
            if member.gets_updates() {
                out.send(conn, Reply::Update(Update::new(hosted.number, hosted.table())));
            }
        }
        self.room_updates.touch();
        self.board_updates.touch();
    }

    /// Starts the grace period of the member on a connection that is lost.
    pub(crate) fn lose(
        &mut self,
        now: Instant,
        conn: ConnectionId,
        cause: &str,
        shared: &mut Shared,
    ) {
        let Some(index) = self.find(conn) else { return };
        let member = &mut self.members[index];
        tracing::info!("{} in room {} is away: {cause}", member.name, self.spec.name);
        member.presence = Presence::Away { until: now + shared.config.limits.grace };
        if let (Phase::Playing(hosted), Some(seat)) = (&mut self.phase, member.seat) {
            hosted.connect(now, seat, None, &mut shared.out);
        }
        self.room_updates.touch();
        self.board_updates.touch();
    }

    /// Removes those whose time is up, and the server's bots once nobody else is left.
    pub(super) fn expire(&mut self, now: Instant, shared: &mut Shared) {
        let is_due = |member: &Member| member.expiry().is_some_and(|until| until <= now);
        for member in self.members.iter().filter(|member| is_due(member)) {
            let why = match (member.matches_left, member.idle_matches) {
                (Some(0), _) => "you have played the matches that you asked for",
                (_, 0) => "a newcomer took your seat while you were away; join again",
                _ => "you made no placement in two matches running; answer each `turn`, and flush",
            };
            shared.out.dismiss(member.conn(), refusal!(Idle, "{why}"));
        }
        self.remove(now, shared, "is gone", is_due);
        if self.members.iter().all(|member| member.kind.is_house_bot()) {
            self.remove_house_bots(now, shared, |_| true);
        }
    }

    /// Dismisses those of the server's bots that `unneeded` picks.
    pub(super) fn remove_house_bots(
        &mut self,
        now: Instant,
        shared: &mut Shared,
        unneeded: impl Fn(&Member) -> bool,
    ) {
        let goes = |member: &Member| member.kind.is_house_bot() && unneeded(member);
        for member in self.members.iter().filter(|member| goes(member)) {
            shared.out.dismiss(member.conn(), refusal!(Shutdown, "this bot is no longer needed"));
        }
        self.remove(now, shared, "is no longer needed", goes);
    }

    /// The one way out of a room. Those who go together share a place in the match.
    pub(crate) fn remove(
        &mut self,
        now: Instant,
        shared: &mut Shared,
        what_happened: &str,
        goes: impl Fn(&Member) -> bool,
    ) {
        if self.spec.pairing.is_some() {
            self.start_rated(now, &goes, shared);
        }
        let mut seats = Vec::new();
        for member in self.members.extract_if(.., |member| goes(member)) {
            tracing::info!("{} in room {} {what_happened}", member.name, self.spec.name);
            shared.house_bots -= usize::from(member.kind.is_house_bot());
            self.begun &= !member.is_seated();
            seats.extend(member.seat);
            self.room_updates.touch();
        }
        match &mut self.phase {
            _ if seats.is_empty() => {}
            Phase::Playing(hosted) => {
                for &seat in &seats {
                    hosted.connect(now, seat, None, &mut shared.out);
                }
                hosted.forfeit(now, &seats, Ending::Left);
                // Whoever paused may be the one who has gone.
                hosted.set_paused(now, false);
                self.board_updates.touch();
            }
            _ if self.spec.pairing.is_some() => {}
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
        // Only on request, since the `fill` setting would ask again and again for one that has gone.
        let spawner = shared.config.spawner.as_ref().filter(|_| kind == Kind::RequestedBot);
        let (name, bot) = match spawner.and_then(|spawner| spawner.unlisted(bot)) {
            Some(name) => (name, bot.to_owned()),
            None => shared.house_bot(bot).map(|bot| (Name::lossy(&bot), bot))?,
        };
        let seated = self.members.iter().filter(|member| member.is_seated()).count();
        let empty = self.spec.settings.players.get().saturating_sub(seated);
        // A quarter is kept for the organiser's rooms, so that strangers cannot take them all.
        let most = shared.config.limits.house_bots;
        let allowed = if self.spec.open_to_all { most } else { most - most / 4 };
        if shared.house_bots + empty > allowed {
            let why = format!("the server is at its limit of {most} `house_bots`; try later");
            return Err(refusal!(NotAllowed, "{why}"));
        }
        for _ in 0..empty {
            let name = self.unused_name(&name);
            let token = shared.token(self.id.0);
            let join = Join { token: Some(token.clone()), ..Join::named(name.as_str()) };
            shared.out.0.push(Output::SpawnBot(bot.clone(), join.into()));
            shared.house_bots += 1;
            let presence = Presence::Away { until: now + SPAWN_TIMEOUT };
            self.members.push(Member::new(now, name, token, kind, presence));
        }
        self.room_updates.touch();
        Ok(())
    }
}
