//! Measuring a board.

use std::ops::{Index, IndexMut};
use std::sync::LazyLock;

use stackbout_engine::{Board, Piece, Shape, Size};

use crate::inputs::Measure::{self, *};

pub(crate) const SHAPES: usize = 19;

/// A well is the main one from this depth.
const WELL: i32 = 2;

/// A board's measures, and what the inputs of a placement need to know of it.
#[derive(Clone)]
pub(crate) struct Measures {
    pub(crate) values: [i32; Measure::END],
    pub(crate) heights: [i32; Size::MAX_WIDTH],
    pub(crate) width: usize,
    /// The lowest column; of several, the rightmost.
    pub(crate) well: usize,
    /// The column of the highest hole.
    pub(crate) top_hole: Option<usize>,
    /// The columns that are not a deep main well.
    usable: u32,
    /// For each shape, the columns at which it drops without a hole; and for each piece, how many
    /// such drops it has.
    fitting: [u32; SHAPES],
    fits: [i32; 7],
}

impl Index<Measure> for Measures {
    type Output = i32;

    #[inline]
    fn index(&self, measure: Measure) -> &i32 {
        &self.values[measure as usize]
    }
}

impl IndexMut<Measure> for Measures {
    #[inline]
    fn index_mut(&mut self, measure: Measure) -> &mut i32 {
        &mut self.values[measure as usize]
    }
}

/// A shape's outline from below and from above.
struct Profile {
    piece: Piece,
    width: usize,
    bottom: [i32; 4],
    top: [i32; 4],
    /// The steps of its underside, from 0 for two down to 4 for two up; 5 beyond its width.
    steps: [usize; 3],
    /// By how much its top is bumpier than its underside.
    added_bumpiness: i32,
}

/// By [`Shape::index`].
static PROFILES: LazyLock<Vec<Profile>> = LazyLock::new(|| {
    let profile = |shape: Shape| {
        let (width, column) = (shape.width(), |x: usize| shape.columns().get(x).unwrap_or(&1));
        let bottom: [i32; 4] = std::array::from_fn(|x| column(x).trailing_zeros() as i32);
        let top: [i32; 4] = std::array::from_fn(|x| column(x).ilog2() as i32 + 1);
        let step = |x: usize| if x + 1 < width { bottom[x + 1] - bottom[x] + 2 } else { 5 };
        let bumpiness = |ys: [i32; 4]| (1..width).map(|x| (ys[x] - ys[x - 1]).abs()).sum::<i32>();
        let added_bumpiness = bumpiness(top) - bumpiness(bottom);
        let steps = std::array::from_fn(|x| step(x) as usize);
        Profile { piece: shape.piece(), width, bottom, top, steps, added_bumpiness }
    };
    (0..).map_while(Shape::from_index).map(profile).collect()
});

#[inline(always)]
fn height_of(column: u64) -> i32 {
    (u64::BITS - column.leading_zeros()) as i32
}

#[inline(always)]
fn below(height: i32) -> u64 {
    !u64::MAX.unbounded_shl(height as u32)
}

#[inline(always)]
fn count(cells: u64) -> i32 {
    cells.count_ones() as i32
}

impl Measures {
    #[inline(always)]
    pub(crate) fn of(board: &Board) -> Self {
        let mut measures = Self {
            values: [0; Measure::END],
            heights: [0; Size::MAX_WIDTH],
            width: board.width(),
            well: 0,
            top_hole: None,
            fitting: [0; SHAPES],
            fits: [0; 7],
            usable: 0,
        };
        for (x, column) in board.columns().iter().enumerate() {
            measures.heights[x] = height_of(*column);
            if measures.heights[x] <= measures.heights[measures.well] {
                measures.well = x;
            }
        }
        measures.measure_heights(board.height() as i32);
        measures.measure_wells(board.columns());
        measures.measure_surface();
        let slot = measures.measure_slots(board.columns());
        measures.measure_holes(board.columns(), slot);
        measures
    }

    /// A wall is higher than any column.
    #[inline(always)]
    fn height_at(&self, x: usize) -> i32 {
        if x < self.width { self.heights[x % Size::MAX_WIDTH] } else { 99 }
    }

    #[inline(always)]
    fn measure_heights(&mut self, board_height: i32) {
        let (heights, width) = (self.heights, self.width);
        let middle = &heights[width / 2 - 2..][..4];
        let outer = heights[0] + heights[1] + heights[width - 2] + heights[width - 1];
        self[Height] = heights.into_iter().fold(0, i32::max);
        self[MiddleHeight] = middle.iter().copied().fold(0, i32::max);
        self[Danger] = (self[Height] - board_height / 2).max(0).pow(2) / 4;
        self[HeightRange] = self[Height] - heights[self.well];
        self[LeftHeight] = heights[0];
        self[RightHeight] = heights[width - 1];
        self[Mound] = (middle.iter().sum::<i32>() - outer) / 2;
        let odd: i32 = heights.iter().map(|height| height & 1).sum();
        self[Parity] = (2 * odd - width as i32).abs() / 2;
    }

