//! `tune`, and the bots that look ahead.

use crate::harness::{Home, assert_says, wait_until};

const SMALL: &str = "tune --rules research --height 8 --max-pieces 300 --population 30 --games 2";

#[test]
fn a_tuned_file_is_a_bot_whatever_the_number_of_jobs() {
    let home = Home::new();
    let report = home.json(&format!("{SMALL} --generations 12 --jobs 2 --out a.toml"));
    home.ok(&format!("{SMALL} --generations 12 --jobs 1 --out b.toml"));
    let read = |name: &str| std::fs::read_to_string(home.path(name)).unwrap();
    assert_eq!(read("a.toml"), read("b.toml"));
    assert_eq!(read("a.curve.csv").lines().count(), 13);
    assert!(read("a.curve.svg").contains("generation"));
    assert!(report["fresh"]["mean"].as_f64().unwrap() > 50.0, "{report}");
    let played = home.json("solo a.toml --max-pieces 300 --games 5 --seed 1");
    assert!(played["mean_lines"].as_f64().unwrap() > 100.0, "{played}");
    assert_says(&home.fails(1, &format!("{SMALL} --out a.toml")), &["a.toml exists", "--force"]);
}

#[test]
fn a_killed_run_goes_on_to_the_same_weights() {
    let (home, long) = (Home::new(), format!("{SMALL} --generations 60 --jobs 1"));
    let running = home.start(&format!("{long} --out cut.toml"));
    wait_until("a generation is stored", || home.path("cut.tuning.json").exists());
    drop(running);
    let other = home.fails(1, &format!("{long} --seed 2 --out cut.toml"));
    assert_says(&other, &["cut.tuning.json", "settings differ", "--force"]);
    assert_says(&home.start(&format!("{long} --out cut.toml")).wait().stderr, &["resuming after"]);
    home.ok(&format!("{long} --out whole.toml"));
    let read = |name: &str| std::fs::read(home.path(name)).unwrap();
    assert_eq!(read("cut.toml"), read("whole.toml"));
    assert!(!home.path("cut.tuning.json").exists());
}

#[test]
fn a_tuned_imitator_stays_as_near_as_it_is_told() {
    let home = Home::new();
    let tune = "tune --from nes-expert --objective score --max-pieces 100 --population 4 \
        --generations 1 --games 1 --test-games 2";
    home.ok("solo nes-expert --games 4 --max-pieces 100 --seed 9 --record games");
    for asked in [1.0, 0.8] {
        home.ok(&format!("{tune} --similarity {asked} --out near.sbm --force"));
        let measured = home.json("eval near.sbm games")["similarity"].as_f64().unwrap();
        let allowed = if asked < 1.0 { asked - 0.05..=0.95 } else { 1.0..=1.0 };
        assert!(allowed.contains(&measured), "{measured}");
    }
}

#[test]
fn prefixes_change_how_far_a_bot_looks() {
    let home = Home::new();
    let lines = |bot: &str| {
        let solo = format!("solo {bot} --height 6 --games 20 --max-pieces 300 --seed 1");
        home.json(&solo)["mean_lines"].as_f64().unwrap()
    };
    assert_eq!(lines("one:two:bcts"), lines("bcts"));
    for farther in ["two:bcts", "summed:bcts", "plan:60:bcts"] {
        assert!(lines(farther) > 1.3 * lines("bcts"), "{farther}");
    }
    assert_eq!(home.json("solo plan:2ms:nes-expert --max-pieces 10")["mean_pieces"], 10.0);
    let modern = |bot| {
        home.json(&format!("solo {bot} --rules modern --max-pieces 50 --seed 1"))["mean_score"]
            .clone()
    };
    assert_eq!(modern("two:champion"), modern("two:champion-modern"));
    assert_says(&home.fails(2, "solo two:fahey"), &["`fahey` has no weights"]);
    assert_says(&home.fails(2, "solo plan:bcts"), &["plan:BUDGET:BOT", "10ms"]);
    assert_says(&home.fails(2, "tune --features hole"), &["did you mean `holes`?"]);
}

#[test]
fn the_shipped_players_do_what_they_are_for() {
    let home = Home::new();
    let hare = home.json("solo hare --rules classic --max-pieces 150 --games 2 --seed 1");
    assert!(hare["attacks_per_100_lines"].as_f64().unwrap() > 45.0, "{hare}");
    let duel = home.json("tournament champion dellacherie --games 2 --seed 1");
    assert_eq!(
        (&duel["standings"][0]["name"], &duel["standings"][0]["wins"]),
        (&"champion".into(), &2.into())
    );
    let lines = |bot: &str| {
        let solo = format!("solo {bot} --rules research --height 7 --games 200 --seed 1");
        home.json(&solo)["mean_lines"].as_f64().unwrap()
    };
    assert!(lines("tortoise") > lines("dt-10"));
}
