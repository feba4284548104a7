//! Scenarios for the hub and the UDP port, on a virtual clock.

mod bad_network;
mod hosting;
mod in_memory;
mod limits;
mod random_rooms;
mod rated;
mod reconnecting;
mod rooms;
mod turns;

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use stackbout_bots::{Bot, Weights};
use stackbout_client::Address;
use stackbout_engine::{Ending, Rules, Settings};
use stackbout_protocol::{
    Join, JoinOptions, Outcome, Place, Reply, Request, RoomInfo, Turn, Welcome,
};
use stackbout_record::Recording;

use crate::hub::Hub;
use crate::outbox::{ConnectionId, Output};
use crate::shared::Start;
use crate::{BotSpawner, Config, Limits, RoomSettings};

struct OneBot;

impl BotSpawner for OneBot {
    fn names(&self) -> Vec<String> {
        vec!["bcts".to_owned()]
    }

    fn spawn(&self, _: &str, _: Address, _: Join) {
        unreachable!("the hub only asks for this");
    }
}

/// A hub with these rules, room settings and limits, such as `players=3 grace=5`.
fn hub(now: Instant, settings: &str) -> Hub {
    Hub::new(config(settings), Start { now, unix_time: 0, secret: [1, 2] }).unwrap()
}

fn config(settings: &str) -> Config {
    let all = pairs(settings);
    Config {
        rules: all.known_to(Rules::SETTINGS).rules().unwrap(),
        room: all
            .known_to(RoomSettings::SETTINGS)
            .apply(Default::default(), RoomSettings::SETTINGS)
            .unwrap(),
        limits: all.known_to(Limits::SETTINGS).apply(Default::default(), Limits::SETTINGS).unwrap(),
        seed: Some(1),
        matches: all.0.iter().find(|pair| pair.0 == "matches").map(|pair| pair.1.parse().unwrap()),
        record: Some("unused".into()),
        seating: Vec::new(),
        main_has_host: false,
        spawner: Some(Arc::new(OneBot)),
        ladder: None,
        tls: None,
        finished: None,
        person_matches: None,
    }
}

fn pairs(settings: &str) -> Settings {
    settings.split_whitespace().map(|pair| pair.split_once('=').unwrap()).collect()
}

/// What a sound player answers to a turn.
fn sound(turn: &Turn) -> Place {
    let mut player = Weights::DELLACHERIE;
    Place::new(turn.turn, player.choose(&turn.view(&Rules::default()).unwrap()).unwrap())
}

/// A hub, and all that it has said to each connection.
struct TestHub {
    hub: Hub,
    now: Instant,
    heard: HashMap<ConnectionId, Vec<Reply>>,
    hung_up: Vec<ConnectionId>,
    recordings: HashMap<u64, Vec<u8>>,
    spawned: Vec<Join>,
    for_ladder: Vec<crate::LadderEvent>,
}

impl TestHub {
    fn with(settings: &str) -> Self {
        let now = Instant::now();
        let (heard, recordings) = Default::default();
        Self {
            hub: hub(now, settings),
            now,
            heard,
            hung_up: Vec::new(),
            recordings,
            spawned: Vec::new(),
            for_ladder: Vec::new(),
        }
    }

    fn collect(&mut self) {
        while self.hub.has_outputs() {
            for output in self.hub.take_outputs() {
                match output {
                    Output::Send(conn, reply) => self.heard.get_mut(&conn).unwrap().push(reply),
                    Output::Close(conn) => {
                        self.hung_up.push(conn);
                        self.hub.closed(self.now, conn, "closed");
                    }
                    Output::Record(chunk) => {
                        self.recordings.entry(chunk.number).or_default().extend(chunk.bytes)
                    }
                    Output::SpawnBot(_, join) => self.spawned.push(*join),
                    Output::Ladder(event) => self.for_ladder.push(event),
                    Output::Finished(_) | Output::PersonMatch(_) => {}
                }
            }
        }
    }

    fn connect_from(&mut self, address: IpAddr) -> ConnectionId {
        let (conn, _) = self.hub.opened(self.now, Some(address));
        self.heard.insert(conn, Vec::new());
        self.collect();
        conn
    }

