//! The random numbers of KBlocks 24.02 and later: MT19937, seeded through C++'s `std::seed_seq`.

use rand_mt::Mt;

const WORDS: usize = 624;

pub(super) struct Random(Mt);

impl Random {
    pub(super) fn new(seed: u8) -> Self {
        // `Mt` takes a state only as the outputs that it stands for.
        Self(Mt::from(seed_sequence(seed.into()).map(temper)))
    }

    pub(super) fn below(&mut self, bound: u16) -> u8 {
        ((u64::from(self.0.next_u32()) * u64::from(bound)) >> 32) as u8
    }
}

/// `std::seed_seq::generate` for one seed word, as the C++ standard defines it.
fn seed_sequence(seed: u32) -> [u32; WORDS] {
    const P: usize = (WORDS - 11) / 2;
    const Q: usize = P + 11;
    let mix = |word: u32| word ^ word >> 27;
    let around = |k: usize| ((k + P) % WORDS, (k + Q) % WORDS, (k + WORDS - 1) % WORDS);
    let mut words = [0x8b8b_8b8b_u32; WORDS];
    for k in 0..WORDS {
        let (p, q, before) = around(k);
        let first = mix(words[k] ^ words[p] ^ words[before]).wrapping_mul(1_664_525);
        let second = first.wrapping_add(match k {
            0 => 1,
            1 => seed.wrapping_add(1),
            _ => k as u32,
        });
        words[p] = words[p].wrapping_add(first);
        words[q] = words[q].wrapping_add(second);
        words[k] = second;
    }
    for k in 0..WORDS {
        let (p, q, before) = around(k);
        let sum = words[k].wrapping_add(words[p]).wrapping_add(words[before]);
        let first = mix(sum).wrapping_mul(1_566_083_941);
        let second = first.wrapping_sub(k as u32);
        words[p] ^= first;
        words[q] ^= second;
        words[k] = second;
    }
    words
}

/// The output that MT19937 makes of a word of its state.
fn temper(mut word: u32) -> u32 {
    word ^= word >> 11;
    word ^= word << 7 & 0x9d2c_5680;
    word ^= word << 15 & 0xefc6_0000;
    word ^ word >> 18
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_draws_what_kblocks_draws() {
        for (seed, outputs, pieces, holes) in [
            (0, [1529278401, 1377812627], [8, 0, 14, 2, 6, 14, 4, 11], [3, 3, 0]),
            (42, [2614276261, 2440701700], [15, 20, 17, 17, 17, 1, 21, 3], [6, 5, 7]),
        ] {
            let mut random = Random::new(seed);
            assert_eq!(outputs.map(|_| random.0.next_u32()), outputs);
            assert_eq!(super::super::playfield::piece_values(seed)[..8], pieces);
            let mut random = Random::new(seed);
            assert_eq!(holes.map(|_| random.below(10)), holes);
        }
    }
}
