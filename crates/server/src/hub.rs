//! All connections and all rooms, without sockets or a clock.

mod joining;
mod rated;

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Instant;

use fnv::FnvHashMap;
use stackbout_engine::Name;
use stackbout_protocol::{Malformed, Refusal, Reply, Request};

use self::rated::RatedPlay;
use crate::Config;
use crate::connection_limiter::ConnectionLimiter;
use crate::outbox::{ConnectionId, Output, refusal};
use crate::queue_meter::QueueMeter;
use crate::rate::RateLimiter;
use crate::room::{Member, Room, RoomId};
use crate::room_settings::HostRights;
use crate::shared::{Shared, Start};
use crate::timers::Timers;

/// `falling` messages a second that are passed on. Clients are asked for two thirds of it.
const FALLING_RATE: u32 = 30;

struct Session {
    /// None for a connection in memory.
    peer: Option<IpAddr>,
    room: Option<RoomId>,
    message_rate: RateLimiter,
    falling_rate: RateLimiter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum TimerKey {
    Room(RoomId),
    /// A connection that has not joined.
    Newcomer(ConnectionId),
}

pub(crate) struct Hub {
    pub(crate) shared: Shared,
    limiter: ConnectionLimiter,
    sessions: FnvHashMap<ConnectionId, Session>,
    connections_opened: u64,
    queue_pool: Arc<AtomicUsize>,
    rooms: BTreeMap<RoomId, Room>,
    rooms_opened: u64,
    rated: RatedPlay,
    timers: Timers<TimerKey>,
}

impl Hub {
    pub(crate) fn new(config: Config, start: Start) -> Result<Self, Refusal> {
        let now = start.now;
        let mut hub = Self {
            shared: Shared::new(config, start),
            limiter: ConnectionLimiter::default(),
            sessions: FnvHashMap::default(),
            connections_opened: 0,
            queue_pool: Arc::default(),
            rooms: BTreeMap::new(),
            rooms_opened: 0,
            rated: RatedPlay::default(),
            timers: Timers::default(),
        };
        let rights = if hub.config().main_has_host { HostRights::All } else { HostRights::None };
        hub.open_room(now, hub.public_spec(Name::lossy("main"), rights))?;
        Ok(hub)
    }

    pub(crate) fn config(&self) -> &Config {
        &self.shared.config
    }

    /// For whatever holds a new connection's unsent bytes.
    pub(crate) fn queue_meter(&self) -> QueueMeter {
        QueueMeter::new(self.config().limits, Arc::clone(&self.queue_pool))
    }

    /// Whether the server has hosted all the matches that it was to.
    pub(crate) fn is_done(&self) -> bool {
        self.shared.quota.is_some_and(|(_, to_end)| to_end == 0)
    }

    /// What is to be done, in order. Whoever closes a connection then calls [`Hub::closed`].
    pub(crate) fn take_outputs(&mut self) -> Vec<Output> {
        std::mem::take(&mut self.shared.out.0)
    }

    pub(crate) fn has_outputs(&self) -> bool {
        !self.shared.out.0.is_empty()
    }

    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.timers.next()
    }

    /// A new connection's id, and whether it is admitted. If not, its refusal is among the outputs.
    pub(crate) fn opened(&mut self, now: Instant, peer: Option<IpAddr>) -> (ConnectionId, bool) {
        let conn = ConnectionId(self.connections_opened);
        self.connections_opened += 1;
        if let Err(refusal) = self.limiter.enter(now, peer, &self.shared.config.limits) {
            tracing::debug!(?peer, "refused a connection: {refusal}");
            self.shared.out.dismiss(conn, refusal);
            return (conn, false);
        }
        let [message_rate, falling_rate] = [RateLimiter { clear_at: now }; 2];
        self.sessions.insert(conn, Session { peer, room: None, message_rate, falling_rate });
        self.timers.set(TimerKey::Newcomer(conn), self.config().limits.idle_deadline(now));
        (conn, true)
    }

    /// The connection is gone, and its member's grace period begins.
    pub(crate) fn closed(&mut self, now: Instant, conn: ConnectionId, cause: &str) {
        if let Some(room) = self.forget(conn) {
            self.in_room(now, room, |room, shared| room.lose(now, conn, cause, shared));
        }
    }

    /// Hangs up on a client that will send no more, or with a `refusal` on one whose queue is too
    /// long. A stalled network does that too, so the seat is kept.
    pub(crate) fn hang_up(
        &mut self,
        now: Instant,
        conn: ConnectionId,
        cause: &str,
        refusal: Option<Refusal>,
    ) {
        match refusal {
            Some(refusal) if self.sessions.contains_key(&conn) => {
                self.shared.out.dismiss(conn, refusal)
            }
            _ => self.shared.out.0.push(Output::Close(conn)),
        }
        self.closed(now, conn, cause);
    }

    fn forget(&mut self, conn: ConnectionId) -> Option<RoomId> {
        let session = self.sessions.remove(&conn)?;
        self.limiter.leave(session.peer);
        self.forget_visitor(conn);
        self.timers.set(TimerKey::Newcomer(conn), None);
        session.room
    }

    /// Hangs up on a client that has broken a limit. It keeps no seat.
    fn expel(&mut self, now: Instant, conn: ConnectionId, refusal: Refusal) {
        self.shared.out.dismiss(conn, refusal.clone());
        self.remove(now, conn, &format!("was dropped: {refusal}"));
    }

    fn remove(&mut self, now: Instant, conn: ConnectionId, what_happened: &str) {
        if let Some(room) = self.forget(conn) {
            let goes = |member: &Member| member.conn() == Some(conn);
            self.in_room(now, room, |room, shared| room.remove(now, shared, what_happened, goes));
        }
    }

