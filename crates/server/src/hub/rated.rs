//! The hub's side of a ladder: each `join` is put to the ladder first, and rated players pass
//! between its queue and rooms of one match each.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use fnv::FnvHashMap;
use stackbout_engine::Name;
use stackbout_protocol::{Join, JoinOptions, Refusal, Reply, Request, Welcome};
use stackbout_protocol::{QUEUE_ROOM, RATED_ROOM_PREFIX, VERSION};

use super::{Hub, TimerKey};
use crate::RoomSettings;
use crate::ladder_link::{Identity, LadderCommand, LadderEvent, PairingId, Wish};
use crate::outbox::{ConnectionId, Output, refusal};
use crate::room::{MAX_IDLE_MATCHES, Room, RoomId, Ticket};
use crate::room_settings::{HostRights, RoomSpec, apply_asked};

/// Messages that a client may send after `join` and before its answer.
const MAX_BACKLOG: usize = 16;

#[derive(Default)]
pub(super) struct RatedPlay {
    /// Those who have sent `join` and are in no room.
    visitors: FnvHashMap<ConnectionId, (Ticket, Stage)>,
    pub(super) rooms: FnvHashMap<PairingId, RoomId>,
    /// The open room in which each name was last seated.
    latest_rooms: HashMap<Name, RoomId>,
}

impl RatedPlay {
    pub(super) fn close(&mut self, pairing: PairingId) {
        let closed = self.rooms.remove(&pairing);
        self.latest_rooms.retain(|_, room| Some(*room) != closed);
    }
}

enum Stage {
    /// Waiting for the ladder's answer, with what the client has sent since.
    Asked {
        backlog: Vec<Request>,
        is_first: bool,
    },
    Queued(Box<Wish>),
    /// A person who has had a result, and is not yet ready for the next match.
    Resting,
}

impl Hub {
    fn tell_ladder(&mut self, event: LadderEvent) {
        self.shared.out.0.push(Output::Ladder(event));
    }

    /// Deals with a request from someone in no room, or gives it back if it is none of the ladder's.
    pub(super) fn offer_to_ladder(
        &mut self,
        conn: ConnectionId,
        request: Request,
    ) -> Result<Option<Request>, Refusal> {
        let stage = self.rated.visitors.get_mut(&conn).map(|(_, stage)| stage);
        match (request, stage) {
            (_, Some(Stage::Asked { backlog, .. })) if backlog.len() >= MAX_BACKLOG => {
                let why = refusal!(TooFast, "wait for `welcome` before you send more");
                return Err(Refusal { closing: true, ..why });
            }
            (request, Some(Stage::Asked { backlog, .. })) => backlog.push(request),
            (Request::JoinWith { join, options }, None) => {
                if !self.is_for_ladder(&join, &options)? {
                    return Ok(Some(Request::JoinWith { join, options }));
                }
                let join = Join { matches: join.matches.filter(|matches| *matches > 0), ..*join };
                self.ask(conn, Ticket { join, options, next_turn: 0, idle_matches: 0 }, true);
            }
            (Request::Challenge { opponent }, Some(Stage::Queued(_))) => {
                self.tell_ladder(LadderEvent::Challenge { conn, opponent });
            }
            (Request::Ready { ready: true }, Some(Stage::Resting)) => {
                if let Some((ticket, _)) = self.rated.visitors.remove(&conn) {
                    self.ask(conn, ticket, false);
                }
            }
            (
                Request::Ready { .. } | Request::Falling { .. } | Request::Chances { .. },
                Some(_),
            ) => {}
            (Request::Place(place), Some(_)) => {
                let turn = place.turn;
                return Err(refusal!(WrongTurn, "turn {turn} is not open; you are in no match"));
            }
            (request @ (Request::Ping | Request::List | Request::Leave | Request::Unknown), _)
            | (request, None) => return Ok(Some(request)),
            (_, Some(_)) => return Err(refusal!(NotAllowed, "you are between rated matches")),
        }
        Ok(None)
    }

