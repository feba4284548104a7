//! Playing in a browser: real Chromium with real key events, beside a terminal and bots.

use std::net::{Shutdown, TcpStream};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use serde_json::{Value, json};

use crate::browser::Browser;
use crate::harness::{Home, Lines, wait_until};
use crate::http::Served;
use crate::terminal::{self, DOWN, PLAIN, STILL, Window, relay};

const PHONE: &str = r#"{"width": 360, "height": 640, "deviceScaleFactor": 2, "mobile": true}"#;

/// Waits until your own board has a piece on a stack of so many rows.
fn wait_for_stack(browser: &mut Browser, rows: usize) {
    browser.wait_for(&format!(
        "document.querySelector('#own canvas')?.ariaLabel?.match(/^Stack of {rows} .*falling/)"
    ));
}

/// Drops pieces until the game is over.
fn top_out(browser: &mut Browser) {
    browser.wait_for("document.querySelector('#own canvas')?.ariaLabel?.includes('falling')");
    wait_until("the game is over", || {
        browser.tap("Space");
        std::thread::sleep(Duration::from_millis(15));
        browser.eval("!document.querySelector('#own canvas').ariaLabel.includes('falling') && !!document.querySelector('#own .sb-place').textContent") == true
    });
    browser.wait_for("!document.getElementById('card').hidden");
}

/// The left column of each of a player's placements, from the server's recordings.
fn columns(home: &Home, player: &str) -> Vec<u64> {
    let left = |line: &str| {
        let decision: Value = serde_json::from_str(line).unwrap();
        decision["cells"].as_array().unwrap().iter().map(|it| it[0].as_u64().unwrap()).min()
    };
    home.ok(&format!("export games --player {player}")).lines().filter_map(left).collect()
}

fn cut(connections: &Receiver<TcpStream>) {
    for connection in connections.try_iter() {
        let _ = connection.shutdown(Shutdown::Both);
    }
}

fn join_as(browser: &mut Browser, url: &str, name: &str) {
    browser.open(url);
    browser.wait_for("document.activeElement?.name === 'name'");
    browser.enter(name);
}

#[test]
#[ignore = "needs chromium"]
fn a_browser_a_terminal_and_a_bot_play_a_match_through_a_reload_and_a_lost_connection() {
    let home = Home::new();
    let room = "--players 3 --max-pieces 5 --turn-time 0 --countdown 0 --grace 100 --record games";
    let server = Served::start(&home, &format!("{STILL} {room}"));
    let (site, connections) = relay(&server.site, Duration::ZERO);
    let mut browser = Browser::start(&home);
    // On a busy machine, frames may pass between a tap's two events.
    browser.open(&format!("http://{site}/play"));
    browser.eval("localStorage['stackbout.preferences'] = JSON.stringify({das: 2000})");
    join_as(&mut browser, &format!("http://{site}/play?room=main"), "<cy>");
    browser.sees("Waiting for 2 more players");
    let bot = home.start(&format!("bot bcts --matches 1 --connect {}", server.game));
    let mut window = Window::play(&format!("{PLAIN} --connect {}", server.game));
    window.wait_for("<cy>");
    browser.tap("KeyT");
    browser.enter("hello <b>");
    window.wait_for("hello <b>");
    window.send("tgood luck\r");
    browser.sees("ada: good luck");
    window.send("\r");

    // A tap moves one column, and a held key goes to the wall.
    let mut round = |browser: &mut Browser, keys: &[&str]| {
        for key in keys {
            browser.tap(key);
        }
        browser.tap("Space");
        window.wait_for_piece();
        let before = window.text();
        window.send(" ");
        window.wait_until("the drop", |screen| screen != before);
    };
    wait_for_stack(&mut browser, 0);
    round(&mut browser, &["ArrowLeft"]);
    wait_for_stack(&mut browser, 2);
    browser.key("keyDown", "ArrowRight");
    browser.wait_for("document.querySelector('#own canvas').ariaLabel.includes('column 9')");
    // Losing the focus releases it, or the next piece would follow.
    browser.eval("dispatchEvent(new Event('blur'))");
    round(&mut browser, &[]);
    wait_for_stack(&mut browser, 2);
    browser.eval("new Promise((done) => setTimeout(done, 300))");
    round(&mut browser, &[]);

    wait_for_stack(&mut browser, 4);
    browser.reload();
    wait_for_stack(&mut browser, 4);
    round(&mut browser, &[]);
    wait_for_stack(&mut browser, 6);
    browser.eval("new MutationObserver(() => window.said ||= banner.textContent).observe(banner, {childList: true})");
    cut(&connections);
    browser.wait_for("window.said?.includes('connection is lost') && !banner.textContent");
    wait_for_stack(&mut browser, 6);
    round(&mut browser, &["ArrowRight", "ArrowRight"]);
    browser.sees("A draw");
    bot.succeeds();
    wait_until("the match is on the disk", || columns(&home, "<cy>").len() == 5);
    assert_eq!(columns(&home, "<cy>"), [3, 8, 4, 4, 6]);

    // Enter asks for a rematch.
    browser.wait_for("document.activeElement?.textContent === 'Rematch'");
    browser.tap("Enter");
    window.send("\r");
    let _bot = home.start(&format!("bot bcts --connect {}", server.game));
    wait_for_stack(&mut browser, 0);
}

