#![no_main]

use stackbout_arena::ResultsLog;
use stackbout_fuzz::on_disk;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

fn feed(bytes: &[u8]) {
    let (plan, results) = bytes.split_at(bytes.iter().position(|it| *it == b'\n').unwrap_or(0));
    on_disk("results.jsonl", results);
    let folder = on_disk("tournament.json", plan).with_file_name("");
    let Ok(Some(plan)) = ResultsLog::plan_in(&folder) else { return };
    if let Ok(results) = ResultsLog::open(&folder, plan).and_then(|ledger| ledger.results()) {
        assert!(results.standings.iter().all(|line| line.rating.is_finite()));
    }
}
