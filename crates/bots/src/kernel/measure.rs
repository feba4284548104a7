//! Each [`Feature`], written once for lanes of any width.
//!
//! There are no closures here: one that the compiler left out of line would lose its vector
//! instructions.

use stackbout_engine::Size;

use super::lanes::{Lanes, Reals};
use super::top::Top;
use crate::Feature::{self, *};
use crate::FeatureSet;

/// A value for each column, with room for a wall on either side. Column `x` is at `x + 1`.
pub(super) type Across<L> = [L; Size::MAX_WIDTH + 2];

/// Takes the features that are wanted: those of the placement, and those of the board, each in
/// the order of [`Feature::ALL`].
pub(super) trait Sink<R> {
    fn wanted(&self) -> FeatureSet;
    fn put(&mut self, feature: Feature, value: R);
}

/// Hands a count to the sink, and works it out only if it is wanted.
macro_rules! put {
    ($sink:ident, $feature:ident, $count:expr) => {
        if $sink.wanted().has($feature) {
            $sink.put($feature, $count.reals());
        }
    };
}

/// Adds up an expression for each index.
macro_rules! sum {
    ($x:ident in $range:expr => $value:expr) => {{
        let mut sum = L::zero();
        for $x in $range {
            sum = sum + $value;
        }
        sum
    }};
}

/// Pieces that have come to rest, each on its own copy of a board.
pub(super) struct Landed<'a, L> {
    pub(super) width: usize,
    pub(super) top: Top,
    /// With the piece in them. [`Landed::measure`] clears their full rows.
    pub(super) columns: &'a mut Across<L>,
    /// Their heights, before any rows clear.
    pub(super) heights: &'a mut Across<L>,
    /// The piece's [`thick_rows`](super::drops::thick_rows).
    pub(super) thick: [L; 2],
    /// The piece's lowest row, and the row above it.
    pub(super) rows: (L, L),
    /// Filled cells, the piece's included.
    pub(super) cells: u64,
}

const HOLE_ROWS: FeatureSet = FeatureSet::run(HighestHole, QuadReady).with(RowsWithHoles);
pub(super) const HEIGHTS: FeatureSet = FeatureSet::run(HighestHole, StackCliffs)
    .with(Holes)
    .with(RowsWithHoles)
    .with(PatternDiversity);

