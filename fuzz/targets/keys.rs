#![no_main]

use stackbout_fuzz::steps;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| stackbout_tui::press(steps(bytes)));
