//! Several people in one room.

use crate::harness::{Background, Home, LEFT, PLAIN, RIGHT, STILL, Window};
use crate::menu::{go_to, open};

fn join(name: &str, address: &str, options: &str) -> Window {
    Window::play_as(name, &format!("{PLAIN} --connect {address} {options}"), &[])
}

fn get_ready(window: &mut Window) {
    window.wait_for("Press enter");
    window.send("\r");
}

fn choose(window: &mut Window, label: &str) {
    window.wait_for("m room menu");
    window.send("m");
    window.wait_for(label);
    if !window.text().contains(&format!("> {label}")) {
        go_to(window, label);
    }
    window.send("\r");
}

/// A room of three seats with the password `pw`, and its address.
fn host() -> (Window, String) {
    let home = Home::new();
    let form = r#"{"players":"3","password":"pw","port":"0"}"#;
    std::fs::create_dir(home.path().join("state")).unwrap();
    std::fs::write(home.path().join("state/host.json"), form).unwrap();
    let mut ada = open(&home, "Host a match");
    ada.wait_for("league, free pace");
    ada.send("\r");
    ada.wait_for("Room main (password)");
    ada.wait_for("m room menu");
    let text = ada.text();
    let port = text.split_whitespace().find_map(|word| word.strip_prefix("localhost:")).unwrap();
    (ada, format!("127.0.0.1:{port}"))
}

#[test]
fn a_host_is_asked_before_the_room_closes_and_the_guest_is_told_why() {
    let (mut ada, address) = host();
    let mut bob = join("bob", &address, "--password pw");
    ada.wait_for("bob");
    bob.wait_for("t chat");
    ada.send("q");
    ada.wait_for("close the room for everyone?");
    ada.send("y");
    assert_eq!(bob.finish(), 1);
    bob.wait_for("the host has left");
}

#[test]
fn friends_chat_swap_seats_and_play_on_after_one_has_left_a_room_hosted_from_the_menu() {
    let (mut ada, address) = host();
    let [mut bob, mut cy] = ["bob", "cy"].map(|it| join(it, &address, "--password pw"));

    bob.wait_for("t chat");
    bob.send("tquite <b>ready\r");
    ada.wait_for("bob: quite <b>ready");
    choose(&mut cy, "Spectate");
    ada.wait_for("Spectating: cy");
    choose(&mut ada, "Change the rules or seats");
    go_to(&mut ada, "Rules");
    ada.send(&format!("{RIGHT}\r"));
    bob.wait_for("Turn-based");
    get_ready(&mut bob);
    ada.wait_for("b begin now");
    ada.send("b");

    bob.wait_for_piece();
    bob.send("q");
    bob.wait_for("Leave, and lose this match?");
    bob.send("y");
    assert_eq!(bob.finish(), 0);
    cy.wait_for("wins so far: ada 1, bob 0");
    ada.wait_for("You win");
    ada.send("q");
    ada.wait_for("close the room for everyone?");
    ada.send("n");
    choose(&mut ada, "Remove someone");
    ada.wait_for("> cy");
    ada.send("\r");
    assert_eq!(cy.finish(), 1);
    cy.wait_for("the host removed you");
    ada.wait_for("f fill with bots");
    ada.send("f");
    ada.wait_for("Get ready");
}

#[test]
fn a_killed_program_gets_its_seat_back_and_spectators_see_pieces_fall_and_the_result() {
    let (_server, address) = Background::server(&format!(
        "{STILL} --height 4 --turn-time 0 --first-to 2 --rest 600 --grace 600"
    ));
    let mut spectator =
        Window::open(&Home::new(), &format!("watch {PLAIN} --connect {address}"), &[]);
    let [mut ada, mut bob] = ["ada", "bob"].map(|name| join(name, &address, ""));
    get_ready(&mut ada);
    get_ready(&mut bob);
    ada.wait_for_piece();
    ada.send(&LEFT.repeat(4));
    spectator.wait_until("ada's piece above the left wall", |screen| {
        let column = |text| screen.lines().filter_map(|line| line.find(text)).min();
        column("O O").zip(column("| . .")).is_some_and(|(piece, wall)| piece == wall + 1)
    });
    // Equal scores are listed in the order of joining, and either may have been first.
    spectator.wait_until("the score of the series", |screen| {
        ["first to 2: ada 0, bob 0", "first to 2: bob 0, ada 0"]
            .iter()
            .any(|it| screen.contains(it))
    });

    bob.wait_for_piece();
    bob.signal("KILL");
    ada.wait_for("away");
    let mut bob =
        Window::open(&bob.home, &format!("play --name bob {PLAIN} --connect {address}"), &[]);
    bob.wait_for_piece();
    bob.send("qy");
    spectator.wait_for("ada wins");
    spectator.wait_for("left");
}

#[test]
fn a_ladders_key_is_remembered_and_its_file_is_named_once_it_has_been_replaced() {
    let home = Home::new();
    let ladder = |verb: &str| {
        let output = home.command(&format!("ladder {verb} ada --dir club --json")).output();
        let account: serde_json::Value = serde_json::from_slice(&output.unwrap().stdout).unwrap();
        account["key"].as_str().unwrap().to_owned()
    };
    let key = ladder("add");
    let club = home.path().join("club");
    let (_server, address) = Background::server(&format!("--ladder {}", club.display()));
    let play = |options| Window::open(&home, &format!("play --connect {address} {options}"), &[]);
    for options in [format!("--rated --key {key}"), "--rated".to_owned()] {
        let mut window = play(options);
        window.wait_for("ada, rated 1500");
        window.send("q");
        assert_eq!(window.finish(), 0);
    }
    ladder("key");
    let mut window = play(String::new());
    assert_eq!(window.finish(), 1);
    assert!(String::from_utf8_lossy(&window.bytes).contains("keys.txt"));
}
