//! One number for each of several candidate placements, and the portable case of a single one.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul};

/// A lane holds either a **mask** of rows, which may use all its bits, or a **count** below 2^15.
pub(super) trait Lanes:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Add<Output = Self>
{
    const LANES: usize;
    /// The rows that a mask holds.
    const ROWS: usize;
    type Reals: Reals;

    fn splat(value: u64) -> Self;
    /// The first [`Self::LANES`] of the counts.
    fn load(counts: &[u16]) -> Self;
    fn any(self) -> bool;
    /// All bits set where the two are equal.
    fn equals(self, other: Self) -> Self;

    /// The bits that `other` lacks.
    fn without(self, other: Self) -> Self;
    /// One row down.
    fn lowered(self) -> Self;
    /// Some rows up, [`Self::ROWS`] at most.
    fn raised(self, rows: Self) -> Self;
    fn wrapping_add(self, other: Self) -> Self;
    /// The row above the highest bit.
    fn height(self) -> Self;
    /// The set bits, counted in a form that allows only `+`, up to 31 times, and [`Self::total`].
    fn tally(self) -> Self;
    fn total(self) -> Self;

    /// How far a count exceeds another, or 0.
    fn beyond(self, other: Self) -> Self;
    fn most(self, other: Self) -> Self;
    fn least(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn reals(self) -> Self::Reals;

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0)
    }

    #[inline(always)]
    fn ones(self) -> Self {
        self.tally().total()
    }

    /// 1 for any count but 0.
    #[inline(always)]
    fn flag(self) -> Self {
        self.least(Self::splat(1))
    }

    #[inline(always)]
    fn wrapping_less_one(self) -> Self {
        self.wrapping_add(Self::splat(u64::MAX))
    }
}

/// Each lane as an `f32`. No path fuses a product with a sum, so all round alike.
pub(super) trait Reals: Copy + Add<Output = Self> + Mul<Output = Self> {
    fn splat(value: f32) -> Self;
    fn sqrt(self) -> Self;
    /// Minus infinity wherever `lost` is above 0.
    fn unless(self, lost: Self) -> Self;
    /// Writes each lane to the start of `out`.
    fn store(self, out: &mut [f32]);
    /// The highest value, and the first lane that has it.
    fn highest(self) -> (f32, usize);
}

impl Lanes for u64 {
    const LANES: usize = 1;
    const ROWS: usize = 63;
    type Reals = f32;

    #[inline(always)]
    fn splat(value: u64) -> Self {
        value
    }
    #[inline(always)]
    fn load(counts: &[u16]) -> Self {
        counts[0].into()
    }
    #[inline(always)]
    fn any(self) -> bool {
        self != 0
    }
    #[inline(always)]
    fn equals(self, other: Self) -> Self {
        u64::from(self == other).wrapping_neg()
    }
    #[inline(always)]
    fn without(self, other: Self) -> Self {
        self & !other
    }
    #[inline(always)]
    fn lowered(self) -> Self {
        self >> 1
    }
    #[inline(always)]
    fn raised(self, rows: Self) -> Self {
        self << rows
    }
    #[inline(always)]
    fn wrapping_add(self, other: Self) -> Self {
        u64::wrapping_add(self, other)
    }
    #[inline(always)]
    fn height(self) -> Self {
        (u64::BITS - self.leading_zeros()).into()
    }
    #[inline(always)]
    fn tally(self) -> Self {
        self.count_ones().into()
    }
    #[inline(always)]
    fn total(self) -> Self {
        self
    }
    #[inline(always)]
    fn beyond(self, other: Self) -> Self {
        self.saturating_sub(other)
    }
    #[inline(always)]
    fn most(self, other: Self) -> Self {
        self.max(other)
    }
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        self.min(other)
    }
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        self * other
    }
    #[inline(always)]
    fn reals(self) -> f32 {
        self as i32 as f32
    }
}

impl Reals for f32 {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        f32::sqrt(self)
    }
    #[inline(always)]
    fn unless(self, lost: Self) -> Self {
        if lost > 0.0 { f32::NEG_INFINITY } else { self }
    }
    #[inline(always)]
    fn store(self, out: &mut [f32]) {
        out[0] = self;
    }
    #[inline(always)]
    fn highest(self) -> (f32, usize) {
        (self, 0)
    }
}
