use stackbout_engine::Ending::*;

use super::*;

const READY: Request = Request::Ready { ready: true };

fn enter(room: &str, name: &str) -> Join {
    Join { room: Some(room.to_owned()), ..Join::named(name) }
}

fn create(room: &str, name: &str, settings: &str) -> Join {
    Join { create: Some(pairs(settings).into()), ..enter(room, name) }
}

fn seated(room: &RoomInfo) -> Vec<&str> {
    room.members.iter().map(|member| member.name.as_str()).collect()
}

#[test]
fn a_created_room_has_its_own_rules_and_password_and_goes_with_its_last_member() {
    let mut server = TestHub::with("");
    let password = Some("pw".to_owned());
    let ada = server
        .join(Join { password: password.clone(), ..create("den", "ada", "width=6 players=2") });
    let listed = server.rooms().remove(1);
    assert_eq!(
        (listed.locked, listed.rules.get("width"), seated(&listed)),
        (true, Some("6"), vec!["ada"])
    );

    let bob = server.join(enter("DEN", "bob"));
    server
        .say(bob, Join { watch: true, password: Some("guess".to_owned()), ..enter("den", "bob") });
    server.say(bob, enter("dem", "bob"));
    server.say(bob, create("den", "bob", ""));
    server.say(bob, create("new", "bob", "widht=6"));
    server.say(bob, create("new", "bob", "fill=exec:sh"));
    server.say(bob, Join { password, ..enter("den", "bob") });
    let refusals = [
        "wrong_password",
        "wrong_password",
        "no_such_room",
        "room_exists",
        "bad_settings",
        "bad_settings",
    ];
    assert_eq!(server.errors(bob), refusals);
    assert_eq!(server.turn(bob).table.games()[0].board.width(), 6);

    [ada, bob].into_iter().for_each(|conn| server.say(conn, Request::Leave));
    assert_eq!(server.rooms().len(), 1);
}

#[test]
fn a_ninth_is_told_so_and_may_watch_from_the_middle_of_the_match() {
    let mut server = TestHub::with("players=8");
    let eight = server.bots(["a", "b", "c", "d", "e", "f", "g", "h"]);
    eight.into_iter().for_each(|conn| server.place(conn));
    let [ninth] = server.bots(["i"]);
    assert_eq!(server.errors(ninth), ["room_full"]);
    server.say(ninth, Join { watch: true, ..Join::named("i") });
    let rounds = |server: &TestHub| {
        server
            .all(ninth, |it| if let Reply::Update(it) = it { Some(it.table.round()) } else { None })
    };
    assert_eq!(rounds(&server), [1]);
    for _ in 0..10 {
        eight.into_iter().for_each(|conn| server.place(conn));
    }
    server.wait(0.1);
    assert_eq!(rounds(&server), [1, 11], "updates are merged");
    assert!(server.turns(ninth).is_empty());
}

#[test]
fn quick_joins_fill_one_room_after_another_and_pass_over_created_ones() {
    let mut server = TestHub::with("");
    server.join(create("den", "ada", ""));
    for name in ["b", "c", "d", "e", "f"] {
        server.join(Join { quick: true, ..Join::named(name) });
    }
    let rooms = server.rooms();
    assert_eq!(
        rooms.iter().map(seated).collect::<Vec<_>>(),
        [&["b", "c"][..], &["ada"], &["d", "e"], &["f"]]
    );
}

#[test]
fn people_say_when_they_are_ready_and_a_countdown_follows() {
    let mut server = TestHub::with("");
    let ([bot], ada) = (server.bots(["bot"]), server.person("ada"));
    server.wait(30.0);
    server.say(ada, READY);
    assert_eq!(server.rooms()[0].starts_in_ms, Some(3000));
    server.wait(2.0);
    server.say(ada, Request::Ready { ready: false });
    server.say(ada, READY);
    server.wait(2.9);
    assert!(server.turns(bot).is_empty(), "the countdown began again");
    server.wait(0.1);
    assert_eq!(server.turns(bot).len(), 1);
}

#[test]
fn a_series_runs_to_its_wins_and_a_rematch_needs_asking() {
    let mut server = TestHub::with("first_to=2");
    let ([bot], ada) = (server.bots(["bot"]), server.person("ada"));
    server.say(ada, READY);
    for (loser, winner) in [(ada, bot), (bot, ada), (bot, ada)] {
        server.wait(3.0);
        server.play_out(loser, &[winner]);
    }
    server.wait(60.0);
    let series: Vec<_> =
        server.results(ada).into_iter().map(|it| (it.wins, it.series_over)).collect();
    assert_eq!(series, [(vec![0, 1], false), (vec![1, 1], false), (vec![2, 1], true)]);
    assert_eq!(server.turn(ada).number, 3);
    server.say(ada, READY);
    server.wait(3.0);
    server.play_out(bot, &[ada]);
    assert_eq!(server.results(ada)[3].wins, [1, 0]);
}

