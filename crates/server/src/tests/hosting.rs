//! The host's powers, spectating, scores, chat and falling pieces.

use stackbout_protocol::{Chat, Lobby};

use super::*;

const READY: Request = Request::Ready { ready: true };

pub(super) fn configure(settings: &str) -> Request {
    Request::Configure { settings: pairs(settings).into(), password: None }
}

pub(super) fn kick(name: &str) -> Request {
    Request::Kick { name: name.to_owned() }
}

fn lock(password: &str) -> Request {
    Request::Configure { settings: Default::default(), password: Some(password.to_owned()) }
}

fn chat(text: &str) -> Request {
    Request::Chat { text: text.to_owned() }
}

pub(super) fn guest(name: &str) -> Join {
    Join { room: Some("den".to_owned()), person: true, ..Join::named(name) }
}

impl TestHub {
    /// Joins as today's terminal does, or else as the first release's.
    pub(super) fn enter(&mut self, join: Join, is_current: bool) -> ConnectionId {
        let mut options = JoinOptions::current();
        options.lobby = is_current;
        options.falling = is_current;
        if !is_current {
            options.rules_revision = Some(1);
        }
        let conn = self.connect_from(Ipv4Addr::LOCALHOST.into());
        self.say(conn, Request::JoinWith { join: join.into(), options });
        conn
    }

    /// A room that the first of these people has created.
    fn den<const N: usize>(settings: &str, names: [&str; N]) -> (Self, [ConnectionId; N]) {
        let mut server = Self::with("countdown=0 rest=0");
        let mut create = Some(pairs(settings).into());
        let people =
            names.map(|name| server.enter(Join { create: create.take(), ..guest(name) }, true));
        (server, people)
    }

    fn lobby(&mut self, conn: ConnectionId) -> Arc<Lobby> {
        self.wait(0.1);
        self.all(conn, |it| if let Reply::Lobby(it) = it { Some(it) } else { None }).pop().unwrap()
    }

    /// Those with a seat in the room, each with a `+` if ready.
    fn seats(&mut self) -> String {
        let members = self.rooms().remove(1).members.into_iter();
        members.map(|it| it.name + if it.ready { "+" } else { "" }).collect::<Vec<_>>().join(" ")
    }

    fn chat(&self, conn: ConnectionId) -> Vec<String> {
        let show = |Chat { name, text }| format!("{}: {text}", name.unwrap_or_default());
        self.all(conn, |it| if let Reply::Chat(it) = it { Some(show(it)) } else { None })
    }

    fn all_ready(&mut self, people: &[ConnectionId]) {
        for &conn in people {
            self.say(conn, READY);
        }
    }
}

#[test]
fn the_host_changes_rules_and_seats_between_matches_and_everyone_is_asked_again() {
    let (mut server, [ada, bob]) = TestHub::den("players=4 width=6", ["ada", "bob"]);
    server.say(ada, Request::Fill { bot: "bcts".to_owned() });
    server.say(bob, READY);
    server.say(bob, configure("players=2"));
    for refused in ["players=1", "height=12 widht=5", "fill=nobody", "height=99"] {
        server.say(ada, configure(refused));
    }
    server.say(ada, configure("width=6"));
    assert_eq!(server.errors(bob), ["not_allowed"]);
    assert_eq!(server.errors(ada), ["bad_settings"; 4]);
    assert_eq!(server.seats(), "ada bob+ bcts+ bcts-2+");

    server.say(ada, configure("players=3"));
    assert_eq!(server.seats(), "ada bob bcts+");
    server.say(ada, configure("players=2 height=12"));
    server.all_ready(&[ada, bob]);
    let size = server.turn(bob).table.games()[0].board.size();
    assert_eq!((size.width(), size.height(), server.hub.shared.house_bots), (6, 12, 0));
    server.say(ada, configure("height=20"));
    assert_eq!(server.errors(ada)[4], "not_allowed");
}

#[test]
fn strangers_rooms_cannot_be_changed_and_a_host_stays_within_the_organisers_bounds() {
    let mut server = TestHub::with("players=1 bot_speed=2");
    let main = server.person("main");
    let quick = server.join(Join { quick: true, person: true, ..Join::named("quick") });
    for conn in [main, quick] {
        for request in [configure("players=2"), lock("pw"), kick("main")] {
            server.say(conn, request);
        }
        assert_eq!(server.errors(conn), ["not_allowed"; 3]);
    }
    let ada = server.enter(Join { create: Some(Default::default()), ..guest("ada") }, true);
    server.say(ada, configure("bot_speed=0"));
    assert_eq!(server.rooms()[2].settings.get("bot_speed"), Some("2"));
}

#[test]
fn a_removed_player_loses_the_match_and_the_token_and_a_password_keeps_them_out() {
    let (mut server, [ada, bob]) = TestHub::den("", ["ada", "bob"]);
    server.all_ready(&[ada, bob]);
    server.say(bob, kick("ada"));
    for request in [lock("pw"), kick("ada"), kick("bobb"), kick("bob")] {
        server.say(ada, request);
    }
    assert_eq!(server.errors(ada), ["not_allowed", "bad_name"]);
    assert_eq!(server.errors(bob), ["not_allowed", "kicked"]);
    assert_eq!(server.places(ada), [(1, Ending::Survived), (2, Ending::Left)]);

    let again = server.come_back(bob);
    server.say(again, guest("bob"));
    server.say(ada, lock(""));
    server.say(again, guest("bob"));
    assert_eq!(server.errors(again), ["unknown_token", "wrong_password"]);
    assert_eq!(server.seats(), "ada bob");
}