    #[inline(always)]
    fn measure_wells(&mut self, columns: &[u64]) {
        let (well, floor) = (self.well, self.heights[self.well]);
        let mut ready = u64::MAX;
        for (x, column) in columns.iter().enumerate() {
            let sides = self.height_at(x.wrapping_sub(1)).min(self.height_at(x + 1));
            let depth = (sides - self.heights[x]).clamp(0, 8);
            if x == well {
                self[WellDepth] = depth;
                continue;
            }
            ready &= column;
            self[OtherWells] += depth * (depth + 1) / 2;
            self[DeepWells] += i32::from(depth >= 3);
            self[TwoDeepWells] += i32::from(depth == 2);
            self[QuadMissing] += 4 - count(column.unbounded_shr(floor as u32) & 15);
        }
        let ready = ready.unbounded_shr(floor as u32).trailing_ones() as i32;
        self[ReadyRows] = ready.min(4);
        self[SpareReadyRows] = (ready - 4).clamp(0, 8);
        self[QuadReady] = i32::from(ready >= 4);

        let is_left_lower = self.height_at(well.wrapping_sub(1)) < self.height_at(well + 1);
        let left = well - usize::from(is_left_lower);
        let sides = self.height_at(left.wrapping_sub(1)).min(self.height_at(left + 2));
        self[TwoWideWellDepth] =
            (sides - self.height_at(left).max(self.height_at(left + 1))).clamp(0, 8);
        if self[WellDepth] >= WELL {
            self[WellAtLeft] = i32::from(well == 0);
            self[WellAtRight] = i32::from(well == self.width - 1);
            self[WellFromWall] = well.min(self.width - 1 - well) as i32;
        }
    }

    #[inline(always)]
    fn measure_surface(&mut self) {
        let skipped = if self[WellDepth] >= WELL { self.well } else { usize::MAX };
        let mut last = None;
        // For each step from two down to two up, the columns after which the surface takes it.
        let mut steps = [0; 6];
        for x in 0..self.width {
            if x > 0 {
                let step = self.heights[x] - self.heights[x - 1];
                self[Bumpiness] += step.abs();
                steps[((step + 2) as usize).min(5)] |= 1 << (x - 1);
            }
            if x == skipped {
                continue;
            }
            if let Some(last) = last.replace(self.heights[x]) {
                let step: i32 = self.heights[x] - last;
                self[StackBumpiness] += step.abs();
                self[StackRoughness] += step.abs().min(6).pow(2);
                self[Flats] += i32::from(step == 0);
                self[StepsUp] += i32::from(step == 1);
                self[StepsDown] += i32::from(step == -1);
                self[Cliffs] += i32::from(step.abs() >= 3);
            }
        }
        self[StackRoughness] /= 2;
        self.usable = ((1 << self.width) - 1) & !(u32::from(self[WellDepth] >= 3) << self.well);
        for columns in &mut steps {
            *columns &= self.usable >> 1;
        }
        steps[5] = u32::MAX;
        for (profile, fitting) in PROFILES.iter().zip(&mut self.fitting) {
            let [first, second, third] = profile.steps;
            *fitting = self.usable & steps[first] & steps[second] >> 1 & steps[third] >> 2;
            self.fits[profile.piece.index()] += fitting.count_ones() as i32;
        }
        self[Misfits] = self.fits.iter().filter(|fits| **fits == 0).count() as i32;
    }

    /// How many drops of the piece leave no hole.
    #[inline(always)]
    pub(crate) fn fits(&self, piece: Piece) -> i32 {
        self.fits[piece.index()]
    }

    /// The least change in bumpiness by a drop of the piece that leaves no hole.
    #[inline(always)]
    pub(crate) fn smoothest_drop(&self, piece: Piece) -> Option<i32> {
        let mut least = i32::MAX;
        for shape in Shape::of(piece) {
            let (profile, mut columns) = (&PROFILES[shape.index()], self.fitting[shape.index()]);
            while columns != 0 {
                let left = columns.trailing_zeros() as usize;
                columns &= columns - 1;
                let (y, last) = (self.heights[left] - profile.bottom[0], profile.width - 1);
                let mut change = profile.added_bumpiness;
                for (own, beside) in [(0, left.wrapping_sub(1)), (last, left + last + 1)] {
                    if self.usable.unbounded_shr(beside as u32) & 1 == 1 {
                        let beside = self.heights[beside];
                        change += (y + profile.top[own] - beside).abs()
                            - (y + profile.bottom[own] - beside).abs();
                    }
                }
                least = least.min(change);
            }
        }
        (least != i32::MAX).then_some(least)
    }

