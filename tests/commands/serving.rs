use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use serde_json::json;

use crate::harness::{Home, Lines, assert_says, standing, wait_until};

#[test]
fn tcp_udp_and_json_lines_share_one_match_which_is_recorded() {
    let home = Home::new();
    let (server, address) = home.serve("--players 3 --matches 1 --seed 4");
    let bots = [("bcts", "tcp"), ("fahey", "udp")]
        .map(|(bot, over)| home.start(&format!("bot {bot} --connect {over}://{address}")));
    let result = Lines::join(&address, "ada").play_on();
    assert_eq!(standing(&result, "ada")["place"], 3);
    let [one, other] = bots.map(|bot| bot.succeeds());
    assert_says(&one, &[&other, "match 1: 1. ", "3. ada"]);
    server.succeeds();
    assert_says(&home.ok("verify games"), &["_ada_bcts_fahey.sbr", "all follows from the seed"]);
}

#[test]
fn a_bot_plays_the_same_game_over_a_socket_as_alone() {
    let home = Home::new();
    let (server, address) = home.serve("--players 1 --matches 2 --seed 9");
    home.ok(&format!("bot random --connect udp://{address}"));
    server.succeeds();
    home.ok("solo random --games 2 --seed 9 --jobs 1 --record alone");
    let decisions = |folder: &str| {
        let lines = home.ok(&format!("export {folder}"));
        let without_name_and_time = |line| {
            let mut decision: serde_json::Map<_, _> = serde_json::from_str(line).unwrap();
            decision.remove("game");
            decision.remove("think_ms");
            decision.remove("time_ms");
            decision
        };
        lines.lines().map(without_name_and_time).collect::<Vec<_>>()
    };
    assert_eq!(decisions("games"), decisions("alone"));
}

#[test]
fn bad_messages_and_a_dropped_connection_cost_only_their_sender() {
    let home = Home::new();
    let (server, address) = home.serve("--players 4 --matches 1 --turn-time 0 --grace 0.1");
    let [mut clumsy, mut wordy, quitter] =
        ["clumsy", "wordy", "quitter"].map(|name| Lines::join(&address, name));
    let bot = home.start(&format!("bot bcts --connect {address}"));

    let turn = clumsy.expect("turn");
    for (line, code) in [
        ("not json".to_owned(), "malformed"),
        (json!({"type": "place", "turn": "first"}).to_string(), "malformed"),
        (json!({"type": "place", "turn": 0, "cells": [[0, 0]]}).to_string(), "illegal"),
        (json!({"type": "place", "turn": 5, "cells": turn["moves"][0]}).to_string(), "wrong_turn"),
    ] {
        clumsy.send(line);
        assert_eq!(clumsy.expect("error")["code"], code);
    }
    wordy.send("x".repeat(100_000));
    assert_eq!(wordy.expect("error")["code"], "too_large");
    drop(quitter);
    clumsy.send(json!({"type": "from the future"}));
    clumsy.answer(&turn);

    let result = clumsy.play_on();
    assert_eq!(
        ["bcts", "clumsy", "quitter", "wordy"]
            .map(|name| standing(&result, name)["place"].as_u64()),
        [1, 2, 3, 4].map(Some)
    );
    drop((clumsy, wordy));
    bot.succeeds();
    server.succeeds();
}

#[test]
fn a_silent_player_runs_out_of_time_and_is_told() {
    let home = Home::new();
    let (_server, address) = home.serve("--players 1 --turn-time 0.05");
    let mut silent = Lines::join(&address, "ada");
    assert_says(silent.expect("error")["message"].as_str().unwrap(), &["ran out of time"]);
    assert_eq!(standing(&silent.expect("result"), "ada")["ending"], "timed_out");
}

