//! Keys as the kitty keyboard protocol reports them, and Ctrl-Z.

use crate::harness::{DOWN, Home, LEFT, PLAIN, STILL, Window};
use crate::menu::{go_to, open};

#[test]
fn with_a_russian_layout_letters_move_the_piece_and_ctrl_c_ends_the_program() {
    let mut window = Window::play(&format!("{STILL} {PLAIN} --key-left x --key-clockwise up"));
    window.wait_for_piece();
    window.send("\x1b[1095::120;;1095u\x1b[1095::120;1:3u");
    window.wait_for("| . . .:::: . . . . .|");
    window.send("\x1b[1089::99;5u");
    assert_eq!(window.finish(), 0);
}

#[test]
fn shift_and_ctrl_are_keys_and_ctrl_with_a_move_ends_nothing() {
    let keys = "--key-hard-drop shift --key-anticlockwise ctrl --key-left c --key-hold v";
    let mut window = Window::play(&format!("{STILL} {PLAIN} {keys}"));
    window.wait_for_piece();
    // The right Ctrl stays down while c is tapped, and the right Shift drops.
    window.send("\x1b[57448;5u\x1b[99;5u\x1b[99;5:3u\x1b[57447;6u");
    window.wait_for("| . . .O O  . . . . .|");
}

#[test]
fn a_name_is_typed_with_caps_lock_and_a_dead_key() {
    let mut window = open(&Home::new(), "Settings");
    window.wait_for("ada_");
    window.send("\x1b[98;65;66u\x1b[180::61u\x1b[101;;233u\x1b[1081::113;;1081u");
    window.wait_for("adaBéй_");
}

#[test]
fn an_action_gets_shift_as_a_second_key() {
    let mut window = open(&Home::new(), "Settings");
    go_to(&mut window, "Key: hard drop");
    window.send(&format!("\r{DOWN}\r\x1b[57441;2u\x1b[57441;1:3u"));
    window.wait_for("Now hard drop has space, shift.");
}

#[test]
fn handling_is_typed_and_kept() {
    let home = Home::new();
    let mut window = open(&home, "Settings");
    go_to(&mut window, "Handling");
    window.send("\r");
    window.wait_for("try it here");
    window.send("116.5\t0\x1b[27u");
    window.wait_for("DAS 116.5, ARR 0, soft drop 33");
    window.send("\x03");
    assert_eq!(window.finish(), 0);
    open(&home, "Settings").wait_for("DAS 116.5, ARR 0, soft drop 33");
}

#[test]
fn ctrl_z_or_its_signal_gives_the_shell_back_and_fg_a_paused_game() {
    let mut shell = Window::shell();
    shell.send(&format!("\"$GAME\" play {STILL} {PLAIN}\r"));
    shell.wait_for_piece();
    let ways: [fn(&mut Window); 3] =
        [|it| it.send("\x1a"), |it| it.send("\x1b[122;5u"), |it| it.signal_job("TSTP")];
    for (round, way) in (1..).zip(ways) {
        way(&mut shell);
        shell.wait_until("the shell", |it| it.matches("ready>").count() == 2 * round);
        // Only a terminal in its usual mode ends this line with a carriage return, and echoes it.
        shell.send(&format!("echo $((6 * {round}))th\r"));
        shell.wait_for(&format!("\n{}th", 6 * round));
        shell.send("fg\r");
        shell.wait_for("Paused");
        shell.send("p");
        shell.wait_for("p pause");
        shell.wait_for("| . . . .:::: . . . .|");
    }
    shell.send(&format!("{LEFT} "));
    shell.wait_for("| . . .O O  . . . . .|");
    shell.send("\x03");
    shell.wait_for("recorded in");
}