#[test]
fn someone_who_keeps_a_full_room_waiting_loses_the_seat() {
    let mut server = TestHub::with("idle_time=20");
    let ada = server.person("ada");
    server.wait(100.0);
    let [bob] = server.bots(["bob"]);
    for _ in 0..10 {
        server.say(ada, READY);
        server.wait(1.5);
        server.say(ada, Request::Ready { ready: false });
        server.wait(0.5);
    }
    assert_eq!(server.errors(ada), ["idle"]);
    server.bots(["cy"]);
    assert_eq!(server.turns(bob).len(), 1);
}

#[test]
fn only_a_host_fills_or_begins() {
    let mut server = TestHub::with("");
    let [main] = server.bots(["main"]);
    let (ada, bob) =
        (server.join(create("den", "ada", "players=4")), server.join(enter("den", "bob")));
    for conn in [main, bob] {
        server.say(conn, Request::Begin);
        server.say(conn, Request::Fill { bot: "bcts".to_owned() });
        assert_eq!(server.errors(conn), ["not_allowed"; 2]);
    }
    server.say(ada, Request::Begin);
    assert_eq!(server.turn(bob).table.games().len(), 2);
}

#[test]
fn invited_bots_join_by_token_and_go_when_the_players_do() {
    let mut server = TestHub::with("");
    let ada = server.join(create("den", "ada", "players=3"));
    server.say(ada, Request::Fill { bot: "/etc/model".to_owned() });
    server.say(ada, Request::Fill { bot: "BCTS".to_owned() });
    let house: Vec<_> = server.spawned.clone().into_iter().map(|join| server.join(join)).collect();
    assert_eq!(server.errors(ada), ["bad_settings"]);
    assert_eq!(seated(&server.rooms()[1]), ["ada", "bcts", "bcts-2"]);
    assert_eq!(server.turns(ada).len(), 1);
    server.say(ada, Request::Leave);
    assert!(house.iter().all(|conn| server.hung_up.contains(conn)));
    assert_eq!(server.rooms().len(), 1);
}

#[test]
fn a_filler_bot_comes_after_a_wait_and_gives_way_after_its_match() {
    let mut server = TestHub::with("fill=bcts fill_after=5");
    let [ada] = server.bots(["ada"]);
    server.wait(4.9);
    assert!(server.spawned.is_empty());
    server.wait(0.1);
    let filler = server.join(server.spawned[0].clone());
    let [bob] = server.bots(["bob"]);
    server.play_out(ada, &[filler]);
    assert_eq!(server.places(ada), [(2, ToppedOut), (1, Survived)]);
    assert!(server.results(bob).is_empty(), "a waiting bot hears of no match but its own");
    server.wait(0.1);
    assert_eq!((server.turn(bob).number, seated(&server.rooms()[0])), (2, vec!["ada", "bob"]));
}

#[test]
fn a_bot_that_has_had_its_matches_is_not_seated_again() {
    let mut server = TestHub::with("");
    let (ada, [bob]) =
        (server.join(Join { matches: Some(1), ..Join::named("ada") }), server.bots(["bob"]));
    server.play_out(bob, &[ada]);
    server.wait(60.0);
    assert_eq!((server.recordings.len(), seated(&server.rooms()[0])), (1, vec!["bob"]));
}

#[test]
fn people_who_have_walked_away_give_way_to_newcomers() {
    let mut server = TestHub::with("idle_time=20");
    let [ada, _] = ["ada", "bob"].map(|name| server.person(name));
    let [early] = server.bots(["early"]);
    server.wait(20.0);
    let [cy, _] = server.bots(["cy", "dee"]);
    assert_eq!(
        (&*server.errors(early)[0], &*server.errors(ada)[0], server.turns(cy).len()),
        ("room_full", "idle", 1)
    );
}

#[test]
fn a_hung_bot_spoils_two_matches_and_no_more() {
    let mut server = TestHub::with("");
    let [ada, hung] = server.bots(["ada", "hung"]);
    for _ in 0..2 {
        server.place(ada);
        server.wait(10.1);
    }
    server.wait(60.0);
    assert_eq!(
        (server.results(ada).len(), server.errors(hung)),
        (2, ["forfeit", "forfeit", "idle"].map(String::from).into())
    );
    assert_eq!(seated(&server.rooms()[0]), ["ada"]);
}

