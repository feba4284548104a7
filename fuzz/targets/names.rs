#![no_main]

use stackbout_client::Address;
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;

libfuzzer_sys::fuzz_target!(|text: &str| feed(text));

/// Names are only looked up: nothing is started, and nothing connects.
fn feed(text: &str) {
    if let Ok(address) = text.parse::<Address>() {
        assert_eq!(address.to_string().parse::<Address>().ok(), Some(address));
    }
    // A path could name a device.
    if !text.contains('/') {
        let _ = NamedBot::find(text, Stderr::Hide);
    }
}
