#![no_main]

use stackbout_fuzz::{fix_checksums, play_briefly};
use stackbout_learner::Model;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

fn feed(bytes: &[u8]) {
    if let Ok(model) = Model::from_bytes(&fix_checksums(bytes)) {
        play_briefly(&mut model.imitator(), model.usual_rules());
        assert!(Model::from_bytes(&model.to_bytes()).is_ok());
    }
    if let Ok(model) = stackbout_imitate::Model::from_bytes(&fix_checksums(bytes)) {
        play_briefly(&mut model.stronger(400).imitator(), model.rules());
    }
}
