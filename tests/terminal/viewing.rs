//! `stackbout replay` and `stackbout watch`.

use crate::harness::{Background, Home, LEFT, PLAIN, RIGHT, STILL, Window};

const HOME_KEY: &str = "\x1b[H";

/// Waits for the figure under the label `move`.
#[track_caller]
fn wait_for_move(window: &mut Window, number: &str) {
    window.wait_until(&format!("move {number}, paused"), |screen| {
        let mut firsts = screen.lines().filter_map(|line| line.split_whitespace().next());
        firsts.any(|word| word == "move")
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
    wait_for_move(&mut window, "1");
    window.send(RIGHT);
    wait_for_move(&mut window, "2");
    window.send(&format!("{LEFT}{RIGHT}d"));
    wait_for_move(&mut window, "3");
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
    wait_for_move(&mut spectator, "2");
    spectator.wait_for("end live");
    spectator.send("\x03");
    assert_eq!(spectator.finish(), 0);
}

#[test]
fn a_replay_is_reviewed_and_a_mistake_is_tried_again_and_found_in_the_replay() {
    let mut game = Window::play(&format!("{STILL} {PLAIN}"));
    game.wait_for_piece();
    // The third piece hangs half over the second.
    game.send(&format!("  {LEFT} "));
    game.wait_for("| . . .O O  . . . . .|");
    game.send("\x03");
    assert_eq!(game.finish(), 0);

    let mut window = Window::open(&game.home, &format!("replay my-games --move 1 {PLAIN}"), &[]);
    wait_for_move(&mut window, "1");
    window.send("v");
    window.wait_for("Move 3: the O makes four holes.");
    window.send("\r");
    window.wait_for("u undo");
    window.send(&format!("{} ", RIGHT.repeat(4)));
    window.wait_for("| . . . .O O  . .O O |");
    window.send("u");
    window.wait_until("the undo", |it| !it.contains("O O |"));
    window.send("q");
    window.wait_for("see it in the replay");
    window.send(" ");
    wait_for_move(&mut window, "3");
}

#[test]
fn each_page_of_a_fumen_can_be_played_on_from() {
    // Two pages without a piece: four cells at the left of the floor, and then four at its right.
    let fumen = "v115@bhD8PeAgHbhDABeD8JeAAA";
    let mut window = Window::open(&Home::new(), &format!("replay {fumen} {PLAIN}"), &[]);
    window.wait_for("|######## . . . . . .|");
    window.wait_for("page");
    window.wait_for("paused");
    window.send("v");
    window.wait_for("no move to review");
    window.send(&format!("{RIGHT}\r"));
    window.wait_for("u undo");
    window.wait_for("########|");
}
