//! What users stored, and what their programs say, with each version of the formats. The files under
//! `tests/stored` are never changed: a new version gets a new folder.

use serde_json::Value;

use crate::harness::{Home, Lines, assert_says, repository};

fn version_one() -> Home {
    let home = Home::new();
    for name in [
        "match.sbr",
        "model.sbm",
        "weights.toml",
        "settings.toml",
        "proof.cert",
        "decisions.jsonl",
        "cup/tournament.json",
        "cup/results.jsonl",
    ] {
        home.write(name, std::fs::read(repository("tests/stored/1").join(name)).unwrap());
    }
    home
}

#[test]
fn a_recording_and_its_decisions_mean_the_same() {
    let home = version_one();
    assert_says(&home.ok("verify match.sbr"), &["96 legal placements; all follows from the seed"]);
    assert_eq!(home.ok("export match.sbr").matches(r#""spin""#).count(), 3);
    let winner = &home.json("standings match.sbr")["standings"][0];
    assert_eq!((&winner["name"], &winner["attack"]), (&"a".into(), &146.15.into()));
    assert_eq!(home.ok("export decisions.jsonl"), home.ok("export match.sbr --count 3"));
}

#[test]
fn a_model_weights_and_settings_play_the_same() {
    let home = version_one();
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

#[test]
fn an_unfinished_tournament_goes_on() {
    let home = version_one();
    let ended = home
        .start(
            "tournament dellacherie novice casual --games 2 --seed 1 --no-record --out cup --json",
        )
        .wait();
    assert_says(&ended.stderr, &["going on"]);
    let standings: Value = serde_json::from_str(&ended.stdout).unwrap();
    let wins = [0, 1, 2].map(|place| standings["standings"][place]["wins"].as_u64());
    assert_eq!(wins, [4, 2, 0].map(Some));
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
    let home = Home::new();
    let (_server, address) = home.serve("--players 1 --seed 1 --width 4 --height 4 --max-pieces 2");
    let mut client = Lines::connect(&address);
    for line in include_str!("../stored/1/transcript.txt").lines() {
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
