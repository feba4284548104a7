//! The first release's bytes and today's, in both directions.

use std::sync::Arc;

use stackbout_engine::{Board, Game, Name, Piece, Preset, Rules, Settings, Size};

use super::*;
use crate::{Join, Pairs, Table, Update};

/// What commit 53d1d67 writes for `join()` and `update(0)`.
const RELEASED_JOIN: &[u8] = b"\0\0\0\x0f\0\x01\x01\x03ada\0\0\0\0\0\0\0\0";
const RELEASED_UPDATE: &[u8] =
    b"\0\0\0\x19\0\x06\x03\x04\x03\x01\x03ada\x01\x08\x01\x02\0\0\0\0\0\0\0\0\0\0\0";

fn join() -> Box<Join> {
    Join::named("ada").into()
}

fn update(back_to_backs: u16) -> Reply {
    let board = Board::from_rows(Size::new(4, 3).unwrap(), &["#..."]).unwrap();
    let mut game = Game::on(board, [Piece::T]);
    game.counters.back_to_backs = back_to_backs;
    Reply::Update(Update::new(3, Arc::new(Table::plain(&[Name::lossy("ada")], &[game]))))
}

/// The frames that the first release acts on. It ignores every kind after 9.
fn seen_by_first_release(mut bytes: &[u8]) -> Vec<u8> {
    let mut seen = Vec::new();
    while let Some(length) = bytes.first_chunk() {
        let (frame, rest) = bytes.split_at(4 + u32::from_be_bytes(*length) as usize);
        if u16::from_be_bytes([frame[4], frame[5]]) <= 9 {
            seen.extend(frame);
        }
        bytes = rest;
    }
    seen
}

fn requests(bytes: &[u8]) -> Vec<Request> {
    let mut codec = ServerCodec::new(200);
    codec.feed(bytes);
    let read = std::iter::from_fn(|| codec.decode()).map(Result::unwrap);
    read.filter(|request| *request != Request::Unknown).collect()
}

pub(super) fn replies(bytes: &[u8]) -> Vec<Reply> {
    let mut codec = ClientCodec::default();
    codec.feed(bytes);
    let read = std::iter::from_fn(|| codec.decode()).map(Result::unwrap);
    read.filter(|reply| *reply != Reply::Unknown).collect()
}

#[test]
fn a_join_with_options_is_a_plain_join_to_the_first_release() {
    let options = JoinOptions { all_moves: true, ..JoinOptions::current() };
    let new = Request::JoinWith { join: join(), options };
    let mut bytes = Vec::new();
    ClientCodec::put(&mut bytes, &new);
    assert_eq!(seen_by_first_release(&bytes), RELEASED_JOIN);
    bytes.extend(RELEASED_JOIN);
    assert_eq!(requests(&bytes), [new.clone(), Request::Join(join())]);

    let json = b"{\"type\":\"join\",\"name\":\"ada\",\"all_moves\":true,\"rules_revision\":2}\n";
    assert_eq!(requests(json), [new]);
}

#[test]
fn a_table_with_counters_is_a_plain_table_to_the_first_release() {
    let encoded = |reply| {
        let mut bytes = Vec::new();
        Encoding::Bincode.put(&mut bytes, &reply);
        bytes
    };
    assert_eq!(encoded(update(0)), RELEASED_UPDATE);
    let mut bytes = encoded(update(5));
    assert_eq!(seen_by_first_release(&bytes), RELEASED_UPDATE);
    bytes.extend(RELEASED_UPDATE);
    assert_eq!(replies(&bytes), [update(5), update(0)]);
}

#[test]
fn a_rule_that_a_client_does_not_know_is_refused_by_name() {
    let capped = Settings::from_iter([("garbage_cap", "4")]).rules().unwrap();
    let first_release = JoinOptions::implied_by(Encoding::Bincode);
    assert!(first_release.admit(&capped).unwrap_err().message.contains("`garbage_cap` set to 4"));
    assert_eq!(first_release.admit(&Preset::Modern.rules()), Ok(()));
    assert_eq!(JoinOptions::current().admit(&capped), Ok(()));

    let later = Rules::default().settings().and(&Settings::from_iter([("wormholes", "true")]));
    assert!(Pairs::from(later).rules().unwrap_err().to_string().contains("\"wormholes\""));
}

fn turn_on(preset: Preset, rows: &[&str], queue: [Piece; 2]) -> (Rules, crate::Turn) {
    let game = Game::on(Board::from_rows(Size::STANDARD, rows).unwrap(), queue);
    let table = Table::plain(&[Name::lossy("ada")], &[game]);
    (preset.rules(), crate::Turn::new(1, 7, 0, None, table.into()))
}

fn as_json(turn: &crate::Turn) -> serde_json::Value {
    let mut line = Vec::new();
    Encoding::JsonLines.put(&mut line, &Reply::Turn(turn.clone()));
    serde_json::from_slice(&line).unwrap()
}