    /// Returns the column and the cells that the best T-slot's overhang covers.
    #[inline(always)]
    fn measure_slots(&mut self, columns: &[u64]) -> (usize, u64) {
        let cells = |x: usize, y: i32| columns[x].unbounded_shr(y as u32);
        let empty_in =
            |y: i32| (0..columns.len()).map(|x| 1 - (cells(x, y) & 1) as i32).sum::<i32>();
        let mut covered = (0, 0);
        // The patterns are rare, so all places are sifted first without a branch.
        let mut places = 0u32;
        for x in 0..self.width - 1 {
            for (side, (middle, beside)) in [(x, x + 1), (x + 1, x)].into_iter().enumerate() {
                let (here, there) = (columns[middle], columns[beside]);
                // The cells beside it that have a hole of one cell above them.
                let gap = there & !there >> 1 & there >> 2;
                let open = !below(self.heights[middle]);
                let triple = gap & !here & here >> 4;
                places |= u32::from((gap & open) | triple != 0) << (2 * x + side);
            }
        }
        for x in 1..self.width - 1 {
            let sides = self.heights[x - 1];
            if (sides == self.heights[x + 1]) & (sides > self.heights[x]) {
                let fullness = (12 - empty_in(sides - 1) - empty_in(sides)).max(0);
                self[Notch] = 1;
                self[NotchFullness] = self[NotchFullness].max(fullness);
            }
        }
        while places != 0 {
            let place = places.trailing_zeros() as usize;
            places &= places - 1;
            let (x, beside) = (place / 2 + place % 2, place / 2 + 1 - place % 2);
            let y = self.heights[beside] - 3;
            if y >= 0 && cells(beside, y) == 0b101 && cells(x, y) & 0b11111 == 0b10000 {
                let full = [empty_in(y) == 1, empty_in(y + 1) == 2, empty_in(y + 2) == 1];
                self[TripleSlot] = 1;
                self[TripleSlotRows] = full.iter().filter(|is_full| **is_full).count() as i32;
            }
            let (floor, open_side) =
                (self.heights[x], self.height_at((2 * x).wrapping_sub(beside)));
            if open_side <= floor && cells(beside, floor) & 0b111 == 0b101 {
                self[HalfSlot] = 1;
            }
            // The T points down into row y, and its arms lie in the row above.
            let y = open_side - 1;
            if y >= floor && cells(beside, y) & 0b111 == 0b101 {
                let missing = [empty_in(y) - 1, empty_in(y + 1) - 3];
                let fullness = (8 - missing[0] - missing[1]).max(0);
                if fullness >= self[SlotFullness] {
                    self[Slot] = 1;
                    self[SlotRows] = i32::from(missing[0] == 0) + i32::from(missing[1] == 0);
                    self[SlotFullness] = fullness;
                    covered = (beside, 2u64.unbounded_shl(y as u32));
                }
            }
        }
        covered
    }

    #[inline(always)]
    fn measure_holes(&mut self, columns: &[u64], slot: (usize, u64)) {
        let (rows, mut rows_with_holes, mut top_hole) = (below(self[Height]), 0, 0);
        self[RowTransitions] = count(!columns[columns.len() - 1] & rows) - 2 * self[Height];
        let mut left = u64::MAX;
        for (x, &column) in columns.iter().enumerate() {
            self[RowTransitions] += count((left ^ column) & rows);
            left = column;
            let in_slot = if x == slot.0 { slot.1 } else { 0 };
            let holes = !column & below(self.heights[x]) & !in_slot;
            if holes == 0 {
                continue;
            }
            let open_from = self.height_at(x.wrapping_sub(1)).min(self.height_at(x + 1));
            let over = self.heights[x] - height_of(holes);
            rows_with_holes |= holes;
            self[Holes] += count(holes);
            self[OpenHoles] += count(holes & !below(open_from));
            self[ColumnTransitions] += 2 * count(holes & !(holes << 1));
            self[CellsOverHoles] += over;
            if height_of(holes) > top_hole {
                (top_hole, self.top_hole) = (height_of(holes), Some(x));
                self[CellsOverTopHole] = over.min(8);
            }
        }
        self[RowsWithHoles] = count(rows_with_holes);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measures(rows: &[&str]) -> Measures {
        Measures::of(&Board::from_rows(Size::STANDARD, rows).unwrap())
    }

    #[test]
    fn a_t_slot_is_no_hole() {
        let slot = measures(&["####......", "###...###.", "####.#####"]);
        assert_eq!(
            [Slot, SlotRows, SlotFullness, Notch, Holes].map(|it| slot[it]),
            [1, 1, 7, 0, 0]
        );
        let notch = measures(&["###...####", "####.#####"]);
        assert_eq!([Slot, Notch, NotchFullness].map(|it| notch[it]), [0, 1, 8]);
        let triple =
            measures(&["##........", "#.........", "#.########", "#..#######", "#.########"]);
        assert_eq!([TripleSlot, TripleSlotRows].map(|it| triple[it]), [1, 3]);
    }

    #[test]
    fn a_deep_well_is_not_part_of_the_surface() {
        let well =
            measures(&["##........", "#########.", "#########.", "#########.", "#########."]);
        let asked = [WellDepth, WellAtRight, QuadReady, Bumpiness, StackBumpiness, Misfits];
        assert_eq!(asked.map(|it| well[it]), [4, 1, 1, 5, 1, 0]);
        assert_eq!([Piece::S, Piece::Z, Piece::O].map(|piece| well.fits(piece)), [1, 1, 7]);
        assert_eq!(well.smoothest_drop(Piece::O), Some(2));
    }
}
