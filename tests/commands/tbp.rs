//! The Tetris Bot Protocol, and the `modern` rules that it is made for.

use crate::harness::{Home, assert_says};

/// Our own bot behind the protocol.
fn ours(bot: &str) -> String {
    let command = shell_words::join([env!("CARGO_BIN_EXE_stackbout"), "tbp", bot]);
    shell_words::quote(&format!("tbp:0ms:{command}")).into_owned()
}

const SPINNER: &str = "[weights]\nlanding_height = -2\nrow_transitions = -3\ncolumn_transitions = -4\n\
    holes = -6\nrows_with_holes = -6\nt_slot = 12\nt_slot_rows = 12\nattack = 8\n[search]\nlook = 3\nbreadth = 4";

#[test]
fn a_bot_plays_the_same_through_the_protocol_and_its_spins_survive_every_format() {
    let (home, games) = (Home::new(), "--rules modern --games 2 --max-pieces 150 --seed 1");
    home.write("spinner.toml", SPINNER);
    let direct = home.json(&format!("solo spinner.toml {games}"));
    let relayed = home.json(&format!("solo {} {games} --record games", ours("spinner.toml")));
    assert_eq!((&relayed["mean_score"], &relayed["fallbacks"]), (&direct["mean_score"], &0.into()));

    home.ok("verify games");
    let exported = home.ok("export games");
    assert_says(&exported, &[r#""spin":"full""#, r#""hold":true"#]);
    home.write("decisions.jsonl", &exported);
    home.ok("import decisions.jsonl --out again");
    assert_eq!(home.json("eval spinner.toml again")["similarity"], 1.0);
    assert_eq!(
        home.json("style again")["players"][0]["attack"],
        home.json("style games")["players"][0]["attack"]
    );
}

#[test]
fn it_passes_the_check_and_fights_over_sockets() {
    let home = Home::new();
    home.ok(&format!("check {} --rules modern", ours("bcts")));
    let (server, address) = home.serve("--rules modern --matches 1 --seed 4 --sudden-death 100");
    home.write("spinner.toml", SPINNER);
    let other = home.start(&format!("bot spinner.toml --connect udp://{address} --matches 1"));
    let told = home.ok(&format!("bot {} --connect {address} --matches 1", ours("dellacherie")));
    assert_says(&told, &["1. spinner survived"]);
    assert_eq!(other.succeeds(), told);
    server.succeeds();
    assert_says(&home.ok("verify games"), &["seed"]);
}

#[test]
fn it_plays_without_hold_and_spins_but_not_on_other_widths() {
    let home = Home::new();
    home.write("spinner.toml", SPINNER);
    let played = home
        .json(&format!("tournament {} bcts --games 2 --seed 1 --out cup", ours("spinner.toml")));
    home.ok("verify cup");
    assert!(
        played["standings"].as_array().unwrap().iter().all(|it| it["forfeits"] == 0),
        "{played}"
    );
    assert_says(
        &home.fails(1, &format!("solo {} --width 8", ours("bcts"))),
        &["10 wide", "--width 10"],
    );
}

#[test]
fn an_imitator_learns_when_its_teacher_holds() {
    let home = Home::new();
    let play = "solo dellacherie --rules modern --max-pieces 300";
    home.ok(&format!("{play} --games 5 --seed 1 --record games"));
    home.ok(&format!("{play} --games 2 --seed 2 --record unseen"));
    let holds = home.ok("export unseen").matches(r#""hold":true"#).count();
    assert!((150..450).contains(&holds), "{holds} of 600");
    home.ok("train games --out rank.sbm");
    // Without the hold it could agree with little more than half.
    assert!(home.json("eval rank.sbm unseen")["similarity"].as_f64().unwrap() > 0.75);
}

#[test]
#[ignore = "needs python3"]
fn empty_suggestions_stray_lines_silence_and_crashes_are_coped_with() {
    let home = Home::new();
    home.write("config.toml", "stackbout = 1\n[room]\nturn_time = 2");
    let script = |body: &str| {
        let head = "import json, sys, time\n\
            def say(**message): print(json.dumps(message), flush=True)\n\
            def at(x, y): return [dict(location=dict(type=piece, orientation='north', x=x, y=y), spin='none')]\n\
            print('warming up'); say(level=1); say(type='info'); asked = 0\n\
            for m in map(json.loads, sys.stdin):\n  \
            if m['type'] == 'rules': say(type='ready')\n  \
            if m['type'] == 'start': piece = m['queue'][0]\n  \
            if m['type'] != 'suggest': continue\n  asked += 1\n  ";
        home.write("bot.py", format!("{head}{body}\n"));
    };
    let solo = "solo 'tbp:0ms:python3 bot.py' --max-pieces 1 --seed 1";
    for (body, fallbacks) in [
        ("say(type='suggestion', moves=at(4, 0) if asked > 3 else [])", 0),
        ("say(type='suggestion', moves=at(4, 9) + at(4, 0))", 0),
        ("say(type='suggestion', moves=at(4, 9))", 1),
        ("say(type='suggestion', moves=at(-2**63, 2**63 - 1))", 1),
        ("say(type='suggestion', moves=[])", 1),
    ] {
        script(body);
        assert_eq!(home.json(solo)["fallbacks"], fallbacks, "{body}");
    }
    script("say(type='suggestion', moves=at(4, 30))");
    let played =
        home.ok("tournament 'tbp:0ms:python3 bot.py' bcts --games 2 --max-pieces 5 --seed 1");
    assert_says(&played, &["fallbacks", " 10 "]);
    assert_says(&home.start(solo).wait().stderr, &["warning", "not its own", "--strict"]);
    assert_says(&home.fails(1, &format!("{solo} --strict")), &["no legal move"]);
    let strict = home.json("tournament 'tbp:0ms:python3 bot.py' bcts --games 2 --seed 1 --strict");
    assert_eq!(strict["standings"][1]["forfeits"], 2);
    script("say(type='suggestion', moves=at(4, 0), move_info=dict(nodes=1200.0, depth=3))");
    let played = home.json(solo);
    assert_eq!((&played["mean_nodes"], &played["mean_depth"]), (&1200.0.into(), &3.0.into()));
    for (body, said) in [
        ("1 / 0", "ZeroDivisionError"),
        ("say(type='suggestion', moves=[dict(spin='none')])", "missing field `location`"),
        ("say(type='error', reason='lost my way')", "it sent an `error`: lost my way"),
        ("time.sleep(60)", "no `suggestion` within 2.0 s"),
    ] {
        script(body);
        assert_says(&home.fails(1, solo), &[said]);
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs python3"]
fn a_bot_keeps_its_position_and_is_paused_in_its_opponents_turns() {
    let home = Home::new();
    let binary = env!("CARGO_BIN_EXE_stackbout");
    home.write("relay.sh", format!("echo $$ > pid; tee told | '{binary}' tbp bcts"));
    // In a round's turn the other may not have played yet, so this looks from the second on.
    let look = "while m['round'] and open('/proc/%d/stat' % int(open('pid').read())).read().split()[2] != 'T': time.sleep(0.01)";
    crate::programs::script(&home, "look.py", &format!("{look}\n  {}", crate::programs::ANSWER));
    let played = home.json(
        "tournament 'tbp:0ms:sh relay.sh' 'exec:python3 look.py' --rules modern --games 1 --max-pieces 5 --seed 1",
    );
    assert!(
        played["standings"].as_array().unwrap().iter().all(|it| it["forfeits"] == 0),
        "{played}"
    );
    let told = std::fs::read_to_string(home.path("told")).unwrap();
    let count = |kind| told.matches(&format!(r#""type":"{kind}""#)).count();
    assert_eq!([count("start"), count("play"), count("stop")], [1, 4, 1]);
}

#[test]
fn it_plays_league_and_nes_to_the_top_without_an_illegal_placement() {
    for preset in ["league", "nes"] {
        let home = Home::new();
        let (server, address) =
            home.serve(&format!("--rules {preset} --players 1 --matches 3 --seed 1"));
        let told = home.ok(&format!("bot {} --connect {address}", ours("random")));
        assert_eq!(told.matches("topped out").count(), 3, "{told}");
        server.succeeds();
    }
}

#[test]
fn master_knows_the_bag_through_the_protocol_and_reports_its_search() {
    let (home, games) = (Home::new(), "--rules modern --max-pieces 60 --seed 1");
    let direct = home.json(&format!("solo master:1000 {games}"));
    let relayed = home.json(&format!("solo {} {games}", ours("master:1000")));
    assert!(direct["mean_nodes"].as_f64().unwrap() > 100.0, "{direct}");
    for key in ["mean_score", "mean_nodes", "mean_depth"] {
        assert_eq!(relayed[key], direct[key], "{key}");
    }
    assert_says(&home.fails(2, "solo master:fast"), &["master:50ms"]);
    home.write("new.bin", "not a network");
    assert_says(&home.fails(1, "solo master:500:new.bin"), &["new.bin", "train it again"]);
}
