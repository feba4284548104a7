//! `stackbout replay` and `stackbout watch`.

use crate::harness::{Background, Home, LEFT, PLAIN, RIGHT, STILL, Window};

const HOME_KEY: &str = "\x1b[H";

/// Waits for the figure under the label `piece`.
#[track_caller]
fn wait_for_piece_number(window: &mut Window, number: &str) {
    window.wait_until(&format!("piece {number}, paused"), |screen| {
        let mut firsts = screen.lines().filter_map(|line| line.split_whitespace().next());
        firsts.any(|word| word == "piece")
            && firsts.next() == Some(number)
            && screen.contains("paused")
    });
}

#[test]
fn a_replay_steps_and_finds_where_a_bot_disagrees() {
    let mut game = Window::play(&format!("{STILL} {PLAIN}"));
    game.wait_for_piece();
    // Two pieces side by side from the wall, and one on top of them.
    game.send(&format!("{} {} {} ", LEFT.repeat(4), LEFT.repeat(2), LEFT.repeat(3)));
    game.wait_for("| .O O  . ");
    game.send("q");
    assert_eq!(game.finish(), 0);

    let arguments = format!("replay my-games --bot dellacherie {PLAIN}");
    let mut window = Window::open(&game.home, &arguments, &[]);
    window.wait_for("q quit");
    window.send(&format!("{LEFT}{HOME_KEY}"));
    wait_for_piece_number(&mut window, "1");
    window.send(RIGHT);
    wait_for_piece_number(&mut window, "2");
    window.send(&format!("{LEFT}{RIGHT}d"));
    wait_for_piece_number(&mut window, "3");
    window.wait_for("dellacherie differs");
    window.wait_until("both placements", |it| it.contains("::::") && it.contains("| .O*O* . "));
    window.send("d");
    window.wait_for("no more disagreements");
    window.signal("TERM");
    assert_eq!(window.finish(), 0);
}

#[test]
fn a_spectator_follows_a_match_and_can_step_back_in_it() {
    let (_server, address) = Background::server(&format!("{STILL} --players 1 --turn-time 0"));
    let mut spectator =
        Window::open(&Home::new(), &format!("watch {PLAIN} --connect {address}"), &[]);
    spectator.wait_for("Waiting for a match in main");
    let mut player = Window::play(&format!("--connect {address}"));
    player.wait_for("Press enter");
    player.send("\r");
    player.wait_for_piece();
    spectator.wait_for("live");
    player.send(" ");
    spectator.wait_for("| . . . .O O  . . . .|");
    player.send(&format!("{LEFT}{LEFT} "));
    spectator.wait_for("| . .O O O O  . . . .|");
    spectator.send(LEFT);
    wait_for_piece_number(&mut spectator, "2");
    spectator.wait_for("end live");
    spectator.send("\x03");
    assert_eq!(spectator.finish(), 0);
}
