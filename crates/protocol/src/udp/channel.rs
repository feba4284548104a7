use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, Instant};

use bytes::{Bytes, BytesMut};

use super::packet::{Body, MAX_SEGMENT, Receipt};

/// Segments that may be unacknowledged at once: as many as a [`Receipt`] has bits.
const WINDOW: u64 = 32;
/// An acknowledgement waits this long for a message to ride on.
const ACK_DELAY: Duration = Duration::from_millis(10);
/// The wait for an acknowledgement before any round trip has been timed.
const FIRST_TIMEOUT: Duration = Duration::from_millis(250);
/// The wait doubles after each loss, but only up to this (or the round trip, if that is longer),
/// so that a turn of ten seconds has room for twenty tries.
const MAX_TIMEOUT: Duration = Duration::from_millis(500);

/// One end of a reliable, ordered stream of bytes.
///
/// Give it bytes with [`Channel::write`] and packets with [`Channel::handle`]; then, and at its
/// [`Channel::deadline`], send whatever [`Channel::poll`] returns.
#[derive(Debug, Default)]
pub struct Channel {
    unsent: BytesMut,
    /// Segments from number `acknowledged` on.
    in_flight: VecDeque<Segment>,
    acknowledged: u64,
    round_trip: Option<RoundTrip>,
    /// Every segment before this one has been handed on.
    expected: u64,
    early: BTreeMap<u64, Bytes>,
    ack_due: Option<Instant>,
}

#[derive(Debug)]
struct Segment {
    bytes: Bytes,
    sent: Instant,
    /// None once it is known to have arrived.
    resend: Option<Instant>,
    tries: u32,
}

/// Smoothed as TCP does (RFC 6298).
#[derive(Clone, Copy, Debug)]
struct RoundTrip {
    mean: Duration,
    deviation: Duration,
}

impl RoundTrip {
    fn with(known: Option<Self>, sample: Duration) -> Self {
        match known {
            None => Self { mean: sample, deviation: sample / 2 },
            Some(Self { mean, deviation }) => Self {
                mean: (mean * 7 + sample) / 8,
                deviation: (deviation * 3 + mean.abs_diff(sample)) / 4,
            },
        }
    }
}

impl Channel {
    pub fn write(&mut self, bytes: &[u8]) {
        self.unsent.extend_from_slice(bytes);
    }

    /// Bytes that were written and are not yet known to have arrived.
    pub fn backlog(&self) -> usize {
        self.unsent.len() + self.in_flight.iter().map(|segment| segment.bytes.len()).sum::<usize>()
    }

    /// Takes in a packet, and gives `deliver` the bytes that are now next in the stream.
    pub fn handle(&mut self, now: Instant, body: Body, mut deliver: impl FnMut(&[u8])) {
        match body {
            Body::Ack(receipt) => self.handle_receipt(now, receipt),
            Body::Data { receipt, seq, bytes } => {
                self.handle_receipt(now, receipt);
                // Anything out of turn means a loss, which the sender should hear of at once.
                let due = if seq == self.expected { now + ACK_DELAY } else { now };
                self.ack_due = Some(self.ack_due.map_or(due, |earlier| earlier.min(due)));
                if (self.expected..self.expected + WINDOW).contains(&seq) {
                    self.early.entry(seq).or_insert(bytes);
                }
                while let Some(bytes) = self.early.remove(&self.expected) {
                    deliver(&bytes);
                    self.expected += 1;
                }
            }
            Body::Challenge | Body::Close => {}
        }
    }

    fn handle_receipt(&mut self, now: Instant, Receipt { next, ahead }: Receipt) {
        for (seq, segment) in (self.acknowledged..).zip(&mut self.in_flight) {
            let arrived = seq < next || (seq - next < WINDOW && ahead >> (seq - next) & 1 == 1);
            // The receipt for a resent segment may answer any of its copies, so it times nothing.
            if arrived && segment.resend.take().is_some() && segment.tries == 1 {
                self.round_trip =
                    Some(RoundTrip::with(self.round_trip, now.duration_since(segment.sent)));
            }
        }
        while self.in_flight.pop_front_if(|segment| segment.resend.is_none()).is_some() {
            self.acknowledged += 1;
        }
    }

    /// Makes everything in flight due again, after a change of address has lost it.
    pub fn resend_all(&mut self, now: Instant) {
        for segment in &mut self.in_flight {
            segment.resend = segment.resend.and(Some(now));
        }
        self.ack_due = Some(now);
    }

