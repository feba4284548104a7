//! Games alone: their clocks, results and restarts.

use crate::harness::{DOWN, Home, LEFT, PLAIN, RIGHT, STILL, Window};
use crate::menu::{go_to, menu};

#[track_caller]
fn assert_verified(home: &Home, games: usize) {
    let output = home.command("verify my-games").output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert_eq!(report.matches("all follows from the seed").count(), games, "{report}");
}

#[test]
fn a_race_ends_with_its_time_first_and_only_one_result_names_terminals() {
    let mut window = Window::play(&format!("{STILL} {PLAIN} --width 4 --max-lines 2 --bell"));
    for is_first in [true, false] {
        window.wait_for("p pause");
        window.wait_for_piece();
        window.send(&format!("{LEFT} "));
        window.wait_for("|O O  . .|");
        window.send(&format!("{LEFT}{RIGHT}x{RIGHT} "));
        window.wait_for("Press enter to play again");
        let text = window.text();
        let first = text.lines().skip_while(|line| !line.contains("Finished")).nth(2).unwrap();
        let time = first.split('|').find(|part| part.contains(':')).unwrap().trim();
        assert!(time.starts_with("0:") && time.len() == "0:00.00".len(), "{text}");
        assert!(text.contains("3.50 keys a piece (KPP), 3 finesse faults"), "{text}");
        assert_eq!(text.contains("kitty"), is_first, "{text}");
        window.send("\r");
    }
    assert!(window.bytes.contains(&7), "the bell never rang");
}

#[test]
fn one_key_restarts_and_a_game_without_a_piece_leaves_no_file() {
    let mut window = Window::play(&format!("{STILL} {PLAIN}"));
    let (fresh, moved) = ("| . . . .:::: . . . .|", "| . . .:::: . . . . .|");
    for keys in [" ", ""] {
        window.wait_for(fresh);
        window.send(&format!("{LEFT}{keys}"));
        window.wait_for(if keys.is_empty() { moved } else { "| . . .O O  . . . . .|" });
        window.send("r");
        window.wait_until("an empty board", |it| it.contains(fresh) && !it.contains(".O O"));
    }
    window.send("\x03");
    assert_eq!((window.finish(), window.home.recorded_placements()), (0, 1));
    assert_verified(&window.home, 1);
}

#[test]
fn a_game_against_the_clock_ends_by_itself_and_verifies() {
    let mut window = Window::play(&format!("{STILL} {PLAIN} --max-time 1"));
    window.wait_for("Time is up");
    window.send("\x03");
    assert_eq!(window.finish(), 0);
    assert_verified(&window.home, 1);
}

/// Starts a mode, and skips the countdown with the restart key.
fn start(mode: &str) -> Window {
    let mut window = menu(&Home::new());
    window.send("\r");
    go_to(&mut window, mode);
    window.send("\r");
    window.wait_for("Get ready");
    window.send("r");
    window.wait_for("p pause");
    window
}

#[test]
fn dig_starts_with_its_garbage_and_verifies() {
    let mut window = start("Dig");
    window.wait_until("ten rows", |it| it.matches('█').count() > 10 * 18);
    window.send(" \x03");
    assert_eq!(window.finish(), 0);
    assert_verified(&window.home, 1);
}

#[test]
fn classic_has_its_own_stats_and_neither_ghost_nor_hard_drop() {
    let mut window = start("Classic");
    window.send(&format!(" {DOWN}p"));
    window.wait_for("p resume");
    window.send("p");
    window.wait_for("q quit");
    window.wait_for("p pause");
    let text = window.text();
    assert!(["quad", "drought", "burn"].iter().all(|label| text.contains(label)), "{text}");
    assert!(!text.contains('░') && !text.contains("space"), "{text}");
    window.send("\x03");
    assert_eq!(window.finish(), 0);
    assert_eq!(std::fs::read_dir(window.home.path().join("my-games")).unwrap().count(), 0);
}
