//! TETR.IO's random numbers: the Park-Miller generator.

use stackbout_engine::Piece;

const MODULUS: u64 = 2_147_483_647;

pub(super) struct Random(u64);

impl Random {
    pub(super) fn new(seed: u64) -> Self {
        Self(match seed % MODULUS {
            0 => MODULUS - 1,
            state => state,
        })
    }

    /// From 0 up to, but not including, 1.
    pub(super) fn fraction(&mut self) -> f64 {
        self.0 = self.0 * 16_807 % MODULUS;
        (self.0 - 1) as f64 / (MODULUS - 1) as f64
    }

    pub(super) fn below(&mut self, bound: usize) -> usize {
        (self.fraction() * bound as f64) as usize
    }

    fn bag(&mut self) -> [Piece; 7] {
        let mut bag = [Piece::Z, Piece::L, Piece::O, Piece::S, Piece::I, Piece::J, Piece::T];
        for last in (1..bag.len()).rev() {
            bag.swap(last, self.below(last + 1));
        }
        bag
    }
}

/// A game's pieces, without end. With `no_szo`, those three go to the back of the first bag until
/// another is in front.
pub(super) fn pieces(seed: u64, no_szo: bool) -> Box<dyn Iterator<Item = Piece>> {
    let mut random = Random::new(seed);
    let mut first = random.bag();
    while no_szo && matches!(first[0], Piece::S | Piece::Z | Piece::O) {
        first.rotate_left(1);
    }
    Box::new(first.into_iter().chain(std::iter::repeat_with(move || random.bag()).flatten()))
}
