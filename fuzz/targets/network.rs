#![no_main]

use std::sync::Arc;

use stackbout_bots::{BotFactory, Weights};
use stackbout_engine::Preset;
use stackbout_fuzz::{patched, play_briefly};
use stackbout_master::{Budget, Master, Model};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

fn feed(patches: &[u8]) {
    let file = patched(include_bytes!("../../tests/stored/2/master.bin"), patches);
    if let Ok(model) = Model::from_bytes(&file) {
        let mut master = Master::new(Budget::nodes(100), Arc::new(Weights::BCTS));
        master.model = Some(model.into());
        play_briefly(&mut *master.build(), Preset::League.rules());
    }
}
