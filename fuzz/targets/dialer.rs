#![no_main]

use std::time::{Duration, Instant};

use stackbout_fuzz::steps;
use stackbout_protocol::udp::Dialer;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

fn feed(bytes: &[u8]) {
    let (mut dialer, mut now) = (Dialer::new(1), Instant::now());
    for datagram in steps(bytes) {
        now += Duration::from_millis(datagram.len() as u64);
        dialer.write(datagram);
        let _ = dialer.handle(now, datagram, |_| ());
        while dialer.poll(now).is_some() {}
    }
}
