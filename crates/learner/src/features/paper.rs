//! The paper's 19 hand-coded features. It gives only their names; `docs/paper.md` defines them.

use stackbout_engine::{Board, Piece, Placement, Rules};

use super::Input::{self, *};
use super::surface::Surface;
use super::{Inputs, set};

pub(crate) const PAPER: usize = 19;

/// A feature as an SVM sees it: 0, 0.5 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Low,
    Middle,
    High,
}

/// The least values that are [`Level::Middle`] and [`Level::High`]. Model files depend on them.
const THRESHOLDS: [(Input, u8, u8); PAPER] = [
    (AttackReady, 1, 3),
    (Towers, 1, 2),
    (TowerGrowth, 1, 3),
    (FlatsMade, 1, 2),
    (FlatsBroken, 1, 2),
    (LongestFlat, 3, 5),
    (StackGrowth, 1, 2),
    (DepthBelowTop, 2, 4),
    (HolesMade, 1, 2),
    (HolesRemoved, 1, 2),
    (CellsOverHole, 1, 3),
    (RowsCleared, 1, 3),
    (FitsForNext, 1, 3),
    (WellClosed, 2, 3),
    (WellOpened, 2, 3),
    (CellsOverBuriedWell, 1, 3),
    (Wells, 1, 2),
    (WellMade, 2, 3),
    (WellRemoved, 1, 1),
];

/// A hole under more cells than this is out of reach, and covering it further does not count.
const SHALLOW: u32 = 3;

/// Puts the features' values in `inputs`.
pub(crate) fn measure_paper(
    rules: &Rules,
    before: &Board,
    next: Option<Piece>,
    placement: Placement,
    inputs: &mut Inputs,
) {
    let locked = before.with(placement);
    let mut after = locked;
    let cleared = after.clear_rows().count_ones() as usize;
    let [old, landed, new] = [before, &locked, &after].map(Surface::of);

    let wells = || (0..after.width()).map(|x| (x, new.well(x))).filter(|(_, depth)| *depth > 0);
    let is_uncovered = |x: usize| new.heights()[x] + cleared < landed.heights()[x];
    let opened = wells().filter(|&(x, _)| is_uncovered(x));
    let made = wells().filter(|&(x, depth)| !is_uncovered(x) && depth > old.well(x));

    let feet = || placement.columns().map(|(x, cells)| (x, cells.trailing_zeros() as usize));
    let closed = feet().filter(|&(x, y)| y > old.heights()[x]).map(|(x, _)| old.well(x));
    let fills_well = |(x, y)| y == old.heights()[x] && old.well(x) > 0 && new.well(x) == 0;
    let (over_hole, over_well) = cells_over_hole_and_buried_well(before, placement);
    // Without a preview, the mean over the pieces that may come.
    let pieces = || rules.pieces.iter();
    let mean_fits = || pieces().map(|it| new.snug_fits(it)).sum::<usize>() / pieces().count();

    set(
        inputs,
        [
            (AttackReady, new.ready_rows().saturating_sub(1)),
            (Towers, new.towers().filter(|rise| *rise > 0).count()),
            (TowerGrowth, new.towers().sum::<usize>().saturating_sub(old.towers().sum())),
            (FlatsMade, (new.flat_pairs() & !old.flat_pairs()).count_ones() as usize),
            (FlatsBroken, (old.flat_pairs() & !new.flat_pairs()).count_ones() as usize),
            (LongestFlat, new.longest_flat()),
            (StackGrowth, after.stack_height().saturating_sub(before.stack_height())),
            (DepthBelowTop, before.stack_height().saturating_sub(placement.y())),
            (HolesMade, locked.holes().saturating_sub(before.holes())),
            (HolesRemoved, locked.holes().saturating_sub(after.holes())),
            (CellsOverHole, over_hole),
            (RowsCleared, cleared),
            (FitsForNext, next.map_or_else(mean_fits, |next| new.snug_fits(next))),
            (WellClosed, closed.max().unwrap_or(0)),
            (WellOpened, opened.map(|(_, depth)| depth).max().unwrap_or(0)),
            (CellsOverBuriedWell, over_well),
            (Wells, wells().count()),
            (WellMade, made.map(|(_, depth)| depth).max().unwrap_or(0)),
            (WellRemoved, feet().any(fills_well).into()),
        ],
    );
}

/// In the order of the paper's table.
pub(crate) fn paper_levels(inputs: &Inputs) -> [Level; PAPER] {
    THRESHOLDS.map(|(input, middle, high)| match inputs[input] {
        value if value >= high.into() => Level::High,
        value if value >= middle.into() => Level::Middle,
        _ => Level::Low,
    })
}

fn cells_over_hole_and_buried_well(before: &Board, placement: Placement) -> (usize, usize) {
    let (mut over_hole, mut over_well) = (0, 0);
    for (x, cells) in placement.columns() {
        let column = before.columns()[x];
        let Some(top) = column.checked_ilog2() else { continue };
        let holes = !column & ((1 << top) - 1);
        let Some(hole) = holes.checked_ilog2().filter(|hole| top - hole <= SHALLOW) else {
            continue;
        };
        let added = (cells >> top).count_ones() as usize;
        over_hole += added;
        if hole > 0 && holes >> (hole - 1) & 1 == 1 {
            over_well += added;
        }
    }
    (over_hole, over_well)
}

#[cfg(test)]
mod tests;
