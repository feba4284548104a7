use std::time::Duration;

use serde_json::{Value, json};
use stackbout_engine::{Ending, Piece, Preset, Spin, Streak};

use super::file::Attack;
use super::garbage::Exchange;
use super::*;
use crate::{Change, Decision};

fn duel() -> Value {
    serde_json::from_str(include_str!("../../../samples/duel.ttrm")).unwrap()
}

fn replay(file: &mut Value, seat: usize) -> &mut Value {
    &mut file["replay"]["rounds"][0][seat]["replay"]
}

fn import(file: &Value) -> Result<Loaded, String> {
    let text = file.to_string();
    assert!(recognises(&text));
    read(&text, &Name::lossy("x")).map(|mut it| it.remove(0)).map_err(|it| it.to_string())
}

fn decisions(file: &Value, seat: usize) -> Vec<Decision> {
    import(file).unwrap().recording.decisions().filter(|it| it.seat == seat).collect()
}

fn bottom(recording: &Recording, seat: usize, rows: usize) -> Vec<String> {
    recording.last()[seat].board.rows().split_off(20 - rows)
}

#[test]
fn a_seed_gives_tetrios_pieces() {
    let first =
        |seed, no_szo| String::from_iter(random::pieces(seed, no_szo).take(7).map(Piece::letter));
    assert_eq!(first(172_833_064, false), "LSTOZJI");
    assert_eq!(first(378_834_655, true), "IJLOSTZ");
}

#[test]
fn keys_give_placements_with_their_holds_and_times_and_the_winner_is_kept() {
    let Loaded { recording, warnings, .. } = import(&duel()).unwrap();
    assert_eq!((recording.header().rules, warnings.len()), (Preset::League.rules(), 0));
    // The L had time for one repeat, and the T went to the wall upside down.
    assert_eq!(bottom(&recording, 0, 2), ["...#...###", ".###....#."]);
    let own = Vec::from_iter(
        decisions(&duel(), 0).iter().map(|it| (it.placement.hold(), it.think.as_millis())),
    );
    assert_eq!(own, [(false, 258), (true, 741)]);
    let results = recording.last().iter().map(|it| it.finish.map(|it| (it.place, it.ending)));
    assert!(results.eq([Some((1, Ending::Survived)), Some((2, Ending::Left))]));
    assert!(!String::from_utf8_lossy(&recording.to_bytes()).contains("account"));
}

#[test]
fn garbage_is_seen_at_once_and_rises_twenty_frames_after_its_confirmation() {
    let seen = Vec::from_iter(decisions(&duel(), 1).iter().map(|it| it.game.incoming.len()));
    assert_eq!(seen, [2, 2, 0]);
    let recording = import(&duel()).unwrap().recording;
    assert_eq!(bottom(&recording, 1, 3), ["...###....", "######.###", "######.###"]);
    assert!(recording.entries().iter().all(|it| matches!(it.change, Change::Event(_))));
}

#[test]
fn garbage_that_enters_row_by_row_ends_on_the_same_board() {
    let mut file = duel();
    replay(&mut file, 1)["options"]["garbageentry"] = "continuous".into();
    assert_eq!(decisions(&file, 1), decisions(&duel(), 1));
    let last_drop = replay(&mut file, 1)["events"].as_array_mut().unwrap();
    last_drop.iter_mut().find(|it| it["frame"] == 70).unwrap()["frame"] = 33.into();
    let early = decisions(&file, 1).remove(2).game;
    assert_eq!((early.counters.garbage_rows, early.incoming.len()), (1, 1));
}

#[test]
fn a_piece_that_is_left_alone_falls_and_locks() {
    let mut file = duel();
    let idle = replay(&mut file, 1);
    idle["events"] = json!([{"frame": 100, "type": "end"}]);
    idle["options"]["g"] = 1.into();
    idle["results"]["stats"]["piecesplaced"] = 1.into();
    // It falls 21 rows, and locks once it has rested for over 30 frames.
    assert_eq!(decisions(&file, 1)[0].think, Duration::from_micros(866_667));
    replay(&mut file, 1)["events"][0]["frame"] = 51.into();
    assert_eq!(decisions(&file, 1).len(), 1, "it locks after the last frame's events");
}

fn exchange() -> Exchange {
    let options = Options::of(replay(&mut duel(), 0)["options"].as_object().unwrap()).unwrap();
    Exchange::new(options.rules, options.garbage.unwrap(), 1)
}

#[test]
fn attacks_that_cross_on_the_network_cancel_each_other() {
    let (mut exchange, quad) = (exchange(), Streak::default().clear(4, Spin::None, false));
    exchange.lock(&quad, 20, 0);
    exchange.lock(&quad, 21, 0);
    // The opponent had seen the first quad, but not the second.
    assert_eq!(exchange.receive(Attack { rows: 5, id: 1, acknowledged: 1 }), Ok(0..1));
    exchange.lock(&quad, 22, 0);
    assert_eq!((exchange.waiting().len(), exchange.rows_earned, exchange.rows_sent), (0, 12, 11));
}

