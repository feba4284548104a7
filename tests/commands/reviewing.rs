//! `review`, and finding its moves again with `replay` and `export`.

use std::fs;

use serde_json::Value;

use crate::harness::{Home, assert_says};

#[test]
fn the_worst_five_are_numbered_as_export_numbers_them_and_each_better_move_is_legal() {
    let home = Home::new();
    home.ok("tournament beginner bcts --rules league --games 4 --max-pieces 60 --seed 1 --out cup");
    let review = home.json("review cup/games --player Beginner");
    assert_eq!(review, home.json("review cup/games --player beginner --jobs 1"));
    let mistakes = review["mistakes"].as_array().unwrap();
    assert_eq!(mistakes.len(), 5);
    assert!(mistakes.is_sorted_by(|a, b| a["cost"].as_f64() >= b["cost"].as_f64()));

    let exported = home.ok("export cup/games --player beginner --moves");
    let decisions: Vec<Value> =
        exported.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    for mistake in mistakes {
        let is_it = |it: &&Value| it["game"] == mistake["game"] && it["move"] == mistake["move"];
        let decision = decisions.iter().find(is_it).unwrap();
        assert_eq!(decision["cells"], mistake["cells"]);
        let is_better =
            |it: &Value| it["cells"] == mistake["better"] && it["hold"] == mistake["better_hold"];
        assert!(decision["placements"].as_array().unwrap().iter().any(is_better), "{mistake}");
    }

    let text = home.ok("review cup/games --player beginner --count 1");
    assert_says(&text, &[mistakes[0]["reason"].as_str().unwrap(), "Better: ", "master"]);
    let again = text.lines().last().unwrap().trim().strip_prefix("stackbout ").unwrap();
    home.ok(&format!("{again} --picture worst.svg"));
    assert_says(&home.fails(2, "review cup/games --player beginer"), &["did you mean `beginner`"]);
    assert_says(&home.fails(2, "review"), &["no recorded games"]);
}

#[test]
fn round_39_is_move_40_and_a_move_that_was_never_made_is_refused() {
    let home = Home::new();
    home.ok("solo bcts --games 2 --max-pieces 50 --seed 1 --record games");
    fs::copy(&home.files_in("games")[0], home.path("one.sbr")).unwrap();
    let picture = |at: &str| {
        let file = format!("{}.svg", at.replace(' ', ""));
        home.ok(&format!("replay one.sbr --{at} --picture {file}"));
        fs::read_to_string(home.path(&file)).unwrap()
    };
    let fortieth = picture("move 40");
    assert!(fortieth == picture("round 39") && fortieth != picture("round 40"));
    assert_says(&home.fails(2, "replay one.sbr --move 51"), &["50 placements", "--move"]);
    assert_says(&home.fails(2, "replay games --move 3"), &["--move", "name its file"]);
}
