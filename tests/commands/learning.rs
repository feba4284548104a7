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
