//! One rotation of a piece in all its places at once.

use super::each;
use super::grid::Grid;
use crate::rotation::Orientation;
use crate::{Piece, Rotation};

/// Where a rotation leads.
pub(super) struct Rotated<G> {
    pub(super) arrived: G,
    /// By a kick that makes a mini a full spin.
    pub(super) upgraded: G,
}

/// A piece's kicks.
pub(super) trait Kicks: Copy {
    /// Rotates the piece from `places`. `free` is where it fits afterwards.
    fn rotate<G: Grid, const FROM: usize, const QUARTERS: usize>(
        self,
        places: G,
        free: G,
    ) -> Rotated<G>;
}

/// How far the corner of the piece's box moves in one attempt at a rotation.
#[derive(Clone, Copy)]
struct Attempt {
    dx: i8,
    dy: i8,
    upgrades: bool,
}

impl Attempt {
    const fn new(
        rotation: Rotation,
        from: Orientation,
        quarters: usize,
        number: usize,
    ) -> Option<Self> {
        let piece = from.piece();
        let kicks = rotation.kicks(piece, from.facing(), quarters);
        if number >= kicks.len() {
            return None;
        }
        let (kick, (dx, dy)) = (kicks[number], rotation.displacement(from, from.rotated(quarters)));
        let upgrades = matches!(piece, Piece::T) && rotation.upgrades_mini(kick, quarters);
        Some(Self { dx: dx + kick.0, dy: dy + kick.1, upgrades })
    }
}

/// Kicks that are looked up as the search runs.
#[derive(Clone, Copy)]
pub(super) struct TableKicks(pub(super) Piece, pub(super) Rotation);

impl Kicks for TableKicks {
    fn rotate<G: Grid, const FROM: usize, const QUARTERS: usize>(
        self,
        places: G,
        free: G,
    ) -> Rotated<G> {
        rotate_by_table(self.1, Orientation::new(self.0, FROM), QUARTERS, places, free)
    }
}

#[inline(never)]
fn rotate_by_table<G: Grid>(
    rotation: Rotation,
    from: Orientation,
    quarters: usize,
    mut places: G,
    free: G,
) -> Rotated<G> {
    let (mut arrived, mut upgraded) = (G::empty(), G::empty());
    let attempts = (0..).map_while(|number| Attempt::new(rotation, from, quarters, number));
    for Attempt { dx, dy, upgrades } in attempts {
        let fits = free.right(-dx).up(-dy);
        let moved = places.and(fits).up(dy).right(dx);
        arrived = arrived.or(moved);
        if upgrades {
            upgraded = upgraded.or(moved);
        }
        places = places.without(fits);
        if places.is_empty() {
            break;
        }
    }
    Rotated { arrived, upgraded }
}

/// Kicks that are compiled in. The numbers are places in [`Piece::ALL`] and [`Rotation::ALL`].
#[derive(Clone, Copy)]
#[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
pub(super) struct ConstKicks<const PIECE: usize, const ROTATION: usize>;

impl<const PIECE: usize, const ROTATION: usize> Kicks for ConstKicks<PIECE, ROTATION> {
    #[inline(always)]
    #[expect(unused_assignments, reason = "nothing reads what the last attempt leaves")]
    fn rotate<G: Grid, const FROM: usize, const QUARTERS: usize>(
        self,
        mut places: G,
        free: G,
    ) -> Rotated<G> {
        let (mut arrived, mut upgraded) = (G::empty(), G::empty());
        // Moving sideways costs most, so it is done once for all kicks that go equally far.
        let mut by_distance = [G::empty(); 7];
        each!(const NUMBER in [0, 1, 2, 3, 4, 5] {
            let attempt = const {
                let from = Orientation::new(Piece::ALL[PIECE], FROM);
                Attempt::new(Rotation::ALL[ROTATION], from, QUARTERS, NUMBER)
            };
            if let Some(Attempt { dx, dy, upgrades }) = attempt {
                let fits = free.right(-dx).up(-dy);
                let moved = places.and(fits).up(dy);
                by_distance[(dx + 3) as usize] = by_distance[(dx + 3) as usize].or(moved);
                if upgrades {
                    upgraded = upgraded.or(moved.right(dx));
                }
                places = places.without(fits);
            }
        });
        each!(dx in [-3, -2, -1, 0, 1, 2, 3] {
            arrived = arrived.or(by_distance[(dx + 3) as usize].right(dx));
        });
        Rotated { arrived, upgraded }
    }
}
