//! Whatever has happened in a room, those who remain can start a match. They go only by what the
//! server has told them, and press only the keys that their terminals offer.

use stackbout_engine::Stream;
use stackbout_protocol::Code;

use super::hosting::{configure, guest, kick};
use super::*;

const NAMES: [&str; 5] = ["ada", "bob", "cy", "dee", "bcts"];
const CHANGES: [&str; 10] = [
    "players=2",
    "players=3",
    "players=5",
    "first_to=1",
    "first_to=3",
    "preset=modern max_pieces=2",
    "preset=league max_pieces=2",
    "fill=bcts fill_after=1",
    "fill=none",
    "countdown=0",
];

/// A client, and what it has gathered from its messages.
#[derive(Default)]
struct Visitor {
    is_first_release: bool,
    welcome: Option<Welcome>,
    room: Option<Arc<RoomInfo>>,
    rules: Rules,
    turn: Option<Turn>,
    is_mid_series: bool,
    is_host: bool,
}

impl Visitor {
    fn hear(&mut self, reply: Reply) {
        match reply {
            Reply::Welcome(welcome) => self.welcome = Some(welcome),
            Reply::Room(room) => self.room = Some(room),
            Reply::Lobby(it) => self.is_host = it.host == self.welcome.clone().map(|it| it.name),
            Reply::Start(start) => {
                self.rules = start.rules.rules().unwrap();
                assert!(!self.is_first_release || self.rules.first_unknown_to(1).is_none());
            }
            Reply::Turn(turn) => self.turn = Some(turn),
            Reply::Result(outcome) => self.is_mid_series = !outcome.series_over,
            Reply::Error(it) => assert!(!it.is(Code::Illegal), "{it}"),
            _ => {}
        }
    }

    fn seat(&self) -> Option<&stackbout_protocol::Member> {
        let name = &self.welcome.as_ref()?.name;
        self.room.as_ref()?.members.iter().find(|member| member.name == *name)
    }
}

struct Evening {
    server: TestHub,
    random: Stream,
    /// Those who are connected, the server's bots included.
    visitors: std::collections::BTreeMap<ConnectionId, Visitor>,
    crashed: Vec<Visitor>,
    log: Vec<String>,
}

impl Evening {
    fn pick<T: Clone>(&mut self, from: &[T]) -> Option<T> {
        from.get(self.random.next_u64() as usize % from.len().max(1)).cloned()
    }

    fn one_in(&mut self, chances: u64) -> bool {
        self.random.next_u64().is_multiple_of(chances)
    }

    fn clients(&self) -> Vec<ConnectionId> {
        let is_bot =
            |it: &Visitor| it.welcome.as_ref().is_none_or(|it| it.name.starts_with("bcts"));
        self.visitors.iter().filter(|it| !is_bot(it.1)).map(|it| *it.0).collect()
    }

    fn enter(&mut self, join: Join, visitor: Visitor) {
        self.log.push(format!("{join:?}, first release: {}", visitor.is_first_release));
        let conn = self.server.enter(join, !visitor.is_first_release);
        self.visitors.insert(conn, Visitor { welcome: None, room: None, ..visitor });
    }

    fn say(&mut self, conn: ConnectionId, request: Request) {
        self.log.push(format!("{conn:?}: {request:?}"));
        self.server.say(conn, request);
    }

    /// Lets the time pass, and everyone read their messages.
    fn wait(&mut self, seconds: f64) {
        for join in std::mem::take(&mut self.server.spawned) {
            self.enter(join, Visitor::default());
        }
        self.log.push(format!("{seconds} s pass"));
        self.server.wait(seconds);
        for (conn, visitor) in &mut self.visitors {
            for reply in std::mem::take(self.server.heard.get_mut(conn).unwrap()) {
                visitor.hear(reply);
            }
        }
        self.visitors
            .retain(|conn, it| it.welcome.is_some() && !self.server.hung_up.contains(conn));
    }

    fn play_a_round(&mut self) {
        for (conn, visitor) in &mut self.visitors {
            let Some(turn) = visitor.turn.take() else { continue };
            let placement = turn.view(&visitor.rules).unwrap().untouched();
            self.server.say(*conn, Place::new(turn.turn, placement));
        }
        self.wait(0.2);
    }