    fn is_for_ladder(&self, join: &Join, options: &JoinOptions) -> Result<bool, Refusal> {
        if join.version != VERSION || join.token.as_ref().is_some_and(|token| !token.is_empty()) {
            return Ok(false);
        }
        if self.config().ladder.is_none() {
            let why = "this server has no ladder; join without `rated`";
            return if options.is_rated() {
                Err(refusal!(Unavailable, "{why}"))
            } else {
                Ok(false)
            };
        }
        if options.is_rated() {
            self.wish(join, options)?;
        } else if join.create.is_some() {
            let room = join.room.as_deref().filter(|room| !room.is_empty()).unwrap_or(&join.name);
            let room = room.trim().to_lowercase();
            if room == QUEUE_ROOM || room.starts_with(RATED_ROOM_PREFIX) {
                return Err(refusal!(BadName, "that name is kept for rated play; choose another"));
            }
        }
        Ok(true)
    }

    /// The server's rules and seats, unless `create` asks for others.
    fn wish(&self, join: &Join, options: &JoinOptions) -> Result<Wish, Refusal> {
        if join.watch {
            return Err(refusal!(NotAllowed, "a spectator is not `rated`; name a room to watch"));
        }
        let usual = &self.config().room;
        let asked = join.create.clone().unwrap_or_default();
        let (rules, settings) = apply_asked(&asked, self.config().rules, usual.clone())?;
        if settings != (RoomSettings { players: settings.players, ..usual.clone() }) {
            let why = "a rated match has the server's clocks; ask only for rules and `players`";
            return Err(refusal!(BadSettings, "{why}"));
        }
        options.admit(&rules)?;
        let wish =
            Wish::new(rules, settings.players).map_err(|why| refusal!(BadSettings, "{why}"))?;
        Ok(Wish { challenge: options.challenge.clone(), ..wish })
    }

    fn ask(&mut self, conn: ConnectionId, ticket: Ticket, is_first: bool) {
        let Ticket { join, options, .. } = &ticket;
        let (name, key) = (join.name.clone(), options.key.clone());
        let (person, rated) = (join.person, options.is_rated());
        self.tell_ladder(LadderEvent::Join { conn, name, key, person, rated });
        self.rated.visitors.insert(conn, (ticket, Stage::Asked { backlog: Vec::new(), is_first }));
    }

    pub(crate) fn obey_ladder(&mut self, now: Instant, command: LadderCommand) {
        match command {
            LadderCommand::Admit(conn, identity) => self.take_verdict(now, conn, Ok(identity)),
            LadderCommand::Refuse(conn, _) | LadderCommand::Send(conn, _)
                if !self.sessions.contains_key(&conn) => {}
            LadderCommand::Refuse(conn, refusal) if refusal.closing => {
                self.expel(now, conn, refusal)
            }
            LadderCommand::Refuse(conn, refusal) => self.take_verdict(now, conn, Err(refusal)),
            LadderCommand::Send(conn, reply) => self.shared.out.send(conn, reply),
            LadderCommand::Seat { pairing, players } => self.seat(now, pairing, &players),
            LadderCommand::Stored { pairing, rated } => {
                self.shared.matches_ended += 1;
                if let Some((_, to_end)) = &mut self.shared.quota {
                    *to_end = to_end.saturating_sub(1);
                }
                if let Some(&room) = self.rated.rooms.get(&pairing) {
                    self.in_room(now, room, |room, shared| room.announce_rated(now, rated, shared));
                }
            }
        }
    }

    fn take_verdict(
        &mut self,
        now: Instant,
        conn: ConnectionId,
        verdict: Result<Identity, Refusal>,
    ) {
        let Some((ticket, Stage::Asked { backlog, is_first })) = self.rated.visitors.remove(&conn)
        else {
            return;
        };
        match verdict.and_then(|identity| self.let_in(now, conn, ticket, identity)) {
            Ok(room) => {
                self.timers.set(TimerKey::Newcomer(conn), None);
                self.sessions.entry(conn).and_modify(|session| session.room = room);
                if let Some(room) = room {
                    self.advance(now, room);
                }
            }
            Err(refusal) if is_first && !refusal.closing => self.shared.out.send(conn, refusal),
            Err(refusal) => return self.expel(now, conn, refusal),
        }
        for request in backlog {
            self.received(now, conn, Ok(request));
        }
    }