#[test]
fn a_refusal_reaches_the_user_with_its_remedy() {
    let home = Home::new();
    let (server, address) = home.serve("--players 1 --turn-time 0 --connections-per-address 3");
    let _seated = Lines::join(&address, "ada");
    assert_says(
        &home.fails(1, &format!("bot bcts --connect udp://{address}")),
        &["seats", "quick"],
    );
    assert_says(&home.fails(1, &format!("serve --listen {address}")), &[&address, "port 0"]);
    let _others = [(); 2].map(|()| Lines::connect(&address));
    for over in ["tcp", "udp"] {
        assert_says(
            &home.fails(1, &format!("bot bcts --connect {over}://{address}")),
            &["connections_per_address"],
        );
    }
    drop(server);
    assert_says(
        &home.fails(1, &format!("bot bcts --connect {address}")),
        &["cannot reach", "stackbout serve"],
    );
}

#[test]
fn a_name_reaches_a_server_on_either_family_over_either_transport() {
    let has_ipv6 = TcpListener::bind("[::1]:0").is_ok();
    for host in ["127.0.0.1", "[::1]"].into_iter().take(1 + usize::from(has_ipv6)) {
        let home = Home::new();
        let (_server, address) =
            home.start(&format!("serve --listen {host}:0 --players 1 --no-record")).listening();
        let port = address.rsplit(':').next().unwrap();
        let localhost =
            std::net::ToSocketAddrs::to_socket_addrs(&format!("localhost:{port}")).unwrap();
        let is_localhost = localhost.into_iter().any(|it| it.to_string() == address);
        for name in [host, "localhost"].into_iter().take(1 + usize::from(is_localhost)) {
            for over in ["tcp", "udp"] {
                assert_says(
                    &home.ok(&format!("bot random --connect {over}://{name}:{port} --matches 1")),
                    &["topped out"],
                );
            }
        }
    }
}

/// Carries connections to `server`, and cuts each after it has sent `bytes`. Returns its address
/// and its count of connections.
fn flaky_relay(server: String, bytes: u64, connections: usize) -> (String, Arc<AtomicUsize>) {
    let (listener, count) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(AtomicUsize::new(0)));
    let (address, counted) = (listener.local_addr().unwrap().to_string(), Arc::clone(&count));
    thread::spawn(move || {
        for (index, near) in listener.incoming().flatten().take(connections).enumerate() {
            let far = TcpStream::connect(&server).unwrap();
            [&near, &far].into_iter().for_each(|stream| stream.set_nodelay(true).unwrap());
            counted.fetch_add(1, Ordering::Relaxed);
            let allowed = if index + 1 < connections { bytes } else { u64::MAX };
            thread::scope(|scope| {
                scope.spawn(|| {
                    std::io::copy(&mut &far, &mut &near)
                        .and_then(|_| near.shutdown(Shutdown::Write))
                });
                let _ = std::io::copy(&mut (&near).take(allowed), &mut &far);
                let _ = (near.shutdown(Shutdown::Both), far.shutdown(Shutdown::Both));
            });
        }
    });
    (address, count)
}

#[test]
fn our_client_gets_its_seat_back_by_itself() {
    let play = |connections| {
        let home = Home::new();
        let (_server, address) =
            home.serve("--players 1 --seed 3 --max-pieces 200 --turn-time 0 --grace 60");
        let (relay, count) = flaky_relay(address, 500, connections);
        let results = home.ok(&format!("bot bcts --connect {relay} --matches 2"));
        (results, count.load(Ordering::Relaxed))
    };
    assert_eq!(play(10), (play(1).0, 10));
}

#[test]
fn a_spectator_that_never_reads_is_dropped_while_the_match_goes_on() {
    let home = Home::new();
    let (server, address) = home
        .serve("--players 1 --matches 1 --turn-time 0 --queue-size 4096 --message-rate 1000000");
    let mut player = Lines::join(&address, "ada");
    let mut deaf = Lines::connect(&address);
    deaf.send(json!({"type": "join", "name": "deaf", "watch": true}));
    deaf.expect("welcome");
    // Answers to these fill its buffers far sooner than updates would.
    let questions = "{\"type\":\"begin\"}\n".repeat(1000);
    wait_until("it is dropped", || deaf.0.get_mut().write_all(questions.as_bytes()).is_err());
    assert_eq!(standing(&player.play_on(), "ada")["ending"], "topped_out");
    drop(player);
    assert_says(&server.wait().stderr, &["deaf in room main is away", "queue_size"]);
}