/// What a server makes of a `place` with these keys.
fn judged(
    mut keys: serde_json::Value,
    view: &stackbout_engine::View,
) -> stackbout_engine::Placement {
    keys["turn"] = 7.into();
    serde_json::from_value::<crate::Place>(keys).unwrap().judge(view).unwrap()
}

#[test]
fn all_moves_travel_in_both_encodings_and_the_first_release_sees_the_plain_turn() {
    let slot = ["####......", "###...####", "####.#####"];
    let (rules, plain) = turn_on(Preset::League, &slot, [Piece::T, Piece::S]);
    let turn = plain.clone().with_moves(&rules, true);
    let (mut bytes, mut plain_bytes) = (Vec::new(), Vec::new());
    Encoding::Bincode.put(&mut bytes, &Reply::Turn(turn.clone()));
    Encoding::Bincode.put(&mut plain_bytes, &Reply::Turn(plain.clone().with_moves(&rules, false)));
    assert_eq!(seen_by_first_release(&bytes), plain_bytes);
    let both = [Reply::Turn(turn.clone()), Reply::Turn(plain.clone())];
    assert_eq!(replies(&[bytes, plain_bytes].concat()), both);

    assert_eq!(as_json(&plain).get("placements"), None);
    let (line, view) = (as_json(&turn), turn.view(&rules).unwrap());
    let listed = line["placements"].as_array().unwrap();
    let played: Vec<_> = listed.iter().map(|keys| judged(keys.clone(), &view)).collect();
    assert_eq!(played, view.game().placements(&rules));
    for wanted in [
        serde_json::json!({"cells": [[4, 0], [3, 1], [4, 1], [5, 1]], "hold": false, "spin": "full"}),
        serde_json::json!({"cells": [[7, 2], [8, 2], [8, 3], [9, 3]], "hold": true, "spin": null}),
    ] {
        assert!(listed.contains(&wanted), "{wanted}");
    }
}

#[test]
fn moves_lists_no_drop_that_a_high_stack_keeps_the_piece_from() {
    let (rules, turn) = turn_on(Preset::Nes, &["..#......."; 20], [Piece::O, Piece::I]);
    let turn = turn.with_moves(&rules, false);
    let (line, view) = (as_json(&turn), turn.view(&rules).unwrap());
    let column = |cells: &serde_json::Value| judged(serde_json::json!({"cells": cells}), &view).x();
    let columns: Vec<_> = line["moves"].as_array().unwrap().iter().map(column).collect();
    assert_eq!(columns, [3, 4, 5, 6, 7, 8]);
}

#[test]
fn the_messages_of_a_lobby_mean_the_same_in_both_encodings_and_nothing_to_the_first_release() {
    let json = r#"{"type":"configure","settings":{"players":4},"password":"pw"}
        {"type":"configure"}
        {"type":"kick","name":"bob"}
        {"type":"spectate"}
        {"type":"take_seat"}
        {"type":"chat","text":"gg"}
        {"type":"falling","turn":7,"cells":[[0,9],[0,8],[0,7],[0,6]]}
    "#;
    let (asked, mut bytes) = (requests(json.as_bytes()), Vec::new());
    for request in &asked {
        ClientCodec::put(&mut bytes, request);
    }
    assert_eq!((asked.len(), requests(&bytes)), (7, asked));
    assert_eq!(seen_by_first_release(&bytes), b"");

    let scores = vec![crate::Score { name: "ada".into(), wins: 1, matches: 2 }];
    let position = stackbout_engine::Placement::from_cells(&[[0, 9], [0, 8], [0, 7], [0, 6]]);
    let told = [
        Reply::Lobby(Arc::new(crate::Lobby { scores, ..Default::default() })),
        Reply::Chat(crate::Chat { name: None, text: "gg".into() }),
        Reply::Falling(crate::FallingPiece::new(3, 1, 7, position.unwrap())),
    ];
    let [bytes, json] = [Encoding::Bincode, Encoding::JsonLines].map(|encoding| {
        let mut bytes = Vec::new();
        for reply in &told {
            encoding.put(&mut bytes, reply);
        }
        bytes
    });
    assert_eq!(replies(&bytes), told);
    assert_eq!(seen_by_first_release(&bytes), b"");
    assert_eq!(
        String::from_utf8(json).unwrap().lines().collect::<Vec<_>>(),
        [
            r#"{"type":"lobby","host":null,"configurable":false,"begun":false,"in_series":false,"spectators":[],"scores":[{"name":"ada","wins":1,"matches":2}],"bots":[],"chat":false}"#,
            r#"{"type":"chat","name":null,"text":"gg"}"#,
            r#"{"type":"falling","match":3,"seat":1,"pieces":7,"piece":"I","cells":[[0,6],[0,7],[0,8],[0,9]]}"#,
        ]
    );
}
