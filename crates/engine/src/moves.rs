//! The move generator: where shifts, rotations and soft drops can bring a piece.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod grid;
mod rotate;
mod search;

use self::grid::{PortableGrid, Words};
use self::rotate::TableKicks;
use crate::{Board, Piece, Placement, Position, Rules, Shape, Spin};

/// A `for` loop, written out. Its variable can be a constant.
macro_rules! each {
    (const $name:ident in [$($value:expr),+] $body:block) => {
        $({ const $name: usize = $value; $body })+
    };
    ($name:ident in [$($value:expr),+] $body:block) => { $({ let $name = $value; $body })+ };
}
use each;

/// The legal placements of one piece on one board, losing ones included. Each set of cells is
/// there once, with the best spin that it can have.
///
/// A search keeps one list for each ply, and fills it again and again. Nothing is allocated.
///
/// ```
/// # use stackbout_engine::{Board, MoveList, Piece, Rules};
/// let rules = Rules::default();
/// let mut moves = MoveList::default();
/// moves.generate(&rules, &Board::empty(rules.size), Piece::T);
/// assert_eq!(moves.len(), 34);
/// assert!(moves.iter().all(|placement| placement.y() == 0));
/// ```
#[derive(Clone, Debug)]
pub struct MoveList {
    /// For each of the piece's shapes, the corners of its box at which it comes to rest.
    legal: [Words; 4],
    /// Those of them with any spin, and with a full one. Stale unless `has_spins`.
    spins: [[Words; 4]; 2],
    has_spins: bool,
    /// Each column takes 2 to the power of this many bits of the words.
    column_bits: u32,
    piece: Piece,
    len: usize,
}

impl Default for MoveList {
    fn default() -> Self {
        let none = [Words::default(); 4];
        let (legal, spins) = (none, [none; 2]);
        Self { legal, spins, has_spins: false, column_bits: 4, piece: Piece::O, len: 0 }
    }
}

impl MoveList {
    /// Replaces the list with the placements of this piece.
    #[inline]
    pub fn generate(&mut self, rules: &Rules, board: &Board, piece: Piece) {
        #[cfg(target_arch = "x86_64")]
        if avx2::generate(self, rules, board, piece) {
            return;
        }
        self.generate_portably(rules, board, piece);
    }

    #[inline(never)]
    fn generate_portably(&mut self, rules: &Rules, board: &Board, piece: Piece) {
        search::search::<PortableGrid>(self, rules, board, piece, |search| {
            search.flood(TableKicks(piece, rules.rotation), rules.rotate_180);
        });
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The placements in their sort order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Placement> {
        let words = 1 << (self.column_bits - 2);
        Shape::of(self.piece).enumerate().flat_map(move |(index, shape)| {
            (0..words).flat_map(move |word| {
                ones(self.legal[index][word]).map(move |bit| self.at(index, shape, 64 * word + bit))
            })
        })
    }

    /// The legal placement with the same cells as this one.
    pub fn find(&self, placement: Placement) -> Option<Placement> {
        let index = Shape::of(self.piece).position(|shape| shape == placement.shape())?;
        let bit = placement.x() << self.column_bits | placement.y();
        let is_legal = placement.y() >> self.column_bits == 0 && is_set(&self.legal[index], bit);
        is_legal.then(|| self.at(index, placement.shape(), bit))
    }

    #[inline]
    fn at(&self, index: usize, shape: Shape, bit: usize) -> Placement {
        let (x, y) = (bit >> self.column_bits, bit & ((1 << self.column_bits) - 1));
        let spin = if !self.has_spins || !is_set(&self.spins[0][index], bit) {
            Spin::None
        } else if is_set(&self.spins[1][index], bit) {
            Spin::Full
        } else {
            Spin::Mini
        };
        Placement::at(shape, x, y).with_spin(spin)
    }
}

#[inline]
fn is_set(words: &Words, bit: usize) -> bool {
    words.get(bit / 64).is_some_and(|word| word >> (bit % 64) & 1 == 1)
}

/// The numbers of the bits that are set, from the lowest.
#[inline]
fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

impl Rules {
    fn moves(&self, board: &Board, piece: Piece) -> MoveList {
        let mut moves = MoveList::default();
        moves.generate(self, board, piece);
        moves
    }

    /// Every legal placement of the piece, losing ones included, in their sort order. Each has the
    /// best spin that it can have. A [`MoveList`] gives the same without allocating.
    pub fn placements(&self, board: &Board, piece: Piece) -> Vec<Placement> {
        let moves = self.moves(board, piece);
        let mut placements = Vec::with_capacity(moves.len());
        placements.extend(moves.iter());
        placements
    }

    /// Whether the piece can be brought to rest there, with at least its spin.
    #[inline]
    pub fn reaches(&self, board: &Board, placement: Placement) -> bool {
        let is_plain_drop = board.is_drop(placement) && placement.spin() == Spin::None;
        (is_plain_drop && self.every_drop_is_legal(board)) || self.finds(board, placement)
    }

    fn finds(&self, board: &Board, placement: Placement) -> bool {
        let legal = self.moves(board, placement.piece()).find(placement);
        legal.is_some_and(|legal| legal.spin() >= placement.spin())
    }

    /// The T-spins that clear rows.
    pub fn clearing_spins(&self, board: &Board) -> Vec<Placement> {
        self.clearing_spins_of(board, Piece::T)
    }

    /// The spins of any piece that clear rows.
    pub fn clearing_spins_of(&self, board: &Board, piece: Piece) -> Vec<Placement> {
        if !self.can_spin(piece) {
            return Vec::new();
        }
        let moves = self.moves(board, piece);
        if !moves.has_spins {
            return Vec::new();
        }
        let spins = moves.iter().filter(|placement| placement.spin() != Spin::None);
        spins.filter(|placement| board.with(*placement).full_rows() != 0).collect()
    }

    /// How many ways there are to place these pieces in turn, without hold. The last piece's
    /// placements are counted and not played. Move generators are compared by this count.
    pub fn perft(&self, position: &Position, queue: &[Piece]) -> u64 {
        self.count_leaves(position, queue, &mut vec![MoveList::default(); queue.len()])
    }

    fn count_leaves(&self, position: &Position, queue: &[Piece], lists: &mut [MoveList]) -> u64 {
        let ([piece, later @ ..], [moves, deeper @ ..]) = (queue, lists) else { return 1 };
        moves.generate(self, &position.board, *piece);
        if later.is_empty() {
            return moves.len() as u64;
        }
        let count_after = |placement: Placement| {
            let mut after = *position;
            after.play(self, *piece, placement);
            if placement.top() > after.board.height() && after.board.overflows() {
                return 0;
            }
            match (later, &mut *deeper) {
                ([last], [leaves]) => {
                    leaves.generate(self, &after.board, *last);
                    leaves.len() as u64
                }
                (_, deeper) => self.count_leaves(&after, later, deeper),
            }
        };
        moves.iter().map(count_after).sum()
    }
}

#[cfg(test)]
mod tests;
