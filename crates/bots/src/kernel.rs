//! Scores all the drops of a piece together, one in each lane of a vector.
//!
//! A lane holds one column of one candidate's board as a mask of rows. Low stacks fit sixteen
//! candidates in a vector, and taller ones eight or four. Without AVX2 the same code runs on one
//! `u64` at a time. All paths give the same scores to the last bit.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod drops;
mod lanes;
mod measure;
#[cfg(test)]
mod tests;
mod top;

use std::hint::select_unpredictable;
use std::ops::Index;

use multiversion::multiversion;
use stackbout_engine::{Board, Overflow, Piece, Placement, Size};

use self::drops::{Drops, MOST, thick_rows};
use self::lanes::{Lanes, Reals};
use self::measure::{Across, HEIGHTS, Landed, Sink};
use self::top::Top;
use crate::{Feature, FeatureSet, Weights};

/// Which instructions score the drops on this machine.
pub fn instructions() -> &'static str {
    #[cfg(target_arch = "x86_64")]
    if avx2::is_present() {
        return "AVX2";
    }
    "portable"
}

/// The value of some [`Feature`]s for one placement. The others are 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Features {
    wanted: FeatureSet,
    values: [f32; Feature::COUNT],
}

impl Features {
    /// The features of the placement, unless it loses.
    #[inline(always)]
    pub fn of(
        wanted: FeatureSet,
        before: &Board,
        placement: Placement,
        overflow: Overflow,
    ) -> Option<Self> {
        let mut features = Self { wanted, values: [0.0; Feature::COUNT] };
        measure_one(before, placement, overflow, &mut features).then_some(features)
    }

    pub fn weighted(&self, weights: &Weights) -> f32 {
        weights.iter().map(|(feature, weight)| weight * self[feature]).sum()
    }
}

impl Index<Feature> for Features {
    type Output = f32;

    #[inline(always)]
    fn index(&self, feature: Feature) -> &f32 {
        &self.values[feature as usize]
    }
}

impl Sink<f32> for Features {
    #[inline(always)]
    fn wanted(&self) -> FeatureSet {
        self.wanted
    }

    #[inline(always)]
    fn put(&mut self, feature: Feature, value: f32) {
        self.values[feature as usize] = value;
    }
}

/// Returns whether the placement keeps the player in.
#[inline(always)]
fn measure_one(
    board: &Board,
    placement: Placement,
    overflow: Overflow,
    sink: &mut impl Sink<f32>,
) -> bool {
    let ([mut columns, mut heights], mut cells) = ([[0; Size::MAX_WIDTH + 2]; 2], 0);
    for (x, &column) in board.with(placement).columns().iter().enumerate() {
        (columns[x + 1], heights[x + 1]) = (column, column.height());
        cells += column.ones();
    }
    let landed = Landed {
        width: board.width(),
        top: Top::new(board.size(), overflow),
        columns: &mut columns,
        heights: &mut heights,
        thick: thick_rows(placement),
        rows: (placement.y() as u64, placement.top() as u64),
        cells,
    };
    landed.measure(sink) == 0
}

/// A weighted sum of features, in its two parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score<R = f32> {
    /// For what the placement does.
    pub placement: R,
    /// That, and the board that it leaves. Minus infinity if it loses.
    pub total: R,
}

impl Score {
    /// With more for the placement.
    #[inline]
    pub(crate) fn plus(self, bonus: f32) -> Self {
        Self { placement: self.placement + bonus, total: self.total + bonus }
    }
}

struct Weighing<'a, R> {
    weights: &'a Weights,
    /// At least those that weigh anything.
    wanted: FeatureSet,
    placement: R,
    board: R,
}

impl<'a, R: Reals> Weighing<'a, R> {
    #[inline(always)]
    fn new(weights: &'a Weights, wanted: FeatureSet) -> Self {
        // Adding to minus zero changes nothing at all, so the compiler leaves that addition out.
        Self { weights, wanted, placement: R::splat(-0.0), board: R::splat(-0.0) }
    }

    #[inline(always)]
    fn score(self, lost: R) -> Score<R> {
        Score { placement: self.placement, total: (self.placement + self.board).unless(lost) }
    }
}

impl<R: Reals> Sink<R> for Weighing<'_, R> {
    #[inline(always)]
    fn wanted(&self) -> FeatureSet {
        self.wanted
    }

    #[inline(always)]
    fn put(&mut self, feature: Feature, value: R) {
        let sum = if feature.is_of_placement() { &mut self.placement } else { &mut self.board };
        *sum = *sum + R::splat(self.weights[feature]) * value;
    }
}

/// The score of any one placement, such as a tuck.
#[multiversion(targets("x86_64+popcnt+lzcnt+bmi1+bmi2+avx2"))]
pub(crate) fn score(
    weights: &Weights,
    board: &Board,
    placement: Placement,
    overflow: Overflow,
) -> Score {
    let mut weighing = Weighing::new(weights, weights.features());
    let stays_in = measure_one(board, placement, overflow, &mut weighing);
    weighing.score(f32::from(!stays_in))
}