/// A solo match in which three pieces have been placed.
#[cfg(unix)]
fn three_rounds_in(address: &str) -> Lines {
    let mut ada = Lines::join(address, "ada");
    for _ in 0..3 {
        let turn = ada.expect("turn");
        ada.answer(&turn);
    }
    ada.expect("turn");
    ada
}

#[cfg(unix)]
#[test]
fn ctrl_c_and_sigterm_tell_the_clients_and_close_the_recordings() {
    for signal in ["INT", "TERM"] {
        let home = Home::new();
        let (server, address) = home.serve("--players 1 --turn-time 0");
        let mut ada = three_rounds_in(&address);
        server.signal(signal);
        assert_eq!((&ada.expect("error")["code"], ada.read()), (&"shutdown".into(), None));
        drop(ada);
        server.succeeds();
        assert_says(&home.ok("verify games"), &["3 legal placements; all follows from the seed"]);
    }
}

#[cfg(unix)]
#[test]
fn after_kill_9_the_recording_opens_with_every_finished_round() {
    let home = Home::new();
    let (server, address) = home.serve("--players 1 --turn-time 0");
    let _ada = three_rounds_in(&address);
    // The server never waits long for a disk, and a busy machine can look like a slow one.
    wait_until("the rounds reach the file", || {
        home.start("export games").wait().stdout.lines().count() == 3
    });
    server.signal("KILL");
    assert_eq!(server.wait().status, None);
    let checked = &home.json("verify games")["files"][0];
    assert_eq!((&checked["placements"], &checked["error"]), (&3.into(), &json!(null)));
    assert_says(checked["warnings"][0].as_str().unwrap(), &["cut short"]);
}

#[cfg(unix)]
#[test]
fn running_out_of_file_descriptors_ends_no_game_and_loses_no_recording() {
    let home = Home::new();
    let line = "ulimit -n 40 && exec \"$0\" serve --listen 127.0.0.1:0 --record games --players 1 --turn-time 0 --matches 3";
    let mut shell = home.program("sh");
    let (server, address) =
        crate::harness::Running::of(shell.args(["-c", line, env!("CARGO_BIN_EXE_stackbout")]))
            .listening();
    let mut ada = Lines::join(&address, "ada");
    let crowd: Vec<_> = (0..60).map(|_| Lines::connect(&address)).collect();
    for _ in 0..2 {
        assert_eq!(standing(&ada.play_on(), "ada")["ending"], "topped_out");
    }
    drop(crowd);
    ada.play_on();
    drop(ada);
    let ended = server.wait();
    assert_says(&ended.stderr, &["cannot take new connections"]);
    assert_eq!(
        (ended.status, home.ok("verify games").matches("all follows").count()),
        (Some(0), 3)
    );
}

#[test]
fn a_created_room_is_listed_kept_by_its_password_and_filled_by_the_servers_bots() {
    let home = Home::new();
    let (_server, address) = home.serve("");
    let mut ada = Lines::connect(&address);
    let settings = json!({"players": 3, "width": 8, "turn_time": 0});
    ada.send(
        json!({"type": "join", "name": "ada", "room": "den", "password": "pw", "create": settings}),
    );
    ada.expect("welcome");
    assert_says(
        &home.ok(&format!("rooms --connect udp://{address}")),
        &["den", "1/3", "password", "ada", "width 8"],
    );
    assert_says(
        &home.fails(1, &format!("bot bcts --connect {address} --room den")),
        &["needs a password"],
    );
    ada.send(json!({"type": "fill", "bot": "fahey"}));
    let result = ada.play_on();
    assert!(
        ["ada", "fahey", "fahey-2"]
            .iter()
            .all(|name| standing(&result, name)["pieces"].as_u64() > Some(5))
    );

    let filled = "--room mine --create --fill bcts --fill-after 0 --first-to 2 --matches 2";
    assert_eq!(
        home.ok(&format!("bot random --connect {address} {filled}")).matches("1. bcts").count(),
        2
    );
}

