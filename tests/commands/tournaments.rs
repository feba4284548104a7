//! Tournaments: stopped and resumed, split, served, and entered by bad programs.

use std::fs;

use serde_json::Value;

use crate::harness::{Home, Running, assert_says, standing, wait_until};
use crate::programs::{ANSWER, script};

const CUP: &str = "tournament random casual novice --height 8 --games 6 --seed 1";

/// The tables, without the one column that a clock measures.
pub(crate) fn tables(mut result: Value) -> Value {
    for line in result["standings"].as_array_mut().unwrap() {
        line["thinking_ms"].take();
    }
    result
}

pub(crate) fn read(home: &Home, file: &str) -> String {
    fs::read_to_string(home.path(file)).unwrap_or_default()
}

#[test]
fn the_seed_decides_the_tables_whatever_the_threads() {
    let home = Home::new();
    for format in ["round-robin", "gauntlet", "swiss", "knockout", "tables"] {
        let run = |flags: &str| {
            let command = "tournament random casual novice casual --height 8 --games 4";
            tables(home.json(&format!("{command} --format {format} {flags}")))["standings"].take()
        };
        let first = run("--seed 1 --jobs 1");
        assert_eq!(first, run("--seed 1 --jobs 3"), "{format}");
        assert_ne!(first, run("--seed 2"), "{format}");
    }
}

#[test]
fn a_real_server_and_a_file_give_the_same_tables() {
    let home = Home::new();
    let plain = tables(home.json(CUP));
    for transport in ["tcp", "udp"] {
        assert_eq!(
            tables(home.json(&format!("{CUP} --over {transport} --out {transport}"))),
            plain
        );
        assert_eq!(home.files_in(&format!("{transport}/games")).len(), 18);
    }
    let file = "bots = ['random', 'casual', 'novice']\r\nseed = 1\r\ngames = 6\r\n[rules]\r\nheight = 8\r\n";
    home.write("cup.toml", file);
    assert_eq!(tables(home.json("tournament --file cup.toml")), plain);
}

#[test]
fn a_killed_tournament_goes_on_to_the_same_tables() {
    let home = Home::new();
    let command = "tournament casual novice --height 10 --games 600 --seed 1 --jobs 2 --no-record";
    let mut run = home.start(&format!("{command} --out cup"));
    wait_until("some results", || read(&home, "cup/results.jsonl").lines().count() > 3);
    run.child.kill().unwrap();
    run.wait();
    let stored = read(&home, "cup/results.jsonl");
    home.write("cup/results.jsonl", &stored[..stored.len() - 20]);

    let resumed = home.json(&format!("{command} --out cup"));
    assert_eq!(tables(resumed), tables(home.json(command)));
    assert_eq!(read(&home, "cup/results.jsonl").lines().count(), 600);
    let other = format!("{} --out cup", command.replace("novice", "bcts"));
    assert_says(&home.fails(1, &other), &["another tournament", "bots"]);
}

#[test]
fn shards_merge_into_the_whole_and_only_then() {
    let home = Home::new();
    home.ok(&format!("{CUP} --shard 1/2 --out a"));
    home.ok(&format!("{CUP} --shard 2/2 --out b"));
    home.ok(&format!("{CUP} --width 8 --shard 2/2 --out foreign"));
    for (shards, said) in [
        ("a", "2/2 is missing"),
        ("a a b", "name each once"),
        ("a foreign", "its `width`: 10 against 8"),
    ] {
        assert_says(&home.fails(1, &format!("merge {shards} --out all")), &[said]);
    }
    let whole = tables(home.json(CUP));
    assert_eq!(tables(home.json("merge b a --out all")), whole);
    let from_recordings = home.json("standings all/games");
    for column in ["wins", "games", "attack", "defence", "risk"] {
        assert_eq!(
            standing(&from_recordings, "casual")[column],
            standing(&whole, "casual")[column]
        );
    }
}

