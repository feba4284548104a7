//! The search on AVX2. A low board fits one register and a usual one two, and each piece and kick
//! table gets its own copy of the search, in which every shift is a constant.

// The instructions need a processor that has them. `generate` checks that, and no grid of this
// module exists outside the functions that it calls.
#![allow(unsafe_code)]

use std::arch::x86_64::*;

use super::MoveList;
use super::grid::{Grid, Words};
use super::rotate::ConstKicks;
use super::search::{Search, search};
use crate::{Board, Piece, Rotation, Rules};

/// Fills the list, unless the processor lacks AVX2 or the stack is too high for these grids.
#[inline]
pub(super) fn generate(moves: &mut MoveList, rules: &Rules, board: &Board, piece: Piece) -> bool {
    let is_supported = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt");
    // SAFETY: the processor has both features.
    is_supported && unsafe { pick_grid(moves, rules, board, piece) }
}

#[target_feature(enable = "avx2,popcnt")]
fn pick_grid(moves: &mut MoveList, rules: &Rules, board: &Board, piece: Piece) -> bool {
    let stack = board.stack_height();
    // A kick spans up to four rows. Below a high stack the piece can also climb by kicks.
    let rows = match rules.every_drop_is_legal(board) {
        true => stack + 4,
        false => stack.max(board.height() + 1) + 8,
    };
    if rows <= Rows16::ROWS {
        pick_search::<Rows16>(moves, rules, board, piece);
    } else if rows <= Rows32::ROWS {
        pick_search::<Rows32>(moves, rules, board, piece);
    }
    rows <= Rows32::ROWS
}

#[inline]
#[target_feature(enable = "avx2,popcnt")]
fn pick_search<G: Grid>(moves: &mut MoveList, rules: &Rules, board: &Board, piece: Piece) {
    match piece {
        Piece::I => search_with::<G, { Piece::I.index() }>(moves, rules, board),
        Piece::O => search_with::<G, { Piece::O.index() }>(moves, rules, board),
        Piece::T => search_with::<G, { Piece::T.index() }>(moves, rules, board),
        Piece::S => search_with::<G, { Piece::S.index() }>(moves, rules, board),
        Piece::Z => search_with::<G, { Piece::Z.index() }>(moves, rules, board),
        Piece::J => search_with::<G, { Piece::J.index() }>(moves, rules, board),
        Piece::L => search_with::<G, { Piece::L.index() }>(moves, rules, board),
    }
}

#[inline(never)]
#[target_feature(enable = "avx2,popcnt")]
fn search_with<G: Grid, const PIECE: usize>(moves: &mut MoveList, rules: &Rules, board: &Board) {
    let piece = const { Piece::ALL[PIECE] };
    search::<G>(moves, rules, board, piece, |search| {
        macro_rules! flood_as {
            ($piece:ident in $rotation:ident) => {
                flood::<G, { Piece::$piece.index() }, { Rotation::$rotation as usize }>(
                    search, rules,
                )
            };
        }
        // Pieces whose boxes move alike share a copy.
        match (rules.rotation, piece) {
            (Rotation::Srs, Piece::I) => flood_as!(I in Srs),
            (Rotation::Srs, _) => flood_as!(T in Srs),
            (Rotation::SrsPlus, Piece::I) => flood_as!(I in SrsPlus),
            (Rotation::SrsPlus, _) => flood_as!(T in SrsPlus),
            (Rotation::Nes, Piece::I) => flood_as!(I in Nes),
            (Rotation::Nes, Piece::S | Piece::Z) => flood_as!(S in Nes),
            (Rotation::Nes, _) => flood_as!(T in Nes),
        }
    });
}

#[inline(never)]
#[target_feature(enable = "avx2,popcnt")]
fn flood<G: Grid, const PIECE: usize, const ROTATION: usize>(
    search: &mut Search<G>,
    rules: &Rules,
) {
    search.flood(ConstKicks::<PIECE, ROTATION>, rules.rotate_180);
}

/// Four of the words.
#[inline(always)]
fn load(words: &Words, quarter: usize) -> __m256i {
    unsafe { _mm256_loadu_si256(words[4 * quarter..][..4].as_ptr().cast()) }
}

#[inline(always)]
fn store(words: &mut Words, quarter: usize, value: __m256i) {
    unsafe { _mm256_storeu_si256(words[4 * quarter..][..4].as_mut_ptr().cast(), value) }
}

/// The 32 bytes that begin `bytes` into `low`, where `high` follows it.
#[inline(always)]
fn window(low: __m256i, high: __m256i, bytes: i8) -> __m256i {
    unsafe {
        let middle = _mm256_permute2x128_si256::<0x21>(low, high);
        macro_rules! offsets {
            ($($offset:literal)+) => {
                match bytes {
                    $($offset => _mm256_alignr_epi8::<$offset>(middle, low),)+
                    $(_ if bytes == 32 - $offset => {
                        _mm256_alignr_epi8::<{ 16 - $offset }>(high, middle)
                    })+
                    _ => low,
                }
            };
        }
        offsets!(2 4 6 8 12)
    }
}

