use stackbout_engine::{Name, Rules};
use stackbout_record::Transcript;

use crate::harness::{Home, assert_says};

#[test]
fn an_imitator_resembles_its_teacher_on_new_games_and_no_model_is_overwritten() {
    let home = Home::new();
    home.ok("solo dellacherie --games 5 --max-pieces 300 --seed 1 --record games");
    home.ok("solo random --games 5 --seed 1 --record games");
    let trained = home.json("train games --method paper --player Dellacherie --out me.sbm");
    assert_eq!((&trained["decisions"], &trained["held_out"]), (&1500.into(), &300.into()));

    home.ok("solo dellacherie --max-pieces 500 --seed 2 --record fresh");
    let similarity =
        |bot: &str| home.json(&format!("eval {bot} fresh"))["similarity"].as_f64().unwrap();
    assert!(similarity("me.sbm") > 0.6 && similarity("random") < 0.15);

    assert_says(&home.fails(1, "train games --out me.sbm"), &["me.sbm exists", "--force"]);
    assert_says(&home.fails(2, "train games --player randon"), &["did you mean `random`?"]);
}

#[test]
fn too_few_examples_get_a_clear_message_and_no_file() {
    let home = Home::new();
    home.ok("solo bcts --max-pieces 20 --seed 1 --record games");
    assert_says(
        &home.fails(1, "train games --method paper --out me.sbm"),
        &["too few examples", "more or longer games"],
    );
    assert!(!home.path("me.sbm").exists());
}

#[test]
#[ignore = "needs the NES games from the folder that STACKBOUT_DATA names"]
fn an_imitator_of_the_nes_games_plays_fahey_over_sockets() {
    let home = Home::new();
    let imported =
        home.json(&format!("import '{}/nes' --out nes", std::env::var("STACKBOUT_DATA").unwrap()));
    assert_eq!(
        [0, 1, 2].map(|game| imported["imported"][game]["placements"].as_u64()),
        [901, 2266, 587].map(Some)
    );
    assert_eq!(home.json("train nes --method paper --out nes.sbm")["decisions"], 3754);

    let (server, address) = home.serve("--matches 2");
    let fahey = home.start(&format!("bot fahey --connect udp://{address} --matches 2"));
    assert_eq!(home.ok(&format!("bot nes.sbm --connect {address} --matches 2")), fahey.succeeds());
    server.succeeds();
    assert_eq!(home.json("verify games")["files"].as_array().unwrap().len(), 2);
}

#[test]
fn eval_gives_figures_by_piece_and_warns_of_games_that_were_learned_from() {
    let home = Home::new();
    home.ok("solo fahey --max-pieces 400 --seed 1 --record games");
    assert_eq!(home.json("train games --out me.sbm")["method"], "rank");
    let ended = home.start("eval me.sbm games --json").wait();
    assert_says(&ended.stderr, &["learned from 400 of these decisions"]);
    let report: serde_json::Value = serde_json::from_str(&ended.stdout).unwrap();
    let figure = |path| report.pointer(path).unwrap().as_f64().unwrap();
    assert!(
        ["/baseline", "/interval/0", "/similarity", "/interval/1", "/top_3"]
            .map(figure)
            .is_sorted(),
        "{report}"
    );
    assert_eq!(
        report["by_piece"]
            .as_object()
            .unwrap()
            .values()
            .map(|it| it["decisions"].as_u64().unwrap())
            .sum::<u64>(),
        400
    );
}

#[test]
fn a_model_grows_only_by_what_makes_it_better() {
    let home = Home::new();
    home.ok("solo dellacherie --max-pieces 60 --seed 1 --record first");
    home.ok("solo fahey --games 5 --max-pieces 200 --seed 2 --record more");
    home.ok("train first --out me.sbm");
    let grown = home.json("train first more --from me.sbm --out me.sbm");
    assert_eq!((&grown["decisions"], &grown["steps"][0]["kept"]), (&1060.into(), &true.into()));
    assert_says(&home.fails(1, "train more --from me.sbm --out me.sbm"), &["already"]);

    let coached = home.json("train --from me.sbm --teacher bcts --rounds 1 --out coached.sbm");
    assert!(coached["steps"][0]["new"].as_f64() > coached["steps"][0]["old"].as_f64(), "{coached}");

    home.ok("solo random --games 3 --seed 3 --record club");
    let before = std::fs::read(home.path("me.sbm")).unwrap();
    assert_says(
        &home.ok("train club --from me.sbm --stronger --out me.sbm"),
        &["random", "nobody"],
    );
    assert_eq!(std::fs::read(home.path("me.sbm")).unwrap(), before);
    home.ok("solo nes-expert --games 3 --max-pieces 400 --seed 4 --record club");
    let stronger = home.json("train club --from me.sbm --stronger --out me.sbm");
    assert_eq!(stronger["players"], serde_json::json!(["dellacherie", "fahey", "nes-expert"]));
}

#[test]
fn style_sets_bots_beside_recorded_players() {
    let home = Home::new();
    home.ok("solo bcts --games 2 --max-pieces 300 --seed 1 --record games");
    let styles = home.json(
        "style games bcts nes-expert --games 2 --max-pieces 300 --seed 1 --picture style.svg",
    )["players"]
        .clone();
    assert_eq!(
        (&styles[0]["attack"], &styles[0]["risk"]),
        (&styles[1]["attack"], &styles[1]["risk"])
    );
    assert!(styles[2]["attack"].as_f64() > styles[1]["attack"].as_f64().map(|attack| 1.5 * attack));
    assert_says(&std::fs::read_to_string(home.path("style.svg")).unwrap(), &["<svg", "nes-expert"]);
}

#[test]
fn the_quick_study_writes_its_table_and_both_figures() {
    let home = Home::new();
    assert_says(
        &home.ok("study imitation --quick --out study"),
        &["paper", "rank", "boost", "0.70"],
    );
    assert_eq!(home.files_in("study").len(), 3);
    assert_eq!(
        std::fs::read_to_string(home.path("study/imitation.csv")).unwrap().lines().count(),
        1 + 6
    );
}

#[test]
fn games_under_another_name_are_pointed_out() {
    let home = Home::new();
    let side = Transcript::online(Rules::default(), Name::lossy("guest-2"), None).finish().unwrap();
    home.write("data/stackbout/my-games/online.sbr", side.to_bytes());
    assert_says(&home.fails(1, "train"), &["the games of guest-2", "--player"]);
}
