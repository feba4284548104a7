use std::sync::Arc;
use std::time::Duration;

use proptest::prelude::*;
use serde_json::Value;
use stackbout_engine::{
    Board, Ending, Finish, Game, Garbage, GarbageRow, Name, Piece, Rules, Settings, Size,
};

use super::*;
use crate::{Join, Member, Outcome, Place, RoomInfo, Start, Table, Turn, Update, Welcome};

fn table() -> Arc<Table> {
    let size = Size::new(4, 3).unwrap();
    let mut ada = Game::on(Board::from_rows(size, &["#..#"]).unwrap(), [Piece::O, Piece::L]);
    ada.incoming.push(Garbage { due: 9, row: GarbageRow::from_holes(size, 0b0101).unwrap() });
    (ada.hold, ada.tally.pieces, ada.tally.lines) = (Some(Piece::I), 7, 2);
    let mut bob = Game::new(size);
    bob.finish = Some(Finish { place: 2, ending: Ending::Buried });
    Arc::new(Table::plain(&["bob", "ada"].map(Name::lossy), &[bob, ada]))
}

fn turn() -> Reply {
    Reply::Turn(Turn::new(3, 40, 1, Some(Duration::from_secs(10)), table()))
}

fn replies() -> Vec<Reply> {
    let rules: crate::Pairs = Rules::default().changes().into();
    let member = Member {
        name: "ada".into(),
        person: true,
        house: false,
        host: true,
        ready: false,
        away: false,
        wins: 1,
    };
    let room = RoomInfo {
        name: "main".into(),
        seats: 2,
        locked: false,
        members: vec![member],
        watchers: 0,
        playing: false,
        paused: false,
        starts_in_ms: Some(5),
        rules: rules.clone(),
        settings: Default::default(),
    };
    vec![
        Reply::Welcome(Welcome {
            version: 1,
            name: "ada".into(),
            room: "main".into(),
            token: "t".into(),
            grace_ms: 9,
        }),
        turn(),
        Reply::Error(Refusal::new(Code::Illegal, "no")),
        Reply::Result(Outcome::new(3, Some(8), table())),
        Reply::Start(Start {
            number: 3,
            seat: Some(0),
            players: vec!["ada".into()],
            rules,
            seed: 1,
        }),
        Reply::Update(Update::new(3, table())),
        Reply::Room(Arc::new(room.clone())),
        Reply::Rooms(vec![room]),
        Reply::Pong,
    ]
}

fn requests() -> Vec<Request> {
    let create = Some(Settings::from_iter([("players", "4")]).into());
    vec![
        Join { room: Some("r".into()), create, matches: Some(2), ..Join::named("ada") }.into(),
        Place { turn: 4, cells: vec![[0, 0], [1, 0], [2, 0], [1, 1]], hold: false, spin: None }
            .into(),
        Request::List,
        Request::Ready { ready: true },
        Request::Fill { bot: "bcts".into() },
        Request::Begin,
        Request::Pause { paused: false },
        Request::Leave,
        Request::Ping,
    ]
}

fn encoded_requests() -> Vec<u8> {
    let mut bytes = Vec::new();
    requests().iter().for_each(|request| ClientCodec::put(&mut bytes, request));
    bytes
}

fn encoded_replies(encoding: Encoding) -> Vec<u8> {
    let mut bytes = Vec::new();
    replies().iter().for_each(|reply| encoding.put(&mut bytes, reply));
    bytes
}

/// Feeds a byte at a time, up to a message that is too large.
fn read_requests(bytes: &[u8]) -> Vec<Result<Request, Malformed>> {
    let (mut codec, mut read) = (ServerCodec::new(200), Vec::new());
    for byte in bytes {
        codec.feed(&[*byte]);
        read.extend(codec.decode());
        if matches!(read.last(), Some(Err(Malformed::TooLarge(_)))) {
            break;
        }
    }
    read
}

#[test]
fn every_message_survives_bincode() {
    assert_eq!(
        read_requests(&encoded_requests()),
        requests().into_iter().map(Ok).collect::<Vec<_>>()
    );
    let mut codec = ClientCodec::default();
    codec.feed(&encoded_replies(Encoding::Bincode));
    assert_eq!(std::iter::from_fn(|| codec.decode()?.ok()).collect::<Vec<_>>(), replies());
}

#[test]
fn released_payloads_never_change() {
    let digest = |bytes: Vec<u8>| {
        (
            bytes.len(),
            bytes.iter().fold(0u32, |sum, &byte| sum.wrapping_mul(31).wrapping_add(byte.into())),
        )
    };
    assert_eq!(
        [digest(encoded_requests()), digest(encoded_replies(Encoding::Bincode))],
        [(100, 3_506_631_147), (356, 999_466_668)]
    );
}

#[test]
fn json_requests_mean_the_same_however_they_are_typed() {
    let typed = "\u{feff}{\"type\":\"join\",\"name\":\"ada\",\"room\":\"r\",\"matches\":2,\"create\":{\"players\":4}}\r\n\
        { \"cells\": [[0,0],[1,0],[2,0],[1,1]], \"turn\": 4, \"type\": \"place\", \"mood\": \"fine\", \"hold\": null }\n\
        {\"type\":\"list\",\"extra\":1}\n{\"type\":\"ready\"}\n{\"type\":\"fill\",\"bot\":\"bcts\"}\n{\"type\":\"begin\"}\n\
        {\"type\":\"pause\",\"paused\":false}\n{\"type\":\"leave\"}\n{\"type\":\"ping\"}\n\r\n{\"type\":\"dance\"}\n";
    let expected = requests().into_iter().chain([Request::Unknown, Request::Unknown]);
    assert_eq!(read_requests(typed.as_bytes()), expected.map(Ok).collect::<Vec<_>>());
}

