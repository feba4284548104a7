#![no_main]

use stackbout_fuzz::{fix_checksums, use_recording};
use stackbout_record::Recording;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

fn feed(bytes: &[u8]) {
    if let Ok(recording) = Recording::from_bytes(&fix_checksums(bytes)) {
        use_recording(&recording);
    }
}
