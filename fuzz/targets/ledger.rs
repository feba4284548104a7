#![no_main]

use stackbout_arena::{ResultsLog, Scoreboard};
use stackbout_fuzz::on_disk;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

fn feed(bytes: &[u8]) {
    let (plan, results) = bytes.split_at(bytes.iter().position(|it| *it == b'\n').unwrap_or(0));
    on_disk("results.jsonl", results);
    let folder = on_disk("tournament.json", plan).with_file_name("");
    let Ok(Some(plan)) = ResultsLog::manifest_in(&folder) else { return };
    let mut board = Scoreboard::default();
    for number in 0..plan.entrants.len() {
        board.entrant(&number.to_string());
    }
    let Ok(log) = ResultsLog::open(&folder, plan) else { return };
    for result in log.results().unwrap() {
        board.add(&result.unwrap().seats);
    }
    assert!(board.results(None, None).standings.iter().all(|line| line.rating.is_finite()));
    let tables = serde_json::json!({"standings": []});
    let _ = stackbout_report::write_tournament(
        &folder,
        tables,
        &folder,
        &Default::default(),
        |_, _| (),
    );
}
