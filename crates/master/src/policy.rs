//! A quick guess at how good a placement is, from the cells around it. It decides which placements
//! are worth the network's time.

use std::sync::LazyLock;

use stackbout_engine::{Piece, Placement, Shape};

use crate::inputs::{groups, height_of, holes_of};
use crate::state::{State, WIDTH};

const SHAPES: usize = 19;

groups! {
    CASES after 0;
    /// By shape, whether it leaves a gap, and the cells of the two columns to its left.
    LEFT: SHAPES * 2 * 128,
    RIGHT: SHAPES * 2 * 128,
    /// By shape, whether it is tucked, and the two cells below each of its columns.
    BELOW: SHAPES * 2 * 256,
    /// By shape, its column and row from the bottom of the well.
    FROM_WELL: SHAPES * 12 * 8,
    COLUMN: SHAPES * WIDTH,
    /// By the piece, the rows that clear, the spin, and the piece that is held afterwards.
    HAND: 7 * 5 * 3 * 8,
    /// By the stack's height, the streak, the rows that clear, and whether it is a spin.
    CLEAR: 6 * 6 * 5 * 2,
    /// By the stack's height, the piece's row, whether it lies over the highest hole, and a gap.
    DIGGING: 6 * 8 * 2 * 2,
}

pub(crate) type Cases = [u16; 8];

/// A weight for each case. Their sum is a placement's log-odds of being the search's choice.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Policy(pub(crate) Vec<f32>);

impl Policy {
    #[inline(always)]
    pub(crate) fn score(&self, cases: &Cases) -> f32 {
        let weight = |at: usize| self.0[usize::from(cases[at])];
        ((weight(0) + weight(1)) + (weight(2) + weight(3)))
            + ((weight(4) + weight(5)) + (weight(6) + weight(7)))
    }
}

/// Masks of a shape's four columns, a byte each, from two rows below its box.
#[derive(Clone, Copy, Default)]
struct Outline {
    piece: usize,
    width: usize,
    /// Its own cells, and all of the columns that it does not reach.
    cells: u32,
    above: u32,
    /// The cell below each column.
    below: u32,
}

static OUTLINES: LazyLock<[Outline; SHAPES]> = LazyLock::new(|| {
    let mut outlines = [Outline::default(); SHAPES];
    for shape in Piece::ALL.into_iter().flat_map(Shape::of) {
        let outline = &mut outlines[shape.index()];
        (outline.piece, outline.width) = (shape.piece().index(), shape.width());
        outline.cells = u32::MAX.unbounded_shl(8 * shape.width() as u32);
        for (x, cells) in shape.columns().iter().enumerate() {
            let cells = u32::from(*cells) << 2;
            outline.cells |= cells << (8 * x);
            outline.above |= (0xff << (cells.ilog2() + 1) & 0xff) << (8 * x);
            outline.below |= 1 << (cells.trailing_zeros() - 1) << (8 * x);
        }
    }
    outlines
});

/// What the placements on one board share.
pub(crate) struct Surroundings {
    outlines: &'static [Outline; SHAPES],
    /// With two columns of wall on the left, more on the right, and two rows of floor.
    walled: [u64; 32],
    /// The rows that are full to the left of each column, and from each column on.
    full_before: [u64; 16],
    full_from: [u64; 16],
    well: usize,
    base: usize,
    /// The column of the highest hole, as a bit.
    hole_column: usize,
    height: usize,
    streak: usize,
}

impl Surroundings {
    #[inline(always)]
    pub(crate) fn of(state: &State) -> Self {
        let (columns, mut walled) = (state.columns(), [u64::MAX; 32]);
        let (mut full_before, mut full_from) = ([u64::MAX; 16], [u64::MAX; 16]);
        let (mut lowest, mut highest_hole, mut all) = (usize::MAX, 0, 0);
        for (x, &column) in columns.iter().enumerate() {
            walled[x + 2] = column << 2 | 3;
            full_before[x + 1] = full_before[x] & column;
            full_from[WIDTH - 1 - x] = full_from[WIDTH - x] & columns[WIDTH - 1 - x];
            lowest = lowest.min(height_of(column) << 4 | x);
            highest_hole = highest_hole.max(height_of(holes_of(column)) << 4 | x);
            all |= column;
        }
        let streak = state.position.streak;
        Self {
            outlines: &OUTLINES,
            walled,
            full_before,
            full_from,
            well: lowest & 15,
            base: lowest >> 4,
            hole_column: usize::from(highest_hole >= 16) << (highest_hole & 15),
            height: (height_of(all).saturating_sub(2) / 3).min(5),
            streak: 3 * usize::from(streak.back_to_back) + usize::from(streak.combo).min(2),
        }
    }

    /// `held` is the piece in the hold afterwards.
    #[inline(always)]
    pub(crate) fn cases(&self, placement: Placement, held: Option<Piece>) -> Cases {
        let (shape, x, y) = (placement.shape().index(), placement.x() & 15, placement.y());
        let Outline { piece, width, cells, above, below } = self.outlines[shape];
        let column = |at: usize| u32::from((self.walled[at & 31] >> y) as u8);
        let under = column(x + 2) | column(x + 3) << 8 | column(x + 4) << 16 | column(x + 5) << 24;

        let mut full = under | cells;
        full &= full >> 16;
        full &= full >> 8;
        let beside = (self.full_before[x] & self.full_from[(x + width) & 15]) >> y;
        let rows = (full >> 2 & beside as u32 & 15).count_ones() as usize;

        let gaps = !under & below;
        let (has_gap, is_tucked) = (usize::from(gaps != 0), usize::from(under & above != 0));
        // A bit for each byte that is not 0.
        let columns_of = |mask: u32| {
            (((mask + 0x7f7f_7f7f) & 0x8080_8080).wrapping_mul(0x0020_4081) >> 28) as usize
        };
        let depths = columns_of(gaps) << 4 | columns_of(!under & gaps >> 1);
        let side = |near, far| (column(near) >> 1 & 15 | (column(far) >> 2 & 7) << 4) as usize;
        let (across, up) =
            ((x + 7).saturating_sub(self.well).min(11), (y + 1).saturating_sub(self.base).min(7));
        let is_over_hole = usize::from(self.hole_column >> x & ((1 << width) - 1) != 0);
        let spin = placement.spin() as usize;
        [
            (LEFT + (shape * 2 + has_gap) * 128 + side(x + 1, x)) as u16,
            (RIGHT + (shape * 2 + has_gap) * 128 + side(x + width + 2, x + width + 3)) as u16,
            (BELOW + (shape * 2 + is_tucked) * 256 + depths) as u16,
            (FROM_WELL + (shape * 12 + across) * 8 + up) as u16,
            (COLUMN + shape * WIDTH + x) as u16,
            (HAND + ((piece * 5 + rows) * 3 + spin) * 8 + held.map_or(7, Piece::index)) as u16,
            (CLEAR + ((self.height * 6 + self.streak) * 5 + rows) * 2 + spin.min(1)) as u16,
            (DIGGING + ((self.height * 8 + up) * 2 + is_over_hole) * 2 + has_gap) as u16,
        ]
    }
}