    /// Returns the client's room, unless it is now in the queue.
    fn let_in(
        &mut self,
        now: Instant,
        conn: ConnectionId,
        mut ticket: Ticket,
        identity: Identity,
    ) -> Result<Option<RoomId>, Refusal> {
        if let Identity::Account(name) | Identity::Hosted(name) = &identity {
            ticket.join.name = name.to_string();
        }
        if !ticket.options.is_rated() {
            return self.join(now, conn, &ticket.join, &ticket.options).map(Some);
        }
        let wish = Box::new(self.wish(&ticket.join, &ticket.options)?);
        if let Identity::Account(name) = &identity
            && let Some(&id) = self.rated.latest_rooms.get(name)
            && let Some(room) = self.rooms.get_mut(&id)
            && let Some(token) = room.rated_seat_of(name)
        {
            ticket.options.admit(&room.spec.rules)?;
            room.replace_ticket(&token, ticket);
            room.readmit(now, conn, &token, &mut self.shared);
            return Ok(Some(id));
        }
        let welcome = Welcome {
            version: VERSION,
            name: ticket.join.name.clone(),
            room: QUEUE_ROOM.to_owned(),
            // No place in the queue is kept, so this leads nowhere.
            token: self.shared.token(u64::MAX),
            grace_ms: self.config().limits.grace.as_millis() as u64,
        };
        self.shared.out.send(conn, Reply::Welcome(welcome));
        self.tell_ladder(LadderEvent::Queued { conn, wish: wish.clone() });
        self.rated.visitors.insert(conn, (ticket, Stage::Queued(wish)));
        Ok(None)
    }

    fn seat(&mut self, now: Instant, pairing: PairingId, players: &[ConnectionId]) {
        let wish_of = |conn| match self.rated.visitors.get(conn) {
            Some((_, Stage::Queued(wish))) => Some(wish),
            _ => None,
        };
        let wishes: Option<Vec<_>> = players.iter().map(wish_of).collect();
        let Some(wish) =
            wishes.and_then(|mut all| all.pop()).filter(|it| it.seats.get() == players.len())
        else {
            return self.tell_ladder(LadderEvent::NotSeated(pairing));
        };
        let settings = RoomSettings {
            players: wish.seats,
            first_to: 1,
            rest: Duration::ZERO,
            fill: None,
            pausable: false,
            ..self.config().room.clone()
        };
        let id = RoomId(self.rooms_opened);
        let spec = RoomSpec {
            name: Name::lossy(&format!("{RATED_ROOM_PREFIX}{pairing}")),
            password: None,
            rules: wish.rules,
            settings,
            open_to_all: false,
            host_rights: HostRights::None,
            pairing: Some(pairing),
        };
        let mut seated = Vec::new();
        for &conn in players {
            self.sessions.entry(conn).and_modify(|session| session.room = Some(id));
            seated.extend(self.rated.visitors.remove(&conn).map(|(ticket, _)| (conn, ticket)));
        }
        let names = seated.iter().map(|(_, ticket)| Name::lossy(&ticket.join.name));
        self.rated.latest_rooms.extend(names.map(|name| (name, id)));
        // Never from `--seed`, which would deal the same pieces again after a restart.
        self.rooms.insert(id, Room::new(now, id, spec, None));
        self.rooms_opened += 1;
        self.rated.rooms.insert(pairing, id);
        self.in_room(now, id, |room, shared| room.seat_rated(now, seated, shared));
    }

    /// A bot goes back to the queue at once, and a person when they are ready.
    pub(super) fn take_back(&mut self, conn: ConnectionId, ticket: Ticket) {
        self.sessions.entry(conn).and_modify(|session| session.room = None);
        let why = if ticket.join.matches == Some(0) {
            "you have played the matches that you asked for"
        } else if ticket.join.person {
            self.rated
                .visitors
                .insert(conn, (Ticket { idle_matches: 0, ..ticket }, Stage::Resting));
            return;
        } else if ticket.idle_matches >= MAX_IDLE_MATCHES {
            "you made no placement in two matches running; answer each `turn`, and flush"
        } else {
            return self.ask(conn, ticket, false);
        };
        self.shared.out.dismiss(conn, refusal!(Idle, "{why}"));
    }

    pub(super) fn forget_visitor(&mut self, conn: ConnectionId) {
        if self.config().ladder.is_some() {
            self.rated.visitors.remove(&conn);
            self.tell_ladder(LadderEvent::Gone(conn));
        }
    }
}
