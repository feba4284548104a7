//! A breadth-first search of all positions at once.
//!
//! For each facing, one grid has a bit for each place of the lower left corner of the piece's box.
//! The search first lists where the piece could rest, and stops as soon as it has reached all of
//! those places. On most boards straight drops and two shifts do, and no kick is ever tried.
//!
//! Loops are written out and there are no closures, so that the code inlines into its caller with
//! the caller's vector instructions. A sideways move's distance must be a constant before that
//! happens: otherwise the compiler copies the code for every distance, and takes many minutes.

// The last pass of a loop that is written out leaves values that no pass reads.
#![allow(unused_assignments)]

use super::grid::Grid;
use super::rotate::{Kicks, Rotated};
use super::{MoveList, each};
use crate::rotation::Orientation;
use crate::shape::around_pivot;
use crate::spin::CORNERS;
use crate::{Board, Movement, Piece, Rules, Shape};

/// An array with a value for each facing.
macro_rules! by_facing {
    ($name:ident => $value:expr) => {
        [
            {
                let $name = 0;
                $value
            },
            {
                let $name = 1;
                $value
            },
            {
                let $name = 2;
                $value
            },
            {
                let $name = 3;
                $value
            },
        ]
    };
}

/// Each piece's cells in each facing, from the corner of its box.
const CELLS: &[[[(i8, i8); 4]; 4]; 7] = &{
    let mut cells = [[[(0, 0); 4]; 4]; 7];
    let mut i = 0;
    while i < 7 * 16 {
        let (piece, facing) = (Piece::ALL[i / 16], i / 4 % 4);
        let (x, y) = around_pivot(piece, facing)[i % 4];
        let (left, bottom) = Orientation::new(piece, facing).corner();
        cells[i / 16][facing][i % 4] = (x - left, y - bottom);
        i += 1;
    }
    cells
};

pub(super) struct Search<G> {
    piece: Piece,
    /// Where the piece overlaps nothing, and where it cannot fall from there.
    free: [G; 4],
    resting: [G; 4],
    spins: SpinPlaces<G>,
    reached: [G; 4],
    /// Where a rotation has led, and where one with a kick that makes a mini a full spin has.
    rotated: [G; 4],
    upgraded: [G; 4],
}

/// The resting places that are spins if a rotation leads there.
#[derive(Clone, Copy)]
struct SpinPlaces<G> {
    any: [G; 4],
    full: [G; 4],
    /// Full only after the right kick.
    upgradable: [G; 4],
}

/// `flood` calls [`Search::flood`] with the piece's kicks.
#[inline(always)]
pub(super) fn search<G: Grid>(
    moves: &mut MoveList,
    rules: &Rules,
    board: &Board,
    piece: Piece,
    flood: impl FnOnce(&mut Search<G>),
) {
    let filled = G::of(board);
    let inside = by_facing!(f => G::columns(board.width() + 1 - shape_width(piece, f)));
    let to_the_right = [filled, filled.right(-1), filled.right(-2), filled.right(-3)];
    let blocked = by_facing!(f => blocked(&to_the_right, piece, f));
    let free = by_facing!(f => inside[f].without(blocked[f]));
    let resting = by_facing!(f => free[f].without(free[f].up(1)));
    let mut reached = by_facing!(f => inside[f].without(at_or_below(blocked[f])));
    (moves.piece, moves.column_bits, moves.has_spins) = (piece, G::ROWS.ilog2(), false);

    let none = [G::empty(); 4];
    let mut spins = SpinPlaces { any: none, full: none, upgradable: none };
    if rules.can_spin(piece) && rules.movement != Movement::Drops {
        let empty = G::columns(board.width()).without(filled);
        spins = SpinPlaces::new(piece, empty, &free, &resting, rules.all_spins);
    }

    match rules.movement {
        Movement::Drops => {}
        Movement::Anywhere => {
            reached = free;
            spins.store(moves, piece, &free, &free);
        }
        Movement::Tucks => {
            if rules.every_drop_is_legal(board) {
                // Most placements under an overhang lie no more than two shifts from the open.
                reached = by_facing!(f => shifted(shifted(reached[f], free[f]), free[f]));
            } else {
                let (orientation, x, y) = rules.free_spawn(board, piece);
                let start = G::cell(x, y);
                reached =
                    by_facing!(f => if f == orientation.facing() { start } else { G::empty() });
            }
            let missing = union(by_facing!(f => resting[f].without(reached[f])));
            if !missing.or(union(spins.any)).is_empty() {
                let mut search =
                    Search { piece, free, resting, spins, reached, rotated: none, upgraded: none };
                flood(&mut search);
                reached = search.reached;
                if rules.spins {
                    spins.store(moves, piece, &search.rotated, &search.upgraded);
                }
            }
        }
    }

    let legal = by_shape(piece, by_facing!(f => reached[f].and(resting[f])));
    moves.len = 0;
    each!(index in [0, 1, 2, 3] {
        if index < Shape::count(piece) {
            legal[index].store(&mut moves.legal[index]);
            moves.len += legal[index].count();
        }
    });
}

