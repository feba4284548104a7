//! Bots that are other programs.

use crate::harness::{Home, Running, assert_says};

pub(crate) const ANSWER: &str =
    "say(type='place', turn=m['turn'], cells=min(m['moves'], key=lambda c: sum(y for x, y in c)))";

/// A program that joins and then runs `body` for each turn, with the turn as `m`.
pub(crate) fn script(home: &Home, name: &str, body: &str) {
    let head = "import json, sys, time\n\
        def say(**message): print(json.dumps(message), flush=True)\n\
        say(type='join', name='x')\n\
        for m in map(json.loads, sys.stdin):\n  if m['type'] != 'turn': continue\n  ";
    home.write(name, format!("{head}{body}\n"));
}

#[test]
#[ignore = "needs python3"]
fn the_example_bot_plays_over_a_socket_and_as_a_child() {
    let home = Home::new();
    home.copy("examples/bot.py");
    let (server, address) = home.serve("--matches 2 --max-pieces 60 --attack nobody --seed 1");
    let by_socket =
        Running::of(home.program("python3").args(["bot.py", &address, "--name", "ada"]));
    let by_pipe =
        home.ok(&format!("bot 'exec:python3 bot.py' --connect udp://{address} --matches 2"));
    assert_eq!(by_pipe.matches("survived").count(), 4, "{by_pipe}");
    assert_eq!(by_socket.succeeds(), "1. ada, 1. bot\n".repeat(2));
    server.succeeds();
    assert_eq!(home.json("eval 'exec:python3 bot.py' games")["similarity"], 1.0);
}

#[test]
#[ignore = "needs python3"]
fn eval_takes_a_programs_chances_and_gives_it_one_turn_for_each_decision() {
    let home = Home::new();
    script(&home, "low.py", ANSWER);
    home.ok("solo 'exec:python3 low.py' --seed 1 --max-pieces 12 --record games");
    // The recorded drop is second, with a quarter of the weight that is on legal placements.
    let chances = "print(m['turn'], file=open('turns', 'a'))\n  \
        low, *_, high = sorted(m['moves'], key=lambda c: sum(y for x, y in c))\n  \
        weights = [(low, 1), (high, 3), ([[0, 0]], 9)]\n  \
        say(type='chances', turn=m['turn'], placements=[dict(cells=c, chance=w) for c, w in weights])";
    script(&home, "unsure.py", &format!("{chances}\n  {ANSWER}"));
    let report = home.json("eval 'exec:python3 unsure.py' games");
    assert_eq!([&report["similarity"], &report["top_3"], &report["bits"]], [0.0, 1.0, 2.0]);
    assert_eq!(std::fs::read_to_string(home.path("turns")).unwrap().lines().count(), 12);
}

#[test]
#[ignore = "needs python3"]
fn a_failing_program_is_named_with_the_usual_cause() {
    let home = Home::new();
    home.write("config.toml", "stackbout = 1\n[room]\nturn_time = 2");
    for (body, said) in [
        ("1 / 0", &["exit status: 1", "ZeroDivisionError"][..]),
        ("print('thinking', flush=True)", &["\"thinking\"", "standard error"]),
        ("time.sleep(60)", &["no `place` within 2.0 s", "flushed"]),
        (
            "say(type='place', turn=m['turn'], cells=[[0, 9], [1, 9], [0, 8], [1, 8]])",
            &["did not try again", "O at [[0,8],[1,8],[0,9],[1,9]]"],
        ),
        ("sys.stdout.write('x' * 9999999)", &["longer than the limit"]),
        ("while True: sys.stdout.write('{\"type\":\"news\"}\\n' * 999)", &["a flood of"]),
        ("sys.exit('a\\u202eb')", &["\n  a?b"]),
    ] {
        script(&home, "bad.py", body);
        assert_says(&home.fails(1, "solo 'exec:python3 bad.py' --seed 1"), said);
    }
    assert_says(&home.fails(1, "solo exec:./nothing"), &["cannot run `./nothing`"]);
}

#[test]
#[ignore = "needs python3"]
fn a_program_is_thinking_in_its_turn_and_then_gets_the_seed() {
    let home = Home::new();
    let tell_seed = "open('seed', 'w').write(str(json.loads(input())['seed']))";
    script(&home, "bot.py", &format!("assert m['thinking']; {ANSWER}; {tell_seed}"));
    home.ok("solo 'exec:python3 bot.py' --max-pieces 1 --seed 1");
    let told = std::fs::read_to_string(home.path("seed")).unwrap();
    assert_eq!(told, stackbout_engine::match_seed(1, 0).to_string());
}

#[test]
#[ignore = "needs python3"]
fn a_program_that_exits_after_each_result_is_started_again() {
    let home = Home::new();
    script(&home, "once.py", ANSWER);
    let once = std::fs::read_to_string(home.path("once.py")).unwrap();
    home.write(
        "once.py",
        once.replace("  if m['type'] !=", "  if m['type'] == 'result': break\n  if m['type'] !="),
    );
    assert_eq!(home.json("solo 'exec:python3 once.py' --games 5 --jobs 1")["games"], 5);
}

#[test]
#[ignore = "needs python3"]
fn check_passes_a_sound_bot_and_shows_the_step_at_which_others_fail() {
    let home = Home::new();
    home.copy("examples/bot.py");
    assert_eq!(home.json("check 'exec:python3 bot.py'")["steps"].as_array().unwrap().len(), 12);
    for (body, step) in [
        (
            "say(type='place', turn=m['turn'], cells=[[x, 19 - y] for x, y in m['moves'][0]])",
            "answers its first",
        ),
        ("say(type='place', turn=m['pieces'], cells=m['moves'][0])", "repeats the number"),
        (&format!("assert 'weather' not in m; {ANSWER}"), "ignores an unknown key"),
        ("say(type='place', turn=m['turn'], cells=m['moves']['#' in m['board'][-1]])", "takes any"),
        (&format!("assert m['round'] < 11; {ANSWER}"), "plays on against"),
        (&format!("{ANSWER}\ntime.sleep(60)"), "exits when"),
    ] {
        script(&home, "bad.py", body);
        let ended = home.start("check 'exec:python3 bad.py' --turn-time 2").wait();
        assert_eq!(ended.status, Some(1));
        assert_says(&ended.stdout, &[&format!("FAILED  {step}"), "the last line that it was sent"]);
    }
}

#[test]
#[ignore = "needs python3"]
fn the_example_bot_holds_through_all_moves_over_a_socket_and_as_a_child() {
    for preset in ["modern", "league"] {
        let home = Home::new();
        home.copy("examples/bot.py");
        let (server, address) =
            home.serve(&format!("--rules {preset} --matches 1 --max-pieces 30 --seed 1"));
        let by_socket = Running::of(home.program("python3").args(["bot.py", &address]));
        home.ok(&format!("bot 'exec:python3 bot.py' --connect udp://{address}"));
        assert_eq!(by_socket.wait().stderr, "python is in room main\n");
        server.succeeds();
        let decisions = home.ok("export games");
        for name in ["python", "bot"] {
            let player = format!(r#""player":"{name}""#);
            assert!(
                decisions.lines().any(|it| it.contains(&player) && it.contains(r#""hold":true"#))
            );
        }
    }
}
