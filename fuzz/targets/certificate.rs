#![no_main]

use stackbout_engine::Settings;
use stackbout_fuzz::play_briefly;
use stackbout_prover::{Certificate, Certified, diagram};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

fn feed(bytes: &[u8]) {
    let Ok(certificate) = Certificate::read(&String::from_utf8_lossy(bytes)) else { return };
    if certificate.check().is_ok() {
        diagram(&certificate);
    }
    let Certificate { pieces, width, previews, .. } = &certificate;
    let rules = [
        ("pieces", pieces.clone()),
        ("width", width.to_string()),
        ("previews", previews.to_string()),
    ];
    play_briefly(&mut Certified::new(certificate), Settings::from_iter(rules).rules().unwrap());
}
