#![no_main]

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use stackbout_fuzz::import;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

fn feed(bytes: &[u8]) {
    let mut packer = GzEncoder::new(Vec::new(), Compression::none());
    packer.write_all(bytes).unwrap();
    import(&packer.finish().unwrap());
}