    /// The next packet to send.
    pub fn poll(&mut self, now: Instant) -> Option<Body> {
        if !self.unsent.is_empty() && (self.in_flight.len() as u64) < WINDOW {
            let bytes = self.unsent.split_to(self.unsent.len().min(MAX_SEGMENT)).freeze();
            self.in_flight.push_back(Segment { bytes, sent: now, resend: Some(now), tries: 0 });
        }
        let is_due = |due: Option<Instant>| due.is_some_and(|due| due <= now);
        let ahead = self.early.keys().map(|seq| 1 << (seq - self.expected)).sum();
        let receipt = Receipt { next: self.expected, ahead };
        let timeout =
            self.round_trip.map_or(FIRST_TIMEOUT, |it| it.mean + it.deviation * 4 + ACK_DELAY * 3);
        let longest = self.round_trip.map_or(MAX_TIMEOUT, |it| MAX_TIMEOUT.max(it.mean * 3 / 2));

        let mut segments = (self.acknowledged..).zip(&mut self.in_flight);
        let body = match segments.find(|(_, it)| is_due(it.resend)) {
            Some((seq, segment)) => {
                segment.resend = Some(now + (timeout * (1 << segment.tries.min(5))).min(longest));
                segment.tries += 1;
                Body::Data { receipt, seq, bytes: segment.bytes.clone() }
            }
            None => is_due(self.ack_due).then_some(Body::Ack(receipt))?,
        };
        self.ack_due = None;
        Some(body)
    }

    /// When [`Channel::poll`] will next have something, if nothing else happens.
    pub fn deadline(&self) -> Option<Instant> {
        self.in_flight.iter().filter_map(|segment| segment.resend).chain(self.ack_due).min()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use stackbout_engine::Stream;

    use super::*;
    use crate::udp::{MAX_DATAGRAM, Packet};

    #[test]
    fn every_byte_arrives_once_and_in_order_through_loss_doubling_and_delay() {
        for seed in 0..40 {
            let (mut chance, start) = (Stream::new(seed, 0), Instant::now());
            let mut ends = [Channel::default(), Channel::default()];
            let (mut written, mut read) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
            let mut air: Vec<(u64, usize, Vec<u8>)> = Vec::new();
            for millis in (0..30_000).step_by(5) {
                let now = start + Duration::from_millis(millis);
                for (_, to, datagram) in air.extract_if(.., |it| it.0 <= millis) {
                    let body = Packet::decode(&datagram).unwrap().body;
                    ends[to].handle(now, body, |bytes| read[to].extend_from_slice(bytes));
                }
                for from in 0..2 {
                    if millis < 3000 && chance.below(20) == 0 {
                        let message: Vec<u8> =
                            (0..chance.below(5000)).map(|_| chance.below(256) as u8).collect();
                        ends[from].write(&message);
                        written[1 - from].extend(message);
                    }
                    while let Some(body) = ends[from].poll(now) {
                        let datagram = Packet { id: 1, cookie: 2, body }.encode();
                        assert!(datagram.len() <= MAX_DATAGRAM);
                        for _ in 0..[0, 1, 1, 1, 2][chance.below(5)] {
                            air.push((
                                millis + chance.below(200) as u64,
                                1 - from,
                                datagram.clone(),
                            ));
                        }
                    }
                }
            }
            assert!(written[0].len() > 10_000 && read == written, "seed {seed}");
            assert_eq!(ends.map(|end| (end.backlog(), end.deadline())), [(0, None); 2]);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn no_datagrams_make_a_channel_panic_or_hoard(
            datagrams in prop::collection::vec((0u8..6, prop::collection::vec(prop_oneof![6 => Just(0u8), 1 => 0u8..40, 1 => Just(255u8)], 14..44)), 0..60)
        ) {
            let (mut channel, now) = (Channel::default(), Instant::now());
            channel.write(&[7; 50_000]);
            for (kind, rest) in datagrams {
                let datagram = [&[b'S', b'B', kind][..], &rest].concat();
                if let Some(packet) = Packet::decode(&datagram) {
                    prop_assert_eq!(packet.encode(), datagram);
                    channel.handle(now, packet.body, |_| {});
                }
                while channel.poll(now).is_some() {}
                prop_assert!(channel.early.len().max(channel.in_flight.len()) as u64 <= WINDOW);
            }
        }
    }
}