impl<G: Grid> Search<G> {
    /// Rotates, shifts and drops until all is found, or nothing new is.
    #[inline(always)]
    pub(super) fn flood(&mut self, kicks: impl Kicks, rotate_180: bool) {
        let opposite = if Shape::count(self.piece) < 4 { 2 } else { 0 };
        let has_spins = !union(self.spins.any).is_empty();
        loop {
            // Most floods end in a round or two, so it does not pay to prepare every kick
            // beforehand, as the compiler would if it knew that `free` stays the same.
            std::hint::black_box(&mut self.free);
            let before = self.reached;
            each!(const TO in [0, 1, 2, 3] {
                // Often only one or two facings fit into what is not yet reached.
                if !self.free[TO].without(self.reached[TO]).or(self.spins.any[TO]).is_empty() {
                    if self.piece != Piece::O {
                        self.rotate::<{ (TO + 3) % 4 }, 1>(kicks);
                        self.rotate::<{ (TO + 1) % 4 }, 3>(kicks);
                        if rotate_180 {
                            self.rotate::<{ (TO + 2) % 4 }, 2>(kicks);
                        }
                    }
                    self.reached[TO] = dropped(shifted(self.reached[TO], self.free[TO]), self.free[TO]);
                }
            });

            // Facings with the same shape give the same placements.
            let mut missing = union(by_facing!(f => {
                self.resting[f].without(self.reached[f].or(self.reached[f ^ opposite]))
            }));
            if has_spins {
                missing = missing.or(union(by_facing!(f => {
                    let not_upgraded = self.spins.upgradable[f].without(self.upgraded[f]);
                    self.spins.any[f].without(self.rotated[f]).or(not_upgraded)
                })));
            }
            let new = union(by_facing!(f => self.reached[f].without(before[f])));
            if missing.is_empty() | new.is_empty() {
                return;
            }
        }
    }

    #[inline(always)]
    fn rotate<const FROM: usize, const QUARTERS: usize>(&mut self, kicks: impl Kicks) {
        let to = (FROM + QUARTERS) % 4;
        let Rotated { arrived, upgraded } =
            kicks.rotate::<G, FROM, QUARTERS>(self.reached[FROM], self.free[to]);
        self.reached[to] = self.reached[to].or(arrived);
        self.rotated[to] = self.rotated[to].or(arrived);
        self.upgraded[to] = self.upgraded[to].or(upgraded);
    }
}

impl<G: Grid> SpinPlaces<G> {
    #[inline(always)]
    fn new(piece: Piece, empty: G, free: &[G; 4], resting: &[G; 4], all_spins: bool) -> Self {
        let none = [G::empty(); 4];
        let mut places = Self { any: none, full: none, upgradable: none };
        if piece == Piece::T {
            let beside = [empty.right(1), empty, empty.right(-1), empty.right(-2)];
            each!(f in [0, 1, 2, 3] {
                let (left, bottom) = Orientation::new(Piece::T, f).corner();
                // Clockwise from the two corners that it points between.
                let [a, b, c, d] = by_facing!(corner => {
                    let (dx, dy) = CORNERS[(f + corner) % 4];
                    beside[(1 + dx - left) as usize].up(bottom - dy)
                });
                let two_open = a.and(b).or(c.and(d)).or(a.or(b).and(c.or(d)));
                places.any[f] = resting[f].without(two_open);
                places.full[f] = places.any[f].without(a.or(b));
                places.upgradable[f] = places.any[f].without(places.full[f]);
            });
        }
        if all_spins {
            each!(f in [0, 1, 2, 3] {
                let can_move = free[f].right(1).or(free[f].right(-1)).or(free[f].up(-1));
                places.any[f] = places.any[f].or(resting[f].without(can_move));
            });
        }
        places
    }

    #[inline(always)]
    fn store(&self, moves: &mut MoveList, piece: Piece, rotated: &[G; 4], upgraded: &[G; 4]) {
        let any = by_shape(piece, by_facing!(f => self.any[f].and(rotated[f])));
        let full = by_shape(
            piece,
            by_facing!(f => {
                self.full[f].and(rotated[f]).or(self.upgradable[f].and(upgraded[f]))
            }),
        );
        moves.has_spins = !union(any).is_empty();
        each!(index in [0, 1, 2, 3] {
            any[index].store(&mut moves.spins[0][index]);
            full[index].store(&mut moves.spins[1][index]);
        });
    }
}

/// Joins the facings that have the same shape, in the order of the piece's shapes.
#[inline(always)]
fn by_shape<G: Grid>(piece: Piece, by_facing: [G; 4]) -> [G; 4] {
    let mut by_shape = [G::empty(); 4];
    each!(f in [0, 1, 2, 3] {
        let index = Orientation::new(piece, f).shape().index_in(piece);
        by_shape[index] = by_shape[index].or(by_facing[f]);
    });
    by_shape
}

#[inline(always)]
fn shape_width(piece: Piece, facing: usize) -> usize {
    let [a, b, c, d] = CELLS[piece.index()][facing];
    1 + a.0.max(b.0).max(c.0).max(d.0) as usize
}

/// Where the piece overlaps a filled cell.
#[inline(always)]
fn blocked<G: Grid>(to_the_right: &[G; 4], piece: Piece, facing: usize) -> G {
    union(by_facing!(cell => {
        let (x, y) = CELLS[piece.index()][facing][cell];
        to_the_right[x as usize].up(-y)
    }))
}

#[inline(always)]
fn union<G: Grid>([a, b, c, d]: [G; 4]) -> G {
    a.or(b).or(c.or(d))
}

#[inline(always)]
fn at_or_below<G: Grid>(mut cells: G) -> G {
    each!(stride in [1, 2, 4, 8, 16, 32] {
        if (stride as usize) < G::ROWS {
            cells = cells.or(cells.up(-stride));
        }
    });
    cells
}

#[inline(always)]
fn shifted<G: Grid>(reached: G, free: G) -> G {
    reached.or(reached.right(1).or(reached.right(-1)).and(free))
}

/// Spreads `reached` downwards through `free`, doubling the stride each time.
#[inline(always)]
fn dropped<G: Grid>(mut reached: G, mut free: G) -> G {
    each!(stride in [1, 2, 4, 8, 16, 32] {
        if (stride as usize) < G::ROWS {
            reached = reached.or(free.and(reached.up(-stride)));
            free = free.and(free.up(-stride));
        }
    });
    reached
}
