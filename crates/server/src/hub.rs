//! All connections and all rooms, without sockets or a clock.

mod joining;

use std::collections::{BTreeMap, HashMap};
use std::net::IpAddr;
use std::time::Instant;

use stackbout_engine::{Name, Stream};
use stackbout_protocol::{Code, Malformed, Refusal, Reply, Request};

use crate::alarms::Alarms;
use crate::gate::Gate;
use crate::outbox::{Conn, Outbox, Output};
use crate::pacing::Allowance;
use crate::room::{Charter, Room, RoomId};
use crate::{Config, Limits};

/// What the hub is given, since it has no randomness or calendar of its own.
pub(crate) struct Start {
    pub(crate) now: Instant,
    /// The same moment in seconds since 1970.
    pub(crate) unix_time: u64,
    /// Tokens derive from it.
    pub(crate) secret: [u64; 2],
}

/// What all rooms share.
pub(crate) struct Shared {
    pub(crate) out: Outbox,
    pub(crate) limits: Limits,
    pub(crate) house_names: Vec<String>,
    pub(crate) seating: Vec<Name>,
    /// Seats that the server's bots hold.
    pub(crate) house_bots: usize,
    pub(crate) matches_started: u64,
    pub(crate) matches_ended: u64,
    /// How many more may start, and how many more must end, in the rooms that are open to all. A
    /// stranger's own room cannot use them up.
    pub(crate) quota: Option<(u64, u64)>,
    /// A moment and its seconds since 1970, if matches are recorded.
    calendar: Option<(Instant, u64)>,
    secrets: Stream,
}

impl Shared {
    /// A token begins with its room, so that no index of tokens is needed.
    pub(crate) fn token(&mut self, room: RoomId) -> String {
        format!("{}-{:016x}{:016x}", room.0, self.secrets.next_u64(), self.secrets.next_u64())
    }

    pub(crate) fn recording_time(&self, now: Instant) -> Option<u64> {
        self.calendar.map(|(then, unix_time)| unix_time + now.duration_since(then).as_secs())
    }
}

struct Session {
    address: IpAddr,
    room: Option<RoomId>,
    allowance: Allowance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Sleeper {
    Room(RoomId),
    /// A connection that has not joined.
    Newcomer(Conn),
}

pub(crate) struct Hub {
    config: Config,
    shared: Shared,
    gate: Gate,
    sessions: HashMap<Conn, Session>,
    rooms: BTreeMap<RoomId, Room>,
    rooms_opened: u64,
    alarms: Alarms<Sleeper>,
}

impl Hub {
    pub(crate) fn new(
        config: Config,
        Start { now, unix_time, secret }: Start,
    ) -> Result<Self, Refusal> {
        let shared = Shared {
            out: Outbox::default(),
            limits: config.limits,
            house_names: config.house.as_ref().map(|house| house.names()).unwrap_or_default(),
            seating: config.seating.clone(),
            house_bots: 0,
            matches_started: 0,
            matches_ended: 0,
            quota: config.matches.map(|matches| (matches, matches)),
            calendar: config.record.as_ref().map(|_| (now, unix_time)),
            secrets: Stream::new(secret[0], secret[1]),
        };
        let mut hub = Self {
            config,
            shared,
            gate: Gate::default(),
            sessions: HashMap::new(),
            rooms: BTreeMap::new(),
            rooms_opened: 0,
            alarms: Alarms::default(),
        };
        hub.open_room(now, hub.public_charter(Name::lossy("main")))?;
        Ok(hub)
    }

    fn public_charter(&self, name: Name) -> Charter {
        let (rules, settings) = (self.config.rules, self.config.room.clone());
        Charter { name, password: None, rules, settings, open_to_all: true }
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.shared.limits
    }

    pub(crate) fn matches_ended(&self) -> u64 {
        self.shared.matches_ended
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
        self.alarms.next()
    }

    /// Says whether the connection is admitted. If not, its refusal is among the outputs.
    pub(crate) fn opened(&mut self, now: Instant, conn: Conn, address: IpAddr) -> bool {
        if let Err(refusal) = self.gate.enter(now, address, &self.shared.limits) {
            tracing::debug!("turned {address} away: {refusal}");
            self.shared.out.dismiss(conn, refusal);
            return false;
        }
        self.sessions
            .insert(conn, Session { address, room: None, allowance: Allowance { clear_at: now } });
        let idle_time = Some(self.shared.limits.idle_time).filter(|time| !time.is_zero());
        self.alarms.set(Sleeper::Newcomer(conn), idle_time.map(|time| now + time));
        true
    }

    /// The connection is gone, and its member's grace period begins.
    pub(crate) fn closed(&mut self, now: Instant, conn: Conn, cause: &str) {
        if let Some(room) = self.forget(conn) {
            self.in_room(now, room, |room, shared| room.lose(now, conn, cause, shared));
        }
    }

    /// The client will send no more, but may still be owed answers.
    pub(crate) fn hung_up(&mut self, now: Instant, conn: Conn, cause: &str) {
        self.shared.out.0.push(Output::Close(conn));
        self.closed(now, conn, cause);
    }

    fn forget(&mut self, conn: Conn) -> Option<RoomId> {
        let session = self.sessions.remove(&conn)?;
        self.gate.leave(session.address);
        self.alarms.set(Sleeper::Newcomer(conn), None);
        session.room
    }