    fn say(&mut self, conn: ConnectionId, request: impl Into<Request>) {
        let request = match request.into() {
            Request::Join(join) => Request::JoinWith { join, options: JoinOptions::current() },
            other => other,
        };
        self.hub.received(self.now, conn, Ok(request));
        self.collect();
    }

    fn join(&mut self, join: Join) -> ConnectionId {
        let conn = self.connect_from(Ipv4Addr::LOCALHOST.into());
        self.say(conn, join);
        conn
    }

    fn bots<const N: usize>(&mut self, names: [&str; N]) -> [ConnectionId; N] {
        names.map(|name| self.join(Join::named(name)))
    }

    fn person(&mut self, name: &str) -> ConnectionId {
        self.join(Join { person: true, ..Join::named(name) })
    }

    fn cut(&mut self, conn: ConnectionId) {
        self.hub.closed(self.now, conn, "cut");
        self.collect();
    }

    fn come_back(&mut self, lost: ConnectionId) -> ConnectionId {
        self.join(Join { token: Some(self.welcome(lost).token), ..Join::default() })
    }

    fn wait(&mut self, seconds: f64) {
        let until = self.now + Duration::from_secs_f64(seconds);
        for wakes in 0.. {
            assert!(wakes < 10_000, "the hub keeps waking without getting on");
            let Some(next) = self.hub.deadline().filter(|next| *next <= until) else { break };
            self.now = self.now.max(next);
            self.hub.wake(self.now);
            self.collect();
        }
        self.now = until;
    }

    fn all<T>(&self, conn: ConnectionId, pick: impl Fn(Reply) -> Option<T>) -> Vec<T> {
        self.heard[&conn].iter().cloned().filter_map(pick).collect()
    }

    fn welcome(&self, conn: ConnectionId) -> Welcome {
        self.all(conn, |reply| if let Reply::Welcome(it) = reply { Some(it) } else { None })
            .remove(0)
    }

    fn turns(&self, conn: ConnectionId) -> Vec<Turn> {
        self.all(conn, |reply| if let Reply::Turn(it) = reply { Some(it) } else { None })
    }

    fn turn(&self, conn: ConnectionId) -> Turn {
        self.turns(conn).pop().unwrap()
    }

    fn results(&self, conn: ConnectionId) -> Vec<Outcome> {
        self.all(conn, |reply| if let Reply::Result(it) = reply { Some(it) } else { None })
    }

    /// Each seat's place and ending in the connection's last result.
    fn places(&self, conn: ConnectionId) -> Vec<(usize, Ending)> {
        let outcome = self.results(conn).pop().unwrap();
        outcome
            .table
            .games()
            .iter()
            .map(|game| game.finish.map(|it| (it.place, it.ending)).unwrap())
            .collect()
    }

    /// The codes of all errors so far.
    fn errors(&self, conn: ConnectionId) -> Vec<String> {
        self.all(conn, |reply| if let Reply::Error(it) = reply { Some(it.code) } else { None })
    }

    fn rooms(&mut self) -> Vec<RoomInfo> {
        let conn = self.connect_from(Ipv4Addr::new(127, 0, 0, 9).into());
        self.say(conn, Request::List);
        self.cut(conn);
        self.all(conn, |reply| if let Reply::Rooms(it) = reply { Some(it) } else { None }).remove(0)
    }

    fn place(&mut self, conn: ConnectionId) {
        self.say(conn, sound(&self.turn(conn)));
    }

    /// Plays until the match ends. `loser` never moves its piece, and `others` play soundly.
    fn play_out(&mut self, loser: ConnectionId, others: &[ConnectionId]) {
        let (before, rules) = (self.results(loser).len(), Rules::default());
        for _ in 0..40 {
            others.iter().for_each(|conn| self.place(*conn));
            let turn = self.turn(loser);
            self.say(loser, Place::new(turn.turn, turn.view(&rules).unwrap().untouched()));
            // The server's own bots take a moment over each turn.
            self.wait(0.01);
            if self.results(loser).len() > before {
                return;
            }
        }
        panic!("the match did not end");
    }

    fn recording(&self, number: u64) -> Recording {
        Recording::from_bytes(&self.recordings[&number]).unwrap()
    }
}