#[test]
fn swapping_a_bot_leaves_the_pieces_as_they_were() {
    let home = Home::new();
    let pieces = |rival: &str| {
        home.ok(&format!(
            "tournament bcts {rival} --games 3 --max-pieces 8 --seed 1 --out {rival}"
        ));
        let decisions = home.ok(&format!("export {rival}/games"));
        let piece = |line| {
            serde_json::from_str::<Value>(line).unwrap()["piece"].as_str().unwrap().to_owned()
        };
        decisions
            .lines()
            .filter(|line| line.contains(r#""player":"bcts""#))
            .map(piece)
            .collect::<String>()
    };
    let first = pieces("novice");
    assert_eq!((first.len(), first), (24, pieces("dellacherie")));
}

#[test]
fn extreme_results_are_finite_and_an_sprt_stops_early() {
    let home = Home::new();
    assert_says(&home.ok("tournament bcts random --games 0"), &["no games"]);
    for bots in ["bcts random", "bcts bcts --max-pieces 5"] {
        let result = home.json(&format!("tournament {bots} --games 2 --seed 1"));
        assert!(standing(&result, "bcts")["rating_error"].as_f64().unwrap() > 100.0);
    }
    let result = home.json("tournament bcts random --sprt 0,50 --games 1000 --seed 1");
    assert_eq!(
        (&result["sprt"]["verdict"], &standing(&result, "bcts")["games"]),
        (&"h1".into(), &48.into())
    );
}

#[test]
fn a_remote_entrant_needs_its_token() {
    let home = Home::new();
    let line = "exec \"$0\" tournament remote:ada random --games 3 --seed 1 --listen 127.0.0.1:0 --json 2>log";
    let run = Running::of(home.program("sh").args(["-c", line, env!("CARGO_BIN_EXE_stackbout")]));
    wait_until("the invitation", || {
        read(&home, "log").contains("--token") && read(&home, "log").ends_with('\n')
    });
    let log = read(&home, "log");
    let invitation = log.split_once("bot BOT ").unwrap().1.lines().next().unwrap();
    assert_says(&home.fails(1, &format!("bot bcts {invitation}0")), &["token"]);
    let _ada = home.start(&format!("bot bcts {invitation}"));
    assert_eq!(standing(&serde_json::from_str(&run.succeeds()).unwrap(), "ada")["wins"], 3);
}

#[test]
#[ignore = "needs python3"]
fn a_bad_program_forfeits_each_game_with_its_reason() {
    let home = Home::new();
    let illegal = "say(type='place', turn=m['turn'], cells=[[0, 9], [1, 9], [2, 9], [9, 9]])";
    let faults = [
        ("sys.exit('my last words')", "my last words"),
        ("time.sleep(600)", "flush"),
        ("while True: print('thinking')", "standard error"),
        (illegal, "do not form a piece"),
    ];
    for (number, (body, reason)) in faults.into_iter().enumerate() {
        script(&home, "bad.py", body);
        let result = home.json(&format!(
            "tournament random 'bad=exec:python3 bad.py' --games 2 --turn-time 1 --out {number}"
        ));
        assert_eq!(standing(&result, "bad")["forfeits"], 2, "{body}");
        assert_says(&read(&home, &format!("{number}/results.jsonl")), &[reason]);
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs python3 and ps"]
fn nothing_that_a_program_started_outlives_the_tournament() {
    for signal in ["INT", "KILL"] {
        let home = Home::new();
        let linger = "import os, subprocess; open('pids', 'w').write(f\"{os.getpid()},{subprocess.Popen(['sleep', '60']).pid}\"); time.sleep(60)";
        script(&home, "clingy.py", &format!("{ANSWER}; {linger}"));
        let run = home
            .start("tournament bcts 'exec:python3 clingy.py' --jobs 1 --turn-time 50 --out cup");
        wait_until("the program's child", || !read(&home, "pids").is_empty());
        let any_alive = || {
            let states =
                home.program("ps").args(["-o", "stat=", "-p", &read(&home, "pids")]).output();
            String::from_utf8(states.unwrap().stdout)
                .unwrap()
                .lines()
                .any(|state| !state.starts_with('Z'))
        };
        assert!(any_alive());
        run.signal(signal);
        assert_eq!(run.wait().stderr.contains("To resume"), signal == "INT");
        wait_until("the end of the program and its child", || !any_alive());
    }
}

#[test]
#[ignore = "needs python3"]
fn forfeits_are_in_the_report_and_an_edited_script_is_another_bot() {
    let (home, command) =
        (Home::new(), "tournament 'ada=exec:python3 bot.py' casual --games 1 --out cup");
    script(&home, "bot.py", "1 / 0");
    assert_says(&home.start(command).wait().stderr, &["forfeits game 1", "ada placed no piece"]);
    assert!(read(&home, "cup/results.jsonl").starts_with(r#"{"game":1,"#));
    assert_says(
        &read(&home, "cup/report.html"),
        &["ZeroDivisionError", r#""entrants":["ada","casual"]"#],
    );
    script(&home, "bot.py", ANSWER);
    assert_says(&home.fails(1, command), &["`ada` has changed"]);
}

#[test]
fn standings_warn_of_matches_under_different_rules() {
    let home = Home::new();
    home.ok("tournament random casual --games 2 --height 8 --out low");
    home.ok("tournament random casual --games 2 --out high");
    let warnings = |paths: &str| home.start(&format!("standings {paths}")).wait().stderr;
    assert_says(&warnings("low/games high/games"), &["2 sets of rules"]);
    assert_eq!(warnings("low/games"), "");
}
