use stackbout_protocol::Malformed;

use super::*;

fn address(text: &str) -> IpAddr {
    text.parse().unwrap()
}

#[test]
fn the_defaults_admit_a_class_of_sixty_behind_one_address_with_a_terminal_each() {
    let mut server = TestHub::with("");
    for pupil in 0..60 {
        let bot = server.join(Join { quick: true, ..Join::named(format!("pupil {pupil}")) });
        let terminal = server.join(Join { watch: true, quick: true, ..Join::named("terminal") });
        assert_eq!([server.errors(bot), server.errors(terminal)], [[""; 0]; 2]);
    }
    assert_eq!(server.rooms().iter().filter(|room| room.playing).count(), 30);
}

#[test]
fn connections_are_limited_in_all_and_for_each_address_or_ipv6_network() {
    let mut server = TestHub::with("connections=4 connections_per_address=2");
    let mut admitted = |text| {
        let conn = server.connect_from(address(text));
        server.errors(conn).is_empty()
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
    server.cut(ConnectionId(0));
    let conn = server.connect_from(address("127.0.0.1"));
    assert_eq!(server.errors(conn), [""; 0]);
}

#[test]
fn connecting_again_and_again_is_slowed() {
    let mut server = TestHub::with("connections_per_address=5 connection_rate=2");
    let knock = |server: &mut TestHub| {
        let conn = server.connect_from(address("127.0.0.1"));
        server.cut(conn);
        server.errors(conn).is_empty()
    };
    assert_eq!((0..20).filter(|_| knock(&mut server)).count(), 5);
    server.wait(1.0);
    assert_eq!((0..20).filter(|_| knock(&mut server)).count(), 2);
}

#[test]
fn placements_are_free_but_a_flood_of_anything_else_costs_the_seat() {
    let mut server = TestHub::with("message_rate=5");
    let [ada, bob] = server.bots(["ada", "bob"]);
    (0..40).for_each(|_| [ada, bob].into_iter().for_each(|conn| server.place(conn)));
    assert_eq!(server.turn(ada).turn, 40);
    (0..40).for_each(|_| server.say(ada, Request::Ping));
    assert_eq!((server.errors(ada), &server.hung_up), (vec!["too_fast".to_owned()], &vec![ada]));
    assert_eq!(server.places(bob), [(2, Ending::Left), (1, Ending::Survived)]);
}

#[test]
fn a_message_that_is_too_large_a_wrong_version_and_silence_each_end_a_connection() {
    let mut server = TestHub::with("idle_time=5");
    let [large, old, silent] = [(); 3].map(|()| server.connect_from(address("127.0.0.1")));
    server.hub.received(server.now, large, Err(Malformed::TooLarge(9)));
    server.say(old, Join { version: 0, ..Join::named("old") });
    server.wait(5.0);
    assert_eq!(
        [large, old, silent].map(|conn| server.errors(conn)),
        [["too_large"], ["version"], ["idle"]]
    );
    assert_eq!(server.hung_up, [large, old, silent]);
}

#[test]
fn names_rooms_and_the_servers_bots_have_limits() {
    let mut server = TestHub::with("name_length=5 rooms=2 house_bots=1");
    let [conn] = server.bots([""]);
    server.say(conn, Join::named("sixsix"));
    server.say(conn, Join::named("\u{1b}[2J"));
    let create = |room: &str| Join {
        room: Some(room.to_owned()),
        create: Some(pairs("players=3").into()),
        ..Join::named("ada")
    };
    server.say(conn, create("a\nb"));
    server.say(conn, create("one"));
    server.say(conn, Request::Fill { bot: "bcts".to_owned() });
    assert_eq!(
        server.errors(conn),
        ["bad_name", "bad_name", "bad_name", "bad_name", "not_allowed"]
    );
    let other = server.join(create("two"));
    assert_eq!(server.errors(other), ["too_many_rooms"]);
}

#[test]
fn a_crowd_coming_and_going_does_not_flood_the_players() {
    let mut server = TestHub::with("");
    let [ada] = server.bots(["ada"]);
    for _ in 0..100 {
        let spectator = server.join(Join { watch: true, ..Join::named("w") });
        server.say(spectator, Request::Leave);
    }
    server.wait(1.0);
    assert_eq!(server.heard[&ada].len(), 3, "a welcome, and the room twice");
}

/// Any messages at any times: the hub must not panic or spin, and must end up as it began.
#[test]
fn random_clients_leave_nothing_behind() {
    for seed in 0..150 {
        let mut chance = stackbout_engine::Stream::new(seed, 0);
        let mut server = TestHub::with("height=6 fill=bcts fill_after=2 idle_time=9 house_bots=5");
        let mut conns = vec![server.connect_from(address("127.0.0.1"))];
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
                        server.join(Join {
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
                3 => server.say(conn, Request::Ready { ready: chance.below(5) > 0 }),
                4 => server.say(
                    conn,
                    [Request::Begin, Request::Leave, Request::Pause { paused: flag }]
                        [chance.below(3)]
                    .clone(),
                ),
                5 => server.say(conn, Request::Fill { bot: "bcts".to_owned() }),
                6 if flag => server.cut(conn),
                6 if matches!(server.heard[&conn].first(), Some(Reply::Welcome(_))) => {
                    conns.push(server.come_back(conn))
                }
                7 => server.wait(chance.below(60) as f64 / 10.0),
                8 => conns.extend(server.spawned.pop().map(|join| server.join(join))),
                _ if !server.turns(conn).is_empty() => server.place(conn),
                _ => {}
            }
        }
        conns.into_iter().for_each(|conn| server.cut(conn));
        server.wait(60.0);
        let rooms = server.rooms();
        assert_eq!(
            (rooms.len(), rooms[0].members.len(), server.hub.deadline()),
            (1, 0, None),
            "seed {seed}"
        );
        assert_eq!(server.hub.shared.matches_ended, server.recordings.len() as u64, "seed {seed}");
        for number in server.recordings.keys() {
            assert_eq!(
                server.recording(*number).verify(),
                Ok(stackbout_record::Verified::Everything),
                "seed {seed}"
            );
        }
    }
}

#[test]
fn many_connections_from_one_address_share_one_rate_limit_for_lists() {
    let mut server = TestHub::with("players=1");
    let conns: Vec<_> =
        (0..100).map(|_| server.join(Join { quick: true, ..Join::named("x") })).collect();
    conns.iter().for_each(|conn| server.say(*conn, Request::List));
    assert_eq!(conns.iter().filter(|conn| server.errors(**conn) == ["too_fast"]).count(), 60);
    assert_eq!((server.rooms().len(), server.hung_up.len()), (100, 0));
}

#[test]
fn a_strangers_room_is_no_faster_than_the_organisers_and_uses_up_nothing_of_theirs() {
    let mut server = TestHub::with("matches=1 bot_speed=2 rest=1 house_bots=8 fill=bcts players=3");
    let create = |room: &str, settings| Join {
        room: Some(room.to_owned()),
        create: Some(pairs(settings).into()),
        ..Join::named("x")
    };
    let quick = server.join(create("quick", "players=1 max_pieces=1 bot_speed=0 rest=0"));
    for _ in 0..30 {
        server.place(quick);
        server.wait(0.1);
    }
    assert_eq!((server.results(quick).len(), server.hub.is_done()), (2, false));

    for room in ["a", "b"] {
        server.join(create(room, "players=7 fill_after=0"));
    }
    server.bots(["ada"]);
    server.wait(5.0);
    assert_eq!(server.spawned.len(), 6 + 2);
}

#[test]
fn all_queues_together_stay_within_their_total_and_a_short_one_is_spared() {
    let hub = hub(Instant::now(), "connections=500 total_queue_size=8000000");
    let mut queues: Vec<_> = (0..499).map(|_| (hub.queue_meter(), 0, true)).collect();
    while queues.iter().any(|(_, _, admitted)| *admitted) {
        for (meter, length, admitted) in queues.iter_mut().filter(|it| it.2) {
            *length += 1000;
            *admitted = meter.set(*length).is_ok();
        }
    }
    let total: usize = queues.iter().map(|(_, length, _)| length).sum();
    // Each has gone over by one message.
    assert!((7_900_000..=8_500_000).contains(&total), "{total}");
    let mut last = hub.queue_meter();
    assert_eq!(last.set(8000), Ok(()));
    assert!(last.set(9000).unwrap_err().message.contains("total_queue_size"));
    drop(queues);
    assert_eq!(last.set(1 << 20), Ok(()));
    assert!(last.set(1 << 21).unwrap_err().message.contains("`queue_size`"));
}