    /// Hangs up on a client that has broken a limit. It keeps no seat.
    fn expel(&mut self, now: Instant, conn: Conn, refusal: Refusal) {
        let what_happened = format!("was dropped: {refusal}");
        self.shared.out.dismiss(conn, refusal);
        if let Some(room) = self.forget(conn) {
            self.in_room(now, room, |room, shared| room.expel(now, conn, &what_happened, shared));
        }
    }

    /// More waits for the connection than `queue_size` allows. A stalled network does that too,
    /// so the seat is kept.
    pub(crate) fn clogged(&mut self, now: Instant, conn: Conn) {
        let most = self.shared.limits.queue_size;
        let why =
            format!("more than the `queue_size` of {most} bytes waited unread; read every message");
        self.shared.out.dismiss(conn, Refusal::new(Code::TooSlow, &why));
        self.closed(now, conn, &why);
    }

    pub(crate) fn received(
        &mut self,
        now: Instant,
        conn: Conn,
        request: Result<Request, Malformed>,
    ) {
        let Some(session) = self.sessions.get_mut(&conn) else { return };
        let rate = self.shared.limits.message_rate;
        let before = session.allowance;
        if !session.allowance.spend(now, 1, rate, 4 * rate) {
            let why = format!("you sent more than the `message_rate` of {rate} messages a second");
            return self.expel(now, conn, Refusal::new(Code::TooFast, why));
        }
        let (room, is_placement) = (session.room, matches!(request, Ok(Request::Place(_))));
        match request
            .map_err(Refusal::from)
            .and_then(|request| self.answer(now, conn, room, request))
        {
            // The server asked for it, so it costs nothing.
            Ok(()) if is_placement => {
                self.sessions.entry(conn).and_modify(|it| it.allowance = before);
            }
            Ok(()) => {}
            Err(refusal) if refusal.closing => self.expel(now, conn, refusal),
            Err(refusal) => self.shared.out.send(conn, refusal),
        }
        if let Some(room) = self.sessions.get(&conn).and_then(|session| session.room) {
            self.settle(now, room);
        }
    }

    fn answer(
        &mut self,
        now: Instant,
        conn: Conn,
        room: Option<RoomId>,
        request: Request,
    ) -> Result<(), Refusal> {
        let refuse = |why| Err(Refusal::new(Code::NotAllowed, why));
        match (request, room.and_then(|id| self.rooms.get_mut(&id))) {
            (Request::Unknown, _) => {}
            (Request::Ping, _) => self.shared.out.send(conn, Reply::Pong),
            (Request::List, _) => {
                if let Some(session) = self.sessions.get(&conn) {
                    self.gate.list(now, session.address, self.rooms.len())?;
                }
                let rooms = self.rooms.values().map(|room| room.listing(now)).collect();
                self.shared.out.send(conn, Reply::Rooms(rooms));
            }
            (Request::Leave, _) => {
                self.shared.out.0.push(Output::Close(conn));
                if let Some(room) = self.forget(conn) {
                    self.in_room(now, room, |room, shared| room.expel(now, conn, "left", shared));
                }
            }
            (Request::Join(join) | Request::JoinWith { join, .. }, None) if room.is_none() => {
                let room = self.join(now, conn, &join)?;
                self.sessions.entry(conn).and_modify(|session| session.room = Some(room));
                self.alarms.set(Sleeper::Newcomer(conn), None);
            }
            (Request::Join(_) | Request::JoinWith { .. }, _) => {
                return refuse("a connection joins once; open another for another room");
            }
            (request, Some(room)) => room.handle(now, conn, &request, &mut self.shared)?,
            (_, None) => return refuse("send `join` first"),
        }
        Ok(())
    }

    /// Does what is due by now.
    pub(crate) fn wake(&mut self, now: Instant) {
        for sleeper in self.alarms.take_due(now) {
            match sleeper {
                Sleeper::Room(room) => self.settle(now, room),
                Sleeper::Newcomer(conn) => {
                    let seconds = self.shared.limits.idle_time.as_secs_f64();
                    let why = format!(
                        "no `join` came within the `idle_time` of {seconds} s; end it with a newline and flush"
                    );
                    self.expel(now, conn, Refusal::new(Code::Idle, why));
                }
            }
        }
    }

    fn in_room(&mut self, now: Instant, id: RoomId, act: impl FnOnce(&mut Room, &mut Shared)) {
        if let Some(room) = self.rooms.get_mut(&id) {
            act(room, &mut self.shared);
            self.settle(now, id);
        }
    }

    fn settle(&mut self, now: Instant, id: RoomId) {
        let Some(room) = self.rooms.get_mut(&id) else { return };
        room.settle(now, &mut self.shared);
        let closes = room.is_deserted() && id != RoomId::MAIN;
        self.alarms.set(Sleeper::Room(id), room.deadline(&self.shared).filter(|_| !closes));
        if closes {
            tracing::info!("room {} is closed", room.charter.name);
            self.rooms.remove(&id);
        }
    }

    /// Closes the recordings and tells every client. The hub does nothing after this.
    pub(crate) fn shut_down(&mut self, why: &str) {
        std::mem::take(&mut self.rooms)
            .into_values()
            .for_each(|mut room| room.abandon(&mut self.shared));
        for (conn, _) in self.sessions.drain() {
            self.shared.out.dismiss(conn, Refusal::new(Code::Shutdown, why));
        }
        self.alarms = Alarms::default();
    }
}
