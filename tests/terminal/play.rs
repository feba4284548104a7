//! `stackbout play`.

use std::net::Shutdown;
use std::time::Duration;

use crate::harness::{Background, Home, LEFT, PLAIN, RIGHT, STILL, Window, relay};

#[test]
fn without_a_terminal_there_is_a_plain_message() {
    for arguments in ["", "play", "watch"] {
        let output = Home::new().command(arguments).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(message.contains("needs a terminal") && !message.contains('\x1b'), "{message}");
        assert!(!output.status.success() && output.stdout.is_empty());
    }
}

#[test]
fn every_way_out_restores_the_terminal_and_saves_the_game() {
    let ways: [fn(&mut Window); 7] = [
        |window| window.send("q"),
        |window| window.send("\x1b"),
        |window| window.send("\x03"),
        // Ctrl-C as a terminal that reports releases sends it.
        |window| window.send("\x1b[99;5u"),
        |window| window.signal("TERM"),
        |window| window.signal("HUP"),
        |window| window.signal("INT"),
    ];
    for way in ways {
        let mut window = Window::play(&format!("{STILL} {PLAIN}"));
        window.wait_for_piece();
        window.send(&format!(" {LEFT}{LEFT} "));
        window.wait_for("| . .O O O O  . . . .|");
        way(&mut window);
        assert_eq!((window.finish(), window.home.recorded_placements()), (0, 2));
    }
}

#[test]
fn a_lost_server_restores_the_terminal_and_is_named_and_the_game_is_saved() {
    let (server, address) =
        Background::server(&format!("{STILL} --players 1 --grace 0.3 --turn-time 0"));
    let mut window = Window::play(&format!("{PLAIN} --connect {address}"));
    window.wait_for("Press enter when you are ready");
    window.send("\r");
    window.wait_for_piece();
    window.send(&format!(" {LEFT}{LEFT} "));
    window.wait_for("| . .O O O O  . . . .|");
    drop(server);
    assert_eq!((window.finish(), window.home.recorded_placements()), (1, 2));
    window.wait_for("lost the connection to");
}

#[test]
fn a_match_against_a_bot_has_a_pause_a_result_and_a_rematch() {
    let mut window = Window::play(&format!("{STILL} {PLAIN} --vs dellacherie --height 8"));
    window.wait_for_piece();
    window.send("p");
    window.wait_until("a pause", |it| {
        it.contains("Paused") && it.contains("p resume  i stats  q quit")
    });
    // Neither key acts, now or later.
    window.send(&format!("{LEFT} "));
    window.send("p");
    window.wait_for("p pause");
    window.wait_for("| . . . .:::: . . . .|");
    window.send(&" ".repeat(5));
    window.wait_for("dellacherie wins");
    window.wait_for("Press enter to play again");
    window.send("r");
    window.wait_until("a new match", |screen| !screen.contains("wins"));
    window.wait_for_piece();
    window.send("qy");
    assert_eq!(window.finish(), 0);
    window.wait_for("ada topped out");
}

#[test]
fn with_releases_a_held_key_shifts_through_a_rotation_and_a_held_drop_drops_once() {
    let mut window = Window::play(&format!("{STILL} {PLAIN}"));
    window.wait_for_piece();
    // Enter comes up, left goes down, and x goes down and comes up.
    window.send("\x1b[13;1:3u\x1b[D\x1b[120u\x1b[120;1:3u");
    window.wait_for("|:::: . . . . . . . .|");
    // Right goes down and comes up, and left is still held.
    window.send("\x1b[C\x1b[1;1:3C");
    // Space goes down, repeats twice and comes up. Then left comes up and right goes down.
    window.send("\x1b[32u\x1b[32;1:2u\x1b[32;1:2u\x1b[32;1:3u\x1b[1;1:3D\x1b[C");
    window.wait_for(" . . . . .::::|");
    window.send("q");
    assert_eq!((window.finish(), window.home.recorded_placements()), (0, 1));
}

