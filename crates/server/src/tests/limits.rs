use stackbout_protocol::Malformed;

use super::*;

fn address(text: &str) -> IpAddr {
    text.parse().unwrap()
}

#[test]
fn the_defaults_admit_a_class_of_sixty_behind_one_address_with_a_terminal_each() {
    let mut club = Club::with("");
    for pupil in 0..60 {
        let bot = club.join(Join { quick: true, ..Join::named(format!("pupil {pupil}")) });
        let terminal = club.join(Join { watch: true, quick: true, ..Join::named("terminal") });
        assert_eq!([club.errors(bot), club.errors(terminal)], [[""; 0]; 2]);
    }
    assert_eq!(club.rooms().iter().filter(|room| room.playing).count(), 30);
}

#[test]
fn connections_are_limited_in_all_and_for_each_address_or_ipv6_network() {
    let mut club = Club::with("connections=4 connections_per_address=2");
    let mut admitted = |text| {
        let conn = club.connect_from(address(text));
        club.errors(conn).is_empty()
    };
    let tries = [
        "127.0.0.1",
        "::ffff:127.0.0.1",
        "127.0.0.1",
        "2001:db8::1",
        "2001:db8::2",
        "2001:db8::3",
        "127.0.0.2",
    ];
    assert_eq!(tries.map(&mut admitted), [true, true, false, true, true, false, false]);
    club.cut(Conn::Tcp(0));
    let conn = club.connect_from(address("127.0.0.1"));
    assert_eq!(club.errors(conn), [""; 0]);
}

#[test]
fn connecting_again_and_again_is_slowed() {
    let mut club = Club::with("connections_per_address=5 connection_rate=2");
    let knock = |club: &mut Club| {
        let conn = club.connect_from(address("127.0.0.1"));
        club.cut(conn);
        club.errors(conn).is_empty()
    };
    assert_eq!((0..20).filter(|_| knock(&mut club)).count(), 5);
    club.wait(1.0);
    assert_eq!((0..20).filter(|_| knock(&mut club)).count(), 2);
}

#[test]
fn placements_are_free_but_a_flood_of_anything_else_costs_the_seat() {
    let mut club = Club::with("message_rate=5");
    let [ada, bob] = club.bots(["ada", "bob"]);
    (0..40).for_each(|_| [ada, bob].into_iter().for_each(|conn| club.place(conn)));
    assert_eq!(club.turn(ada).turn, 40);
    (0..40).for_each(|_| club.say(ada, Request::Ping));
    assert_eq!((club.errors(ada), &club.hung_up), (vec!["too_fast".to_owned()], &vec![ada]));
    assert_eq!(club.places(bob), [(2, Ending::Left), (1, Ending::Survived)]);
}

#[test]
fn a_message_that_is_too_large_a_wrong_version_and_silence_each_end_a_connection() {
    let mut club = Club::with("idle_time=5");
    let [large, old, silent] = [(); 3].map(|()| club.connect_from(address("127.0.0.1")));
    club.hub.received(club.now, large, Err(Malformed::TooLarge(9)));
    club.say(old, Join { version: 0, ..Join::named("old") });
    club.wait(5.0);
    assert_eq!(
        [large, old, silent].map(|conn| club.errors(conn)),
        [["too_large"], ["version"], ["idle"]]
    );
    assert_eq!(club.hung_up, [large, old, silent]);
}

#[test]
fn names_rooms_and_the_servers_bots_have_limits() {
    let mut club = Club::with("name_length=5 rooms=2 house_bots=1");
    let [conn] = club.bots([""]);
    club.say(conn, Join::named("sixsix"));
    club.say(conn, Join::named("\u{1b}[2J"));
    let create = |room: &str| Join {
        room: Some(room.to_owned()),
        create: Some(pairs("players=3").into()),
        ..Join::named("ada")
    };
    club.say(conn, create("a\nb"));
    club.say(conn, create("one"));
    club.say(conn, Request::Fill { bot: "bcts".to_owned() });
    assert_eq!(club.errors(conn), ["bad_name", "bad_name", "bad_name", "bad_name", "not_allowed"]);
    let other = club.join(create("two"));
    assert_eq!(club.errors(other), ["too_many_rooms"]);
}