#[test]
fn an_opener_cancels_double_and_a_late_attack_is_multiplied() {
    let (mut exchange, quad) = (exchange(), Streak::default().clear(4, Spin::None, false));
    exchange.receive(Attack { rows: 20, id: 1, acknowledged: 0 }).unwrap();
    exchange.lock(&quad, 14, 0);
    assert_eq!(exchange.waiting().len(), 12);
    exchange.options.multiplier.value = 1.6;
    exchange.lock(&quad, 15, 0);
    assert_eq!(exchange.waiting().len(), 6);
}

#[test]
fn a_game_that_differs_from_its_own_totals_or_last_board_is_left_out() {
    for (pointer, value, cause) in [
        ("/results/stats/holds", json!(2), "give 1 holds, but it states 2"),
        ("/results/stats/piecesplaced", json!(3), "give 2 pieces, but it states 3"),
        ("/results/stats/garbage/sent", json!(1), "rows sent"),
        ("/events/13/data", json!({"game": {"board": [vec![(); 10]]}}), "another last board"),
    ] {
        let mut file = duel();
        *replay(&mut file, 0).pointer_mut(pointer).unwrap() = value;
        let Loaded { recording, warnings, .. } = import(&file).unwrap();
        assert_eq!(recording.header().players[0].name.as_str(), "right");
        assert!(
            warnings[0].starts_with("left out round 1 of left: ") && warnings[0].contains(cause),
            "{warnings:?}"
        );
    }
}

#[test]
fn what_is_not_supported_is_refused_by_name() {
    for (option, value, cause) in [
        ("version", json!(20), "version 20"),
        ("kickset", json!("ARS"), r#"`kickset` is "ARS""#),
        ("bagtype", json!("14-bag"), "`bagtype`"),
        ("b2bchaining", json!(true), "`b2bchaining` is true"),
        ("boardwidth", json!(50), "`boardwidth` is 50"),
        ("g", json!("fast"), "`g`"),
    ] {
        let mut file = duel();
        for seat in 0..2 {
            replay(&mut file, seat)["options"][option] = value.clone();
        }
        let error = import(&file).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    let later = json!({"version": 2, "gamemode": null, "replay": "AAAA"});
    assert!(import(&later).unwrap_err().contains("`version` is 2"));
    let old = json!({"endcontext": [], "data": [{"replays": [{"events": []}]}]});
    assert!(import(&old).unwrap_err().contains("before 2024"));
    let mut endless = duel();
    replay(&mut endless, 0)["events"][13]["frame"] = u32::MAX.into();
    assert!(import(&endless).unwrap_err().contains("over 24 hours"));
    let mut many = duel();
    many["replay"]["rounds"] = vec![json!([{"replay": {}}, {"replay": {}}]); 1001].into();
    many["gamemode"] = "league".into();
    assert!(import(&many).unwrap_err().contains("over 1,000 rounds"));
    let mut flooded = duel();
    replay(&mut flooded, 1)["events"][1]["data"]["data"]["amt"] = u32::MAX.into();
    assert!(import(&flooded).unwrap().warnings[0].contains("over 1000 rows of garbage"));
    let cut = &include_str!("../../../samples/duel.ttrm")[..900];
    assert!(
        recognises(cut)
            && read(cut, &Name::lossy("x")).unwrap_err().to_string().contains("cut short")
    );
}

#[test]
fn a_solo_game_is_read_in_both_layouts() {
    let mut game = replay(&mut duel(), 0).clone();
    game["options"]["hasgarbage"] = false.into();
    game["options"]["version"] = 15.into();
    let new = json!({"version": 1, "users": [{"username": "solo"}], "replay": game});
    game["events"][0] = json!({"frame": 0, "type": "full", "data": {"options": game["options"]}});
    let data = json!({"events": game["events"]});
    let old =
        json!({"user": {"username": "solo"}, "endcontext": game["results"]["stats"], "data": data});
    for file in [new, old] {
        let recording = import(&file).unwrap().recording;
        assert_eq!(recording.header().players[0].name.as_str(), "solo");
        assert_eq!(bottom(&recording, 0, 2), ["...#...###", ".###....#."]);
    }
}

#[test]
#[ignore = "needs the TETR.IO round from the folder that STACKBOUT_DATA names"]
fn a_real_round_gives_the_cells_that_another_simulator_gives() {
    let folder = std::path::PathBuf::from(std::env::var("STACKBOUT_DATA").unwrap()).join("tetrio");
    let expected = std::fs::read(folder.join("one-round.cells.json")).unwrap();
    let expected: Value = serde_json::from_slice(&expected).unwrap();
    let recording = crate::load(&folder.join("one-round.ttrm")).unwrap().remove(0).recording;
    assert_eq!(
        (recording.header().rules, recording.placements()),
        (Preset::League.rules(), 85 + 62)
    );
    for decision in recording.decisions() {
        let mut cells = decision.placement.cells();
        cells.sort();
        let player = recording.header().players[decision.seat].name.as_str();
        assert_eq!(json!(cells), expected[player][decision.number as usize - 1]);
        assert_eq!(decision.game.check(&recording.header().rules, decision.placement), Ok(()));
    }
    assert!(recording.entries().iter().all(|it| matches!(it.change, Change::Event(_))));
}