impl<L: Lanes> Landed<'_, L> {
    /// Returns a count above 0 for each placement that loses.
    #[inline(always)]
    pub(super) fn measure(mut self, sink: &mut impl Sink<L::Reals>) -> L {
        let (wanted, mut full) = (sink.wanted(), self.columns[1]);
        for x in 2..self.width + 1 {
            full = full & self.columns[x];
        }
        let (mut cleared, mut own_cells) = (L::zero(), L::zero());
        if full.any() {
            let [ones, twos] = [(full & self.thick[0]).tally(), (full & self.thick[1]).tally()];
            (cleared, own_cells) = (full.ones(), (full.tally() + ones + twos + twos).total());
            self.clear(full);
            if wanted.meets(HEIGHTS) {
                for x in 1..self.width + 1 {
                    self.heights[x] = self.columns[x].height();
                }
            }
        }
        self.placement(cleared, own_cells, sink);

        let (wall, tall) = (L::splat((1 << self.top.ceiling) - 1), L::splat(u8::MAX.into()));
        (self.columns[0], self.columns[self.width + 1]) = (wall, wall);
        (self.heights[0], self.heights[self.width + 1]) = (tall, tall);
        self.cells(cleared, sink);
        if wanted.meets(HOLE_ROWS.with(PatternDiversity)) {
            self.holes(sink);
        }
        if wanted.meets(FeatureSet::run(TSlot, TSlotRows)) {
            self.t_slots(sink);
        }
        if wanted.meets(FeatureSet::run(WeightedHeight, Misfits)) {
            self.skyline(sink);
        }
        if wanted.meets(FeatureSet::run(OpenWells, StackCliffs)) {
            self.wells(sink);
        }
        self.top.lost(self.rows, cleared)
    }

    #[inline(always)]
    fn clear(&mut self, mut full: L) {
        loop {
            // In a lane with no full row, all rows count as below it.
            let below = full.wrapping_less_one().without(full);
            for x in 1..self.width + 1 {
                let column = self.columns[x];
                self.columns[x] = (column & below) | column.lowered().without(below);
            }
            full = (full & full.wrapping_less_one()).lowered();
            if !full.any() {
                return;
            }
        }
    }

    #[inline(always)]
    fn placement(&self, cleared: L, own_cells: L, sink: &mut impl Sink<L::Reals>) {
        if sink.wanted().has(LandingHeight) {
            let twice = (self.rows.0 + self.rows.1).beyond(L::splat(1));
            sink.put(LandingHeight, twice.reals() * Reals::splat(0.5));
        }
        put!(sink, ErodedCells, cleared.times(own_cells));
        if sink.wanted().meets(FeatureSet::run(RowsCleared, Quad)) {
            put!(sink, RowsCleared, cleared);
            put!(sink, Single, cleared.equals(L::splat(1)) & L::splat(1));
            put!(sink, Double, cleared.equals(L::splat(2)) & L::splat(1));
            put!(sink, Triple, cleared.equals(L::splat(3)) & L::splat(1));
            put!(sink, Quad, cleared.equals(L::splat(4)) & L::splat(1));
        }
        put!(
            sink,
            PerfectClear,
            cleared.times(L::splat(self.width as u64)).equals(L::splat(self.cells)) & L::splat(1)
        );
    }

    #[inline(always)]
    fn cells(&self, cleared: L, sink: &mut impl Sink<L::Reals>) {
        let (columns, end) = (&*self.columns, self.width + 1);
        put!(sink, RowTransitions, {
            let seen = sum!(x in 0..end => (columns[x] ^ columns[x + 1]).tally()).total();
            // An empty row has two. The lanes may hold more rows than count, or fewer.
            let held = self.top.ceiling.min(L::ROWS as u64);
            seen.wrapping_add(L::splat((2 * self.top.counted_rows).wrapping_sub(2 * held)))
        });
        put!(sink, ColumnTransitions, {
            // One at the top of each column, and two for each run of holes.
            let runs =
                sum!(x in 1..end => columns[x].lowered().without(columns[x]).tally()).total();
            runs + runs + L::splat(self.width as u64)
        });
        put!(sink, Holes, {
            let gone = cleared.times(L::splat(self.width as u64));
            (sum!(x in 1..end => self.heights[x]) + gone).beyond(L::splat(self.cells))
        });
        put!(sink, CumulativeWells, self.cumulative_wells());
        put!(sink, HoleDepth, {
            // Adding 1 carries through the cells that stand on the floor, and leaves the others.
            sum!(x in 1..end => (columns[x] & columns[x].wrapping_add(L::splat(1))).tally()).total()
        });
    }

    /// Each well cell sinks row by row until it meets a filled cell, and counts in each row.
    #[inline(always)]
    fn cumulative_wells(&self) -> L {
        let (columns, mut sum) = (&*self.columns, L::zero());
        // Neighbours never have well cells in the same row, so two columns are counted as one.
        let mut pairs = [[L::zero(); 2]; Size::MAX_WIDTH / 2];
        for x in 0..self.width {
            pairs[x / 2][x % 2] = (columns[x] & columns[x + 2]).without(columns[x + 1]);
        }
        loop {
            let (mut tally, mut left) = (L::zero(), L::zero());
            for (pair, [even, odd]) in pairs[..self.width.div_ceil(2)].iter_mut().enumerate() {
                tally = tally + (*even | *odd).tally();
                *even = even.lowered().without(columns[2 * pair + 1]);
                *odd = odd.lowered().without(columns[2 * pair + 2]);
                left = left | *even | *odd;
            }
            sum = sum + tally.total();
            if !left.any() {
                return sum;
            }
        }
    }

    /// The rows below the top of column `x`.
    #[inline(always)]
    fn shade(&self, x: usize) -> L {
        L::splat(1).raised(self.heights[x]).wrapping_less_one()
    }

    #[inline(always)]
    fn holes(&self, sink: &mut impl Sink<L::Reals>) {
        let (columns, heights, end) = (&*self.columns, &*self.heights, self.width + 1);
        let (mut rows, mut whole_columns, mut overhangs) = (L::zero(), L::zero(), L::zero());
        if sink.wanted().meets(HOLE_ROWS) {
            let (mut left, mut own) = (L::splat(u64::MAX), self.shade(1));
            for (x, &column) in (1..).zip(&columns[1..end]) {
                let right = if x < self.width { self.shade(x + 1) } else { L::splat(u64::MAX) };
                let holes = own.without(column);
                rows = rows | holes;
                if sink.wanted().meets(FeatureSet::run(ColumnsWithHoles, Overhangs)) {
                    whole_columns = whole_columns + (holes.equals(L::zero()) & L::splat(1));
                    overhangs = overhangs + holes.without(left & right).tally();
                }
                (left, own) = (own, right);
            }
        }
        put!(sink, RowsWithHoles, rows.ones());
        put!(sink, PatternDiversity, {
            // Steps of -2 to 2 set the bits 1 to 5, and larger ones 0 or 6.
            let mut seen = L::zero();
            for x in 1..self.width {
                let step = (heights[x + 1] + L::splat(3)).beyond(heights[x]).least(L::splat(6));
                seen = seen | L::splat(1).raised(step);
            }
            (seen & L::splat(0b011_1110)).ones()
        });
        put!(sink, HighestHole, rows.height());
        put!(sink, ColumnsWithHoles, L::splat(self.width as u64).beyond(whole_columns));
        put!(sink, Overhangs, overhangs.total());
        if sink.wanted().meets(FeatureSet::run(ReadyRows, QuadReady)) {
            let (mut lack_none, mut lack_one) = (L::splat(u64::MAX), L::splat(u64::MAX));
            for &column in &columns[1..end] {
                (lack_none, lack_one) = (lack_none & column, lack_none | (lack_one & column));
            }
            let ready = lack_one.without(rows).ones().least(L::splat(4));
            put!(sink, ReadyRows, ready);
            put!(sink, QuadReady, ready.beyond(L::splat(3)));
        }
    }

    /// The masks are of the row in which the T's three cells would lie, its stem below them.
    #[inline(always)]
    fn t_slots(&self, sink: &mut impl Sink<L::Reals>) {
        let (columns, mut slots) = (&*self.columns, L::zero());
        let mut shades = [L::zero(), self.shade(1), self.shade(2)];
        for x in 2..self.width {
            shades = [shades[1], shades[2], self.shade(x + 1)];
            let (left, right) = (columns[x - 1], columns[x + 1]);
            let roofed = left.lowered().without(shades[2]) | right.lowered().without(shades[0]);
            let ledges = (left & right).without(shades[1]);
            slots = slots | (ledges.wrapping_add(ledges) & roofed).without(left | right);
        }
        put!(sink, TSlot, L::splat(1).without(slots.equals(L::zero())));
        put!(sink, TSlotRows, {
            // The rows that lack at most no, one, two and three cells.
            let [mut none, mut one, mut two, mut three] = [L::splat(u64::MAX); 4];
            for &column in &columns[1..self.width + 1] {
                (three, two) = (two | (three & column), one | (two & column));
                (one, none) = (none | (one & column), none & column);
            }
            let (upper, lower) = (slots & three, slots.lowered() & one);
            L::splat(1).without(upper.equals(L::zero()))
                + L::splat(1).without(lower.equals(L::zero()))
        });
    }

    #[inline(always)]
    fn skyline(&self, sink: &mut impl Sink<L::Reals>) {
        let (heights, end) = (&*self.heights, self.width + 1);
        let (mut tallest, mut lowest) = (heights[1], heights[1]);
        for &height in &heights[2..end] {
            (tallest, lowest) = (tallest.most(height), lowest.least(height));
        }
        if sink.wanted().has(WeightedHeight) {
            sink.put(WeightedHeight, tallest.reals() * tallest.reals().sqrt());
        }
        put!(sink, CumulativeHeight, sum!(x in 1..end => heights[x]));
        put!(sink, RelativeHeight, tallest.beyond(lowest));
        put!(sink, Roughness, sum!(x in 2..end => step(heights[x - 1], heights[x])));
        let (half, sixth) = (self.top.height / 2, self.top.height.saturating_sub(6));
        put!(sink, UpperHalf, sum!(x in 1..end => heights[x].beyond(L::splat(half))));
        put!(
            sink,
            Crowding,
            sum!(x in 1..end => {
                let reach = heights[x].beyond(L::splat(sixth));
                reach.times(reach)
            })
        );
        put!(sink, LastColumn, heights[self.width]);
        put!(sink, Flats, sum!(x in 2..end => heights[x - 1].equals(heights[x]) & L::splat(1)));
        put!(sink, Misfits, {
            let one = L::splat(1);
            let [mut o, mut s, mut z, mut was_flat, mut was_down] = [L::zero(); 5];
            for x in 2..end {
                let (left, right) = (heights[x - 1], heights[x]);
                let (flat, up) = (left.equals(right), (left + one).equals(right));
                let down = left.equals(right + one);
                (o, s, z) = (o | flat, s | down | (was_flat & up), z | up | (was_down & flat));
                (was_flat, was_down) = (flat, down);
            }
            one.without(o) + one.without(s) + one.without(z)
        });
    }

    #[inline(always)]
    fn well(&self, x: usize) -> L {
        self.heights[x - 1].least(self.heights[x + 1]).beyond(self.heights[x])
    }

    #[inline(always)]
    fn wells(&self, sink: &mut impl Sink<L::Reals>) {
        let end = self.width + 1;
        let [mut deepest, mut twice, mut deep] = [L::zero(); 3];
        for x in 1..end {
            let depth = self.well(x);
            deepest = deepest.most(depth);
            twice = twice + depth.times(depth + L::splat(1));
            deep = deep + depth.beyond(L::splat(2)).flag();
        }
        put!(sink, OpenWells, twice.lowered());
        put!(sink, DeepWells, deep);
        put!(sink, DeepestWell, deepest);
        put!(sink, DeepestWellSum, deepest.times(deepest + L::splat(1)).lowered());
        if sink.wanted().meets(FeatureSet::run(StackRoughness, StackCliffs)) {
            let [mut roughness, mut cliffs, mut right] = [L::zero(); 3];
            for x in (1..end).rev() {
                let filling = deepest & self.well(x).equals(deepest);
                let own = self.heights[x] + filling;
                deepest = deepest ^ filling;
                if x < self.width {
                    let step = step(own, right);
                    (roughness, cliffs) = (roughness + step, cliffs + step.beyond(L::splat(2)));
                }
                right = own;
            }
            put!(sink, StackRoughness, roughness);
            put!(sink, StackCliffs, cliffs);
        }
    }
}

#[inline(always)]
fn step<L: Lanes>(one: L, other: L) -> L {
    one.beyond(other) | other.beyond(one)
}
