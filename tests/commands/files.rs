use std::fs;

use serde_json::Value;

use crate::harness::{Home, assert_says, repository};

#[test]
fn what_is_exported_imports_as_the_same_decisions() {
    let home = Home::new();
    home.ok("solo bcts --games 2 --max-pieces 50 --seed 1 --width 8 --record games");
    let exported = home.ok("export games");
    let first: Value = serde_json::from_str(exported.lines().next().unwrap()).unwrap();
    assert_eq!(
        (exported.lines().count(), &first["player"], &first["board"][19]),
        (100, &"bcts".into(), &"........".into())
    );

    home.write("decisions.txt", &exported);
    for _ in 0..2 {
        home.ok("import decisions.txt --out again");
    }
    assert_eq!(home.ok("export again"), exported);
    assert_eq!(home.json("eval bcts decisions.txt")["similarity"], 1.0);
}

#[test]
fn a_games_name_steers_no_path() {
    let home = Home::new();
    home.write(
        "in.jsonl",
        r#"{"game":"../../up","board":[],"piece":"O","cells":[[0,0],[1,0],[0,1],[1,1]]}"#,
    );
    home.ok("import in.jsonl --out deep/er");
    assert_eq!(home.files_in("deep/er"), [home.path("deep/er/______up.sbr")]);
}

#[test]
fn a_cut_recording_opens_with_a_warning_and_a_damaged_one_is_named() {
    let home = Home::new();
    let mut bytes = fs::read(repository("recordings/fahey-1.sbr")).unwrap();
    home.write("cut.sbr", &bytes[..bytes.len() / 2]);
    let ended = home.start("export cut.sbr").wait();
    assert_says(&ended.stderr, &["warning: cut.sbr", "cut short"]);
    assert!(ended.status == Some(0) && (350..450).contains(&ended.stdout.lines().count()));

    bytes[5000] ^= 1;
    home.write("bad.sbr", bytes);
    home.write("empty.sbr", "");
    home.write("notes.sbr", "hello");
    for command in ["verify", "export", "train", "eval bcts", "import"] {
        for (file, cause) in [
            ("bad.sbr", "damaged"),
            ("empty.sbr", "empty"),
            ("notes.sbr", "not a stackbout recording"),
            ("gone.sbr", "check the path"),
        ] {
            assert_says(&home.fails(1, &format!("{command} {file}")), &[file, cause]);
        }
    }
}

#[test]
fn a_damaged_or_unsuited_model_is_refused_before_any_game() {
    let home = Home::new();
    let mut bytes = fs::read(repository("models/fahey-imitator.sbm")).unwrap();
    home.write("cut.sbm", &bytes[..1000]);
    bytes[5000] ^= 1;
    home.write("bad.sbm", bytes);
    home.copy("recordings/fahey-1.sbr");
    assert_says(&home.fails(1, "solo cut.sbm"), &["cut.sbm", "cut short"]);
    assert_says(&home.fails(1, "solo bad.sbm"), &["bad.sbm", "damaged"]);
    assert_says(&home.fails(1, "solo fahey-1.sbr"), &["fahey-1.sbr", "stackbout imitate"]);
    assert_says(
        &home.fails(1, "solo fahey-imitator --width 6 --record games"),
        &["cannot play", "10"],
    );
    assert!(home.files_in("games").is_empty());
}

#[test]
fn the_shipped_recordings_verify() {
    let home = Home::new();
    let mut verify = home.command("verify");
    let said = crate::harness::Running::of(verify.arg(repository("recordings"))).succeeds();
    assert_eq!(said.matches("800 legal placements; all follows from the seed").count(), 6);
}

#[test]
fn a_stretch_is_exported_as_lines_or_as_fumen() {
    let home = Home::new();
    home.ok("solo bcts --games 2 --max-pieces 20 --seed 1 --record games");
    let (all, stretch) = (home.ok("export games"), home.ok("export games --from 19 --count 1"));
    let all: Vec<_> = all.lines().collect();
    assert_eq!(stretch.lines().collect::<Vec<_>>(), [all[18], all[38]]);
    assert_eq!(
        home.ok("export games --fumen").lines().filter(|it| it.starts_with("v115@")).count(),
        2
    );
    assert_says(&home.fails(2, "export games --fumen --from 21"), &["20 placements", "--from"]);

    home.write("o.jsonl", r#"{"board":[],"piece":"O","cells":[[0,0],[1,0],[0,1],[1,1]]}"#);
    assert_eq!(home.ok("export o.jsonl --fumen"), "v115@vhATJJ\n");
    home.ok("solo bcts --max-pieces 5 --seed 1 --width 8 --record narrow");
    assert_says(&home.fails(1, "export narrow --fumen"), &["10 wide", "without --fumen"]);
}

#[test]
fn a_folder_yields_meta_t_logs_and_kblocks_recordings() {
    let home = Home::new();
    fs::create_dir(home.path("study")).unwrap();
    let board = "'[[0,0,0,0],[0,0,0,0],[2,2,0,0],[2,2,0,0]]'";
    let header = "event_type\tSID\tcurr_zoid\tboard_rep\tzoid_rep";
    home.write("study/log.tsv", format!("{header}\nEP_SUMM\tada\tO\t{board}\t{board}\n"));
    assert_says(&home.ok("export study"), &[r#""game":"log","player":"ada""#]);

    home.write("study/old.kbr", "0 GameCount 0 1\n0 GameSeed 1 0\n0 GameOneStep 0 1\n");
    assert_says(&home.fails(1, "import study --out games"), &["old.kbr: line 3", "before 24.02"]);
}

#[test]
fn every_format_is_named_in_the_help_and_when_none_fits() {
    let home = Home::new();
    home.write("notes.txt", "hello");
    for text in [home.ok("import --help"), home.fails(1, "import notes.txt")] {
        assert_says(&text, &["KBlocks", "NestrisChamps", "Meta-T", "JSON Lines"]);
    }
}

#[test]
fn spaces_around_a_name_part_no_game_and_a_json_array_is_told_apart() {
    let home = Home::new();
    let line = |game, x| {
        let cells = [[x, 0], [x + 1, 0], [x, 1], [x + 1, 1]];
        serde_json::json!({"game": game, "board": [], "piece": "O", "cells": cells})
    };
    home.write("spaced.jsonl", format!("{}\n{}", line("g", 0), line(" g ", 2)));
    assert_eq!(home.json("import spaced.jsonl")["imported"][0]["placements"], 2);
    home.write("array.json", format!("{:#}", serde_json::json!([line("g", 0)])));
    assert_says(&home.fails(1, "import array.json"), &["line 1", "one JSON object on one line"]);
}