#[test]
fn the_benchmark_runs_and_gives_every_figure() {
    let figures = Home::new().json("bench server --rooms 2 --seconds 2 --matches 10");
    for figure in ["/crowd/p99_ms", "/crowd/server_mb", "/churn/server_mb/9", "/flat_out/ratio"] {
        assert!(
            figures.pointer(figure).and_then(|it| it.as_f64()) > Some(0.0),
            "{figure} in {figures}"
        );
    }
}

#[test]
fn league_and_nes_are_played_in_both_encodings_over_tcp_and_udp() {
    for preset in ["league", "nes"] {
        let home = Home::new();
        let flags = format!("--rules {preset} --players 4 --matches 1 --seed 4 --sudden-death 30");
        let (server, address) = home.serve(&flags);
        let bots = ["tcp", "udp"]
            .map(|over| home.start(&format!("bot bcts --connect {over}://{address}")));
        // It tops out on `moves`, of which none may be refused.
        let mut plain = Lines::join(&address, "plain");
        let plain = thread::spawn(move || plain.play_on());
        let mut ada = Lines::connect(&address);
        ada.send(json!({"type": "join", "name": "ada", "all_moves": true}));
        let mut holds = 0;
        let result = loop {
            let message = ada.read().unwrap();
            assert_ne!(message["type"], "error", "{message}");
            if let Some(placements) = message["placements"].as_array() {
                let mut place = placements[placements.len() - 1].clone();
                holds += usize::from(place["hold"] == true);
                (place["type"], place["turn"]) = ("place".into(), message["turn"].clone());
                ada.send(place);
            } else if message["type"] == "result" {
                break message;
            }
        };
        assert_eq!((plain.join().unwrap(), holds > 0), (result.clone(), preset == "league"));
        for name in ["ada", "plain", "bcts", "bcts-2"] {
            let ending = standing(&result, name)["ending"].as_str().unwrap();
            assert!(["survived", "topped_out", "buried"].contains(&ending), "{preset}: {result}");
        }
        drop(ada);
        for process in bots.into_iter().chain([server]) {
            process.succeeds();
        }
        assert_says(&home.ok("verify games"), &["all follows from the seed"]);
    }
}

#[test]
fn the_first_releases_join_is_refused_a_league_room_by_the_name_of_a_rule() {
    let home = Home::new();
    let (_server, address) = home.serve("--rules league");
    let mut stream = TcpStream::connect(address).unwrap();
    stream.write_all(b"\0\0\0\x0f\0\x01\x01\x03ada\0\0\0\0\0\0\0\0").unwrap();
    stream.shutdown(Shutdown::Write).unwrap();
    let mut answer = Vec::new();
    stream.read_to_end(&mut answer).unwrap();
    assert_says(&String::from_utf8_lossy(&answer), &["version", "this room plays with `"]);
}

#[cfg(unix)]
#[test]
fn a_server_that_was_stopped_for_longer_than_a_turn_times_nobody_out() {
    let home = Home::new();
    let (server, address) = home.serve("--players 1 --matches 1 --max-pieces 3 --turn-time 2");
    let mut ada = Lines::join(&address, "ada");
    let turn = ada.expect("turn");
    server.signal("STOP");
    ada.answer(&turn);
    thread::sleep(std::time::Duration::from_millis(2200));
    server.signal("CONT");
    assert_eq!(standing(&ada.play_on(), "ada")["ending"], "survived");
}
