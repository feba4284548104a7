#![no_main]

use stackbout_bots::{Bot, Weights};
use stackbout_engine::{Preset, View};
use stackbout_protocol::SeatLine;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

/// As a Python bot reads its turn.
fn feed(bytes: &[u8]) {
    let Ok(line) = serde_json::from_slice::<SeatLine>(bytes) else { return };
    for rules in [Preset::Versus, Preset::League].map(Preset::rules) {
        let Ok(game) = line.game(&rules) else { continue };
        for placement in game.placements(&rules).into_iter().take(3) {
            let _ = game.clone().place(&rules, placement);
        }
        View::solo(&rules, &game).map(|view| { Weights::DELLACHERIE }.choose(&view));
    }
}
