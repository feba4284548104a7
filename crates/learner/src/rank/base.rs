//! The measures of a placement that are cheap enough to take of every candidate, and of every reply.

use stackbout_bots::{Feature, FeatureSet, Features};
use stackbout_engine::{Board, Overflow, Placement, Size};

pub(super) const BASE: usize = 32;

/// The nine [`Features`], and then those that `docs/imitation.md` lists. Model files depend on the order.
pub(super) type BaseFeatures = [f32; BASE];

pub(super) const QUAD: usize = 9;
pub(super) const BURNED: usize = 10;

/// The base of a placement, unless it loses.
#[inline(always)]
pub(super) fn base(
    before: &Board,
    placement: Placement,
    overflow: Overflow,
) -> Option<BaseFeatures> {
    let nine = Features::of(FeatureSet::DT, before, placement, overflow)?;
    let mut after = *before;
    let cleared = after.lock(placement, overflow).count_ones() as i32;
    let (columns, width) = (after.columns(), after.width());

    // With a wall on either side.
    let mut heights = [i32::from(u8::MAX); Size::MAX_WIDTH + 2];
    let (mut lowest, mut stack, mut squares) = (0, 0, 0);
    for (x, column) in columns.iter().enumerate() {
        let height = 64 - column.leading_zeros() as i32;
        heights[x + 1] = height;
        (stack, squares) = (stack.max(height), squares + height * (height + 1));
        lowest = if height <= heights[lowest + 1] { x } else { lowest };
    }
    let floor = heights[lowest + 1];

    let (mut bumps, mut stack_bumps, mut cliffs, mut flats, mut last) = (0, 0, 0, 0, None);
    let (mut wells, mut side_wells, mut deep_wells, mut overhangs, mut ready) =
        (0, 0, 0, 0, 0b1111);
    for (x, &column) in columns.iter().enumerate() {
        let (left, own, right) = (heights[x], heights[x + 1], heights[x + 2]);
        let depth = (left.min(right) - own).max(0);
        wells += depth;
        bumps += if x > 0 { (own - left).abs() } else { 0 };
        // Holes that are open to one side, so that a tuck might still fill them.
        let gaps = !column & ((1 << own) - 1);
        overhangs += (gaps >> left.min(right).min(63)).count_ones() as i32;
        if x != lowest {
            let step = (own - last.unwrap_or(own)).abs();
            (stack_bumps, cliffs) = (stack_bumps + step, cliffs + (step - 2).max(0));
            flats += i32::from(last == Some(own));
            (side_wells, deep_wells) =
                (side_wells + i32::from(depth >= 2), deep_wells + i32::from(depth >= 3));
            (last, ready) = (Some(own), ready & column >> floor);
        }
    }
    let main_well = (heights[lowest].min(heights[lowest + 2]) - floor).max(0);

    let (mut contacts, mut on_lowest) = (0, false);
    let old_floor = before.columns().iter().map(|column| column.leading_zeros()).max().unwrap_or(0);
    for (x, cells) in placement.columns() {
        let beside = |x: usize| before.columns().get(x).map_or(u64::MAX, |column| *column);
        contacts +=
            (cells & beside(x.wrapping_sub(1))).count_ones() + (cells & beside(x + 1)).count_ones();
        contacts += (cells & (beside(x) << 1 | 1 | beside(x) >> 1)).count_ones();
        on_lowest |= beside(x).leading_zeros() == old_floor && (x == 0 || x + 1 == width);
    }
    let crowding = (stack - after.height() as i32 / 2).max(0);
    let middle = heights[width / 2].max(heights[width / 2 + 1]);

    let extra = [
        i32::from(cleared == 4),
        if cleared < 4 { cleared } else { 0 },
        ready.count_ones() as i32,
        i32::from(ready == 0b1111),
        bumps,
        stack_bumps,
        cliffs,
        flats,
        stack,
        crowding * crowding,
        squares / 2,
        middle,
        wells,
        main_well,
        main_well * (main_well + 1) / 2,
        side_wells,
        deep_wells,
        overhangs,
        contacts as i32,
        i32::from(placement.x() == 0),
        i32::from(placement.x() + placement.shape().width() == width),
        i32::from(on_lowest && cleared == 0),
        i32::from(lowest == 0 || lowest + 1 == width),
    ];
    let mut base = [0.0; BASE];
    let (first, rest) = base.split_at_mut(QUAD);
    first.iter_mut().zip(Feature::ALL).for_each(|(slot, feature)| *slot = nine[*feature]);
    rest.iter_mut().zip(extra).for_each(|(slot, value)| *slot = value as f32);
    Some(base)
}

/// In eight running sums, which become one vector and add up the same on every machine.
#[inline(always)]
pub(super) fn dot<const N: usize>(a: &[f32; N], b: &[f32; N]) -> f32 {
    let mut sums = [0.0; 8];
    for (a, b) in a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0) {
        (0..8).for_each(|lane| sums[lane] += a[lane] * b[lane]);
    }
    ((sums[0] + sums[4]) + (sums[1] + sums[5])) + ((sums[2] + sums[6]) + (sums[3] + sums[7]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::drawn;

    #[test]
    fn a_stack_that_is_ready_for_an_i_is_measured_apart_from_its_well() {
        let (board, placement) =
            drawn(&["oo....", "oo.##.", "#####.", "#####.", "#####.", "#####."]);
        let base = base(&board, placement, Overflow::Strict).unwrap();
        let expected = [0, 0, 4, 1, 8, 3, 0, 2, 6, 0, 82, 5, 6, 5, 15, 0, 0, 0, 4, 1, 0, 0, 1];
        assert_eq!(base[QUAD..], expected.map(|value| value as f32));
    }
}
