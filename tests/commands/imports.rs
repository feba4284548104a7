//! What every command does with a `PATH`.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Home, assert_says, repository};

fn sample(name: &str) -> Vec<u8> {
    fs::read(repository("crates/record/samples").join(name)).unwrap()
}

fn one_placement(game: &str, x: usize) -> String {
    let cells = [[x, 0], [x + 1, 0], [x, 1], [x + 1, 1]];
    format!("{}\n", json!({"game": game, "board": [], "piece": "O", "cells": cells}))
}

#[test]
fn a_damaged_file_in_a_folder_is_named_and_the_rest_is_read() {
    let home = Home::new();
    home.ok("tournament bcts casual --games 2 --max-pieces 30 --seed 1 --out cup");
    home.write("cup/games/empty.sbr", "");
    home.write("cup/games/bad.jsonl", r#"{"cells":"#);
    for command in ["style", "standings", "eval bcts", "export"] {
        let ended = home.start(&format!("{command} cup")).wait();
        assert_eq!(ended.status, Some(0), "{}", ended.stderr);
        assert_says(&ended.stderr, &["warning: skipped", "empty.sbr: it is empty", "bad.jsonl"]);
        assert!(!ended.stderr.contains("skipped cup/standings.csv"));
    }
    assert_says(&home.fails(1, "import cup --out again"), &["2 files could not be read"]);
    assert_eq!(home.files_in("again").len(), 2);

    home.write("lost/empty.sbr", "");
    assert_says(&home.fails(1, "export lost"), &["empty.sbr", "none of the files"]);
}

#[test]
fn a_game_counts_once_whichever_files_hold_it() {
    let home = Home::new();
    home.ok("solo bcts --games 2 --max-pieces 30 --seed 1 --record games");
    fs::copy(&home.files_in("games")[0], home.path("copy.sbr")).unwrap();
    home.write("all.jsonl", home.ok("export games"));
    home.ok("import all.jsonl --out again");
    for paths in ["games copy.sbr", "all.jsonl games", "games again all.jsonl"] {
        let ended = home.start(&format!("export {paths}")).wait();
        assert_eq!(ended.stdout.lines().count(), 60, "{paths}");
        assert_says(&ended.stderr, &["note:", "counts once"]);
    }

    home.write("a.ngf", sample("unpacked.ngf"));
    home.write("b.ngf", sample("unpacked.ngf"));
    assert_eq!(home.ok("export a.ngf b.ngf").lines().count(), 1);
}

#[test]
fn equal_play_by_other_players_or_from_other_seats_is_no_duplicate() {
    let home = Home::new();
    home.ok("tournament a=bcts b=bcts c=bcts --games 4 --max-pieces 2 --seed 1 --out cup");
    assert_eq!(home.json("import cup --out all")["imported"].as_array().unwrap().len(), 12);
}

#[test]
fn a_meta_t_session_gives_each_placement_once() {
    let home = Home::new();
    for file in ["complete_7.tsv", "episodes_7.tsv", "games_7.tsv"] {
        home.write(&format!("session/{file}"), sample(&format!("meta-t-session/{file}")));
    }
    assert_eq!(home.json("eval bcts session")["decisions"], 2);
    assert_eq!(home.json("eval bcts session/games_7.tsv session/episodes_7.tsv")["decisions"], 2);
    home.ok("verify session");
    assert_says(&home.fails(1, "export session/games_7.tsv"), &["EP_SUMM"]);

    let two = String::from_utf8(sample("meta-two.tsv")).unwrap();
    let quoted = two.replace("\t[[", "\t\"[[").replace("]]", "]]\"");
    home.write("sheets/log.csv", quoted.replace('\t', ","));
    assert_eq!(home.json("eval bcts sheets")["decisions"], 2);
}

#[test]
fn a_fumen_is_taken_wherever_a_path_is() {
    let home = Home::new();
    home.write("notes/opener.txt", "v115@vhATJJ\n");
    for path in ["v115@vhATJJ", "https://fumen.zui.jp/?v110@7eATXI", "notes"] {
        assert_eq!(home.ok(&format!("export {path} --fumen")), "v115@vhATJJ\n");
        assert_eq!(home.json(&format!("eval bcts {path}"))["decisions"], 1);
        home.ok(&format!("verify {path}"));
    }
    home.ok("replay v115@vhATJJ --picture o.svg");
    assert_says(&home.fails(1, "import https://example.org/a.ttrm"), &["download the file"]);
}

#[test]
fn imported_games_get_names_that_are_safe_everywhere() {
    let home = Home::new();
    let games = ["CON", "lpt1", "-rf", "A", "a"].into_iter().zip(0..);
    home.write("in.jsonl", games.map(|(game, x)| one_placement(game, x)).collect::<String>());
    for _ in 0..2 {
        home.ok("import in.jsonl --out games");
    }
    let files = home.files_in("games");
    let names: Vec<_> = files.iter().map(|it| it.file_stem().unwrap().to_str().unwrap()).collect();
    assert_eq!(names[..4], ["A", "_-rf", "_CON", "_lpt1"]);
    assert!(names.len() == 5 && names[4].starts_with("a-"), "{names:?}");
}

#[test]
fn a_tetrio_round_keeps_its_winner_and_exports_by_player() {
    let home = Home::new();
    home.write("replays/duel.ttrm", sample("duel.ttrm"));
    assert_eq!(home.json("import replays --out games")["imported"][0]["placements"], 5);
    assert_eq!(home.json("standings games")["standings"][0]["name"], "left");

    let exported = home.ok("export games --player RIGHT --moves --opponents");
    let lines: Vec<Value> = exported.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    let [first, _, _] = &lines[..] else { panic!("{exported}") };
    assert_eq!(
        (&first["move"], &first["place"], &first["rules"]),
        (&json!(1), &json!(2), &json!("league"))
    );
    assert_eq!((&first["think_ms"], &first["incoming"][1]["after"]), (&json!(416.667), &json!(2)));
    assert_eq!(first["opponents"][0]["board"][19], ".###......");
    assert_eq!(first["placements"].as_array().unwrap().len(), 34 + 17);
    assert_says(&home.fails(2, "export games --player rihgt"), &["nobody called", "right"]);

    home.write("all.jsonl", home.ok("export games"));
    home.ok("import all.jsonl --out again");
    assert_eq!(home.ok("export again --opponents"), home.ok("export games --opponents"));
}
