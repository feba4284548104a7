#![no_main]

use stackbout_bots::Weights;
use stackbout_program::{fuzzing, serve_tbp};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

fn feed(bytes: &[u8]) {
    fuzzing::listen(bytes);
    let _ = serve_tbp(&mut { Weights::DELLACHERIE }, "ours", bytes, std::io::sink());
}
