//! The inputs of the ranking learners, apart from the paper's.

use stackbout_bots::{Feature, FeatureSet, Features};
use stackbout_engine::{Board, Overflow, Placement};

use super::Input::*;
use super::surface::Surface;
use super::{BASE, BaseFeatures, Inputs, set};

/// What the linear players' kernel measures.
const SHARED: FeatureSet = FeatureSet::DT.with(Feature::Roughness).with(Feature::Overhangs);

/// The base features of a placement, unless it loses.
#[inline(always)]
pub(crate) fn base_features(
    before: &Board,
    placement: Placement,
    overflow: Overflow,
) -> Option<BaseFeatures> {
    let shared = Features::of(SHARED, before, placement, overflow)?;
    let mut base = [0.0; BASE];
    for &feature in &Feature::ALL[..Quad as usize] {
        base[feature as usize] = shared[feature];
    }
    base[Roughness] = shared[Feature::Roughness];
    base[Overhangs] = shared[Feature::Overhangs];

    let mut after = *before;
    let cleared = after.lock(placement, overflow).count_ones() as usize;
    let surface = Surface::of(&after);
    let (heights, well) = (surface.heights(), surface.lowest());
    let (width, tallest) = (after.width(), after.stack_height());
    let (ready, main_well) = (surface.ready_rows(), surface.depth(well));
    let is_at_wall = |x: usize| x == 0 || x + 1 == width;
    let floor = before.heights().min();
    let covers_well =
        placement.columns().any(|(x, _)| is_at_wall(x) && before.heights().nth(x) == floor);
    set(
        &mut base,
        [
            (Quad, usize::from(cleared == 4)),
            (BurnedRows, if cleared < 4 { cleared } else { 0 }),
            (ReadyRows, ready),
            (QuadReady, usize::from(ready == 4)),
            (StackHeight, tallest),
            (UpperHalfSquared, tallest.saturating_sub(after.height() / 2).pow(2)),
            (WeightedCells, heights.iter().map(|height| height * (height + 1) / 2).sum()),
            (MiddleHeight, heights[width / 2 - 1].max(heights[width / 2])),
            (WellDepths, (0..width).map(|x| surface.depth(x)).sum()),
            (MainWell, main_well),
            (MainWellSum, main_well * (main_well + 1) / 2),
            (Contacts, contacts(before, placement)),
            (AtLeftWall, usize::from(placement.x() == 0)),
            (AtRightWall, usize::from(placement.x() + placement.shape().width() == width)),
            (CoversWell, usize::from(covers_well && cleared == 0)),
            (WellAtWall, usize::from(is_at_wall(well))),
        ],
    );
    // The stack, as if its lowest column were not there.
    let mut last = None;
    for x in (0..width).filter(|x| *x != well) {
        let step = last.map_or(0, |last: usize| last.abs_diff(heights[x])) as i32;
        base[StackRoughness] += step as f32;
        base[StackCliffs] += (step - 2).max(0) as f32;
        base[StackFlats] += f32::from(last == Some(heights[x]));
        base[SideWells] += f32::from(surface.depth(x) >= 2);
        base[DeepSideWells] += f32::from(surface.depth(x) >= 3);
        last = Some(heights[x]);
    }
    Some(base)
}

/// The piece's edges that touch the stack, a wall or the floor.
#[inline(always)]
fn contacts(before: &Board, placement: Placement) -> usize {
    let column = |x: usize| before.columns().get(x).copied().unwrap_or(u64::MAX);
    let touching = |(x, cells): (usize, u64)| {
        let around =
            [column(x.wrapping_sub(1)), column(x + 1), column(x) << 1 | 1 | column(x) >> 1];
        around.iter().map(|filled| (cells & filled).count_ones() as usize).sum::<usize>()
    };
    placement.columns().map(touching).sum()
}

/// Adds the inputs that set the base features, which `inputs` has, against the board before.
pub(crate) fn measure_context(
    before: &Board,
    placement: Placement,
    after: &Board,
    inputs: &mut Inputs,
) {
    // As if the board were 20 high.
    let height = before.stack_height() * 20 / before.height();
    let excess = height.saturating_sub(8) as f32;
    let digging = f32::from(before.holes() > 0);
    let centre = (before.width() - placement.shape().width()) / 2;
    inputs[Tuck] = f32::from(!before.is_drop(placement));
    inputs[Single] = f32::from(inputs[BurnedRows] == 1.0);
    inputs[Double] = f32::from(inputs[BurnedRows] == 2.0);
    inputs[NewHole] = f32::from(after.holes() > before.holes());
    inputs[BurnedWhenHigh] = inputs[BurnedRows] * excess;
    inputs[BurnedWhenDigging] = inputs[BurnedRows] * digging;
    inputs[LandingHeightWhenHigh] = inputs[Feature::LandingHeight as usize] * excess;
    inputs[ReadyWhenDigging] = inputs[ReadyRows] * digging;
    inputs[OffCentreWhenHigh] = placement.x().abs_diff(centre) as f32 * excess;
    // The same for all placements, and so only for the trees.
    inputs[HeightBefore] = height as f32;
    inputs[HolesBefore] = before.holes() as f32;
    inputs[PieceIndex] = placement.piece().index() as f32;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::drawn;

    #[test]
    fn a_stack_that_is_ready_for_an_i_is_measured_apart_from_its_well() {
        let (board, placement) =
            drawn(&["oo....", "oo.##.", "#####.", "#####.", "#####.", "#####."]);
        let base = base_features(&board, placement, Overflow::Strict).unwrap();
        let expected = [0, 0, 4, 1, 8, 3, 0, 2, 6, 0, 82, 5, 6, 5, 15, 0, 0, 0, 4, 1, 0, 0, 1];
        assert_eq!(base[Quad as usize..], expected.map(|value| value as f32));
    }
}