fn make_an_imitator_and_play_it(arguments: &str) {
    let home = Home::new();
    let server = Served::start(&home, arguments);
    let mut browser = Browser::start(&home);
    browser.open(&format!("http://{}/", server.site));
    browser.click("main a.button");
    // Across the board, so that they do not top out before there are enough.
    for piece in 0..50 {
        browser.wait_for(&format!(
            "document.querySelector('#stats dd')?.textContent === '{piece}/50' || document.querySelector('#own .sb-place')?.textContent"
        ));
        let shifts = [("ArrowLeft", 4), ("ArrowLeft", 0), ("ArrowRight", 4)][piece % 3];
        for _ in 0..shifts.1 {
            browser.tap(shifts.0);
        }
        if browser.eval("!!document.querySelector('#own .sb-place').textContent") == true {
            break;
        }
        browser.tap("Space");
    }
    browser.sees("Make my imitator");
    browser.click("#imitate input");
    browser.enter("<cy>");
    browser.sees("Meet your imitator");
    browser.wait_for("[...document.querySelectorAll('.sb-figures')].filter((it) => parseInt(it.textContent) > 2).length === 2");
    let link = browser.eval("document.querySelector('.send input').value");

    // A friend has nothing of this browser's.
    browser.eval("localStorage.clear()");
    browser.open(link.as_str().unwrap());
    browser.sees("Can you beat <cy>'s imitator?");
    browser.click("a.primary");
    browser.sees("<cy> (imitator)");
    top_out(&mut browser);
    browser.sees("Rematch");
    browser.sees("Make my imitator");
}

#[test]
#[ignore = "needs chromium"]
fn the_first_button_leads_to_an_imitator_that_a_friend_can_play() {
    make_an_imitator_and_play_it("--no-record");
    make_an_imitator_and_play_it("--ladder club --cpu-share 0");
}

#[test]
#[ignore = "needs chromium"]
fn every_preset_is_played_with_eight_boards_and_settings_are_kept() {
    let home = Home::new();
    let server = Served::start(&home, "--record games");
    let mut browser = Browser::start(&home);
    let url = |query: &str| format!("http://{}/play?{query}", server.site);
    browser.open(&url("mode=sprint"));
    browser.click("#show-settings");
    browser.click("#key-left-0");
    browser.tap("KeyX");
    browser.sees("X was taken from “Rotate right”");
    browser.click("[name=colourBlind]");
    browser.click("[name=touch]");
    browser.eval("localStorage['stackbout.preferences'] = JSON.stringify({...JSON.parse(localStorage['stackbout.preferences']), name: 'cy', das: 'damaged'})");

    for preset in stackbout_engine::Preset::ALL {
        browser.open(&url(&format!("vs=beginner&players=8&rules={preset}")));
        browser.wait_for("document.querySelector('#own canvas')?.ariaLabel?.includes('falling')");
        assert_eq!(browser.eval("document.querySelectorAll('.sb-colour-blind canvas').length"), 8);
        for _ in 0..5 {
            browser.tap("KeyX");
        }
        browser.tap("Space");
        browser.wait_for("document.querySelector('#own .sb-figures').textContent.startsWith('1')");
        browser.click("#leave");
        browser.sees("With friends");
    }
    assert_eq!(columns(&home, "cy"), [0; 6]);

    browser.call("Emulation.setDeviceMetricsOverride", PHONE.parse().unwrap());
    browser.open(&url("vs=beginner&players=8"));
    wait_for_stack(&mut browser, 0);
    let is_in_view = "(it) => { const box = it.getBoundingClientRect(); return box.width > 20 && box.left >= 0 && box.right <= innerWidth && box.bottom <= innerHeight }";
    assert_eq!(
        browser.eval(&format!(
            "[...document.querySelectorAll('canvas, #pad button')].filter({is_in_view}).length"
        )),
        16
    );
    browser.touch("[data-control=hardDrop]");
    browser.wait_for("document.querySelector('#own .sb-figures').textContent.startsWith('1')");
}

#[test]
#[ignore = "needs chromium"]
fn a_password_a_full_room_a_hidden_tab_and_a_stopped_server_each_have_a_way_on() {
    let home = Home::new();
    let server = Served::start(&home, "--no-record --countdown 0 --turn-time 0");
    let mut host = Lines::connect(&server.game);
    let create = json!({"players": 1, "pace": "free"});
    host.send(json!({"type": "join", "name": "ada", "room": "den", "password": "pw", "create": create, "person": true}));
    host.expect("welcome");
    let mut browser = Browser::start(&home);
    join_as(&mut browser, &format!("http://{}/play?room=den#password=old", server.site), "cy");
    browser.sees("That password is wrong");
    browser.enter("pw");
    browser.sees("This room is full");
    browser.tap("Enter");
    browser.sees("1 watching");

    host.send(json!({"type": "configure", "settings": {"players": 2}}));
    browser.sees("Take a seat");
    browser.click("#seat");
    let mut wait_until_cy_is = |ready: bool| {
        while host.expect("room")["members"][1]["ready"] != ready {}
    };
    wait_until_cy_is(true);
    browser.set_hidden(true);
    wait_until_cy_is(false);
    browser.wait_for("document.title.includes('Come back')");
    browser.set_hidden(false);
    wait_until_cy_is(true);
    host.send(json!({"type": "ready"}));
    wait_for_stack(&mut browser, 0);
    browser.set_hidden(true);
    browser.set_hidden(false);
    browser.sees("The match went on while this tab was hidden");

    server.process.signal("TERM");
    browser.sees("The server has stopped");
    browser.sees("Try again");
}

