#![no_main]

use stackbout_fuzz::import;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

/// Any byte becomes one of fumen's digits, so that damage reaches the pages.
fn feed(bytes: &[u8]) {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let digit =
        |byte: &u8| if DIGITS.contains(byte) { *byte } else { DIGITS[usize::from(byte % 64)] };
    let data: Vec<u8> = bytes.iter().map(digit).collect();
    for mark in [b"v110@", b"v115@"] {
        import(&[mark, &data[..]].concat());
    }
}
