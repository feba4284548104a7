//! `study` and `prove`.

use std::fs;

use crate::harness::{Home, assert_says, wait_until};

#[test]
fn each_quick_study_prints_its_table_beside_the_paper_s_and_writes_both_files() {
    let home = Home::new();
    for (study, papers, ours) in [
        ("tortoise-hare", "240,900", "switching"),
        ("look-ahead", "203,766", "trained with 2, tested with 1"),
        ("difficulty", "34.2", "nes-expert"),
        ("piece-sets", "150,000", "S and Z in turn"),
    ] {
        assert_says(
            &home.ok(&format!("study {study} --quick --out out")),
            &[papers, ours, "too rough"],
        );
        let read =
            |ending| fs::read_to_string(home.path(&format!("out/{study}.{ending}"))).unwrap();
        assert!(
            read("csv").starts_with("table,row,column,value,low,high\n")
                && read("csv").contains(ours)
        );
        assert!(read("svg").contains(ours) && !read("svg").contains("NaN"));
    }
    assert_eq!(home.files_in("out").len(), 8);
}

#[test]
fn the_grid_is_the_same_in_one_run_after_a_kill_and_in_shards() {
    let (home, grid) = (Home::new(), "study tortoise-hare --quick --seeds 2 --values -3,-1,0,2");
    let whole = home.json(&format!("{grid} --out whole"));

    let running = home.start(&format!("{grid} --jobs 1 --out cut"));
    let notes =
        || fs::read_to_string(home.path("cut/tortoise-hare.notes.jsonl")).unwrap_or_default();
    wait_until("a slice is noted", || notes().lines().count() > 1);
    drop(running);
    assert_says(
        &home.fails(1, &format!("{grid} --seed 2 --out cut")),
        &["notes.jsonl", "other settings"],
    );
    assert_eq!(home.json(&format!("{grid} --out cut")), whole);

    for shard in 1..=2 {
        home.ok(&format!("{grid} --shard {shard}/2 --out shard-{shard}"));
    }
    assert_says(&home.fails(1, "merge shard-1 --out merged"), &["lacks 16 slices"]);
    assert_eq!(home.json("merge shard-1 shard-2 --out merged"), whole);
}

#[test]
fn the_difficulty_study_takes_a_user_s_own_games() {
    let home = Home::new();
    home.ok("solo novice --games 20 --seed 1 --record mine");
    let found = home.json("study difficulty --quick --human mine --out out");
    let own =
        found["figures"].as_array().unwrap().iter().filter(|it| it["row"] == "your recordings");
    assert_eq!(own.filter(|it| it["low"].as_f64() < it["high"].as_f64()).count(), 3);
}

#[test]
fn the_likeness_study_judges_each_bar_and_names_no_player() {
    let home = Home::new();
    home.ok("solo novice --games 10 --seed 1 --record mine");
    let found = home.json("study likeness --quick --human mine --out out");
    let value = |table: &str, row: &str, column: &str| {
        let mut figures = found["figures"].as_array().unwrap().iter();
        let figure =
            figures.find(|it| it["table"] == table && it["row"] == row && it["column"] == column);
        figure.unwrap()["value"].as_f64().unwrap()
    };
    assert!(value("Bots: pieces a game", "well-keeper", "from 300") > 30.0);
    assert!(value("People: held-out games", "versus, player 1", "% similarity") > 25.0);
    assert_says(&found["claims"].to_string(), &["From 300", "third bot", "people without hold"]);
    assert!(!found.to_string().contains("novice"));
    assert_eq!(home.files_in("out").len(), 2);
}

#[test]
fn a_certificate_is_checked_drawn_and_played() {
    let home = Home::new();
    let proved = home.json("prove --pieces SO --width 4 --previews 1 --out so.cert");
    assert_eq!((&proved["verdict"], &proved["height"]), (&"playable".into(), &6.into()));
    assert_eq!(home.json("prove --check so.cert")["height"], 6);
    home.ok("prove --pieces ZI --width 4 --out zi.cert");
    assert!(fs::read_to_string(home.path("zi.cycles.svg")).unwrap().contains("Z comes"));

    let played =
        home.json("solo so.cert --pieces SO --width 4 --height 6 --games 3 --max-pieces 5000");
    assert_eq!((&played["games_cut"], &played["fallbacks"]), (&3.into(), &0.into()));
    assert_says(&home.fails(1, "solo so.cert"), &["--pieces OS --width 4"]);

    let text = fs::read_to_string(home.path("so.cert")).unwrap();
    home.write("forged.cert", text.replace("pieces OS", "pieces OSZ"));
    assert_says(&home.fails(1, "prove --check forged.cert"), &["forged.cert", "proves nothing"]);
    assert_says(&home.fails(1, "prove --pieces SO --width 4 --out so.cert"), &["--force"]);
}

#[test]
fn i_and_z_can_be_played_for_ever_on_ten_columns() {
    let home = Home::new();
    for pieces in ["ZI", "SI"] {
        let proved =
            home.json(&format!("prove --pieces {pieces} --width 10 --height 16 --out {pieces}"));
        assert_eq!(proved["verdict"], "playable");
        let played =
            home.json(&format!("solo ./{pieces} --pieces {pieces} --height 16 --max-pieces 20000"));
        assert_eq!((&played["games_cut"], &played["fallbacks"]), (&1.into(), &0.into()));
    }
}

#[test]
fn the_other_verdicts() {
    let home = Home::new();
    assert_eq!(home.json("prove --pieces SZ --width 4 --height 10")["verdict"], "lost");
    assert_eq!(home.json("prove --pieces SZ --width 10 --memory 1")["verdict"], "undecided");
    assert_says(&home.fails(2, "prove --pieces SZ --width 3"), &["4 to 16"]);
}

#[test]
fn single_games_can_be_had_one_by_one() {
    let home = Home::new();
    let report = home.json("solo bcts --height 6 --games 20 --seed 1 --jobs 2 --csv games.csv");
    let mut sheet = csv::Reader::from_path(home.path("games.csv")).unwrap();
    assert_eq!(
        sheet.headers().unwrap(),
        vec!["game", "seed", "pieces", "lines", "score", "attack", "cut"]
    );
    let rows: Vec<(u64, u64, u64, f64, u64, u64, bool)> =
        sheet.deserialize().map(Result::unwrap).collect();
    assert!(rows.iter().map(|row| row.0).eq(1..=20));
    assert_eq!(report["mean_lines"], rows.iter().map(|row| row.3).sum::<f64>() / 20.0);
}
