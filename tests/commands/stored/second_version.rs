//! What came with the ladder: `tests/stored/2`. The terminal's own files are read in `tui`'s tests.

use serde_json::{Value, json};
use stackbout_protocol::{ClientCodec, Encoding, Request, ServerCodec};

use super::{CUP, assert_server_repeats, from_hex, keeps, meaning, version};
use crate::harness::{Lines, assert_says};
use crate::http::Served;

/// The one with which the ladder was made.
const LADDER: &str = "--ladder ladder --cpu-share 0 --countdown 0 --max-pieces 160";

#[test]
fn recordings_under_league_and_their_decisions_mean_the_same() {
    let home = version(2);
    let verified = home.ok("verify league.sbr imported.sbr");
    assert_says(&verified, &["97 legal placements; all follows from the seed", "left wins"]);
    assert_says(&verified, &["expert survived: 60 pieces, 24 lines, attack 31"]);
    assert_says(&home.ok("export imported.sbr --from 3"), &[r#""garbage_rows":2"#]);

    let parse = |text: &str| -> Vec<Value> {
        text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    };
    let mut stored = parse(include_str!("../../stored/2/decisions.jsonl"));
    let exported = parse(&home.ok("export league.sbr --from 24 --count 2 --opponents"));
    assert!(keeps(&json!(stored), &json!(exported)));
    for line in &mut stored {
        line.as_object_mut().unwrap().remove("opponents");
    }
    assert!(keeps(&json!(stored), &json!(parse(&home.ok("export decisions.jsonl")))));
}

#[test]
fn an_imitator_a_network_and_settings_play_the_same() {
    let home = version(2);
    let solo = |bot| home.json(&format!("solo {bot} --rules league --max-pieces 100 --seed 1"));
    for (bot, score) in [
        ("imitator.sbm", 15400.0),
        ("stronger:200:imitator.sbm", 15550.0),
        ("master:300:master.bin", 57100.0),
    ] {
        assert_eq!(solo(bot)["mean_score"], score, "{bot}");
    }
    let rules = "league, spawn above, surge_from 3, garbage_cap 6, max_pieces 100";
    assert_eq!(solo("bcts --config settings.toml")["rules"], rules);
    assert_says(&home.ok("config --config settings.toml"), &["das = 116.667", "\"c,shift\""]);
}

#[test]
fn a_tournament_with_a_late_entrant_goes_on() {
    let home = version(2);
    let ended = home.start(CUP).wait();
    assert_says(&ended.stderr, &["resuming after 4 games"]);
    let casual = &serde_json::from_str::<Value>(&ended.stdout).unwrap()["standings"][1];
    assert!(keeps(&json!({"name": "casual", "wins": 2, "defence": 68.75}), casual), "{casual}");
}

#[test]
#[ignore = "needs python3"]
fn an_entry_runs_the_program_that_its_file_names() {
    let home = version(2);
    home.write("entries/own/src/main.py", include_str!("../../../examples/bot.py"));
    let results = home.json("tournament random --entries entries --games 1 --seed 1 --out contest");
    let winner = &results["standings"][0];
    assert!(keeps(&json!({"name": "own", "wins": 1}), winner), "{results}");
}

#[test]
fn a_ladder_opens_whole_and_its_api_answers_as_it_did() {
    let home = version(2);
    assert_eq!(home.json("ladder rebuild --dir ladder")["changed"], 0);
    assert_eq!(home.json("ladder backup --dir ladder --out copy")["recordings"], 5);
    let server = Served::start(&home, LADDER);
    for line in include_str!("../../stored/2/api.txt").lines() {
        let (path, then) = line.split_once(' ').unwrap();
        let now = server.get(path).json();
        assert!(keeps(&serde_json::from_str(then).unwrap(), &now), "{path}: {now}");
    }

    let join = |key, opponent| {
        let mut client = Lines::connect(&server.game);
        client.send(json!({"type": "join", "key": key, "challenge": opponent}));
        client
    };
    let (helper, suspended) =
        ("sbk_2a4e625598b872d37f0270337c9908a2", "sbk_aaa3b19c030e31227dca7f52b99db6fa");
    assert_eq!(join(suspended, "house").expect("error")["code"], "bad_key");
    // An entered bot, an imitator, and an uploaded bot.
    let ada = "sbk_628c866a7a3573d3cdfdbc5e0f7c32e4";
    for (id, (key, opponent)) in (7..).zip([(helper, "house"), (helper, "ada"), (ada, "low")]) {
        let mut client = join(key, opponent);
        let result = client.play_on();
        client.send(json!({"type": "leave"}));
        assert_eq!(result["ladder_match"], id);
        let mut seats = result["standings"].as_array().unwrap().iter();
        assert!(seats.all(|seat| seat["pieces"].as_u64() > Some(5)), "{result}");
    }
}

#[test]
fn a_client_hears_all_that_it_heard_of_a_lobby() {
    assert_server_repeats("--seed 1", include_str!("../../stored/2/transcript.txt"));
}

fn request(bytes: &[u8]) -> Request {
    let mut codec = ServerCodec::new(16 << 10);
    codec.feed(bytes);
    let mut requests = std::iter::from_fn(|| codec.decode()).map(Result::unwrap);
    requests.find(|request| *request != Request::Unknown).unwrap()
}

/// Each line has a message in bincode, with any extension, and then the same in JSON.
#[test]
fn binary_messages_are_read_and_written_as_they_were() {
    for line in include_str!("../../stored/2/messages.txt").lines() {
        let (digits, json) = line[2..].split_once(' ').unwrap();
        let (bytes, mut again) = (from_hex(digits), Vec::new());
        if line.starts_with('>') {
            assert_eq!(request(&bytes), request(format!("{json}\n").as_bytes()));
            ClientCodec::put(&mut again, &request(&bytes));
        } else {
            let mut codec = ClientCodec::default();
            codec.feed(&bytes);
            let reply = std::iter::from_fn(|| codec.decode()).last().unwrap().unwrap();
            assert!(keeps(&serde_json::from_str(json).unwrap(), &meaning(&reply)), "{json}");
            Encoding::Bincode.put(&mut again, &reply);
        }
        assert_eq!(again, bytes, "{json}");
    }
}
