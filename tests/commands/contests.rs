//! Contests: verdicts, folders that grow, entries, absent players, and one game looked at again.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Home, Running, assert_says, standing, wait_until};
use crate::programs::{ANSWER, script};
use crate::tournaments::{read, tables};

fn results(home: &Home, folder: &str) -> Vec<Value> {
    let lines = read(home, &format!("{folder}/results.jsonl"));
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn draws_count_in_an_sprt_and_the_verdict_can_be_the_exit_status() {
    let home = Home::new();
    let drawish = "tournament bcts casual --sprt 30,60 --games 20000 --max-pieces 75 --seed 1";
    assert_says(&home.ok(drawish), &["SPRT H0", "Pairs of games"]);
    home.fails(3, &format!("{drawish} --exit-verdict"));
    home.ok("tournament bcts random --sprt -50,50 --games 200 --exit-verdict");

    let close = "tournament random random --height 4 --sprt -5,5 --seed 1 --no-record";
    home.fails(4, &format!("{close} --games 20 --out cup --exit-verdict"));
    let resumed = home.json(&format!("{close} --games 50 --out cup"));
    assert_eq!(results(&home, "cup").len(), 50);
    assert_eq!(tables(resumed), tables(home.json(&format!("{close} --games 50"))));
}

#[test]
fn a_program_that_does_not_run_gets_no_verdict() {
    let home = Home::new();
    let said = home.fails(1, "tournament new=bcts old=exec:./nothere --sprt 0,30 --out cup");
    assert_says(&said, &["old", "no verdict", "nothere"]);
    assert_eq!(read(&home, "cup/results.jsonl"), "");
    let table = home.ok("tournament new=bcts old=exec:./nothere --games 1");
    assert!(table.trim_end().ends_with(" -"), "{table}");
}

#[test]
fn built_in_bots_are_not_timed() {
    let home = Home::new();
    let command = "tournament champion bcts --games 1 --seed 1 --max-pieces 30";
    let hurried = home.json(&format!("{command} --turn-time 0.001 --bank 0.001"));
    assert_eq!(tables(hurried), tables(home.json(command)));
}

#[test]
fn a_folder_takes_more_games_and_late_entrants_and_plays_only_those() {
    let home = Home::new();
    let flags = "--height 8 --seed 1 --no-record";
    home.ok(&format!("tournament random casual --games 3 {flags} --out cup"));
    let before = read(&home, "cup/results.jsonl");
    let grown = format!("tournament novice random casual --games 4 {flags} --out cup");
    let at_once = home.json(&format!("tournament random casual novice --games 4 {flags}"));
    assert_eq!(tables(home.json(&grown)), tables(at_once));
    let after = read(&home, "cup/results.jsonl");
    assert!(after.starts_with(&before) && after.lines().count() == 12);
    home.ok(&grown);
    assert_eq!(read(&home, "cup/results.jsonl"), after);
    assert_says(&home.fails(1, &grown.replace("novice ", "")), &["`novice` is missing"]);
    assert_says(&home.fails(1, &grown.replace("games 4", "games 3")), &["4 against 3"]);
}

#[test]
fn a_removed_line_is_played_again_and_an_impossible_one_is_refused() {
    let home = Home::new();
    let command = "tournament random casual novice --format swiss --height 8 --games 2 --out cup";
    let whole = tables(home.json(command));
    let stored = read(&home, "cup/results.jsonl");
    let (first, rest) = stored.split_once('\n').unwrap();
    home.write("cup/results.jsonl", rest);
    for _ in 0..2 {
        assert_eq!(tables(home.json(command)), whole);
    }
    for (entrant, said) in [("0", "line 1 is damaged"), ("2", "other entrants")] {
        let forged = first.replace(r#""entrant":1"#, &format!(r#""entrant":{entrant}"#));
        home.write("cup/results.jsonl", format!("{forged}\n{rest}"));
        assert_says(&home.fails(1, command), &[said]);
    }
}

#[test]
fn one_game_is_played_again_and_verify_says_how_it_ended() {
    let home = Home::new();
    let command =
        "tournament random novice casual --format knockout --height 8 --games 2 --out cup";
    home.ok(command);
    let stored = read(&home, "cup/results.jsonl");
    let again = home.json(&format!("{command} --game 3"));
    assert_eq!((&again["same"], &again["players"][0]), (&true.into(), &"random".into()));
    assert_eq!(read(&home, "cup/results.jsonl"), stored);
    assert_says(&home.fails(1, &format!("{command} --game 5")), &["no game 5", "4 are"]);

    let verified =
        |folder| home.json(&format!("verify cup/{folder}/000003.sbr"))["files"][0].take();
    let game = verified(".again")["games"][0].take();
    assert_eq!(game, verified("games")["games"][0]);
    assert_eq!(game["winner"], again["players"][1]);
    let winner = format!("{} wins", game["winner"].as_str().unwrap());
    assert_says(&home.ok("verify cup/.again"), &[&winner, "2. random topped out"]);
}

#[test]
fn one_solo_game_is_played_alone() {
    let home = Home::new();
    home.ok("solo novice --height 8 --games 3 --seed 1 --csv all.csv");
    let sheet = read(&home, "all.csv");
    let row: Vec<_> = sheet.lines().last().unwrap().split(',').collect();
    for flags in ["--seed 1 --game 3".to_owned(), format!("--game-seed {}", row[1])] {
        let alone = home.json(&format!("solo novice --height 8 {flags}"));
        assert_eq!(alone["mean_pieces"], row[2].parse::<f64>().unwrap());
    }
}

#[test]
fn a_bot_is_asked_about_a_recorded_position() {
    let home = Home::new();
    home.ok("tournament fahey bcts --games 1 --max-pieces 30 --seed 1 --out cup");
    let position = "position cup/games/000001.sbr --player bcts";
    let asked = home.json(&format!("{position} --move 20 --bot bcts"));
    assert_eq!((&asked["turn"]["pieces"], &asked["move"]), (&19.into(), &20.into()));
    // The opponent's placement of that round is still hidden.
    assert_eq!(asked["turn"]["opponents"][0]["pieces"], 19);
    assert_eq!(asked["choice"], asked["recorded"]);
    let [best, next] = [0, 1].map(|rank| &asked["candidates"][rank]);
    assert_eq!(best["cells"], asked["choice"]["cells"]);
    assert!(best["score"].as_f64().unwrap() >= next["score"].as_f64().unwrap());
    let plain: Value = serde_json::from_str(&home.ok(&format!("{position} --move 20"))).unwrap();
    assert_eq!(plain, asked["turn"]);
    assert_says(&home.fails(2, &format!("{position} --move 31")), &["--move 30"]);
}

#[test]
fn groups_that_never_met_and_files_of_one_name_are_told_apart() {
    let home = Home::new();
    let weights = fs::read(crate::harness::repository("examples/weights.toml")).unwrap();
    for file in ["a/m.toml", "b/m.toml"] {
        home.write(file, &weights);
    }
    home.ok("tournament a/m.toml b/m.toml --games 1 --max-pieces 9 --out one");
    home.ok("tournament bcts casual --games 1 --max-pieces 9 --out other");
    let ended = home.start("standings one/games other/games --json").wait();
    assert_says(&ended.stderr, &["2 groups that never met"]);
    let table = serde_json::from_str(&ended.stdout).unwrap();
    let groups = ["a/m", "b/m", "bcts"].map(|name| standing(&table, name)["group"].as_u64());
    assert_eq!(groups, [1, 1, 2].map(Some));
}

#[test]
#[cfg(unix)]
fn an_absent_entrant_holds_up_only_its_own_games() {
    let home = Home::new();
    let command = "tournament remote:ada random novice --games 2 --height 8 --jobs 1 \
                   --listen 127.0.0.1:0 --out cup";
    let run = home.start(command);
    wait_until("the others have played", || read(&home, "cup/results.jsonl").lines().count() == 2);
    run.signal("INT");
    let ended = run.wait();
    assert_says(&ended.stdout, &["unfinished", "novice", "no games"]);
    assert_eq!((ended.status, results(&home, "cup").len()), (Some(1), 2));

    let table = home.json(&format!("{command} --join-time 0.1"));
    assert_eq!(standing(&table, "ada")["forfeits"], 4);
    assert_says(&read(&home, "cup/results.jsonl"), &["not connected"]);
}

#[test]
#[ignore = "needs python3"]
fn a_program_has_a_bank_and_its_error_output_is_kept_for_each_game() {
    let home = Home::new();
    script(&home, "slow.py", &format!("time.sleep(0.1); {ANSWER}"));
    home.ok("tournament bcts 'exec:python3 slow.py' --games 1 --bank 0.35 --out slow");
    let slow = &results(&home, "slow")[0]["seats"][1];
    assert_eq!(slow["forfeit"], "it used up its bank of 0.35 s");
    assert!(slow["pieces"].as_u64().unwrap() <= 3);

    let tell = "print(json.dumps(m), file=sys.stderr, flush=True)";
    script(&home, "chatty.py", &format!("{tell}; time.sleep(0.02); {ANSWER}"));
    home.ok("tournament bcts 'exec:python3 chatty.py' --games 2 --max-pieces 5 --jobs 1 --out cup");
    assert_says(&read(&home, "cup/errors/000002-0.log"), &[r#""match": 2"#]);
    let third = read(&home, "cup/errors/000001-1.log").lines().nth(2).unwrap().to_owned();
    let shown = home.json("position cup/games/000001.sbr --player chatty --move 3");
    assert_eq!(shown["turn"], serde_json::from_str::<Value>(&third).unwrap());
}

#[test]
#[ignore = "needs python3"]
fn a_changed_module_or_data_file_is_noticed() {
    let home = Home::new();
    let command =
        "tournament bcts 'ml=exec:python3 ml.py w.npy' --games 1 --max-pieces 3 --out cup";
    script(&home, "ml.py", &format!("import net; {ANSWER}"));
    for file in ["net.py", "w.npy"] {
        home.write(file, "1");
    }
    home.ok(command);
    for file in ["net.py", "w.npy"] {
        home.write(file, "2");
        assert_says(&home.fails(1, command), &["`ml` has changed", file]);
        home.ok(&format!("{command} --accept-changes"));
    }
    assert_says(&home.start(command).wait().stderr, &["known only for ml.py, net.py, w.npy"]);
}

#[test]
#[ignore = "needs python3"]
fn entries_are_checked_and_a_mended_one_enters_late() {
    let home = Home::new();
    let example = fs::read_to_string(crate::harness::repository("examples/bot.py")).unwrap();
    home.write("my entries/bob/bot.py", &example);
    home.write("my entries/cy/src/main.py", &example);
    home.write("my entries/cy/entry.toml", "\u{feff}Bot = 'exec:python3 src/main.py'\r\n");
    home.write("my entries/ada/bot.py", "1 / 0");
    home.write("my entries/cheat/entry.toml", "bot = 'champion'");
    home.write("my entries/dee.zip", "");
    home.write("my entries/.DS_Store", "");
    let command = "tournament --entries 'my entries' --games 1 --max-pieces 5 --out cup";
    let first = home.json(command);
    let left_out = first["left_out"].as_array().unwrap();
    assert_eq!(
        json!(Vec::from_iter(left_out.iter().map(|it| &it["name"]))),
        json!(["ada", "cheat", "dee.zip"])
    );
    assert_says(left_out[0]["reason"].as_str().unwrap(), &["ZeroDivisionError"]);
    assert_eq!(standing(&first, "cy")["draws"], 1);

    home.write("my entries/ada/bot.py", &example);
    assert_says(&home.start(command).wait().stderr, &["ada enters late", "left out cheat"]);
    assert_eq!(results(&home, "cup").len(), 3);
    home.write("my entries/bob/bot.py", example + "# better\n");
    assert_says(&home.fails(1, command), &["`bob` has changed, in bot.py"]);
}

#[test]
#[cfg(unix)]
#[ignore = "needs python3"]
fn the_hosts_troubles_are_not_stored_as_forfeits() {
    let home = Home::new();
    script(&home, "bot.py", ANSWER);
    let bots = "'exec:python3 bot.py' ".repeat(6);
    let command = format!("tournament {bots} --format gauntlet --games 1 --max-pieces 3 --out cup");
    let line = format!("ulimit -n 32; exec \"$0\" {command}");
    let mut short_of_files = home.program("sh");
    short_of_files.args(["-c", &line, env!("CARGO_BIN_EXE_stackbout")]);
    let ended = Running::of(&mut short_of_files).wait();
    assert_says(&ended.stderr, &["nobody forfeits", "To resume"]);
    assert_eq!(ended.status, Some(1));

    home.ok(&command);
    assert_eq!(results(&home, "cup").len(), 5);
    assert!(!read(&home, "cup/results.jsonl").contains("forfeit"));
}
