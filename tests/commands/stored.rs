//! What users stored, and what their programs say, with each version of the formats. The files under
//! `tests/stored` are never changed: a new version gets a new folder.

mod second_version;

use std::io::{Read, Write};
use std::net::UdpSocket;

use serde_json::Value;
use stackbout_protocol::{ClientCodec, Encoding, Reply};

use crate::harness::{Home, Lines, PATIENCE, assert_says, repository};

/// The one with which the transcripts were made.
const SERVER: &str = "--players 1 --seed 1 --width 4 --height 4 --max-pieces 2";

/// A home with a copy of one version's samples.
fn version(number: u32) -> Home {
    let (home, stored) = (Home::new(), repository(&format!("tests/stored/{number}")));
    for file in walkdir::WalkDir::new(&stored).into_iter().map(Result::unwrap) {
        if file.file_type().is_file() {
            let name = file.path().strip_prefix(&stored).unwrap().to_str().unwrap();
            home.write(name, std::fs::read(file.path()).unwrap());
        }
    }
    home
}

#[test]
fn a_recording_and_its_decisions_mean_the_same() {
    let home = version(1);
    assert_says(&home.ok("verify match.sbr"), &["96 legal placements; all follows from the seed"]);
    assert_eq!(home.ok("export match.sbr").matches(r#""spin""#).count(), 3);
    let winner = &home.json("standings match.sbr")["standings"][0];
    assert_eq!((&winner["name"], &winner["attack"]), (&"a".into(), &146.15.into()));
    // Version 1 of the lines had no times and no results.
    let version_one_keys = |exported: String| -> String {
        exported
            .lines()
            .map(|line| format!("{}}}\n", line.split_once(r#","move":"#).unwrap().0))
            .collect()
    };
    let stored = std::fs::read_to_string(home.path("decisions.jsonl")).unwrap();
    assert_eq!(version_one_keys(home.ok("export decisions.jsonl")), stored);
    assert_eq!(version_one_keys(home.ok("export match.sbr --count 3")), stored);
}

#[test]
fn a_model_weights_and_settings_play_the_same() {
    let home = version(1);
    for (bot, score) in
        [("model.sbm", 3820.0), ("weights.toml", 4600.0), ("bcts --config settings.toml", 18000.0)]
    {
        assert_eq!(
            home.json(&format!("solo {bot} --max-pieces 100 --seed 1"))["mean_score"],
            score,
            "{bot}"
        );
    }
    assert_eq!(home.json("prove --check proof.cert")["height"], 5);
}

/// Each version's `cup` is the start of this tournament.
const CUP: &str =
    "tournament dellacherie novice casual --games 2 --seed 1 --no-record --out cup --json";

#[test]
fn an_unfinished_tournament_goes_on() {
    let home = version(1);
    let ended = home.start(CUP).wait();
    assert_says(&ended.stderr, &["resuming"]);
    let standings: Value = serde_json::from_str(&ended.stdout).unwrap();
    let wins = [0, 1, 2].map(|place| standings["standings"][place]["wins"].as_u64());
    assert_eq!(wins, [4, 2, 0].map(Some));
}

#[test]
fn unfinished_tuning_and_an_unfinished_study_go_on() {
    let home = version(1);
    let tune = "tune --rules research --height 7 --population 6 --elite 2 --generations 4 \
                --games 200 --test-games 20 --out tuned.toml";
    let ended = home.start(tune).wait();
    assert_says(&ended.stderr, &["resuming after 2 generations"]);
    assert_says(&ended.stdout, &["55.4 ± 9.2"]);

    let study = "study tortoise-hare --quick --values=-1,1 --seeds 1 --cap 0";
    home.ok(&format!("{study} --shard 2/2 --out rest"));
    let whole = home.json("merge . rest --out whole");
    assert_eq!(
        (&whole["figures"][0]["value"], &whole["settings"]["seed"]),
        (&84980.0.into(), &1.into())
    );
}

/// Whether `now` has all that `then` had. It may have more keys, and "..." stands for anything.
fn keeps(then: &Value, now: &Value) -> bool {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => then.iter().all(|(key, then)| {
            now.get(key).is_some_and(|now| key == "message" || keeps(then, now))
        }),
        (Value::Array(then), Value::Array(now)) => {
            then.len() == now.len() && then.iter().zip(now).all(|(then, now)| keeps(then, now))
        }
        _ => then == "..." || then == now,
    }
}

#[test]
fn a_client_hears_all_that_it_heard() {
    assert_server_repeats(SERVER, include_str!("../stored/1/transcript.txt"));
}

fn assert_server_repeats(arguments: &str, transcript: &str) {
    let home = Home::new();
    let (_server, address) = home.serve(arguments);
    let mut client = Lines::connect(&address);
    for line in transcript.lines() {
        match line.split_at(2) {
            ("> ", said) => client.send(said),
            (_, then) => {
                let then: Value = serde_json::from_str(then).unwrap();
                let now = std::iter::from_fn(|| client.read())
                    .find(|it| it["type"] == then["type"])
                    .unwrap();
                assert!(keeps(&then, &now), "{then}\n{now}");
            }
        }
    }
}

fn from_hex(digits: &str) -> Vec<u8> {
    let byte = |at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap();
    (0..digits.len()).step_by(2).map(byte).collect()
}

/// The lines of the binary transcript: whether the client says it, and the bytes.
fn binary_transcript() -> impl Iterator<Item = (bool, Vec<u8>)> {
    let lines = include_str!("../stored/1/transcript.hex").lines();
    lines.map(|line| (line.starts_with('>'), from_hex(&line[2..])))
}

/// What a client of that release makes of a message, as JSON.
fn meaning(reply: &Reply) -> Value {
    let mut line = Vec::new();
    Encoding::JsonLines.put(&mut line, reply);
    let mut meaning: Value = serde_json::from_slice(&line).unwrap();
    meaning.as_object_mut().unwrap().remove("token");
    meaning
}

#[test]
fn a_binary_client_hears_all_that_it_heard() {
    let home = Home::new();
    let (_server, address) = home.serve(SERVER);
    let Lines(mut stream) = Lines::connect(&address);
    let (mut stored, mut live) = (ClientCodec::default(), ClientCodec::default());
    for (is_said, bytes) in binary_transcript() {
        if is_said {
            stream.get_mut().write_all(&bytes).unwrap();
            continue;
        }
        stored.feed(&bytes);
        let then = meaning(&stored.decode().unwrap().unwrap());
        assert_ne!(then["type"], "unknown");
        let now = loop {
            match live.decode().map(|reply| meaning(&reply.unwrap())) {
                Some(now) if now["type"] == then["type"] => break now,
                Some(_) => {}
                None => {
                    let mut byte = [0];
                    stream.read_exact(&mut byte).unwrap();
                    live.feed(&byte);
                }
            }
        };
        assert!(keeps(&then, &now), "{then}\n{now}");
    }
}

#[test]
fn datagrams_are_laid_out_as_they_were() {
    let home = Home::new();
    let (_server, address) = home.serve(SERVER);
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(address).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    let [join, welcome] = [0, 1].map(|line| binary_transcript().nth(line).unwrap().1);
    let (id, mut answer) = (&b"12345678"[..], [0; 1200]);

    socket.send(&[b"SB\x01", id, &[0; 28], &join].concat()).unwrap();
    assert_eq!(socket.recv(&mut answer).unwrap(), 19);
    assert_eq!(answer[..11], [b"SB\x03", id].concat());
    socket.send(&[b"SB\x01", id, &answer[11..19], &[0; 20], &join].concat()).unwrap();
    socket.recv(&mut answer).unwrap();
    let receipt_and_number = [&1u64.to_be_bytes()[..], &[0; 12]].concat();
    assert_eq!((&answer[..3], &answer[19..39]), (&b"SB\x01"[..], &receipt_and_number[..]));
    assert_eq!(answer[39..55], welcome[..16]);
}
