//! KDE KBlocks: stand-ins for its clients, and the real program in both directions.

use std::io::{BufRead, BufReader};
use std::net::UdpSocket;

use crate::harness::{Home, Lines, PATIENCE, Running, assert_says, standing};

/// A server, its own address and that for KBlocks.
fn serve(home: &Home, arguments: &str) -> (Running, String, String) {
    let listen = "--listen 127.0.0.1:0 --kblocks-listen 127.0.0.1:0";
    let mut server = home.start(&format!("serve {listen} --record games {arguments}"));
    let mut lines = BufReader::new(server.child.stdout.as_mut().unwrap()).lines();
    let mut address = || lines.next().unwrap().unwrap().rsplit(' ').next().unwrap().to_owned();
    let (ours, theirs) = (address(), address());
    (server, ours, theirs)
}

fn socket(to: &str) -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(to).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket
}

#[test]
fn a_stranger_can_neither_start_nor_stop_nor_steer_a_match() {
    let home = Home::new();
    let (server, address, kblocks) = serve(&home, "--matches 1 --max-pieces 5 --pieces O --seed 1");
    let (player, stranger, mut datagram) = (socket(&kblocks), socket(&kblocks), [0; 64]);
    for message in ["|ap|0|kay\0\0", "|s|\0"] {
        player.send(message.as_bytes()).unwrap();
    }
    let other = std::thread::spawn(move || Lines::join(&address, "ada").play_on());
    for keys in ["1111", "11", "", "22", "2222"] {
        assert_eq!(player.recv(&mut datagram).unwrap(), 55);
        for message in ["|c|", "|s|", "|dp|", "|rp|4|", "|ap|", "\u{ff}"] {
            stranger.send(message.as_bytes()).unwrap();
        }
        player.send(format!("|rp|{keys}4|\0").as_bytes()).unwrap();
    }
    assert_eq!((player.recv(&mut datagram).unwrap(), datagram[0]), (3, 0x7f));
    assert_eq!(standing(&other.join().unwrap(), "kay")["lines"], 2);
    server.succeeds();
    assert_says(&home.fails(2, "serve --kblocks-listen 127.0.0.1:0 --height 10"), &["10 by 20"]);
}

#[test]
fn our_own_visitor_plays_at_our_own_gateway_while_a_display_watches() {
    let home = Home::new();
    let (server, address, kblocks) =
        serve(&home, "--matches 1 --max-pieces 100 --attack nobody --bot-speed 0");
    let visitor = home.start(&format!("bot dellacherie --name kay --connect kblocks://{kblocks}"));
    let (mut ada, display, mut datagram) =
        (Lines::join(&address, "ada"), socket(&kblocks), [0; 64]);
    let turn = ada.expect("turn");
    display.set_nonblocking(true).unwrap();
    crate::harness::wait_until("the second board is shown", || {
        display.send(b"|rg|\0").unwrap();
        display.recv(&mut datagram).is_ok_and(|length| length == 55 && datagram[0] == 1)
    });
    ada.answer(&turn);
    let kay = standing(&ada.play_on(), "kay").clone();
    assert_eq!(kay["ending"], "survived");
    assert_says(&visitor.succeeds(), &["the match is over"]);
    server.succeeds();
    assert!(home.json("eval dellacherie games --player kay")["similarity"] == 1.0);
}

/// KBlocks binds every address, so the test runs again by itself where there is only loopback.
/// Returns whether this is that run.
#[cfg(target_os = "linux")]
fn is_isolated(test: &str) -> bool {
    if std::env::var_os("STACKBOUT_ISOLATED").is_some() {
        return true;
    }
    // With its own processes too, so that nothing that it starts can outlive it.
    let mut again = std::process::Command::new("unshare");
    again.args([
        "--map-root-user",
        "--net",
        "--pid",
        "--kill-child",
        "sh",
        "-c",
        "ip link set lo up && \"$@\"",
        "sh",
    ]);
    again.arg(std::env::current_exe().unwrap()).args(["--ignored", "--exact", test]);
    let output = again.env("STACKBOUT_ISOLATED", "1").output().unwrap();
    let said = String::from_utf8_lossy(&output.stdout) + String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && said.contains("1 passed"), "{said}");
    false
}

#[cfg(target_os = "linux")]
fn kblocks(home: &Home, mode: &str, configuration: &str) -> Running {
    home.write(&format!("{mode}.conf"), configuration);
    let mut command = home.program("dbus-run-session");
    command.args(["/usr/games/kblocks", "--mode", mode, "--conf", &format!("{mode}.conf")]);
    // Its session bus outlives it, and would hold a pipe open.
    command.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null());
    Running::of(command.env("QT_QPA_PLATFORM", "offscreen"))
}

/// One of the configurations in the manual.
#[cfg(target_os = "linux")]
fn documented(section: &str) -> String {
    let page =
        std::fs::read_to_string(crate::harness::repository("docs/external-bots.md")).unwrap();
    let start = page.find(&format!("printf '[{section}]")).unwrap();
    page[start..].split('\'').nth(1).unwrap().replace("\\n", "\n")
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs KDE's kblocks, dbus and iproute2"]
fn the_real_player_takes_a_seat_and_the_real_display_stays_up() {
    if !is_isolated("kblocks::the_real_player_takes_a_seat_and_the_real_display_stays_up") {
        return;
    }
    let home = Home::new();
    let (server, address, port) =
        serve(&home, "--matches 1 --max-pieces 60 --attack nobody --seed 1");
    let here = |section| documented(section).replace("127.0.0.1:10086", &port);
    let (mut display, player) =
        (kblocks(&home, "2", &here("Gui")), kblocks(&home, "3", &here("Player")));
    let result = home.ok(&format!("bot bcts --connect {address} --matches 1"));
    assert_says(&result, &["kde survived"]);
    // 60 pieces fill 24 rows. A player whose keys were misread would clear none.
    let lines = result.split_once("kde survived (").unwrap().1.split(' ').next().unwrap();
    assert!(lines.parse::<u32>().unwrap() >= 18, "{result}");
    assert!(display.child.try_wait().unwrap().is_none());
    player.wait();
    server.succeeds();
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs KDE's kblocks, dbus and iproute2"]
fn our_bots_play_on_the_real_engine() {
    if !is_isolated("kblocks::our_bots_play_on_the_real_engine") {
        return;
    }
    let home = Home::new();
    let engine = kblocks(&home, "1", &documented("Engine"));
    let strong = home.start("bot bcts --connect kblocks://127.0.0.1:10086/0");
    let weak = home.ok("bot novice --connect kblocks://127.0.0.1:10086/1");
    let number = |text: &str, before: &str| -> u32 {
        text.split_once(before).unwrap().1.split(' ').next().unwrap().parse().unwrap()
    };
    let strong = strong.succeeds();
    assert!(
        number(&strong, "has ") >= 2 && number(&strong, "stack ") < number(&weak, "stack "),
        "{strong}{weak}"
    );
    assert_eq!(engine.wait().status, Some(254));
}
