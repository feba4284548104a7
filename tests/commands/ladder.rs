//! A server with a ladder, and the commands that manage it.

use serde_json::{Value, json};

use crate::harness::{Home, Lines, assert_says, standing};

/// Hosted bots play nobody but whom a test asks for.
const SERVER: &str = "--ladder club --cpu-share 0 --countdown 0";

fn add(home: &Home, arguments: &str) -> String {
    home.json(&format!("ladder add {arguments} --dir club"))["key"].as_str().unwrap().to_owned()
}

fn join(address: &str, mut keys: Value) -> Lines {
    let mut client = Lines::connect(address);
    keys["type"] = "join".into();
    client.send(keys);
    client
}

fn refusal(address: &str, keys: Value) -> Value {
    join(address, keys).expect("error")["code"].clone()
}

#[test]
fn two_bots_are_rated_and_their_results_outlive_the_server() {
    let home = Home::new();
    let (server, address) = home.serve(SERVER);
    assert_says(&home.fails(1, "serve --ladder club --listen 127.0.0.1:0"), &["already running"]);
    let keys = ["good --bot", "bad --bot"].map(|it| add(&home, it));
    let bot = |bot, key| {
        home.start(&format!("bot {bot} --connect {address} --key {key} --rated --matches 3"))
    };
    let bots = [bot("bcts", &keys[0]), bot("random", &keys[1])];
    for bot in bots {
        assert_says(&bot.succeeds(), &["1. good survived", "1662? (+162)", "rated match 3"]);
    }
    let mut server = server;
    server.child.kill().unwrap();
    assert!(!server.wait().stderr.contains("sbk_"));

    let table = home.json("ladder standings --dir club");
    let good = &table["standings"][0];
    assert_eq!(
        (&good["name"], &good["games"], &good["wins"]),
        (&json!("good"), &json!(3), &json!(3))
    );
    assert_eq!(home.json("ladder rebuild --dir club")["changed"], 0);
    assert_says(&home.ok("verify club/recordings/0000/3.sbr"), &["all follows from the seed"]);
    assert_eq!(home.json("ladder backup --dir club --out copy")["recordings"], 3);
    assert_eq!(home.json("ladder standings --dir copy"), table);
}

#[test]
fn a_name_needs_its_key_and_a_suspension_reaches_the_queue() {
    let home = Home::new();
    let key = add(&home, "ada");
    let (_server, address) = home.serve(SERVER);
    for name in ["ada", "\u{410}DA", "bob (imitator)"] {
        assert_eq!(refusal(&address, json!({"name": name})), "name_taken");
    }
    assert_eq!(refusal(&address, json!({"name": "bob", "rated": true})), "bad_key");
    assert_eq!(refusal(&address, json!({"key": "sbk_0", "rated": true})), "bad_key");
    for asked in [json!({"players": 1}), json!({"sudden_death": 0}), json!({"turn_time": 0})] {
        assert_eq!(
            refusal(&address, json!({"key": key, "rated": true, "create": asked})),
            "bad_settings"
        );
    }
    assert_eq!(join(&address, json!({"name": "bob", "key": key})).expect("welcome")["name"], "ada");

    let mut ada = join(&address, json!({"key": key, "rated": true, "person": true}));
    assert_eq!(ada.expect("queue")["offer"], Value::Null);
    home.ok("ladder suspend ada --dir club");
    assert_says(ada.expect("error")["message"].as_str().unwrap(), &["suspended"]);
}

#[test]
fn someone_alone_is_offered_an_opponent_and_may_challenge_another() {
    let home = Home::new();
    let key = add(&home, "ada");
    add(&home, "bob");
    home.ok("ladder enter house=random --dir club");
    let (_server, address) = home.serve(&format!("{SERVER} --offer-after 0 --max-pieces 30"));
    let mut ada = join(&address, json!({"key": key, "rated": true, "person": true}));
    let offer = ada.expect("queue")["offer"].clone();
    assert_eq!(
        offer,
        json!({"name": "intermediate (built-in)", "kind": "built_in", "rating": 1500})
    );
    ada.send(json!({"type": "challenge", "opponent": offer["name"]}));
    let result = ada.play_on();
    assert_eq!(standing(&result, "intermediate (built-in)")["change"], 0);
    assert_eq!(
        (&result["ladder_match"], &standing(&result, "ada")["provisional"]),
        (&json!(1), &json!(true))
    );

    ada.send(json!({"type": "ready"}));
    ada.expect("queue");
    for (name, answer) in [("bob", "has not agreed"), ("hose", "did you mean `house`?")] {
        ada.send(json!({"type": "challenge", "opponent": name}));
        assert_says(ada.expect("error")["message"].as_str().unwrap(), &[answer]);
    }
    ada.send(json!({"type": "challenge", "opponent": "house"}));
    assert_eq!(ada.expect("start")["players"], json!(["ada", "house"]));
}

#[test]
fn a_lone_bot_gets_hosted_opponents_for_the_rules_and_seats_that_it_asks_for() {
    let home = Home::new();
    let key = add(&home, "mine --bot");
    let (_server, address) = home.serve(&format!("{SERVER} --offer-after 0"));
    home.ok(&format!(
        "bot bcts --connect {address} --key {key} --rated --matches 1 --players 8 --max-pieces 5"
    ));
    assert_eq!(home.json("ladder standings --dir club")["total"], 0);
    assert_eq!(home.json("ladder standings --dir club --rules 'versus, max_pieces 5'")["total"], 8);
}

#[test]
fn a_server_without_a_ladder_says_so() {
    let home = Home::new();
    let (_server, address) = home.serve("");
    assert_says(
        &home.fails(1, &format!("bot bcts --connect {address} --key k --rated")),
        &["no ladder"],
    );
    assert_says(&home.fails(1, "ladder standings --dir nowhere"), &["nowhere holds no ladder"]);
}

#[test]
fn a_result_that_cannot_be_stored_stops_rated_play_until_it_can() {
    let home = Home::new();
    let keys = ["ada", "bob"].map(|name| add(&home, name));
    home.write("club/recordings", "in the way");
    let (_server, address) = home.serve(SERVER);
    let [mut ada, mut bob] =
        keys.each_ref().map(|key| join(&address, json!({"key": key, "rated": true})));
    bob.expect("start");
    bob.send(json!({"type": "leave"}));
    let told: Vec<_> =
        std::iter::from_fn(|| ada.read()).take_while(|it| it["code"] != "unavailable").collect();
    assert!(told.iter().all(|message| message["type"] != "result"));
    assert_eq!(refusal(&address, json!({"key": keys[1], "rated": true})), "unavailable");
    std::fs::remove_file(home.path("club/recordings")).unwrap();
    assert_eq!(standing(&ada.expect("result"), "bob")["change"], -162);
    ada.expect("queue");
}

#[test]
fn kills_under_load_lose_nothing() {
    let kills = Home::new().json("bench ladder kills --kills 2")["kills"].clone();
    assert_eq!([&kills["lost"], &kills["repeated"], &kills["misrated"]], [0, 0, 0]);
    assert!(kills["told"].as_u64().unwrap() >= 2);
}

#[test]
fn the_benchmark_of_pages_gets_every_page() {
    let bench = Home::new().json("bench ladder pages --accounts 4 --matches 20");
    assert!(bench["pages"]["pages"].as_array().unwrap().len() > 20, "{bench}");
}
