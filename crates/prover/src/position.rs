//! Positions of the game against an adversary, packed, and the same up to their symmetries.

use arrayvec::ArrayVec;
use stackbout_engine::{Board, Piece, PieceSet, Size};

pub(crate) const MAX_PREVIEWS: usize = 3;

/// A board, and the pieces that the adversary has already had to show, the first to come first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct State {
    pub(crate) board: Board,
    pub(crate) known: ArrayVec<Piece, { MAX_PREVIEWS + 1 }>,
}

/// Enough words for the widest and highest board, with its pieces.
pub(crate) type Key = ArrayVec<u64, 11>;

pub(crate) fn mirror(piece: Piece) -> Piece {
    match piece {
        Piece::S => Piece::Z,
        Piece::Z => Piece::S,
        Piece::J => Piece::L,
        Piece::L => Piece::J,
        same => same,
    }
}

pub(crate) fn mirror_set(pieces: PieceSet) -> PieceSet {
    PieceSet::new(pieces.iter().map(mirror)).unwrap_or(pieces)
}

impl State {
    /// Adds the adversary's choice to the known pieces, and takes out the one that is to be placed.
    pub(crate) fn advance(&mut self, chosen: Piece) -> Piece {
        self.known.push(chosen);
        self.known.remove(0)
    }

    pub(crate) fn mirrored(&self) -> Self {
        let columns = self.board.columns().iter().rev().copied();
        let known = self.known.iter().copied().map(mirror).collect();
        Self { board: Board::from_columns(self.board.size(), columns), known }
    }
}

/// Which positions count as one, and how they are stored.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Packing {
    pub(crate) size: Size,
    pub(crate) previews: usize,
    /// The order of the two-wide lanes does not matter. That holds while no piece lies in two.
    pub(crate) lanes: bool,
    /// Nor does left from right. That holds if the set of pieces is its own mirror image.
    pub(crate) mirror: bool,
}

impl Packing {
    pub(crate) fn words(self) -> usize {
        (self.size.width() * self.size.height() + 3 * self.previews).div_ceil(64)
    }

    #[inline(always)]
    pub(crate) fn pack(self, board: &Board, known: &[Piece]) -> Key {
        let mut columns = *board.padded_columns();
        let columns = &mut columns[..self.size.width()];
        let own = self.pack_columns(columns, known.iter().copied());
        if !self.mirror {
            return own;
        }
        columns.reverse();
        own.min(self.pack_columns(columns, known.iter().copied().map(mirror)))
    }

    #[inline(always)]
    fn pack_columns(self, columns: &mut [u64], known: impl Iterator<Item = Piece>) -> Key {
        if self.lanes {
            columns
                .as_chunks_mut::<2>()
                .0
                .sort_unstable_by_key(|[left, right]| u128::from(*left) << 64 | u128::from(*right));
        }
        let cells = columns.iter().map(|column| (*column, self.size.height()));
        let (mut key, mut waiting, mut bits) = (Key::new(), 0u128, 0);
        for (value, width) in cells.chain(known.map(|it| (it.index() as u64, 3))) {
            (waiting, bits) = (waiting | u128::from(value) << bits, bits + width);
            if bits >= 64 {
                key.push(waiting as u64);
                (waiting, bits) = (waiting >> 64, bits - 64);
            }
        }
        key.extend((bits > 0).then_some(waiting as u64));
        key
    }

    pub(crate) fn unpack(self, key: &[u64]) -> State {
        let mut at = 0;
        let mut take = |width: usize| {
            let word = |index: usize| u128::from(key.get(index).copied().unwrap_or(0));
            let value = (word(at / 64) | word(at / 64 + 1) << 64) >> (at % 64);
            at += width;
            value as u64 & ((1 << width) - 1)
        };
        let board = Board::from_columns(
            self.size,
            (0..self.size.width()).map(|_| take(self.size.height())),
        );
        let known =
            (0..self.previews).filter_map(|_| Piece::from_index(take(3) as usize)).collect();
        State { board, known }
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::Stream;

    use super::*;

    #[test]
    fn a_position_of_any_size_unpacks_as_it_was() {
        let mut chance = Stream::new(1, 0);
        for (width, height) in
            (4..=16).flat_map(|width| (1..=40).map(move |height| (width, height)))
        {
            let (size, previews) = (Size::new(width, height).unwrap(), chance.below(4));
            let board = Board::from_columns(size, (0..width).map(|_| chance.next_u64()));
            let known = (0..previews).map(|_| Piece::ALL[chance.below(7)]).collect();
            let (position, packing) =
                (State { board, known }, Packing { size, previews, lanes: false, mirror: false });
            let key = packing.pack(&position.board, &position.known);
            assert_eq!((key.len(), packing.unpack(&key)), (packing.words(), position));
        }
    }
}
