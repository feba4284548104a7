//! No command replaces what a user has made, unless asked.

use std::fs;

use crate::harness::{Home, assert_says, repository, wait_until};

#[test]
fn a_file_in_the_way_stops_the_command_and_stays_whole() {
    let (cup, tune) = ("tournament random casual --games 1", "tune --generations 1 --height 5");
    for (file, command, remedy) in [
        ("cup/games/000001.sbr", &*format!("{cup} --out cup"), "--out"),
        ("cup/report.html", &format!("{cup} --out cup"), "--out"),
        ("mine.curve.csv", &format!("{tune} --out mine.toml"), "--force"),
        ("z.cycles.svg", "prove --pieces Z --width 4 --out z.cert", "--force"),
        ("fahey-1.sbr", "train fahey-1.sbr --out fahey-1.sbr --force", "is a recording"),
        ("taken.svg", "replay taken.svg --picture taken.svg", "another name"),
        ("taken.svg", "style random --picture taken.svg", "another name"),
        ("taken.csv", "solo random --csv taken.csv", "another name"),
        ("file", "train file --out file/model.sbm", "not a folder"),
    ] {
        let (home, bytes) = (Home::new(), fs::read(repository("recordings/fahey-1.sbr")).unwrap());
        home.write(file, &bytes);
        assert_says(&home.fails(1, command), &[remedy]);
        assert!(fs::read(home.path(file)).unwrap() == bytes, "{command}");
    }
}

#[test]
fn a_tournaments_tables_are_its_own() {
    let home = Home::new();
    home.ok("tournament random casual --games 2 --out cup");
    home.write("cup/.playing/cut.sbr", "");
    assert_eq!(home.json("standings cup")["about"], "2 recorded matches");
    assert_says(&home.fails(1, "standings cup --out cup"), &["holds a tournament"]);
}

#[test]
fn games_of_one_name_are_all_kept() {
    let home = Home::new();
    for (folder, x) in [("a", 0), ("b", 2), ("c", 4)] {
        let cells = [[x, 0], [x + 1, 0], [x, 1], [x + 1, 1]];
        let line = serde_json::json!({"board": [], "piece": "O", "cells": cells});
        home.write(&format!("in/{folder}/game.jsonl"), line.to_string());
    }
    for _ in 0..2 {
        home.ok("import in --out games");
    }
    assert_eq!(home.files_in("games").len(), 3);
    assert_says(&home.ok("export in"), &[r#""game""#, r#""game-2""#, r#""game-3""#]);
}

#[test]
fn a_second_run_on_one_file_is_refused_at_the_start_and_a_killed_one_is_cleaned_up() {
    let home = Home::new();
    home.copy("recordings/fahey-1.sbr");
    let mut first = home.start("solo dt-20 --games 1000000 --jobs 1 --csv out/taken");
    // The reservation has the longer name; it begins as a draft.
    let is_reservation = |file: &std::path::PathBuf| file.file_name().unwrap().len() > 30;
    wait_until("the file was reserved", || home.files_in("out").iter().any(is_reservation));
    for command in [
        "train fahey-1.sbr --force --out",
        "tune --generations 1 --height 5 --out",
        "prove --pieces Z --width 4 --out",
        "style random --picture",
        "solo random --csv",
    ] {
        let said = home.fails(1, &format!("{command} out/taken"));
        assert_says(&said, &["out/taken", "another stackbout is writing it"]);
    }
    first.child.kill().unwrap();
    first.wait();
    assert_eq!(home.files_in("out").len(), 1);
    home.ok("solo random --csv out/other");
    assert_eq!(home.files_in("out"), [home.path("out/other")]);
}