#[test]
fn leaving_between_matches_concedes_the_series() {
    let mut server = TestHub::with("first_to=3");
    let [ada, bob] = server.bots(["ada", "bob"]);
    server.play_out(bob, &[ada]);
    server.say(bob, Request::Leave);
    assert_eq!(server.errors(ada), ["conceded"]);
}

#[test]
fn a_room_can_be_created_again_as_soon_as_its_last_member_has_gone() {
    for settings in ["players=2", "players=1", "players=2 fill=bcts fill_after=0"] {
        let mut server = TestHub::with("");
        let ada = server.join(create("den", "ada", settings));
        if let Some(join) = server.spawned.pop() {
            server.join(join);
        }
        server.cut(ada);
        assert_eq!(server.rooms().len(), 1, "{settings}");
        let bob = server.join(create("den", "bob", "width=6"));
        assert_eq!((server.errors(bob).len(), &*server.welcome(bob).room), (0, "den"));

        // Had she only lost her connection, she has lost nothing more than the room's name.
        let back = server.come_back(ada);
        assert_eq!(server.welcome(back).room, "den-2");
        assert_eq!(server.turns(back).len(), server.turns(ada).len(), "{settings}");
    }
}

#[test]
fn without_a_seed_no_two_matches_derive_from_one_that_could_be_searched_for() {
    let seeds = |seed, secret| {
        let mut server = TestHub::with("");
        let config = Config { seed, ..config("players=1 max_pieces=1") };
        server.hub = Hub::new(config, Start { now: server.now, unix_time: 0, secret }).unwrap();
        let [ada] = server.bots(["ada"]);
        for _ in 0..2 {
            server.place(ada);
            server.wait(0.1);
        }
        server.results(ada).iter().map(|it| it.seed.unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(seeds(Some(1), [1, 2]), [6590072075790901, 7407834804503659]);
    let secret = seeds(None, [1, 2]);
    assert!(secret[0] != secret[1] && secret.iter().all(|seed| *seed < 1 << 53));
    // Each of the secret's 128 bits changes each seed.
    for flip in (0..128).map(|bit| 1u128 << bit) {
        let other = seeds(None, [1 ^ flip as u64, 2 ^ (flip >> 64) as u64]);
        assert!(other[0] != secret[0] && other[1] != secret[1]);
    }
}

fn with_options(join: Join, edit: impl FnOnce(&mut JoinOptions)) -> Request {
    let mut options = JoinOptions::current();
    edit(&mut options);
    Request::JoinWith { join: join.into(), options }
}

#[test]
fn a_client_of_the_first_release_gets_into_no_room_with_a_later_rule() {
    let old = |join| with_options(join, |options| options.rules_revision = Some(1));
    for preset in ["league", "nes"] {
        let mut server = TestHub::with(&format!("preset={preset}"));
        let conn = server.connect_from(Ipv4Addr::LOCALHOST.into());
        server.say(conn, old(Join::named("ada")));
        server.say(conn, old(Join { watch: true, ..Join::named("ada") }));
        server.say(conn, old(Join { quick: true, ..Join::named("ada") }));
        server.say(conn, old(create("den", "ada", &format!("preset={preset}"))));
        assert_eq!((server.errors(conn), server.rooms().len()), (vec!["version".to_owned(); 4], 1));
        server.say(conn, old(create("den", "ada", "preset=modern")));
        assert_eq!(seated(&server.rooms()[1]), ["ada"]);
    }
}

#[test]
fn only_who_asked_gets_all_moves_and_still_does_after_reconnecting() {
    let mut server = TestHub::with("preset=league");
    let ada = server.connect_from(Ipv4Addr::LOCALHOST.into());
    server.say(ada, with_options(Join::named("ada"), |options| options.all_moves = true));
    let [bob] = server.bots(["bob"]);
    assert_eq!(server.turn(bob).placements, None);
    server.cut(ada);
    let back = server.come_back(ada);
    let placements = server.turn(back).placements.unwrap();
    assert_eq!(server.turn(ada).placements.unwrap(), placements);
    let held = placements.iter().find(|it| it.hold()).unwrap();
    server.say(back, Place::new(0, *held));
    assert_eq!((server.errors(back).len(), server.turn(back).turn), (0, 1));
}
