#![no_main]

use stackbout_fuzz::import;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| import(bytes));
