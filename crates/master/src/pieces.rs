//! The pieces that a search goes through: those that are shown, and guesses at the next ones.

use stackbout_engine::{Game, Piece, PieceSet, Randomizer, Rules, Stream};

/// Previews beyond so many pieces would only make the beam narrow.
pub(crate) const MOST_SHOWN: usize = 12;

/// The pieces to come, and those from which the one after them is drawn.
#[derive(Clone)]
pub(crate) struct Pieces {
    pub(crate) known: Vec<Piece>,
    pub(crate) bag: PieceSet,
}

impl Pieces {
    /// `queue` is the end of the game's own.
    pub(crate) fn new(rules: &Rules, game: &Game, queue: &[Piece]) -> Self {
        let bag = game.left_in_bag(rules).unwrap_or(rules.pieces);
        let mut pieces = Self { known: queue.to_vec(), bag };
        pieces.truncate(rules, MOST_SHOWN);
        pieces
    }

    /// Puts the last pieces back into their bag.
    pub(crate) fn truncate(&mut self, rules: &Rules, length: usize) {
        for piece in self.known.drain(length.min(self.known.len())..).rev() {
            let others = self.bag.iter().filter(|_| self.bag != rules.pieces);
            if rules.randomizer == Randomizer::Bag {
                self.bag = PieceSet::new(others.chain([piece])).unwrap_or(rules.pieces);
            }
        }
    }

    /// With `count` more. As `number` counts up, each piece of the bag comes first in turn.
    pub(crate) fn with_guess(
        &self,
        rules: &Rules,
        number: usize,
        count: usize,
        stream: &mut Stream,
    ) -> Self {
        let mut pieces = self.clone();
        pieces.draw(rules, number);
        for _ in 1..count {
            pieces.draw(rules, stream.next_u64() as u16 as usize);
        }
        pieces
    }

    /// Draws the bag's piece of this number, counted round and round.
    fn draw(&mut self, rules: &Rules, number: usize) {
        let Some(piece) = self.bag.iter().nth(number % self.bag.iter().count()) else { return };
        self.known.push(piece);
        if rules.randomizer == Randomizer::Bag {
            let others = self.bag.iter().filter(|it| *it != piece);
            self.bag = PieceSet::new(others).unwrap_or(rules.pieces);
        }
    }
}
