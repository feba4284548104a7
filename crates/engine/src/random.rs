//! Seeded randomness that means the same in every release.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{RngCore, SeedableRng};

/// One of the independent streams of random numbers that a seed gives.
///
/// Only ChaCha8's own output is taken from a library. Libraries change how they sample ranges and
/// shuffle, so those are done here.
#[derive(Clone, Debug)]
pub struct Stream(ChaCha8Rng);

/// What a match draws numbers for. Each purpose has its own stream for each seat.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Pieces = 1,
    Holes = 2,
    Targets = 3,
    SuddenDeath = 4,
    Bot = 5,
    Dig = 6,
}

impl Stream {
    pub fn new(seed: u64, stream: u64) -> Self {
        let mut key = [0; 32];
        key[..8].copy_from_slice(&seed.to_le_bytes());
        let mut generator = ChaCha8Rng::from_seed(key);
        generator.set_stream(stream);
        Self(generator)
    }

    pub(crate) fn of_match(seed: u64, purpose: Purpose, seat: usize) -> Self {
        Self::new(seed, (purpose as u64) << 56 | seat as u64)
    }

    pub fn next_u64(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// A number from 0 up to but not including `bound`, or 0 if `bound` is 0.
    #[inline]
    pub fn below(&mut self, bound: usize) -> usize {
        // Scaling 64 bits leaves a bias of at most bound / 2^64, so nothing needs rejecting.
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }

    /// A seed that tells nothing of this stream's own, and that JSON readers hold exactly.
    fn child_seed(mut self) -> u64 {
        self.next_u64() >> 11
    }
}

/// The seed of match number `index` in a run, derived one way from the run's seed.
pub fn match_seed(run_seed: u64, index: u64) -> u64 {
    Stream::new(run_seed, index | 1 << 63).child_seed()
}

/// The seed for the bot in a seat, which can be told to it without giving the pieces away.
pub fn bot_seed(match_seed: u64, seat: usize) -> u64 {
    Stream::of_match(match_seed, Purpose::Bot, seat).child_seed()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generator_is_chacha8() {
        // The published keystream for an all-zero key and nonce begins 3e 00 ef 2f 89 5f 40 d6.
        assert_eq!(Stream::new(0, 0).next_u64().swap_bytes(), 0x3e00_ef2f_895f_40d6);
    }

    #[test]
    fn derived_seeds_never_change() {
        assert_eq!(
            (match_seed(1, 0), match_seed(1, 1), bot_seed(1, 0)),
            (6590072075790901, 7407834804503659, 7610373094063881)
        );
    }
}