#[derive(Clone, Copy)]
struct Rows16(__m256i);

impl Grid for Rows16 {
    const ROWS: usize = 16;

    #[inline(always)]
    fn of(board: &Board) -> Self {
        let columns = board.padded_columns();
        unsafe {
            let left = _mm256_packus_epi32(load(columns, 0), load(columns, 1));
            let right = _mm256_packus_epi32(load(columns, 2), load(columns, 3));
            // Packing works within each half of a register, which leaves pairs out of order.
            let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
            Self(_mm256_permutevar8x32_epi32(_mm256_packus_epi32(left, right), order))
        }
    }

    #[inline(always)]
    fn columns(count: usize) -> Self {
        unsafe {
            let numbers = _mm256_setr_epi16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
            Self(_mm256_cmpgt_epi16(_mm256_set1_epi16(count as i16), numbers))
        }
    }

    #[inline(always)]
    fn from_words(words: &Words) -> Self {
        Self(load(words, 0))
    }

    #[inline(always)]
    fn store(self, words: &mut Words) {
        store(words, 0, self.0);
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self(unsafe { _mm256_or_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(unsafe { _mm256_and_si256(self.0, other.0) })
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        Self(unsafe { _mm256_andnot_si256(other.0, self.0) })
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        unsafe { _mm256_testz_si256(self.0, self.0) == 1 }
    }

    #[inline(always)]
    fn right(self, by: i8) -> Self {
        let none = Self::empty().0;
        Self(if by > 0 { window(none, self.0, 32 - 2 * by) } else { window(self.0, none, -2 * by) })
    }

    #[inline(always)]
    fn up(self, by: i8) -> Self {
        unsafe {
            let rows = _mm_cvtsi32_si128(by.abs().into());
            Self(if by > 0 {
                _mm256_sll_epi16(self.0, rows)
            } else {
                _mm256_sra_epi16(self.0, rows)
            })
        }
    }
}

/// The left and the right eight columns. Operations that ignore the width of a column are those of
/// [`Rows16`].
#[derive(Clone, Copy)]
struct Rows32(Rows16, Rows16);

impl Grid for Rows32 {
    const ROWS: usize = 32;

    #[inline(always)]
    fn of(board: &Board) -> Self {
        let columns = board.padded_columns();
        Self(low_halves(columns, 0), low_halves(columns, 2))
    }

    #[inline(always)]
    fn columns(count: usize) -> Self {
        Self(Rows16::columns(2 * count), Rows16::columns((2 * count).saturating_sub(16)))
    }

    #[inline(always)]
    fn from_words(words: &Words) -> Self {
        Self(Rows16(load(words, 0)), Rows16(load(words, 1)))
    }

    #[inline(always)]
    fn store(self, words: &mut Words) {
        store(words, 0, self.0.0);
        store(words, 1, self.1.0);
    }

    #[inline(always)]
    fn or(self, other: Self) -> Self {
        Self(self.0.or(other.0), self.1.or(other.1))
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        Self(self.0.and(other.0), self.1.and(other.1))
    }

    #[inline(always)]
    fn without(self, other: Self) -> Self {
        Self(self.0.without(other.0), self.1.without(other.1))
    }

    #[inline(always)]
    fn is_empty(self) -> bool {
        self.0.or(self.1).is_empty()
    }

    #[inline(always)]
    fn right(self, by: i8) -> Self {
        let (left, right, none) = (self.0.0, self.1.0, Rows16::empty().0);
        let (left, right) = match by {
            1.. => (window(none, left, 32 - 4 * by), window(left, right, 32 - 4 * by)),
            _ => (window(left, right, -4 * by), window(right, none, -4 * by)),
        };
        Self(Rows16(left), Rows16(right))
    }

    #[inline(always)]
    fn up(self, by: i8) -> Self {
        Self(up_32(self.0, by), up_32(self.1, by))
    }
}

/// The low 32 bits of eight words.
#[inline(always)]
fn low_halves(words: &Words, quarter: usize) -> Rows16 {
    unsafe {
        let (first, second) = (load(words, quarter), load(words, quarter + 1));
        let woven = _mm256_or_si256(first, _mm256_slli_epi64::<32>(second));
        Rows16(_mm256_permutevar8x32_epi32(woven, _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7)))
    }
}

#[inline(always)]
fn up_32(half: Rows16, by: i8) -> Rows16 {
    unsafe {
        let rows = _mm_cvtsi32_si128(by.abs().into());
        Rows16(if by > 0 { _mm256_sll_epi32(half.0, rows) } else { _mm256_sra_epi32(half.0, rows) })
    }
}
