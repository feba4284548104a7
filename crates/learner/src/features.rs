//! What the learners measure of a placement. `docs/training.md` and `docs/paper.md` define each input.

mod base;
mod paper;
mod surface;

use std::ops::{Index, IndexMut};

pub(crate) use self::base::{base_features, measure_context};
pub(crate) use self::paper::{Level, PAPER, measure_paper, paper_levels};

/// The inputs that follow the nine [`Feature`](stackbout_bots::Feature)s of the published
/// controllers. Model files depend on the order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    // The base features, which are cheap enough to take of every placement and every reply.
    Quad = 9,
    BurnedRows,
    ReadyRows,
    QuadReady,
    Roughness,
    StackRoughness,
    StackCliffs,
    StackFlats,
    StackHeight,
    UpperHalfSquared,
    WeightedCells,
    MiddleHeight,
    WellDepths,
    MainWell,
    MainWellSum,
    SideWells,
    DeepSideWells,
    Overhangs,
    Contacts,
    AtLeftWall,
    AtRightWall,
    CoversWell,
    WellAtWall,
    // The 19 of Zhang, Cai and Nebel.
    AttackReady,
    Towers,
    TowerGrowth,
    FlatsMade,
    FlatsBroken,
    LongestFlat,
    StackGrowth,
    DepthBelowTop,
    HolesMade,
    HolesRemoved,
    CellsOverHole,
    RowsCleared,
    FitsForNext,
    WellClosed,
    WellOpened,
    CellsOverBuriedWell,
    Wells,
    WellMade,
    WellRemoved,
    // The placement in its context.
    Tuck,
    Single,
    Double,
    NewHole,
    BurnedWhenHigh,
    BurnedWhenDigging,
    LandingHeightWhenHigh,
    ReadyWhenDigging,
    OffCentreWhenHigh,
    HeightBefore,
    HolesBefore,
    PieceIndex,
    NextPieceLoses,
}

pub(crate) const BASE: usize = Input::AttackReady as usize;
/// Where the base features of the best reply begin.
pub(crate) const REPLY: usize = Input::NextPieceLoses as usize + 1;
pub(crate) const INPUTS: usize = REPLY + BASE;

pub(crate) type BaseFeatures = [f32; BASE];
pub(crate) type Inputs = [f32; INPUTS];

impl Index<Input> for [f32] {
    type Output = f32;

    #[inline(always)]
    fn index(&self, input: Input) -> &f32 {
        &self[input as usize]
    }
}

impl IndexMut<Input> for [f32] {
    #[inline(always)]
    fn index_mut(&mut self, input: Input) -> &mut f32 {
        &mut self[input as usize]
    }
}

#[inline(always)]
fn set<const N: usize>(inputs: &mut [f32], counts: [(Input, usize); N]) {
    for (input, count) in counts {
        inputs[input] = count as i32 as f32;
    }
}

/// In eight running sums, which become one vector and add up the same on every machine.
#[inline(always)]
pub(crate) fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    ((sums[0] + sums[4]) + (sums[1] + sums[5])) + ((sums[2] + sums[6]) + (sums[3] + sums[7]))
}
