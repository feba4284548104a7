#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| stackbout_web::fuzzing::read_headers(bytes));