/// What is kept of the scores of a piece's drops.
trait Outcome {
    /// Takes the scores of some drops, from number `first` on.
    fn take<R: Reals>(&mut self, first: usize, scores: Score<R>);
}

/// The highest score, and the first drop that has it.
struct Best(f32, usize);

impl Outcome for Best {
    #[inline(always)]
    fn take<R: Reals>(&mut self, first: usize, scores: Score<R>) {
        let (score, lane) = scores.total.highest();
        let is_better = (score > self.0) | ((score == self.0) & (first + lane < self.1));
        // Which it is cannot be foreseen, so a branch would be slow.
        (self.0, self.1) = select_unpredictable(is_better, (score, first + lane), (self.0, self.1));
    }
}

impl Outcome for Score<[f32; MOST]> {
    #[inline(always)]
    fn take<R: Reals>(&mut self, first: usize, scores: Score<R>) {
        scores.placement.store(&mut self.placement[first..]);
        scores.total.store(&mut self.total[first..]);
    }
}

/// The drops of one piece on one board.
pub(crate) struct Job<'a> {
    weights: &'a Weights,
    board: &'a Board,
    drops: &'static Drops,
    top: Top,
}

impl<'a> Job<'a> {
    #[inline]
    pub(crate) fn new(
        weights: &'a Weights,
        board: &'a Board,
        piece: Piece,
        overflow: Overflow,
    ) -> Self {
        let size = board.size();
        Self { weights, board, drops: Drops::of(piece, size), top: Top::new(size, overflow) }
    }

    /// The highest score, and the number of the first drop that has it.
    #[inline(never)]
    pub(crate) fn best(&self) -> (f32, usize) {
        let mut best = Best(f32::NEG_INFINITY, 0);
        self.dispatch(&mut best);
        (best.0, best.1)
    }

    /// Each drop's score, in the order of [`Board::drops`].
    #[inline]
    pub(crate) fn scores(&self) -> impl Iterator<Item = Score> + use<> {
        let all = self.all();
        (0..self.drops.list.len())
            .map(move |index| Score { placement: all.placement[index], total: all.total[index] })
    }

    #[inline(never)]
    fn all(&self) -> Score<[f32; MOST]> {
        let mut all = Score { placement: [0.0; MOST], total: [0.0; MOST] };
        self.dispatch(&mut all);
        all
    }

    /// The drop of this number.
    #[inline]
    pub(crate) fn placement(&self, index: usize) -> Option<Placement> {
        self.drops.placement(self.board, index)
    }

    #[inline]
    fn dispatch(&self, outcome: &mut impl Outcome) {
        #[cfg(target_arch = "x86_64")]
        if avx2::run(self, 0, outcome) {
            return;
        }
        self.run::<u64>(self.board.width(), self.weights.features(), outcome);
    }

    /// `width` and `wanted` are passed in so that a caller can make them constants.
    #[inline(always)]
    fn run<L: Lanes>(&self, width: usize, wanted: FeatureSet, outcome: &mut impl Outcome) {
        let (mut stack, mut cells) = ([[0; 2]; Size::MAX_WIDTH], 4);
        for (slot, &column) in stack.iter_mut().zip(&self.board.columns()[..width]) {
            *slot = [column, column.height()];
            cells += column.ones();
        }
        let (stack, count, mut first) = (&stack[..width], self.drops.list.len(), 0);
        // Ten columns give 17 or 34 drops. One or two left over are not worth another vector.
        while first + 2 < count {
            outcome.take(first, self.score::<L>(stack, cells, first, wanted));
            first += L::LANES;
        }
        while first < count {
            outcome.take(first, self.score::<u64>(stack, cells, first, wanted));
            first += 1;
        }
    }

    /// Scores a vector of drops. `stack` has each column's mask and height.
    #[inline(always)]
    fn score<L: Lanes>(
        &self,
        stack: &[[u64; 2]],
        cells: u64,
        first: usize,
        wanted: FeatureSet,
    ) -> Score<L::Reals> {
        let (drops, first, mut y) = (self.drops, first.min(MOST - L::LANES), L::zero());
        for (x, &[_, height]) in stack.iter().enumerate() {
            y = y.most(L::splat(height).beyond(L::load(&drops.underside[x][first..])));
        }
        let [mut columns, mut heights]: [Across<L>; 2] = [[L::zero(); Size::MAX_WIDTH + 2]; 2];
        for (x, &[column, height]) in stack.iter().enumerate() {
            columns[x + 1] = L::splat(column) | L::load(&drops.cells[x][first..]).raised(y);
            if wanted.meets(HEIGHTS) {
                let top = (y + L::splat(4)).beyond(L::load(&drops.headroom[x][first..]));
                heights[x + 1] = L::splat(height).most(top);
            }
        }
        let landed = Landed {
            width: stack.len(),
            top: self.top,
            columns: &mut columns,
            heights: &mut heights,
            thick: [
                L::load(&drops.thick[0][first..]).raised(y),
                L::load(&drops.thick[1][first..]).raised(y),
            ],
            rows: (y, y + L::load(&drops.span[first..])),
            cells,
        };
        let mut weighing = Weighing::new(self.weights, wanted);
        let lost = landed.measure(&mut weighing);
        weighing.score(lost.reals())
    }
}
