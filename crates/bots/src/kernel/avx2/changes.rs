//! A shorter way to Dellacherie's six features, for low stacks on boards up to 15 wide.
//!
//! Here lane `x` is column `x`, or a shape whose left side is there. A drop that clears nothing
//! changes only its own columns and their two neighbours, so the board is measured once and each
//! drop adds its changes. The few drops that clear rows are measured whole, one by one.

use std::arch::x86_64::*;

use super::Rows;
use crate::kernel::drops::Outline;
use crate::kernel::lanes::{Lanes, Reals};
use crate::kernel::measure::Sink;
use crate::kernel::{Job, Outcome, Score, Weighing};
use crate::{Feature, FeatureSet};

type Columns = Rows<16>;

impl Columns {
    /// Masks of up to 16 rows.
    #[inline(always)]
    fn narrow(columns: &[u64; 16]) -> Self {
        Self(unsafe {
            let four = columns.as_ptr().cast::<__m256i>();
            let low =
                _mm256_packus_epi32(_mm256_loadu_si256(four), _mm256_loadu_si256(four.add(1)));
            let high = _mm256_packus_epi32(
                _mm256_loadu_si256(four.add(2)),
                _mm256_loadu_si256(four.add(3)),
            );
            // Packing works within each half of a register, which leaves the pairs out of order.
            let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
            _mm256_permutevar8x32_epi32(_mm256_packus_epi32(low, high), order)
        })
    }

    /// Each lane gets the one `BYTES / 2` to its right, or `beyond`.
    #[inline(always)]
    fn right<const BYTES: i32>(self, beyond: Self) -> Self {
        Self(unsafe {
            _mm256_alignr_epi8::<BYTES>(_mm256_permute2x128_si256::<0x21>(self.0, beyond.0), self.0)
        })
    }

    /// Each lane gets the one `8 - BYTES / 2` to its left, or `beyond`.
    #[inline(always)]
    fn left<const BYTES: i32>(self, beyond: Self) -> Self {
        Self(unsafe {
            _mm256_alignr_epi8::<BYTES>(self.0, _mm256_permute2x128_si256::<0x03>(self.0, beyond.0))
        })
    }

    /// Entry `i` has in each lane the one `i - 2` to its right.
    #[inline(always)]
    fn around(self, beyond: Self) -> [Self; 8] {
        [
            self.left::<12>(beyond),
            self.left::<14>(beyond),
            self,
            self.right::<2>(beyond),
            self.right::<4>(beyond),
            self.right::<6>(beyond),
            self.right::<8>(beyond),
            self.right::<10>(beyond),
        ]
    }

    /// The sum over all lanes of each of four tallies.
    #[inline(always)]
    fn sums(tallies: [Self; 4]) -> [u64; 4] {
        let packed = unsafe {
            let mut packed = _mm256_setzero_si256();
            for tally in tallies {
                let sums = _mm256_sad_epu8(tally.0, _mm256_setzero_si256());
                packed = _mm256_or_si256(_mm256_slli_epi64::<16>(packed), sums);
            }
            let half = _mm_add_epi64(
                _mm256_castsi256_si128(packed),
                _mm256_extracti128_si256::<1>(packed),
            );
            _mm_cvtsi128_si64(_mm_add_epi64(half, _mm_unpackhi_epi64(half, half))) as u64
        };
        [packed >> 48, packed >> 32 & 0xffff, packed >> 16 & 0xffff, packed & 0xffff]
    }

    /// The bits that all lanes have.
    #[inline(always)]
    fn common(self) -> u64 {
        let four = unsafe {
            let half = _mm_and_si128(
                _mm256_castsi256_si128(self.0),
                _mm256_extracti128_si256::<1>(self.0),
            );
            _mm_cvtsi128_si64(_mm_and_si128(half, _mm_unpackhi_epi64(half, half))) as u64
        };
        four & four >> 16 & four >> 32 & four >> 48
    }

    /// Two bits for each lane that is not 0.
    #[inline(always)]
    fn lanes_set(self) -> u32 {
        !unsafe { _mm256_movemask_epi8(self.equals(Self::zero()).0) } as u32
    }
}

