//! What the overflow rule means for one size of board, worked out once for all drops.

use stackbout_engine::{Overflow, Size};

use super::lanes::Lanes;

#[derive(Clone, Copy)]
pub(super) struct Top {
    pub(super) height: u64,
    /// No cell lies this high, and the walls end here.
    pub(super) ceiling: u64,
    /// How many rows have two transitions when they are empty. Those above the board that block-out
    /// allows have none, so that a low stack measures the same as under the default rule.
    pub(super) counted_rows: u64,
    overflow: Overflow,
}

impl Top {
    #[inline(always)]
    pub(super) fn new(size: Size, overflow: Overflow) -> Self {
        let (height, ceiling) = (size.height() as u64, overflow.ceiling(size) as u64);
        let counted_rows = if overflow == Overflow::BlockOut { height } else { ceiling };
        Self { height, ceiling, counted_rows, overflow }
    }

    /// Above 0 where a piece that lies between these rows loses.
    #[inline(always)]
    pub(super) fn lost<L: Lanes>(&self, rows: (L, L), cleared: L) -> L {
        // A lane beyond the last drop has a piece so tall that it is out by any rule.
        let out = rows.1.beyond(L::splat(self.ceiling));
        match self.overflow {
            Overflow::Lenient | Overflow::BlockOut => out.beyond(cleared),
            Overflow::Partial => out | rows.0.beyond(L::splat(self.height - 1)),
            _ => out,
        }
    }
}
