//! The WebSocket and TLS, and the limits on the ways in that they and HTTP add.

use std::io::{Read, Write};
use std::net::TcpStream;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
use serde_json::json;

use crate::harness::{Home, PATIENCE, Running, assert_says, standing, wait_until};
use crate::http::Served;

#[test]
fn tcp_udp_tls_and_the_websocket_meet_in_one_match() {
    let home = Home::new();
    let server = Served::start(&home, "--players 4 --max-pieces 10 --matches 1 --no-record");
    let addresses = [&server.game, &format!("udp://{}", server.game), &server.tls];
    let start = |address| home.start(&format!("bot bcts --matches 1 --connect {address}"));
    let bots = addresses.map(start);

    let mut socket = server.websocket(&[]).unwrap();
    // A frame is one message, however many lines it has.
    socket.send(format!("{:#}", json!({"type": "join", "name": "frames"})));
    let result = loop {
        let message = socket.expect(&["turn", "result"]);
        let Some(moves) = message["moves"].as_array() else { break message };
        let lowest = moves.iter().min_by_key(|cells| cells[3][1].as_u64());
        socket.send(json!({"type": "place", "turn": message["turn"], "cells": lowest}));
    };
    for name in ["frames", "bcts", "bcts-2", "bcts-3"] {
        assert_eq!(standing(&result, name)["pieces"], 10, "{result}");
    }
    assert_eq!(socket.expect(&["error"])["code"], "shutdown");
    for process in bots.into_iter().chain([server.process]) {
        process.succeeds();
    }
}

#[test]
fn a_self_made_certificate_is_kept_and_trusted_only_by_its_pin() {
    let home = Home::new();
    let pin = Served::start(&home, "").tls.rsplit_once('/').unwrap().1.to_owned();
    let server = Served::start(&home, "");
    assert_eq!(server.tls, format!("tls://{}/{pin}", server.game));
    assert_says(&home.ok(&format!("rooms --connect {}", server.tls)), &["main"]);
    let refusal =
        |pin: &str| home.fails(1, &format!("rooms --connect tls://{}/{pin}", server.game));
    assert_says(&refusal(&"0".repeat(64)), &["not the one that the address pins"]);
    assert_says(&refusal(""), &["not trusted", "with the pin"]);

    let (_plain, address) = home.serve("");
    assert_says(&home.fails(1, &format!("rooms --connect tls://{address}/{pin}")), &["--tls"]);
}

#[test]
fn a_signed_certificate_needs_no_pin() {
    let home = Home::new();
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let request = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
    home.write("chain.pem", request.signed_by(&key, &authority).unwrap().pem());
    home.write("key.pem", key.serialize_pem());
    home.write("authority.pem", authority.pem());

    let server = Served::start(&home, "--https --certificate chain.pem --private-key key.pem");
    assert_eq!(server.tls, format!("tls://{}", server.game));
    let mut rooms = home.command(&format!("rooms --connect {}", server.tls));
    Running::of(rooms.env("SSL_CERT_FILE", "authority.pem")).succeeds();
    let secure = format!("https://{}/rooms?a=1", server.site);
    assert_eq!(server.get("/rooms?a=1").header("location"), Some(secure.as_str()));
}

#[test]
fn the_websocket_is_closed_to_other_sites() {
    let home = Home::new();
    let server = Served::start(&home, "--allow-origin https://friend.example.org");
    let refusal = |origin: &str| server.websocket(&[("origin", origin)]).err();
    assert_eq!(refusal(&format!("http://{}", server.site)), None);
    assert_eq!(refusal("https://friend.example.org"), None);
    assert_eq!([refusal("https://other.example.org"), refusal("null")], [Some(403); 2]);
    let rebound = [("host", "other.example.org"), ("origin", "http://other.example.org")];
    assert_eq!(server.websocket(&rebound).err(), Some(421));
}

#[test]
fn frames_are_held_to_the_limits_on_messages() {
    let home = Home::new();
    let server = Served::start(&home, "--message-size 300 --message-rate 5");
    let mut socket = server.websocket(&[]).unwrap();
    socket.send(format!("{:300}", r#"{"type":"ping"}"#));
    socket.expect(&["pong"]);
    socket.send("\0\0\0\u{2}\0\u{9}");
    assert_eq!(socket.expect(&["error"])["code"], "malformed");
    socket.send(" ".repeat(301));
    assert_eq!(socket.expect(&["error"])["code"], "too_large");

    let mut socket = server.websocket(&[]).unwrap();
    for _ in 0..200 {
        socket.0.write(tungstenite::Message::Ping(Default::default())).unwrap();
    }
    socket.0.flush().unwrap();
    assert_eq!(socket.expect(&["error"])["code"], "too_fast");
}

#[test]
fn behind_a_proxy_each_visitor_has_the_limits_of_their_own_address() {
    let home = Home::new();
    let server = Served::start(&home, "--proxy 127.0.0.1 --connections-per-address 2");
    let answer = |address: &str| {
        let mut socket = server.websocket(&[("x-forwarded-for", address)]).unwrap();
        socket.send(json!({"type": "ping"}));
        (socket.expect(&["pong", "error"])["code"].take(), socket)
    };
    let answers = ["192.0.2.1", "192.0.2.1", "192.0.2.2", "192.0.2.9, 192.0.2.1"].map(answer);
    let codes = answers.each_ref().map(|(code, _)| code.as_str());
    assert_eq!(codes, [None, None, None, Some("too_many_connections")]);

    let server =
        Served::start(&home, "--proxy 127.0.0.1 --connections-per-address 2 --request-rate 1");
    let from =
        |address| server.ask("GET /api/rooms", &[&format!("x-forwarded-for: {address}")], "");
    let refused = (0..100).map(|_| from("192.0.2.1")).find(|it| it.status == 429).unwrap();
    assert_says(refused.json()["error"].as_str().unwrap(), &["--request-rate"]);
    assert_eq!(from("192.0.2.2").status, 200);
}

#[test]
fn http_connections_are_counted_and_heads_are_limited() {
    let home = Home::new();
    let server = Served::start(&home, "--connections-per-address 2");
    let open = [server.connect(), server.connect()];
    let refused = server.ask("GET /", &["x-forwarded-for: 192.0.2.1"], "");
    assert_eq!(refused.status, 429);
    assert_says(refused.text(), &["connections_per_address"]);
    drop(open);
    wait_until("the site had room again", || server.get("/").status == 200);

    let server = Served::start(&home, "");
    assert_eq!(server.ask("GET /", &[&format!("x-long: {}", "a".repeat(40_000))], "").status, 431);
}

#[test]
fn half_a_request_or_handshake_is_dropped_after_the_idle_time() {
    let home = Home::new();
    let server = Served::start(&home, "--idle-time 0.2 --https");
    let halves: [(&str, &[u8]); 4] = [
        (&server.site, b""),
        (&server.site, b"GET / HT"),
        (&server.site, b"\x16\x03"),
        (&server.game, b"\x16\x03"),
    ];
    let streams = halves.map(|(address, half)| {
        let mut stream = TcpStream::connect(address).unwrap();
        stream.set_read_timeout(Some(PATIENCE / 4)).unwrap();
        stream.write_all(half).unwrap();
        stream
    });
    for mut stream in streams {
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
}
