//! `imitate`, and its models as bots.

use std::fs;

use stackbout_record::Recording;

use crate::harness::{Home, assert_says};

fn recordings(home: &Home, folder: &str) -> Vec<Recording> {
    let read = |file| Recording::from_bytes(&fs::read(file).unwrap()).unwrap();
    home.files_in(folder).into_iter().map(read).collect()
}

#[test]
fn an_imitator_has_its_teachers_figures_and_pace_and_is_a_bot_everywhere() {
    let home = Home::new();
    home.ok("solo improver --rules league --games 8 --max-pieces 100 --seed 1 --record games");
    home.ok("solo improver --games 1 --max-pieces 30 --seed 1 --record games");
    let made = home.json("imitate games --player Improver --out it.sbm --picture it.svg");
    assert_eq!((&made["rules"], &made["other_rules"]), (&"league".into(), &30.into()));
    let figure = |who: &str, key: &str| made[who][key].as_f64().unwrap();
    for key in ["pieces_per_second", "stack_height"] {
        let ratio = figure("imitator", key) / figure("teacher", key);
        assert!((0.7..1.4).contains(&ratio), "{key}: {made}");
    }
    assert!(made["similarity"].as_f64().unwrap() > 0.2 && made["bits"].as_f64().unwrap() < 4.5);
    assert_says(&fs::read_to_string(home.path("it.svg")).unwrap(), &["<svg", "pieces a second"]);

    let own = home.json("eval it.sbm games");
    assert_eq!(own["trained_on"], made["decisions"]);
    assert!(own["bits"].as_f64().unwrap() < 4.5, "{own}");
    assert!(home.json("eval bcts games").get("bits").is_none());

    let solo = |bot: &str| {
        let played = home.json(&format!("solo {bot} --games 3 --max-pieces 200 --seed 5"));
        ["mean_pieces", "mean_score"].map(|key| played[key].as_f64().unwrap())
    };
    assert_eq!(solo("it.sbm"), solo("stronger:0:it.sbm"));
    assert_ne!(solo("it.sbm"), solo("stronger:-800:it.sbm"));

    assert_says(&home.fails(1, "imitate games --out it.sbm"), &["it.sbm exists", "--force"]);
    assert_says(&home.fails(2, "train games --from it.sbm"), &["a model of `imitate`"]);
}

#[test]
fn mistakes_with_imitate_and_stronger_are_named() {
    let home = Home::new();
    home.ok("solo bcts --games 1 --max-pieces 10 --seed 1 --record games");
    assert_says(&home.fails(1, "imitate games --out it.sbm"), &["only 10 placements"]);
    assert!(!home.path("it.sbm").exists());
    for (command, says) in [
        ("imitate", "no recorded games yet"),
        ("imitate games --player bct", "did you mean `bcts`?"),
        ("imitate games --picture it.png", "ends in .svg"),
        ("solo stronger:expert", "stronger:ELO:MODEL"),
        ("solo stronger:1001:expert", "from -1000 to 1000"),
        ("solo stronger:100:nes-expert", "made by `train`"),
        ("solo stronger:100:bcts", "another kind of bot"),
    ] {
        assert_says(&home.fails(2, command), &[says]);
    }
}

#[test]
fn in_a_free_paced_tournament_the_faster_bot_places_more_and_its_times_are_recorded() {
    let home = Home::new();
    home.ok("tournament beginner expert --rules league --games 2 --seed 1 --out cup");
    let games = home.files_in("cup/games").len();
    assert_eq!(games, 2);
    for recording in recordings(&home, "cup/games") {
        let players = &recording.header().players;
        let expert = players.iter().position(|it| it.name.as_str() == "expert").unwrap();
        let pieces = |seat: usize| recording.last()[seat].tally.pieces;
        assert!(pieces(expert) > 2 * pieces(1 - expert));
        let mut thought = [0.0; 2];
        for decision in recording.decisions() {
            thought[decision.seat] += decision.think.as_secs_f64();
            assert!((thought[decision.seat] - decision.at.as_secs_f64()).abs() < 0.002);
        }
    }
}

#[test]
fn over_a_socket_a_bot_waits_out_its_thinking_time() {
    let home = Home::new();
    let serve = "--players 1 --matches 1 --pace free --max-pieces 3 --seed 1";
    let (server, address) = home.serve(serve);
    home.ok(&format!("bot expert --connect {address} --matches 1"));
    server.succeeds();
    // A busy machine can only make these longer.
    let times: Vec<_> = recordings(&home, "games")[0].decisions().map(|it| it.think).collect();
    assert!(times.len() == 3 && times.iter().all(|it| it.as_millis() > 60), "{times:?}");
}
