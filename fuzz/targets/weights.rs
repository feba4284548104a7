#![no_main]

use stackbout_bots::{BotSpec, Budget};
use stackbout_engine::Preset;
use stackbout_fuzz::play_briefly;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

fn feed(bytes: &[u8]) {
    let Ok(mut recipe) = String::from_utf8_lossy(bytes).parse::<BotSpec>() else { return };
    assert_eq!(recipe.to_string().parse().ok(), Some(recipe));
    // A wide search is slow, and no more likely to fail.
    recipe.search.breadth = recipe.search.breadth.min(3);
    recipe.plan = recipe.plan.map(|_| Budget::Playouts(1));
    play_briefly(&mut *recipe.factory().build(), Preset::Modern.rules());
}
