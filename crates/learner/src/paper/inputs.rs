use super::patterns::SELECTED;
use crate::features::{Level, PAPER as FEATURES};

/// The 39 values that an SVM sees of a placement, in one word.
///
/// Bit `i` says that feature `i` is at least 0.5, bit `19 + i` that it is 1, and bit `38 + i` that
/// pattern `i` is active.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PackedInputs(u64);

const ALL_FEATURES: u64 = (1 << FEATURES) - 1;

impl PackedInputs {
    pub(super) const COUNT: usize = FEATURES + SELECTED;

    pub(super) fn new(levels: [Level; FEATURES], active: [bool; SELECTED]) -> Self {
        let at_least = |least: Level| levels.map(|level| level >= least);
        let bits = at_least(Level::Middle).into_iter().chain(at_least(Level::High)).chain(active);
        Self(bits.rev().fold(0, |word, bit| word << 1 | u64::from(bit)))
    }

    pub(crate) fn from_bits(bits: u64) -> Option<Self> {
        let high_without_middle = bits >> FEATURES & !bits & ALL_FEATURES;
        (high_without_middle == 0 && bits >> (2 * FEATURES + SELECTED) == 0).then_some(Self(bits))
    }

    pub(crate) fn bits(self) -> u64 {
        self.0
    }

    /// The features and then the patterns, as numbers.
    pub(super) fn values(self) -> [f32; Self::COUNT] {
        let bit = |index: usize| f32::from(self.0 >> index & 1 == 1);
        std::array::from_fn(|index| match index < FEATURES {
            true => (bit(index) + bit(FEATURES + index)) / 2.0,
            false => bit(FEATURES + index),
        })
    }

    /// Four times the squared distance between the [values](Self::values): at most 156.
    #[inline(always)]
    pub(super) fn quarters_from(self, other: Self) -> u8 {
        // Half a step is one quarter and a whole step four. A feature's whole step differs in two
        // bits, a pattern's in one.
        let differ = self.0 ^ other.0;
        let whole_features = differ & differ >> FEATURES & ALL_FEATURES;
        let patterns = differ >> (2 * FEATURES);
        (differ.count_ones() + 2 * whole_features.count_ones() + 3 * patterns.count_ones()) as u8
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::Stream;

    use super::*;

    #[test]
    fn packing_keeps_the_values_and_their_distances() {
        let mut stream = Stream::new(1, 0);
        let mut draw = || {
            let levels = [(); FEATURES].map(|()| stream.below(3));
            let active = [(); SELECTED].map(|()| stream.below(2) == 1);
            let inputs = PackedInputs::new(
                levels.map(|it| [Level::Low, Level::Middle, Level::High][it]),
                active,
            );
            let values = [&levels.map(|it| it as f32 / 2.0)[..], &active.map(f32::from)].concat();
            assert_eq!(inputs.values()[..], values);
            assert_eq!(PackedInputs::from_bits(inputs.bits()), Some(inputs));
            (inputs, values)
        };
        for _ in 0..200 {
            let (one, other) = (draw(), draw());
            let squared: f32 = one.1.iter().zip(other.1).map(|(a, b)| (a - b).powi(2)).sum();
            assert_eq!(f32::from(one.0.quarters_from(other.0)), 4.0 * squared);
        }
    }
}