    /// Takes what `ServerCodec::next_request` gave.
    pub(crate) fn received(
        &mut self,
        now: Instant,
        conn: ConnectionId,
        request: Result<Request, Malformed>,
    ) {
        let Some(session) = self.sessions.get_mut(&conn) else { return };
        // Within their own rate these cost nothing. Beyond it they count, and are not passed on.
        if let Ok(Request::Falling { turn, cells }) = &request
            && session.falling_rate.spend(now, 1, FALLING_RATE, 2 * FALLING_RATE)
        {
            if let Some(room) = session.room.and_then(|id| self.rooms.get(&id)) {
                room.show_falling(conn, *turn, cells, &mut self.shared.out);
            }
            return;
        }
        let rate = self.shared.config.limits.message_rate;
        let before = session.message_rate;
        if !session.message_rate.spend(now, 1, rate, 4 * rate) {
            let why = format!("you sent more than the `message_rate` of {rate} messages a second");
            return self.expel(now, conn, refusal!(TooFast, "{why}"));
        }
        let room = session.room;
        let is_placement = matches!(request, Ok(Request::Place(_)));
        let request = request.map_err(Refusal::from);
        match request.and_then(|request| self.answer(now, conn, room, request)) {
            // The server asked for it, so it costs nothing.
            Ok(()) if is_placement => {
                self.sessions.entry(conn).and_modify(|it| it.message_rate = before);
            }
            Ok(()) => {}
            Err(refusal) if refusal.closing => self.expel(now, conn, refusal),
            Err(refusal) => self.shared.out.send(conn, refusal),
        }
        if let Some(room) = self.sessions.get(&conn).and_then(|session| session.room) {
            self.advance(now, room);
        }
    }

    fn answer(
        &mut self,
        now: Instant,
        conn: ConnectionId,
        room: Option<RoomId>,
        request: Request,
    ) -> Result<(), Refusal> {
        let request =
            if room.is_none() { self.offer_to_ladder(conn, request)? } else { Some(request) };
        let Some(request) = request else { return Ok(()) };
        let refuse = |why| Err(refusal!(NotAllowed, "{why}"));
        match (request, room.and_then(|id| self.rooms.get_mut(&id))) {
            (Request::Unknown | Request::Falling { .. } | Request::Chances { .. }, _) => {}
            (Request::Ping, _) => self.shared.out.send(conn, Reply::Pong),
            (Request::List, _) => {
                let peer = self.sessions.get(&conn).and_then(|session| session.peer);
                if peer.is_some_and(|peer| !self.limiter.may_list(now, peer, self.rooms.len())) {
                    let why = "your address asks for the list too often; try again in a second";
                    return Err(refusal!(TooFast, "{why}"));
                }
                let listed = self.rooms.values().filter(|room| !room.is_vacated());
                let rooms = listed.map(|room| room.listing(now)).collect();
                self.shared.out.send(conn, Reply::Rooms(rooms));
            }
            (Request::Leave, _) => {
                self.shared.out.0.push(Output::Close(conn));
                self.remove(now, conn, "left");
            }
            (Request::JoinWith { join, options }, None) if room.is_none() => {
                let room = self.join(now, conn, &join, &options)?;
                self.sessions.entry(conn).and_modify(|session| session.room = Some(room));
                self.timers.set(TimerKey::Newcomer(conn), None);
            }
            (Request::JoinWith { .. }, _) => {
                return refuse("a connection joins once; open another for another room");
            }
            (request, Some(room)) => room.handle(now, conn, &request, &mut self.shared)?,
            (_, None) => return refuse("send `join` first"),
        }
        Ok(())
    }

    /// Does what is due by now.
    pub(crate) fn wake(&mut self, now: Instant) {
        for key in self.timers.take_due(now) {
            match key {
                TimerKey::Room(room) => self.advance(now, room),
                TimerKey::Newcomer(conn) => {
                    let seconds = self.shared.config.limits.idle_time.as_secs_f64();
                    let late = format!("no `join` came within the `idle_time` of {seconds} s");
                    self.expel(
                        now,
                        conn,
                        refusal!(Idle, "{late}; end it with a newline and flush"),
                    );
                }
            }
        }
    }

    fn in_room(&mut self, now: Instant, id: RoomId, act: impl FnOnce(&mut Room, &mut Shared)) {
        if let Some(room) = self.rooms.get_mut(&id) {
            act(room, &mut self.shared);
            self.advance(now, id);
        }
    }

    fn advance(&mut self, now: Instant, id: RoomId) {
        let Some(room) = self.rooms.get_mut(&id) else { return };
        room.advance(now, &mut self.shared);
        let finished = room.take_finished_players(&mut self.shared);
        let closes = room.is_empty() && id != RoomId::MAIN;
        self.timers
            .set(TimerKey::Room(id), if closes { None } else { room.deadline(&self.shared) });
        if closes {
            tracing::info!("room {} is closed", room.spec.name);
            if let Some(pairing) = room.spec.pairing {
                self.rated.close(pairing);
            }
            self.rooms.remove(&id);
        }
        for (conn, ticket) in finished {
            self.take_back(conn, ticket);
        }
    }

    /// Closes the recordings and tells every client. The hub does nothing after this.
    pub(crate) fn shut_down(&mut self, why: &str) {
        for mut room in std::mem::take(&mut self.rooms).into_values() {
            room.abandon(&mut self.shared);
        }
        for (conn, _) in self.sessions.drain() {
            self.shared.out.dismiss(conn, refusal!(Shutdown, "{why}"));
        }
        self.timers = Timers::default();
        self.rated = RatedPlay::default();
    }
}