#[test]
fn keys_can_be_rebound_and_the_screen_shows_them() {
    let mut window = Window::play(&format!("{STILL} {PLAIN} --key-left a --key-hard-drop w"));
    window.wait_for("a/right move");
    window.send(&format!("{LEFT}{LEFT} aw"));
    window.wait_for("| . . .O O  . . . . .|");
}

#[test]
fn eight_boards_follow_the_size_of_the_window() {
    let mut window = Window::play(&"--vs fahey ".repeat(7));
    let shows_all = |screen: &str| screen.matches("fahey").count() == 7 && screen.contains("ada");
    window.wait_for_piece();
    window.wait_until("eight boards", shows_all);
    window.resize(30, 8);
    window.wait_for("has 30x8");
    window.wait_for("needs ");
    window.resize(120, 40);
    window.wait_until("eight boards with rates", |it| {
        shows_all(it) && it.matches("PPS").count() == 8
    });
    window.wait_for("Paused");
}

#[test]
fn the_environment_chooses_the_colours() {
    let cases = [
        ("COLORTERM", "truecolor", [true, false]),
        ("TERM", "screen", [false, true]),
        ("NO_COLOR", "1", [false, false]),
    ];
    for (name, value, expected) in cases {
        let mut window = Window::play_as("ada", "", &[(name, value)]);
        window.wait_for_piece();
        let output = String::from_utf8_lossy(&window.bytes);
        assert_eq!(["38;2;", "38;5;"].map(|code| output.contains(code)), expected, "{name}");
    }
}

#[test]
fn two_people_see_who_is_waited_for_and_the_result_outlasts_the_server() {
    let (mut server, address) = Background::server(&format!("{STILL} --height 2 --matches 1"));
    let join = |name| Window::play_as(name, &format!("{PLAIN} --connect {address}"), &[]);
    let mut windows = ["ada", "bob"].map(join);
    for window in &mut windows {
        window.wait_for("Press enter");
        window.send("\r");
    }
    let [ada, bob] = &mut windows;
    ada.wait_for_piece();
    ada.send(" ");
    ada.wait_for("waiting for");
    bob.wait_for_piece();
    bob.send("qy");
    assert_eq!(bob.finish(), 0);
    assert!(server.child.wait().unwrap().success());
    ada.wait_for("Closed: the server has hosted its last match");
    ada.wait_for("You win");
    ada.send("k");
    assert_eq!(ada.finish(), 0);
}

#[test]
fn play_goes_on_after_the_connection_is_cut() {
    let (_server, address) = Background::server(&format!("{STILL} --players 1 --turn-time 0"));
    let (address, connections) = relay(&address, Duration::from_millis(30));
    let mut window = Window::play(&format!("{PLAIN} --connect {address}"));
    window.wait_for("Press enter");
    window.send("\r");
    window.wait_for_piece();
    // The second piece moves only once the server has answered the first.
    window.send(&format!(" {LEFT}{LEFT}"));
    window.wait_for("| . .::::O O  . . . .|");
    connections.recv().unwrap().shutdown(Shutdown::Both).unwrap();
    window.wait_for("| . . . .:::: . . . .|");
    window.send(&format!("{RIGHT}{RIGHT} {LEFT}{LEFT}"));
    window.wait_for("| . .::::O O O O  . .|");
}

#[test]
fn league_has_a_180_counts_its_chains_and_is_recorded_on_a_server() {
    let rules = "--rules league --gravity off --width 4 --pieces L";
    let (_server, address) = Background::server(&format!("{rules} --players 1 --turn-time 0"));
    let mut spectator =
        Window::open(&Home::new(), &format!("watch {PLAIN} --connect {address}"), &[]);
    spectator.wait_for("Waiting for a match");
    let mut window = Window::play(&format!("{PLAIN} --connect {address}"));
    window.wait_for("Press enter");
    window.send("\r");
    window.wait_for("a 180");
    window.wait_for_piece();
    window.send(&format!("{RIGHT} "));
    spectator.wait_for("| .L L L |");
    // Only upside down does the second piece complete the first one's rows.
    window.send("a ");
    window.wait_for("combo x1");
    spectator.wait_for("perfect clear");
    window.send("q");
    assert_eq!((window.finish(), window.home.recorded_placements()), (0, 2));
}