    fn step(&mut self) {
        let name = self.pick(&NAMES).unwrap();
        let conn = self.pick(&self.clients());
        match (self.random.next_u64() % 24, conn) {
            (0..=2, _) | (_, None) => {
                let create = self.visitors.is_empty().then(|| pairs("max_pieces=2").into());
                let watch = self.one_in(5);
                let person = !self.one_in(6);
                let is_first_release = !watch && self.one_in(4);
                let name = self.pick(&NAMES[..4]).unwrap();
                let join = Join { create, watch, person, ..guest(name) };
                self.enter(join, Visitor { is_first_release, ..Visitor::default() });
            }
            (3, Some(conn)) => self.say(conn, Request::Leave),
            (4, Some(conn)) => {
                self.log.push(format!("{conn:?} crashes"));
                self.server.cut(conn);
                self.crashed.extend(self.visitors.remove(&conn));
            }
            (5, _) if let Some(visitor) = self.crashed.pop() => {
                let token = visitor.welcome.as_ref().map(|it| it.token.clone());
                self.enter(Join { token, ..Join::default() }, visitor);
            }
            (6, Some(conn)) if !self.visitors[&conn].is_first_release => {
                let request = self.pick(&[Request::Spectate, Request::Ready { ready: false }]);
                self.say(conn, request.unwrap());
            }
            (7, Some(conn)) => self.say(conn, Request::TakeSeat),
            (8, Some(conn)) => self.say(conn, Request::Begin),
            (9, Some(conn)) => self.say(conn, Request::Fill { bot: "bcts".to_owned() }),
            (10, Some(conn)) => self.say(conn, kick(name)),
            (11..=13, Some(conn)) => {
                let change = self.pick(&CHANGES).unwrap();
                self.say(conn, configure(change));
            }
            (14..=16, _) => self.play_a_round(),
            (17..=18, _) => {
                let seconds = self.pick(&[1.0, 3.0, 3.0, 11.0, 130.0]).unwrap();
                self.wait(seconds);
            }
            (_, Some(conn)) => self.say(conn, Request::Ready { ready: true }),
        }
        self.wait(0.0);
    }

    /// Whether a new match starts within a minute, if everyone does what they can for it.
    fn can_start(&mut self) -> bool {
        self.wait(0.1);
        let starts = self.server.hub.shared.matches_started;
        let mut has_had_seat = false;
        for _ in 0..60 {
            for conn in self.clients() {
                let visitor = &self.visitors[&conn];
                let seat = visitor.seat().cloned();
                let has_key = !(visitor.is_first_release && visitor.is_mid_series);
                if visitor.is_host || seat.as_ref().is_some_and(|it| it.host) {
                    self.say(conn, Request::Begin);
                }
                match seat {
                    Some(seat) if !seat.ready && has_key => {
                        self.say(conn, Request::Ready { ready: true });
                    }
                    None if !self.visitors[&conn].is_first_release => {
                        self.say(conn, Request::TakeSeat);
                    }
                    _ => {}
                }
            }
            has_had_seat |= self.clients().iter().any(|conn| self.visitors[conn].seat().is_some());
            self.play_a_round();
            self.wait(0.8);
            if self.server.hub.shared.matches_started > starts {
                return true;
            }
        }
        let could_sit = |conn: &ConnectionId| !self.visitors[conn].is_first_release;
        !has_had_seat && !self.clients().iter().any(could_sit)
    }
}

#[test]
fn those_who_remain_can_always_start_a_match() {
    let mut matches_before_the_check = 0;
    for seed in 0..200 {
        let mut evening = Evening {
            server: TestHub::with(""),
            random: Stream::new(seed, 0),
            visitors: Default::default(),
            crashed: Vec::new(),
            log: Vec::new(),
        };
        for _ in 0..seed % 100 {
            evening.step();
        }
        matches_before_the_check += evening.server.hub.shared.matches_started;
        assert!(evening.can_start(), "seed {seed}:\n{}", evening.log.join("\n"));

        for room in evening.server.rooms() {
            assert!(room.members.iter().filter(|member| member.host).count() <= 1, "seed {seed}");
        }
        for conn in evening.clients() {
            evening.say(conn, Request::Leave);
        }
        evening.wait(20.0);
        let left_over = (evening.server.rooms().len(), evening.server.hub.shared.house_bots);
        assert_eq!(left_over, (1, 0), "seed {seed}");
    }
    assert!(matches_before_the_check > 50, "only {matches_before_the_check}");
}