#[test]
fn people_take_turns_at_two_seats_and_their_wins_add_up() {
    let (mut server, [ada, bob]) = TestHub::den("", ["ada", "bob"]);
    let cy = server.enter(Join { watch: true, ..guest("cy") }, true);
    server.say(cy, Request::TakeSeat);
    for _ in 0..2 {
        server.all_ready(&[ada, bob]);
        server.say(ada, Request::Spectate);
        server.play_out(ada, &[bob]);
    }
    assert_eq!(server.errors(cy), ["room_full"]);
    assert_eq!(server.errors(ada), ["not_allowed"; 2]);

    server.say(ada, Request::Spectate);
    server.say(cy, Request::TakeSeat);
    server.all_ready(&[bob, cy]);
    server.play_out(bob, &[cy]);
    let lobby = server.lobby(ada);
    let scores: Vec<_> = lobby.scores.iter().map(|it| (&*it.name, it.wins, it.matches)).collect();
    assert_eq!(scores, [("bob", 2, 3), ("cy", 1, 1), ("ada", 0, 2)]);
    assert_eq!((lobby.host.as_deref(), &*lobby.spectators), (Some("ada"), &["ada".into()][..]));
    assert_eq!(server.results(ada).len(), 3);
}

#[test]
fn the_role_of_host_passes_to_a_person_and_survives_a_lost_connection() {
    let (mut server, [ada]) = TestHub::den("players=4", ["ada"]);
    server.join(Join { person: false, ..guest("bot") });
    let [bob, cy] = ["bob", "cy"].map(|name| server.enter(guest(name), true));
    server.cut(ada);
    assert_eq!(server.lobby(cy).host.as_deref(), Some("ada"));
    server.wait(10.0);
    server.say(bob, Request::Leave);
    server.say(cy, Request::Leave);
    assert_eq!(server.chat(cy), [": bob is now the host", ": cy is now the host"]);
    assert!(server.rooms()[1].members[0].host);
    let dee = server.enter(guest("dee"), true);
    assert_eq!(server.lobby(dee).host.as_deref(), Some("dee"));
}

#[test]
fn chat_is_limited_in_length_and_rate_and_holds_nothing_that_a_terminal_acts_on() {
    let (mut server, [ada, bob]) = TestHub::den("", ["ada", "bob"]);
    server.say(ada, chat("<b>gg</b>\r\nbob: \u{1b}[2J\u{202e}"));
    server.say(ada, chat(" \n"));
    server.say(ada, chat(&"é".repeat(201)));
    assert_eq!(server.chat(bob), ["ada: <b>gg</b>  bob: ?[2J?"]);
    for _ in 0..5 {
        server.say(ada, chat(&"é".repeat(200)));
    }
    server.wait(2.0);
    server.say(ada, chat("again"));
    assert_eq!(server.errors(ada), ["too_large", "too_fast"]);
    assert_eq!((server.chat(bob).len(), server.hung_up.len()), (6, 0));

    for _ in 0..100 {
        let spectator = server.enter(Join { watch: true, ..guest("cy") }, true);
        server.say(spectator, chat("spam"));
    }
    server.say(bob, chat("still here"));
    assert_eq!((server.chat(ada).len(), server.errors(bob).len()), (6 + 40 + 1, 0));

    let mut server = TestHub::with("chat_rate=0");
    let ada = server.person("ada");
    server.say(ada, chat("hello"));
    assert_eq!(server.errors(ada), ["not_allowed"]);
}

#[test]
fn a_falling_piece_is_passed_on_at_a_limited_rate_if_it_could_be_true() {
    let (mut server, [ada, bob]) = TestHub::den("", ["ada", "bob"]);
    server.all_ready(&[ada, bob]);
    let falling = |turn, x| Request::Falling { turn, cells: [[x, 9], [x, 8], [x, 7], [x, 6]] };
    let seen = |server: &TestHub, conn| {
        server
            .all(conn, |it| if let Reply::Falling(it) = it { Some(it.position.x()) } else { None })
    };
    for (turn, x) in [(0, 3), (1, 4), (0, 10), (0, -1), (0, 5)] {
        server.say(ada, falling(turn, x));
    }
    assert_eq!((seen(&server, bob), seen(&server, ada)), (vec![3, 5], vec![]));
    for _ in 0..100 {
        server.say(ada, falling(0, 1));
    }
    assert_eq!((seen(&server, bob).len(), server.errors(ada).len()), (57, 0));
}

#[test]
fn the_first_release_plays_on_through_changes_and_is_sent_nothing_new() {
    let (mut server, [ada]) = TestHub::den("first_to=2", ["ada"]);
    let old = server.enter(guest("old"), false);
    let old_spectator = server.enter(Join { watch: true, ..guest("looker") }, false);
    server.say(ada, chat("hello"));
    server.say(ada, configure("preset=league"));
    assert_eq!(server.errors(ada), ["version"]);
    server.say(ada, configure("countdown=3"));
    server.all_ready(&[ada, old]);
    server.wait(3.0);
    server.say(ada, Request::Falling { turn: 0, cells: [[0, 9], [0, 8], [0, 7], [0, 6]] });
    server.play_out(ada, &[old]);

    // Its terminal has no key for `ready` in the middle of a series.
    server.say(ada, configure("preset=modern"));
    assert_eq!(server.seats(), "ada old+");
    server.say(old, Request::Leave);
    server.say(ada, configure("preset=league"));
    assert_eq!(server.errors(old_spectator), ["version"]);
    for conn in [old, old_spectator] {
        let is_new =
            |it: &Reply| matches!(it, Reply::Lobby(_) | Reply::Chat(_) | Reply::Falling(_));
        assert!(!server.heard[&conn].iter().any(is_new));
    }
    server.enter(guest("old"), false);
    assert!(server.chat(ada).pop().unwrap().contains("old cannot join"));
}
