//! A set of cells, with the few operations that the search needs on all of them at once.

use crate::{Board, Size};

/// A grid as stored: its columns from the left, each of [`Grid::ROWS`] bits from the floor.
pub(super) type Words = [u64; Size::MAX_WIDTH];

/// Sixteen columns of bits. The top row stands for all rows above it too.
pub(super) trait Grid: Copy {
    const ROWS: usize;

    /// The filled cells of a board whose stack is lower than [`Grid::ROWS`].
    fn of(board: &Board) -> Self;
    /// Every cell of the first `count` columns.
    fn columns(count: usize) -> Self;
    fn from_words(words: &Words) -> Self;
    /// Writes as many words as the grid has.
    fn store(self, words: &mut Words);
    fn or(self, other: Self) -> Self;
    fn and(self, other: Self) -> Self;
    fn without(self, other: Self) -> Self;
    fn is_empty(self) -> bool;
    /// Moves each cell up to three columns to the right, or if negative to the left.
    fn right(self, by: i8) -> Self;
    /// Moves each cell up, or if negative down. Coming down, the top row is repeated.
    fn up(self, by: i8) -> Self;

    #[inline(always)]
    fn empty() -> Self {
        Self::columns(0)
    }

    fn cell(x: usize, y: usize) -> Self {
        let (mut words, bit) = (Words::default(), x * Self::ROWS + y.min(Self::ROWS - 1));
        words[bit / 64] = 1 << (bit % 64);
        Self::from_words(&words)
    }

    #[inline(always)]
    fn count(self) -> usize {
        let mut words = Words::default();
        self.store(&mut words);
        words.iter().map(|word| word.count_ones() as usize).sum()
    }
}

/// For any processor, and for the highest stacks.
#[derive(Clone, Copy)]
pub(super) struct PortableGrid(Words);

impl PortableGrid {
    fn zip(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|x| combine(self.0[x], other.0[x])))
    }
}

// The search is long, and with these inlined the compiler takes minutes over it.
impl Grid for PortableGrid {
    const ROWS: usize = 64;

    fn of(board: &Board) -> Self {
        Self(*board.padded_columns())
    }

    #[inline(never)]
    fn columns(count: usize) -> Self {
        Self(std::array::from_fn(|x| if x < count { u64::MAX } else { 0 }))
    }

    fn from_words(words: &Words) -> Self {
        Self(*words)
    }

    fn store(self, words: &mut Words) {
        *words = self.0;
    }

    #[inline(never)]
    fn or(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }

    #[inline(never)]
    fn and(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }

    #[inline(never)]
    fn without(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }

    #[inline(never)]
    fn is_empty(self) -> bool {
        self.0.iter().fold(0, |all, column| all | column) == 0
    }

    #[inline(never)]
    fn right(self, by: i8) -> Self {
        let mut padded = [0; Size::MAX_WIDTH + 6];
        padded[3..][..Size::MAX_WIDTH].copy_from_slice(&self.0);
        let moved = &padded[(3 - by) as usize..][..Size::MAX_WIDTH];
        Self(std::array::from_fn(|x| moved[x]))
    }

    #[inline(never)]
    fn up(self, by: i8) -> Self {
        match by {
            0.. => Self(self.0.map(|column| column << by)),
            _ => Self(self.0.map(|column| (column as i64 >> -by) as u64)),
        }
    }
}