/// The cumulative wells of all but the first and the last of some neighbouring columns.
#[inline(always)]
fn wells(columns: &[Columns], depth: usize) -> Columns {
    let (count, mut cells) = (columns.len() - 2, [Columns::zero(); 6]);
    for x in 0..count {
        cells[x] = (columns[x] & columns[x + 2]).without(columns[x + 1]);
    }
    // A test after each row would be mispredicted, so the usual depth is not tested.
    let mut sum = Columns::zero();
    for _ in 0..depth {
        sum = sum + sink(&mut cells[..count], columns);
    }
    sum = sum.total();
    loop {
        let mut left = cells[0];
        for &cells in &cells[1..count] {
            left = left | cells;
        }
        if !left.any() {
            return sum;
        }
        sum =
            sum + (sink(&mut cells[..count], columns) + sink(&mut cells[..count], columns)).total();
    }
}

/// Tallies the well cells, and lets each sink by a row.
#[inline(always)]
fn sink(cells: &mut [Columns], columns: &[Columns]) -> Columns {
    let mut tally = Columns::zero();
    // Neighbours never have well cells in the same row.
    for pair in cells.chunks(2) {
        tally = tally + (pair[0] | pair[pair.len() - 1]).tally();
    }
    for (cells, column) in cells.iter_mut().zip(&columns[1..]) {
        *cells = cells.lowered().without(*column);
    }
    tally
}

/// The features of a board, with 16 rows whatever its height.
#[derive(Clone, Copy)]
struct Counts<L> {
    row_transitions: L,
    runs_of_holes: L,
    holes: L,
    wells: L,
}

/// The counts of a board whose spare lanes are walls, and its columns' heights and wells.
#[inline(always)]
fn survey(columns: Columns) -> (Counts<u64>, Columns, Columns) {
    let wall = Columns::splat(u64::MAX);
    let (left, heights) = (columns.left::<14>(wall), columns.height());
    let wells = wells(&[left, columns, columns.right::<2>(wall)], 5);
    let [row_transitions, runs_of_holes, holes, all_wells] = Columns::sums([
        (left ^ columns).tally(),
        columns.lowered().without(columns).tally(),
        heights.beyond(columns.ones()),
        wells,
    ]);
    (Counts { row_transitions, runs_of_holes, holes, wells: all_wells }, heights, wells)
}

#[inline(always)]
fn weigh<L: Lanes>(
    job: &Job,
    rows: (L, L),
    eroded: Option<L>,
    counts: Counts<L>,
    lost: L,
) -> Score<L::Reals> {
    let (mut sum, size) = (Weighing::new(job.weights, FeatureSet::DELLACHERIE), job.board.size());
    let Counts { row_transitions, runs_of_holes, holes, wells } = counts;
    let twice = (rows.0 + rows.1).beyond(L::splat(1));
    sum.put(Feature::LandingHeight, twice.reals() * Reals::splat(0.5));
    if let Some(eroded) = eroded {
        sum.put(Feature::ErodedCells, eroded.reals());
    }
    let row_transitions =
        (row_transitions + L::splat(2 * job.top.counted_rows)).beyond(L::splat(32));
    sum.put(Feature::RowTransitions, row_transitions.reals());
    let column_transitions = runs_of_holes + runs_of_holes + L::splat(size.width() as u64);
    sum.put(Feature::ColumnTransitions, column_transitions.reals());
    sum.put(Feature::Holes, holes.reals());
    sum.put(Feature::CumulativeWells, wells.reals());
    sum.score(lost.reals())
}

/// The board before the piece. Each array is as [`Columns::around`] makes it.
struct Stack {
    columns: [Columns; 8],
    heights: [Columns; 8],
    wells: [Columns; 8],
    /// The rows that are filled all the way to the left wall, and to the right, from each column.
    to_the_left: Columns,
    to_the_right: [Columns; 8],
    counts: Counts<u64>,
}

impl Stack {
    #[inline(always)]
    fn new(columns: Columns) -> Self {
        let ((counts, heights, wells), wall) = (survey(columns), Columns::splat(u64::MAX));
        let (mut left, mut right) = (columns.left::<14>(wall), columns);
        (left, right) = (left & left.left::<14>(wall), right & right.right::<2>(wall));
        (left, right) = (left & left.left::<12>(wall), right & right.right::<4>(wall));
        (left, right) = (left & left.left::<8>(wall), right & right.right::<8>(wall));
        (left, right) = (left & left.left::<0>(wall), right & right.right::<16>(wall));
        Self {
            columns: columns.around(wall),
            heights: heights.around(Columns::zero()),
            wells: wells.around(Columns::zero()),
            to_the_left: left,
            to_the_right: right.around(wall),
            counts,
        }
    }

