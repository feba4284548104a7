//! `stackbout` without a command.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::harness::{Background, DOWN, Home, RIGHT, STILL, Window};

const UP: &str = "\x1b[A";
const ESC: &str = "\x1b[27u";

pub(crate) fn menu(home: &Home) -> Window {
    let mut window = Window::open(home, "", &[]);
    window.wait_for("> Solo");
    window
}

/// Moves down from the first row to the one with this label.
#[track_caller]
pub(crate) fn go_to(window: &mut Window, label: &str) {
    window.wait_until(label, |it| it.contains(label) && it.contains("esc "));
    let text = window.text();
    let row = |start: &str| text.lines().position(|line| line.contains(start)).unwrap();
    window.send(&DOWN.repeat(row(&format!("  {label}")) - row(" > ")));
    window.wait_for(&format!("> {label}"));
}

pub(crate) fn open(home: &Home, item: &str) -> Window {
    let mut window = menu(home);
    go_to(&mut window, item);
    window.send("\r");
    window
}

/// Drops pieces where they appear until the game is over.
fn top_out(window: &mut Window) {
    window.wait_for("p pause");
    while !window.text().contains("Game over") {
        let before = window.text();
        window.send(" ");
        window.wait_until("a change", |it| it != before);
    }
}

/// Records a game of a seat that says it is a person's, and always takes the lowest placement.
fn record_a_game(home: &Home, pieces: usize) {
    let folder = home.path().join("my-games");
    let rules = format!("--players 1 --matches 1 --height 40 --max-pieces {pieces} --turn-time 0");
    let (mut server, address) =
        Background::server(&format!("{rules} --seed {pieces} --record {}", folder.display()));
    let stream = TcpStream::connect(address).unwrap();
    let send = |message: Value| (&stream).write_all(format!("{message}\n").as_bytes()).unwrap();
    send(json!({"type": "join", "name": "ada", "person": true}));
    send(json!({"type": "ready"}));
    for line in BufReader::new(&stream).lines() {
        let message: Value = serde_json::from_str(&line.unwrap()).unwrap();
        assert_ne!(message["type"], "error", "{message}");
        if message["type"] == "turn" {
            let moves: Vec<[[u8; 2]; 4]> =
                serde_json::from_value(message["moves"].clone()).unwrap();
            let lowest = moves.iter().min_by_key(|cells| cells.iter().map(|[_, y]| y).sum::<u8>());
            send(json!({"type": "place", "turn": message["turn"], "cells": lowest}));
        } else if message["type"] == "result" {
            break;
        }
    }
    drop(stream);
    assert!(server.child.wait().unwrap().success());
}

#[test]
fn two_keys_start_a_game_and_ctrl_c_saves_it_and_ends_the_program() {
    let mut window = menu(&Home::new());
    window.send("\r\r");
    window.wait_for_piece();
    window.send(" ");
    window.send("p");
    window.wait_for("Paused");
    window.send("\x03");
    assert_eq!((window.finish(), window.home.recorded_placements()), (0, 1));
}

#[test]
fn ctrl_c_and_a_signal_end_the_program_from_within_any_item() {
    let items = [
        ("Join a server", "Address"),
        ("Personal bests", "none yet"),
        ("Replays", "none yet"),
        ("Settings", "Ghost"),
    ];
    let ways: [fn(&mut Window); 2] = [|it| it.send("\x03"), |it| it.signal("TERM")];
    for (item, shown) in items {
        for way in ways {
            let mut window = open(&Home::new(), item);
            window.wait_for(shown);
            way(&mut window);
            assert_eq!(window.finish(), 0, "{item}");
        }
    }
}

#[test]
fn a_rebound_key_and_a_setting_outlast_the_program() {
    let home = Home::new();
    let mut window = open(&home, "Settings");
    go_to(&mut window, "Key: move left");
    window.send("\r\r");
    window.wait_for("Press the key for move left");
    window.send("a");
    window.wait_for("You took a from rotate 180");
    window.send(&format!("{UP}{RIGHT}"));
    window.wait_for("< yes >");
    window.send("\x03");
    assert_eq!(window.finish(), 0);

    let mut window = Window::open(&home, &format!("play {STILL} --colours none"), &[]);
    window.wait_for("a/right move");
    window.send("a");
    window.wait_for("| . . .:::: . . . . .|");
}

