#![no_main]

use stackbout_fuzz::on_disk;
use stackbout_lab::{Checkpoint, Study, TortoiseHare};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

fn feed(bytes: &[u8]) {
    // That of the sample under `tests/stored`.
    let study = TortoiseHare {
        seed: 1,
        quick: true,
        values: vec![-1, 1],
        conditions: 1,
        cap: 0,
        papers_features: false,
    };
    let settings = serde_json::to_value(&study).unwrap();
    if let Ok(notebook) = Checkpoint::open(on_disk("notes.jsonl", bytes), &settings, &|_| ()) {
        let _ = study.run(&notebook);
    }
}