    /// Scores a shape in every column. Returns the lanes in which it clears rows, which it skips.
    #[inline(always)]
    fn score<const WIDTH: usize>(
        &self,
        job: &Job,
        shape: &Outline,
        outcome: &mut impl Outcome,
    ) -> u32 {
        let mut y = Columns::zero();
        for x in 0..WIDTH {
            y = y.most(self.heights[x + 2].beyond(Columns::load(&shape.underside[x])));
        }
        let [mut holes, mut runs, mut touches_left, mut touches_right] = [Columns::zero(); 4];
        let (mut after, mut full) = (self.columns, self.to_the_left & self.to_the_right[WIDTH + 2]);
        let mut old_wells = self.wells[1] + self.wells[WIDTH + 2];
        for x in 0..WIDTH {
            let gap = (y + Columns::load(&shape.underside[x])).beyond(self.heights[x + 2]);
            (holes, runs) = (holes + gap, runs + gap.flag());
            let cells = Columns::load(&shape.cells[x]).raised(y);
            touches_left = touches_left | (cells & self.columns[x + 1]);
            touches_right = touches_right | (cells & self.columns[x + 3]);
            after[x + 2] = after[x + 2] | cells;
            (full, old_wells) = (full & after[x + 2], old_wells + self.wells[x + 2]);
        }
        // Each row of the piece adds two transitions, and takes two away for each side that touches.
        let span = Columns::load(&shape.span);
        let touches = (touches_left.tally() + touches_right.tally()).total();
        let before = Columns::splat(self.counts.row_transitions);
        let counts = Counts {
            row_transitions: (before + span + span).beyond(touches + touches),
            runs_of_holes: Columns::splat(self.counts.runs_of_holes) + runs,
            holes: Columns::splat(self.counts.holes) + holes,
            wells: (Columns::splat(self.counts.wells) + wells(&after[..WIDTH + 4], 4))
                .beyond(old_wells),
        };
        let skipped = job.top.lost((y, y + span), Columns::zero()) | full;
        outcome.take(shape.first, weigh(job, (y, y + span), None, counts, skipped));
        full.lanes_set()
    }

    /// Scores a drop that clears rows.
    #[inline(always)]
    fn score_clear(&self, job: &Job, index: usize) -> Option<Score> {
        let (drop, walls) = (job.placement(index)?, Columns::load(&job.drops.walls));
        let cells = Columns::load(&job.drops.across[index]).raised(Columns::splat(drop.y() as u64));
        let mut columns = self.columns[2] | cells;
        let full = columns.common();
        let mut left = full;
        while left != 0 {
            let below = Columns::splat(!left & (left - 1));
            columns = (columns & below) | columns.lowered().without(below) | walls;
            left = (left & (left - 1)) >> 1;
        }
        let thick =
            |digit: usize| (full >> drop.y() & u64::from(job.drops.thick[digit][index])).ones();
        let (cleared, rows) = (full.ones(), (drop.y() as u64, drop.top() as u64));
        let lost = job.top.lost(rows, cleared);
        Some(weigh(
            job,
            rows,
            Some(cleared * (cleared + thick(0) + 2 * thick(1))),
            survey(columns).0,
            lost,
        ))
    }
}

#[target_feature(enable = "avx2,popcnt,lzcnt,bmi1,bmi2")]
pub(super) fn run(job: &Job, outcome: &mut impl Outcome) {
    let columns = Columns::narrow(job.board.padded_columns()) | Columns::load(&job.drops.walls);
    let (stack, mut clears) = (Stack::new(columns), 0u128);
    for shape in &job.drops.shapes {
        let lanes = match shape.width {
            1 => stack.score::<1>(job, shape, outcome),
            2 => stack.score::<2>(job, shape, outcome),
            3 => stack.score::<3>(job, shape, outcome),
            _ => stack.score::<4>(job, shape, outcome),
        };
        clears |= u128::from(lanes & 0x5555_5555) << (2 * shape.first);
    }
    while clears != 0 {
        let index = clears.trailing_zeros() as usize / 2;
        if let Some(score) = stack.score_clear(job, index) {
            outcome.take(index, score);
        }
        clears &= clears - 1;
    }
}