#[test]
fn a_bad_line_costs_only_itself_but_a_long_one_ends_the_stream() {
    let read = read_requests(
        format!("hello\n[\"x\"]\n{{\"type\":\"ping\"}}\n{}", "x".repeat(300)).as_bytes(),
    );
    assert!(read[0].as_ref().unwrap_err().to_string().starts_with("\"hello\" is not a message"));
    assert!(read[1].is_err());
    assert_eq!(read[2..], [Ok(Request::Ping), Err(Malformed::TooLarge(200))]);
}

#[test]
fn bincode_refuses_trailing_bytes_and_forged_lengths_and_skips_new_kinds() {
    assert_eq!(read_requests(&[0, 0, 0, 3, 0, 9, 1]), [Err(Malformed::Bincode)]);
    let endless_name = [0, 0, 0, 11, 0, 5, 253, 255, 255, 255, 255, 255, 255, 255, 127];
    assert_eq!(read_requests(&endless_name), [Err(Malformed::Bincode)]);
    assert_eq!(read_requests(&[0, 255, 255, 255]), [Err(Malformed::TooLarge(200))]);
    assert_eq!(read_requests(&[0, 0, 0, 3, 7, 7, 1]), [Ok(Request::Unknown)]);
}

#[test]
fn a_turn_in_json_has_all_that_a_bot_needs() {
    let mut line = Vec::new();
    Encoding::JsonLines.put(&mut line, &turn());
    let expected = r##"{
        "type": "turn", "turn": 40, "match": 3, "round": 7, "time_left_ms": 10000, "seat": 1, "name": "ada",
        "board": ["....", "....", "#..#"], "piece": "O", "next": ["L"], "hold": "I", "combo": 0, "back_to_back": false,
        "back_to_backs": 0, "garbage_rows": 0, "opener_sent": 0,
        "incoming": [{"after": 2, "holes": [0, 2]}],
        "pieces": 7, "lines": 2, "score": 0, "attack": 0, "place": null, "thinking": false, "away": false,
        "moves": [[[0, 1], [1, 1], [0, 2], [1, 2]], [[1, 0], [2, 0], [1, 1], [2, 1]], [[2, 1], [3, 1], [2, 2], [3, 2]]],
        "opponents": [{
            "seat": 0, "name": "bob", "board": ["....", "....", "...."], "piece": null, "next": [], "hold": null, "combo": 0, "back_to_back": false,
            "back_to_backs": 0, "garbage_rows": 0, "opener_sent": 0,
            "incoming": [], "pieces": 0, "lines": 0, "score": 0, "attack": 0, "place": 2, "thinking": false, "away": false
        }]
    }"##;
    let expected: Value = serde_json::from_str(expected).unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&line).unwrap(), expected);
}

/// Real messages with a few bytes changed get much further into a decoder than noise does.
fn damaged(whole: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
    let changes = prop::collection::vec((0..whole.len(), any::<u8>()), 1..6);
    let changed = changes.prop_map(move |changes| {
        let mut bytes = whole.clone();
        changes.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        bytes
    });
    prop_oneof![4 => changed, 1 => prop::collection::vec(any::<u8>(), 0..200)]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(4000) })]

    #[test]
    fn no_bytes_make_the_server_codec_panic(
        bytes in prop_oneof![damaged(encoded_requests()), damaged(br#"{"type":"place","turn":1,"cells":[[0,0],[1,0],[2,0],[1,1]]}
{"type":"join","create":{"width":10}}
"#.to_vec())]
    ) {
        for request in read_requests(&bytes).into_iter().flatten() {
            if let Request::Place(place) = request && let Ok(placement) = stackbout_engine::Placement::from_cells(&place.cells) {
                prop_assert_eq!(Place::new(0, placement).cells.len(), place.cells.len());
            }
        }
    }

    #[test]
    fn whatever_a_client_decodes_can_be_shown_and_sent_again(bytes in damaged(encoded_replies(Encoding::Bincode))) {
        let mut codec = ClientCodec::default();
        codec.feed(&bytes);
        while let Some(Ok(reply)) = codec.decode() {
            Encoding::JsonLines.put(&mut Vec::new(), &reply);
            let mut again = Vec::new();
            binary::put_reply(&mut again, &reply);
            prop_assert_eq!(super::compatibility::replies(&again).pop().unwrap_or(Reply::Unknown), reply);
        }
    }
}

#[test]
fn the_seats_of_an_update_are_encoded_once_for_all_spectators() {
    let game = stackbout_engine::Game::new(stackbout_engine::Size::STANDARD);
    let table = Arc::new(Table::plain(&[Name::lossy("a\"b")], &[game]));
    let line = |number| {
        let mut line = Vec::new();
        Encoding::JsonLines.put(&mut line, &Reply::Update(Update::new(number, table.clone())));
        serde_json::from_slice::<serde_json::Value>(&line).unwrap()
    };
    let first = line(1);
    assert_eq!((&first["type"], &first["seats"][0]["name"]), (&"update".into(), &"a\"b".into()));
    let cached: serde_json::Value = serde_json::from_str(table.json.get().unwrap()).unwrap();
    let second = line(2);
    assert_eq!((&second["match"], &second["seats"]), (&2.into(), &cached));
}
