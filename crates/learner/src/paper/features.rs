//! The paper's 19 hand-coded features. It gives only their names; `docs/paper.md` defines them.

use stackbout_engine::{Board, Placement};

use super::candidate::Context;
use super::surface::Surface;

pub(crate) const FEATURES: usize = 19;

/// The values of the features for one placement, in the order of the paper's table.
#[derive(Debug)]
pub(super) struct Features(pub(super) [usize; FEATURES]);

/// A feature as an SVM sees it: 0, 0.5 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Low,
    Middle,
    High,
}

/// The least values that are [`Level::Middle`] and [`Level::High`]. Model files depend on them.
const THRESHOLDS: [(usize, usize); FEATURES] = [
    (1, 3), // 1: attack ready
    (1, 2), // 2: towers
    (1, 3), // 3: tower growth
    (1, 2), // 4: flats made
    (1, 2), // 5: flats broken
    (3, 5), // 6: longest flat
    (1, 2), // 7: stack growth
    (2, 4), // 8: depth below the top
    (1, 2), // 9: holes made
    (1, 2), // 10: holes removed
    (1, 3), // 11: cells over a hole
    (1, 3), // 12: rows cleared
    (1, 3), // 13: fits for the next piece
    (2, 3), // 14: well closed
    (2, 3), // 15: well opened
    (1, 3), // 16: cells over a buried well
    (1, 2), // 17: wells
    (2, 3), // 18: well made
    (1, 1), // 19: well removed
];

/// A hole under more cells than this is out of reach, and covering it further does not count.
const SHALLOW: u32 = 3;

impl Features {
    pub(super) fn of(position: &Context, placement: Placement) -> Self {
        let (before, locked) = (position.board, position.board.with(placement));
        let mut after = locked;
        let cleared = after.clear_rows().count_ones() as usize;
        let (old, landed, new) = (Surface::of(before), Surface::of(&locked), Surface::of(&after));

        let wells = || (0..after.width()).map(|x| (x, new.well(x))).filter(|(_, depth)| *depth > 0);
        let is_uncovered = |x: usize| new.heights()[x] + cleared < landed.heights()[x];
        let opened = wells().filter(|&(x, _)| is_uncovered(x));
        let made = wells().filter(|&(x, depth)| !is_uncovered(x) && depth > old.well(x));

        let feet = || placement.columns().map(|(x, cells)| (x, cells.trailing_zeros() as usize));
        let closed = feet().filter(|&(x, y)| y > old.heights()[x]).map(|(x, _)| old.well(x));
        let fills_well = |(x, y)| y == old.heights()[x] && old.well(x) > 0 && new.well(x) == 0;
        let (over_hole, over_well) = cells_over_hole_and_buried_well(before, placement);

        Self([
            rows_ready(&after).saturating_sub(1),
            new.towers().filter(|rise| *rise > 0).count(),
            new.towers().sum::<usize>().saturating_sub(old.towers().sum()),
            (new.flat_pairs() & !old.flat_pairs()).count_ones() as usize,
            (old.flat_pairs() & !new.flat_pairs()).count_ones() as usize,
            new.longest_flat(),
            after.pile_height().saturating_sub(before.pile_height()),
            before.pile_height().saturating_sub(placement.y()),
            locked.holes().saturating_sub(before.holes()),
            locked.holes().saturating_sub(after.holes()),
            over_hole,
            cleared,
            fits_for_next(position, &new),
            closed.max().unwrap_or(0),
            opened.map(|(_, depth)| depth).max().unwrap_or(0),
            over_well,
            wells().count(),
            made.map(|(_, depth)| depth).max().unwrap_or(0),
            feet().any(fills_well).into(),
        ])
    }

    pub(super) fn levels(&self) -> [Level; FEATURES] {
        std::array::from_fn(|index| match (self.0[index], THRESHOLDS[index]) {
            (value, (_, high)) if value >= high => Level::High,
            (value, (middle, _)) if value >= middle => Level::Middle,
            _ => Level::Low,
        })
    }
}

/// The most rows that an upright I could clear, which it can do only in the lowest column.
fn rows_ready(board: &Board) -> usize {
    let Some((x, y)) = board.heights().enumerate().min_by_key(|(_, y)| *y) else { return 0 };
    let others = board.columns().iter().enumerate().filter(|(other, _)| *other != x);
    others.fold(0b1111, |rows, (_, column)| rows & column >> y).count_ones() as usize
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

/// Without a preview, the mean over the pieces that may come.
fn fits_for_next(position: &Context, surface: &Surface) -> usize {
    let pieces = || position.rules.pieces.iter();
    match position.next {
        Some(next) => surface.snug_fits(next),
        None => pieces().map(|piece| surface.snug_fits(piece)).sum::<usize>() / pieces().count(),
    }
}

#[cfg(test)]
mod tests;
