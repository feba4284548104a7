//! Piece choosers.

use arrayvec::ArrayVec;

use crate::chance::Purpose;
use crate::{Piece, Rules, Stream, word_enum};

word_enum! {
    /// How the next piece is chosen.
    #[non_exhaustive]
    pub enum Randomizer {
        /// Every piece is as likely as any other, whatever came before.
        Uniform = "uniform",
        /// One of each piece in random order, again and again.
        Bag = "bag",
    }
}

/// One seat's source of pieces. All seats start from the same stream, so all get the same pieces.
#[derive(Clone, Debug)]
pub(crate) struct Chooser {
    randomizer: Randomizer,
    pieces: ArrayVec<Piece, 7>,
    bag: ArrayVec<Piece, 7>,
    stream: Stream,
}

impl Chooser {
    pub(crate) fn new(rules: &Rules, seed: u64) -> Self {
        Self {
            randomizer: rules.randomizer,
            pieces: rules.pieces.iter().collect(),
            bag: ArrayVec::new(),
            stream: Stream::of_match(seed, Purpose::Pieces, 0),
        }
    }

    #[inline]
    pub(crate) fn next(&mut self) -> Piece {
        match self.randomizer {
            Randomizer::Uniform => self.pieces[self.stream.below(self.pieces.len())],
            Randomizer::Bag => {
                if self.bag.is_empty() {
                    self.bag = self.pieces.clone();
                }
                self.bag.remove(self.stream.below(self.bag.len()))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deal(randomizer: Randomizer, pieces: &str, count: usize) -> String {
        let rules = Rules { randomizer, pieces: pieces.parse().unwrap(), ..Rules::default() };
        let mut chooser = Chooser::new(&rules, 1);
        (0..count).map(|_| chooser.next().letter()).collect()
    }

    #[test]
    fn a_seed_gives_the_same_pieces_in_every_release() {
        assert_eq!(deal(Randomizer::Uniform, "IOTSZJL", 21), "JLLZIOZIIOTJSOOZJIJZL");
        assert_eq!(deal(Randomizer::Bag, "IOTSZJL", 21), "JLZTIOSIOTZLJSOZJILST");
    }

    #[test]
    fn each_bag_holds_one_of_each_piece_of_the_set() {
        for bag in deal(Randomizer::Bag, "ZIO", 300).as_bytes().chunks(3) {
            assert!(b"ZIO".iter().all(|piece| bag.contains(piece)));
        }
    }
}
