//! What happens around a program: its children, and the troubles of its host.

use std::time::Duration;

use crate::harness::{Home, Running, assert_says, wait_until};
use crate::programs::{ANSWER, script};

/// How many processes have `mark` in their command.
pub(crate) fn running_with(mark: &str) -> usize {
    let processes = std::fs::read_dir("/proc").unwrap().flatten();
    let commands = processes.filter_map(|it| std::fs::read(it.path().join("cmdline")).ok());
    commands.filter(|command| String::from_utf8_lossy(command).contains(mark)).count()
}

#[test]
#[ignore = "needs python3"]
fn nothing_outlives_the_host_however_that_ends() {
    for signal in ["KILL", "TERM"] {
        let home = Home::new();
        let mark = home.path("left-behind").display().to_string();
        let body = format!(
            "import subprocess; subprocess.Popen(['{mark}', '60'], executable='sleep', start_new_session=True); time.sleep(60)"
        );
        script(&home, "hang.py", &body);
        let host = home
            .start("tournament 'exec:timeout 60 python3 hang.py' bcts --games 1 --turn-time 60");
        wait_until("the child runs", || running_with(&mark) == 1);
        host.signal(signal);
        host.wait();
        let mut tries = 0..2000;
        wait_until("the child has gone", || {
            assert!(tries.next().is_some(), "the child runs on after SIG{signal}");
            running_with(&mark) == 0
        });
    }
}

#[test]
#[ignore = "needs python3"]
fn an_answer_that_came_while_the_host_was_stopped_counts() {
    let home = Home::new();
    let wait = "import os; open('asked', 'w')\n  while not os.path.exists('go'): time.sleep(0.01)";
    script(&home, "bot.py", &format!("{wait}\n  {ANSWER}"));
    let host = home.start(
        "tournament 'exec:python3 bot.py' bcts --games 1 --max-pieces 2 --turn-time 2 --bank 2 --out cup",
    );
    wait_until("the turn has come", || home.path("asked").exists());
    host.signal("STOP");
    home.write("go", "");
    std::thread::sleep(Duration::from_millis(2200));
    host.signal("CONT");
    let ended = host.wait();
    assert!(ended.status == Some(0) && !ended.stderr.contains("forfeits"), "{}", ended.stderr);
}

#[test]
fn too_few_files_for_a_program_stop_the_tournament_and_cost_nobody_a_game() {
    let home = Home::new();
    let binary = env!("CARGO_BIN_EXE_stackbout");
    let bots = format!(" \"tbp:0ms:'{binary}' tbp bcts\"").repeat(6);
    let command =
        format!("'{binary}' tournament {bots} --games 1 --max-pieces 1 --jobs 1 --out cup");
    let run = |limit| Running::of(home.program("sh").args(["-c", &format!("{limit} {command}")]));
    let ended = run("ulimit -n 24;").wait();
    assert_eq!(ended.status, Some(1));
    assert_says(&ended.stderr, &["this machine cannot start", "Too many open files"]);
    run("").succeeds();
    let results = std::fs::read_to_string(home.path("cup/results.jsonl")).unwrap();
    assert!(results.lines().count() == 15 && !results.contains(r#""forfeit":""#), "{results}");
}

#[test]
#[ignore = "needs python3"]
fn an_exit_is_seen_although_a_child_holds_the_output() {
    let home = Home::new();
    script(&home, "bad.py", "import subprocess; subprocess.Popen(['sleep', '60']); sys.exit(3)");
    assert_says(&home.fails(1, "solo 'exec:python3 bad.py'"), &["it ended (exit status: 3)"]);
}