#[test]
#[ignore = "needs chromium"]
fn a_host_changes_the_room_fills_it_and_removes_someone() {
    let home = Home::new();
    let server = Served::start(&home, "--no-record --countdown 0");
    let mut browser = Browser::start(&home);
    join_as(&mut browser, &format!("http://{}/play?create&players=4", server.site), "cy");
    browser.click("#room-settings summary");
    browser.click("#room-settings [name=password]");
    browser.enter("p&w");
    browser.wait_for(
        "document.querySelector('.send input').value.endsWith('/play?room=cy#password=p%26w')",
    );
    browser.choose("[name=preset]", "nes");
    browser.sees("nes · free pace · password");

    let mut guest = Lines::connect(&server.game);
    guest.send(json!({"type": "join", "name": "bob", "room": "cy", "password": "p&w"}));
    browser.click("[aria-label='Remove bob']");
    let last = std::iter::from_fn(|| guest.read()).last().unwrap();
    assert_eq!(last["code"], "kicked");
    // The card moves when its list gets shorter.
    browser.wait_for("!document.getElementById('members').innerText.includes('bob')");
    browser.click("#fill button");
    wait_for_stack(&mut browser, 0);
    assert_eq!(browser.eval("document.querySelectorAll('canvas').length"), 4);
}

#[test]
#[ignore = "needs chromium"]
fn a_link_outlasts_its_room() {
    let home = Home::new();
    let server = Served::start(&home, "--no-record --grace 0");
    let (site, connections) = relay(&server.site, Duration::ZERO);
    let mut browser = Browser::start(&home);
    join_as(&mut browser, &format!("http://{site}/play?room=den"), "cy");
    browser.sees("Nobody is in this room now");
    browser.tap("Enter");
    browser.click("#room-settings summary");
    browser.choose("[name=players]", "5");
    browser.sees("Waiting for 4 more players");

    let token = "JSON.parse(sessionStorage['stackbout.seat']).token";
    let before = browser.eval(token);
    cut(&connections);
    browser.wait_for(&format!("{token} !== {before}"));
    let mut friend = Lines::connect(&server.game);
    friend.send(json!({"type": "join", "name": "bob", "room": "den"}));
    browser.sees("Waiting for 3 more players");
}

#[test]
#[ignore = "needs chromium"]
fn an_account_plays_a_rated_match_against_who_is_offered() {
    let home = Home::new();
    let key = home.json("ladder add ada --dir club")["key"].take();
    let server = Served::start(&home, "--ladder club --cpu-share 0 --offer-after 0 --countdown 0");
    let mut browser = Browser::start(&home);
    let url = |path: &str| format!("http://{}{path}", server.site);
    join_as(&mut browser, &url("/play?room=main"), "Ada");
    browser.sees("An account here has that name");

    browser.open(&url("/play?rated"));
    browser.click("a.primary");
    browser.wait_for("document.activeElement?.name === 'key'");
    browser.enter(key.as_str().unwrap());
    browser.sees("Log out");
    browser.open(&url("/play?rated"));
    browser.click("#offer");
    top_out(&mut browser);
    browser.sees("Rating");
    assert_eq!(server.get("/api/matches?player=ada").json()["matches"][0]["id"], 1);
    browser.click("#ready");
    browser.sees("Looking for an opponent");
}

#[test]
#[ignore = "needs chromium"]
fn the_link_of_a_match_that_is_hosted_from_the_menu_leads_into_its_room() {
    let own = terminal::Home::new();
    std::fs::create_dir(own.path().join("state")).unwrap();
    std::fs::write(own.path().join("state/host.json"), r#"{"port":"0"}"#).unwrap();
    let mut window = Window::open(&own, "", &[]);
    window.wait_for("Host a match");
    window.send(&format!("{}\r", DOWN.repeat(4)));
    window.wait_for("league, free pace");
    window.send("\r");
    window.wait_for("m room menu");
    let text = window.text();
    let port = text.split_whitespace().find_map(|word| word.strip_prefix("http://localhost:"));

    let home = Home::new();
    let mut browser = Browser::start(&home);
    join_as(&mut browser, &format!("http://127.0.0.1:{}", port.unwrap()), "cy");
    window.wait_for("cy");
    window.send("\r");
    top_out(&mut browser);
    browser.sees("ada wins");
    window.wait_for("cy");
}
