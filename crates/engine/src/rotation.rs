//! How pieces rotate.

mod kicks;

use crate::shape::{around_pivot, corner};
use crate::{Piece, Shape, word_enum};

word_enum! {
    /// A rotation system.
    #[non_exhaustive]
    pub enum Rotation {
        /// The Super Rotation System, with its wall kicks.
        Srs = "srs",
        /// The right-handed Nintendo system, without kicks.
        Nes = "nes",
        /// SRS with kicks for I that are the same to the left and to the right.
        SrsPlus = "srs+",
    }
}

/// The direction of a rotation by 90 degrees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Twist {
    Clockwise,
    Anticlockwise,
}

impl Twist {
    pub(crate) fn quarters(self) -> usize {
        match self {
            Self::Clockwise => 1,
            Self::Anticlockwise => 3,
        }
    }
}

/// A piece facing north, east, south or west. Two orientations may have the same shape and yet
/// kick differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Orientation {
    piece: Piece,
    facing: u8,
}

/// For each piece and facing: its shape, and the corner of its box as seen from the pivot.
const BOXES: &[[(Shape, (i8, i8)); 4]; 7] = &{
    let mut boxes = [[(Shape::flat(Piece::I), (0, 0)); 4]; 7];
    let mut i = 0;
    while i < 28 {
        let (piece, facing) = (Piece::ALL[i / 4], i % 4);
        boxes[i / 4][facing] = (Shape::facing(piece, facing), corner(around_pivot(piece, facing)));
        i += 1;
    }
    boxes
};

impl Orientation {
    #[inline(always)]
    pub(crate) const fn new(piece: Piece, facing: usize) -> Self {
        Self { piece, facing: (facing % 4) as u8 }
    }

    #[inline(always)]
    pub(crate) const fn piece(self) -> Piece {
        self.piece
    }

    #[inline(always)]
    pub(crate) const fn facing(self) -> usize {
        self.facing as usize
    }

    #[inline(always)]
    pub(crate) const fn shape(self) -> Shape {
        BOXES[self.piece.index()][self.facing()].0
    }

    #[inline(always)]
    pub(crate) const fn corner(self) -> (i8, i8) {
        BOXES[self.piece.index()][self.facing()].1
    }

    /// After so many clockwise quarters of a circle.
    #[inline(always)]
    pub(crate) const fn rotated(self, quarters: usize) -> Self {
        Self::new(self.piece, self.facing() + quarters % 4)
    }
}

impl Rotation {
    pub(crate) fn spawn_orientation(self, piece: Piece) -> Orientation {
        Orientation::new(piece, if self == Self::Nes { 2 } else { 0 })
    }

    /// The shifts `(x, y)` that a rotation tries, in order; the first that fits is taken. `facing`
    /// counts clockwise from flat side down, and `quarters` is 1 clockwise, 2 for 180 degrees and
    /// 3 anticlockwise.
    ///
    /// ```
    /// # use stackbout_engine::{Piece, Rotation};
    /// assert_eq!(Rotation::Srs.kicks(Piece::T, 0, 1), [(0, 0), (-1, 0), (-1, 1), (0, -2), (-1, -2)]);
    /// ```
    #[inline(always)]
    pub const fn kicks(self, piece: Piece, facing: usize, quarters: usize) -> &'static [(i8, i8)] {
        let table = match (self, piece) {
            (Self::Nes, _) | (_, Piece::O) => return &[(0, 0)],
            (Self::Srs, Piece::I) => kicks::SRS_I,
            (Self::SrsPlus, Piece::I) => kicks::SRS_PLUS_I,
            _ => kicks::SRS,
        };
        match quarters % 4 {
            0 => &[(0, 0)],
            quarters => table[quarters - 1][facing % 4],
        }
    }

    /// How far the corner of the piece's box moves in a rotation without a kick.
    #[inline(always)]
    pub(crate) const fn displacement(self, from: Orientation, to: Orientation) -> (i8, i8) {
        let (old, new) = (self.corner_in_place(from), self.corner_in_place(to));
        (new.0 - old.0, new.1 - old.1)
    }

    /// The corner of the box of a piece that rotates on the spot. I and O rotate about a point
    /// between cells, and on the NES I, S and Z have only two positions.
    #[inline(always)]
    const fn corner_in_place(self, orientation: Orientation) -> (i8, i8) {
        let by_facing = match (self, orientation.piece) {
            (_, Piece::O) => [(0, 0); 4],
            (Self::Nes, Piece::I) => [(0, 1), (2, 0), (0, 1), (2, 0)],
            (Self::Nes, Piece::S | Piece::Z) => [(0, 0), (1, 0), (0, 0), (1, 0)],
            (_, Piece::I) => [(0, 2), (2, 0), (0, 1), (1, 0)],
            _ => return orientation.corner(),
        };
        by_facing[orientation.facing()]
    }

    /// Whether a T that took this kick makes a full spin where it would make a mini.
    #[inline(always)]
    #[doc(hidden)]
    pub const fn upgrades_mini(self, (dx, dy): (i8, i8), quarters: usize) -> bool {
        let is_fifth_kick = quarters != 2 && dx != 0 && dy.abs() == 2;
        is_fifth_kick && (dy < 0 || !matches!(self, Self::SrsPlus))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rotating_back_tries_the_opposite_kicks() {
        for &system in Rotation::ALL {
            for (piece, facing) in
                Piece::ALL.into_iter().flat_map(|it| (0..4).map(move |f| (it, f)))
            {
                let mut back = system.kicks(piece, facing + 1, 3).to_vec();
                let there = system.kicks(piece, facing, 1);
                let mut undone: Vec<_> = there.iter().map(|(x, y)| (-x, -y)).collect();
                // SRS+ orders the kicks of I for symmetry between left and right instead.
                if system == Rotation::SrsPlus && piece == Piece::I {
                    back.sort_unstable();
                    undone.sort_unstable();
                }
                assert_eq!(back, undone, "{system} {piece} {facing}");
            }
        }
    }

    #[test]
    fn srs_plus_kicks_i_alike_to_the_left_and_to_the_right() {
        for (facing, quarters) in (0..4).flat_map(|facing| [(facing, 1), (facing, 3)]) {
            let mirrored = Rotation::SrsPlus.kicks(Piece::I, 4 - facing, 4 - quarters);
            let mirrored: Vec<_> = mirrored.iter().map(|&(x, y)| (-x, y)).collect();
            assert_eq!(Rotation::SrsPlus.kicks(Piece::I, facing, quarters), mirrored);
        }
    }

    #[test]
    fn on_the_nes_two_rotations_bring_i_s_and_z_back() {
        for (piece, upright) in [(Piece::I, (2, -1)), (Piece::S, (1, 0)), (Piece::Z, (1, 0))] {
            let flat = Rotation::Nes.spawn_orientation(piece);
            for quarters in [1, 3] {
                assert_eq!(Rotation::Nes.displacement(flat, flat.rotated(quarters)), upright);
            }
            assert_eq!(Rotation::Nes.displacement(flat, flat.rotated(2)), (0, 0));
        }
    }
}
