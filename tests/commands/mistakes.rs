//! What people type first, and what they are told.

use crate::harness::{Home, assert_says};

#[test]
fn a_near_miss_or_a_guess_gets_what_was_meant() {
    let home = Home::new();
    home.write("cup.toml", "bot = ['bcts']");
    for (status, typed, meant) in [
        (2, "solo bcts --rules modren", "`modern`"),
        (2, "solo bcts --hieght 8", "--height"),
        (2, "tune --method genetc", "`genetic`"),
        (2, "solo 'exce:python3 bot.py'", "`exec:python3 bot.py`"),
        (2, "solo tow:bcts", "`two:bcts`"),
        (2, "host", "stackbout serve"),
        (2, "serve --port 9000", "--listen HOST:PORT"),
        (2, "play casual", "--vs casual"),
        (2, "play localhost:7878", "--connect localhost:7878"),
        (2, "tournament cup.toml", "--file cup.toml"),
        (1, "tournament --file cup.toml", "`bots`"),
        (2, "train", "stackbout play"),
    ] {
        assert_says(&home.fails(status, typed), &[meant]);
    }
}

#[test]
fn a_script_is_told_from_a_bot_of_ours() {
    let home = Home::new();
    home.write("bot.py", "print('hello')");
    for (status, typed) in [
        (1, "check bot.py"),
        (2, "check 'python3 bot.py'"),
        (2, "check exec:python3 bot.py"),
        (1, "solo exec:bot.py"),
    ] {
        assert_says(&home.fails(status, typed), &[r#""exec:python3 bot.py""#]);
    }
}

#[test]
fn a_file_from_another_editor_is_read_or_its_fault_named() {
    let home = Home::new();
    home.write("mac.toml", "\u{feff}[weights]\rholes = -4\rlanding_height = -1\r");
    assert_eq!(home.json("solo mac.toml --max-pieces 9")["mean_pieces"], 9.0);
    home.write("ansi.toml", b"seed = 1\r\nbots = ['Jos\xe9=bcts', 'fahey']");
    assert_says(
        &home.fails(1, "tournament --file ansi.toml"),
        &["line 2", "save the file as UTF-8"],
    );
    home.write("paths.toml", r#"bots = ["exec:python3 subs\ada.py"]"#);
    assert_says(&home.fails(1, "tournament --file paths.toml"), &["write /"]);
}
