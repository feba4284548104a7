#![no_main]

use stackbout_bots::{BotSpec, Budget};
use stackbout_engine::Preset;
use stackbout_fuzz::play_briefly;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

fn feed(bytes: &[u8]) {
    let Ok(mut spec) = String::from_utf8_lossy(bytes).parse::<BotSpec>() else { return };
    assert_eq!(spec.to_string().parse().ok(), Some(spec));
    // A wide search is slow, and no more likely to fail.
    spec.search.breadth = spec.search.breadth.min(3);
    spec.plan = spec.plan.map(|_| Budget::Playouts(1));
    play_briefly(&mut *spec.factory().build(), Preset::Modern.rules());
}