#[test]
fn a_crowd_coming_and_going_does_not_flood_the_players() {
    let mut club = Club::with("");
    let [ada] = club.bots(["ada"]);
    for _ in 0..100 {
        let watcher = club.join(Join { watch: true, ..Join::named("w") });
        club.say(watcher, Request::Leave);
    }
    club.wait(1.0);
    assert_eq!(club.heard[&ada].len(), 3, "a welcome, and the room twice");
}

/// Any messages at any times: the hub must not panic or spin, and must end up as it began.
#[test]
fn random_clients_leave_nothing_behind() {
    for seed in 0..150 {
        let mut chance = stackbout_engine::Stream::new(seed, 0);
        let mut club = Club::with("height=6 fill=bcts fill_after=2 idle_time=9 house_bots=5");
        let mut conns = vec![club.connect_from(address("127.0.0.1"))];
        for _ in 0..300 {
            let conn = conns[conns.len() - 1 - chance.below(conns.len().min(8))];
            let flag = chance.below(2) == 0;
            let settings = [
                "players=1 pausable=on",
                "players=3 first_to=2 on_timeout=drop",
                "pace=free bot_speed=1 fill_after=0",
            ];
            match chance.below(14) {
                0..=2 => {
                    conns.push(
                        club.join(Join {
                            person: flag,
                            watch: chance.below(6) == 0,
                            quick: chance.below(4) == 0,
                            matches: (chance.below(4) == 0).then_some(1),
                            room: [None, Some("a".to_owned()), Some("b".to_owned())]
                                [chance.below(3)]
                            .clone(),
                            create: (chance.below(3) == 0)
                                .then(|| pairs(settings[chance.below(3)]).into()),
                            ..Join::named(["x", "y", "bcts"][chance.below(3)])
                        }),
                    )
                }
                3 => club.say(conn, Request::Ready { ready: chance.below(5) > 0 }),
                4 => club.say(
                    conn,
                    [Request::Begin, Request::Leave, Request::Pause { paused: flag }]
                        [chance.below(3)]
                    .clone(),
                ),
                5 => club.say(conn, Request::Fill { bot: "bcts".to_owned() }),
                6 if flag => club.cut(conn),
                6 if matches!(club.heard[&conn].first(), Some(Reply::Welcome(_))) => {
                    conns.push(club.come_back(conn))
                }
                7 => club.wait(chance.below(60) as f64 / 10.0),
                8 => conns.extend(club.summoned.pop().map(|join| club.join(join))),
                _ if !club.turns(conn).is_empty() => club.place(conn),
                _ => {}
            }
        }
        conns.into_iter().for_each(|conn| club.cut(conn));
        club.wait(60.0);
        let rooms = club.rooms();
        assert_eq!(
            (rooms.len(), rooms[0].members.len(), club.hub.deadline()),
            (1, 0, None),
            "seed {seed}"
        );
        assert_eq!(club.hub.matches_ended(), club.recordings.len() as u64, "seed {seed}");
        for number in club.recordings.keys() {
            assert_eq!(
                club.recording(*number).verify(),
                Ok(stackbout_record::Verified::Everything),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn many_connections_from_one_address_share_one_allowance_for_lists() {
    let mut club = Club::with("players=1");
    let conns: Vec<_> =
        (0..100).map(|_| club.join(Join { quick: true, ..Join::named("x") })).collect();
    conns.iter().for_each(|conn| club.say(*conn, Request::List));
    assert_eq!(conns.iter().filter(|conn| club.errors(**conn) == ["too_fast"]).count(), 60);
    assert_eq!((club.rooms().len(), club.hung_up.len()), (100, 0));
}

#[test]
fn a_strangers_room_is_no_faster_than_the_organisers_and_uses_up_nothing_of_theirs() {
    let mut club = Club::with("matches=1 bot_speed=2 rest=1 house_bots=8 fill=bcts players=3");
    let create = |room: &str, settings| Join {
        room: Some(room.to_owned()),
        create: Some(pairs(settings).into()),
        ..Join::named("x")
    };
    let quick = club.join(create("quick", "players=1 max_pieces=1 bot_speed=0 rest=0"));
    for _ in 0..30 {
        club.place(quick);
        club.wait(0.1);
    }
    assert_eq!((club.results(quick).len(), club.hub.is_done()), (2, false));

    for room in ["a", "b"] {
        club.join(create(room, "players=7 fill_after=0"));
    }
    club.bots(["ada"]);
    club.wait(5.0);
    assert_eq!(club.summoned.len(), 6 + 2);
}
