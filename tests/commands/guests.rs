//! Visitors' imitators and the addresses of `/play`, without a browser.

use serde_json::{Value, json};

use crate::harness::{Home, Lines, assert_says, wait_until};
use crate::http::Served;

const JSON: [&str; 2] = ["Content-Type: application/json", "Accept: application/json"];

/// A person in a room of their own, and their token.
fn open_room(server: &Served, create: Value) -> (Lines, Value) {
    let mut person = Lines::connect(&server.game);
    person.send(json!({"type": "join", "name": "ada", "person": true, "create": create}));
    let token = person.expect("welcome")["token"].take();
    person.send(json!({"type": "ready"}));
    (person, token)
}

/// Asks for an imitator, and gives its claim once it has left the queue.
fn learn(server: &Served, request: &Value) -> Value {
    let claim = server.ask("POST /imitators", &JSON, &request.to_string()).json();
    let progress = format!("/imitators/{}/progress", claim["id"].as_str().unwrap());
    wait_until("it is learned", || {
        std::thread::sleep(std::time::Duration::from_millis(50));
        server.get(&progress).json().is_null()
    });
    claim
}

#[test]
fn a_visitors_games_add_up_to_an_imitator_that_anyone_can_play_until_it_is_deleted() {
    let home = Home::new();
    let server = Served::start(&home, "--no-record --countdown 0");
    let alone = json!({"players": 1, "max_pieces": 12});
    let (mut person, first) = open_room(&server, alone.clone());
    person.play_on();
    let claim = learn(&server, &json!({"name": "<ada>", "tokens": [first]}));
    let page = format!("/imitators/{}", claim["id"].as_str().unwrap());
    assert_says(server.get(&page).text(), &["12 pieces are too few"]);

    let (mut person, second) = open_room(&server, alone);
    person.play_on();
    let again = json!({"name": "<ada>", "tokens": [first, second], "claim": claim});
    assert_eq!(learn(&server, &again), claim);
    assert_says(server.get(&page).text(), &["&lt;ada&gt;", "from 24 pieces"]);
    home.write("mine.sbm", server.get(&format!("{page}/model")).body);
    home.ok("solo mine.sbm --max-pieces 5");

    let fill =
        json!({"type": "fill", "bot": format!("imitator:{}", claim["id"].as_str().unwrap())});
    let (mut friend, _) = open_room(&server, json!({"players": 2, "max_pieces": 5}));
    friend.send(&fill);
    assert_eq!(friend.expect("start")["players"], json!(["<ada> (imitator)", "ada"]));
    assert_eq!(friend.play_on()["standings"][0]["pieces"], 5);

    let delete = |claim: &Value| server.ask(&format!("DELETE {page}"), &JSON, &claim.to_string());
    assert_eq!(delete(&json!({"secret": "a guess"})).status, 404);
    assert_eq!(delete(&claim).status, 204);
    assert_says(server.get(&page).text(), &["This imitator is gone"]);
    friend.send(&fill);
    assert_eq!(friend.expect("error")["code"], "bad_settings");
}

#[test]
fn what_cannot_be_played_or_learned_says_why() {
    let home = Home::new();
    home.ok("ladder add ada --dir club");
    let server = Served::start(&home, "--ladder club --cpu-share 0");
    for (name, why) in [("bob", "no game of yours"), ("ADA", "too like"), (" ", "another name")] {
        let request = json!({"name": name, "tokens": ["0-0"]}).to_string();
        assert_says(server.ask("POST /imitators", &JSON, &request).text(), &[why]);
    }
    let refused = [
        ("?mode=x", 404, "no such"),
        ("?vs=bcts", 404, "no such opponent"),
        ("?vs=expert&players=9", 400, "2 to 8"),
        ("?create&rules=leage", 400, "league"),
        ("?imitator=0", 404, "is gone"),
        ("?challenge=ada", 404, "no imitator yet"),
        ("?rated", 401, "needs an account"),
        ("/rules?width=1", 400, "width"),
    ];
    for (rest, status, why) in refused {
        let answer = server.get(&format!("/play{rest}"));
        assert_eq!(answer.status, status, "{rest}");
        assert_says(answer.text(), &[why]);
    }

    let server = Served::start(&home, "--guest-imitators 0");
    assert!(!server.get("/").text().contains("mode=imitate"));
    assert_says(server.get("/play?mode=imitate").text(), &["learns no imitators"]);
}

#[test]
fn only_the_sites_own_client_plays_as_whoever_is_logged_in() {
    let home = Home::new();
    let key = home.json("ladder add ada --dir club")["key"].take();
    let other = "https://other.example.org";
    let server =
        Served::start(&home, &format!("--ladder club --cpu-share 0 --allow-origin {other}"));
    let cookie = server.post("/login", &[], &format!("key={}", key.as_str().unwrap())).cookie();
    let name_at = |path: &str, origin: &str| {
        let headers = [("cookie", cookie.split_once(": ").unwrap().1), ("origin", origin)];
        server.websocket_at(path, &headers).map(|mut socket| {
            socket.send(json!({"type": "join", "name": "guest", "watch": true}));
            socket.expect(&["welcome"])["name"].take()
        })
    };
    assert_eq!(name_at("/ws?logged_in", &format!("http://{}", server.site)), Ok("ada".into()));
    assert_eq!(name_at("/ws", other), Ok("guest".into()));
    assert_eq!(name_at("/ws?logged_in", other), Err(403));
}

#[test]
fn the_sites_scripts_are_under_150_kb() {
    let folders = ["crates/web/assets", "crates/viewer/assets"].map(crate::harness::repository);
    let files = folders.iter().flat_map(|it| std::fs::read_dir(it).unwrap()).flatten();
    let scripts = files.filter(|file| file.path().extension().is_some_and(|it| it == "js"));
    let bytes: u64 = scripts.map(|file| file.metadata().unwrap().len()).sum();
    assert!((1..150_000).contains(&bytes), "{bytes}");
}