#[test]
fn the_blind_trial_hides_the_randomizer_until_its_row_is_saved() {
    let mut window = open(&Home::new(), "Blind trial");
    window.wait_for("> Begin");
    window.send("\r");
    top_out(&mut window);
    window.wait_for("Press a key to go on");
    window.wait_for("any key go on");
    window.send("k");
    window.wait_for("How much fun");
    window.send("4");
    window.wait_for("How difficult");
    let seen = String::from_utf8_lossy(&window.bytes).into_owned();
    window.send("2");
    window.wait_for("q quit");
    window.send("\x03");
    assert_eq!(window.finish(), 0);

    let mut sheet = csv::Reader::from_path(window.home.path().join("trial.csv")).unwrap();
    let rows: Vec<std::collections::BTreeMap<String, String>> =
        sheet.deserialize().map(Result::unwrap).collect();
    let [row] = &rows[..] else { panic!("{rows:?}") };
    let values = ["player", "game", "fun", "difficulty", "topped_out"].map(|key| &row[key]);
    assert_eq!(values, ["ada", "1", "4", "2", "true"]);
    assert!(!seen.contains(&row["chooser"]));
}

#[test]
fn my_imitator_counts_placements_and_then_trains_and_plays() {
    let home = Home::new();
    record_a_game(&home, 40);
    let mut window = open(&home, "My imitator");
    window.wait_for("40 placements from 1 game");
    window.wait_for("esc back");
    assert!(window.text().contains("too few") && !window.text().contains("Train and play"));

    record_a_game(&home, 70);
    window.send(ESC);
    window.wait_for("> My imitator");
    window.send("\r");
    window.wait_for("110 placements from 2 games");
    window.wait_for("> Train and play");
    window.send("\r");
    window.wait_for("that it had not seen");
    window.wait_for("> Start");
    window.send("\r");
    window.wait_until("a match", |it| it.contains("p pause") && it.contains("imitator"));
    assert!(home.path().join("models/my-imitator-1.sbm").exists());

    record_a_game(&home, 30);
    let mut window = open(&home, "My imitator");
    window.wait_for("30 of them are new");
    window.wait_for("> Learn again and play");
    let mut window = open(&home, "Against bots");
    go_to(&mut window, "Opponent");
    window.send(&RIGHT.repeat(6));
    window.wait_for("my imitator, stronger");
    window.wait_for("learned: versus,");
    window.wait_for("height 40");
}

#[test]
fn a_result_is_reviewed_and_the_game_then_shows_in_the_plots() {
    let mut window = menu(&Home::new());
    window.send("\r\r");
    top_out(&mut window);
    window.wait_for("v review");
    window.send("v");
    window.wait_for("Better: ");
    window.send(ESC);
    window.wait_for("Game over");
    window.send("\x03");
    assert_eq!(window.finish(), 0);

    record_a_game(&window.home, 20);
    let mut window = open(&window.home, "Progress");
    window.wait_for("Pieces a second");
    window.send(RIGHT);
    window.wait_for("Mistakes in 100 moves");
    window.send(RIGHT);
    window.wait_for("No results yet");
    open(&window.home, "Replays").wait_for("Marathon: 0 lines, ada");
}

#[test]
fn a_room_with_a_password_is_found_and_joined() {
    let (_server, address) = Background::server("");
    let browse = || {
        let mut window = open(&Home::new(), "Join a server");
        window.wait_for("localhost_");
        window.send(&format!("{}{address}\r", "\x7f".repeat("localhost".len())));
        window
    };
    let mut host = browse();
    go_to(&mut host, "Open a room");
    host.send(&format!("\r{DOWN}{DOWN}sesame\r"));
    host.wait_for("Room ada");

    let mut guest = browse();
    guest.wait_for("1/2  waiting, password");
    if !guest.text().contains("> ada") {
        go_to(&mut guest, "ada");
    }
    guest.send("\rbarley\r");
    guest.wait_for("needs another password");
    guest.send("\rsesame\r");
    guest.wait_for("Room ada");
    host.wait_for("ada-2");
}
