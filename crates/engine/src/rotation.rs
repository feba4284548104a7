//! How pieces turn: the Super Rotation System and the NES's.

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
    }
}

/// The direction of a quarter turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Twist {
    Clockwise,
    Anticlockwise,
}

/// A piece facing north, east, south or west. Two stances may have the same shape and yet kick
/// differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Stance {
    piece: Piece,
    facing: u8,
}

/// For each piece and facing: its shape, and the corner of its box as seen from the pivot.
static BOXES: [[(Shape, (i8, i8)); 4]; 7] = {
    let mut boxes = [[(Shape::flat(Piece::I), (0, 0)); 4]; 7];
    let mut i = 0;
    while i < 28 {
        let (piece, facing) = (Piece::ALL[i / 4], i % 4);
        boxes[i / 4][facing] = (Shape::facing(piece, facing), corner(around_pivot(piece, facing)));
        i += 1;
    }
    boxes
};

impl Stance {
    pub(crate) fn all(piece: Piece) -> [Self; 4] {
        [0, 1, 2, 3].map(|facing| Self { piece, facing })
    }

    pub(crate) fn facing(self) -> usize {
        usize::from(self.facing)
    }

    pub(crate) fn shape(self) -> Shape {
        BOXES[self.piece.index()][self.facing()].0
    }

    pub(crate) fn corner(self) -> (i8, i8) {
        BOXES[self.piece.index()][self.facing()].1
    }

    pub(crate) fn turned(self, twist: Twist) -> Self {
        let quarters = match twist {
            Twist::Clockwise => 1,
            Twist::Anticlockwise => 3,
        };
        Self { facing: (self.facing + quarters) % 4, ..self }
    }
}

impl Rotation {
    pub(crate) fn spawn_stance(self, piece: Piece) -> Stance {
        match self {
            Self::Srs => Stance { piece, facing: 0 },
            Self::Nes => Stance { piece, facing: 2 },
        }
    }

    /// How far the corner of the piece's box moves in each attempt at a turn. The first attempt
    /// that fits is taken.
    pub(crate) fn kicks(self, from: Stance, twist: Twist) -> impl Iterator<Item = (i8, i8)> {
        let to = from.turned(twist);
        let (dx, dy) = (to.corner().0 - from.corner().0, to.corner().1 - from.corner().1);
        let attempts = self.offsets(from).iter().zip(self.offsets(to));
        attempts.map(move |(old, new)| (dx + old.0 - new.0, dy + old.1 - new.1))
    }

    /// Both systems turn the piece about its pivot, and then move it by the old stance's offset
    /// less the new one's. On the NES that only folds the four stances of I, S and Z into two.
    fn offsets(self, stance: Stance) -> &'static [(i8, i8)] {
        let by_facing: [&[(i8, i8)]; 4] = match (self, stance.piece) {
            (_, Piece::O) => [&[(0, 0)], &[(0, -1)], &[(-1, -1)], &[(-1, 0)]],
            (Self::Srs, Piece::I) => [
                &[(0, 0), (-1, 0), (2, 0), (-1, 0), (2, 0)],
                &[(-1, 0), (0, 0), (0, 0), (0, 1), (0, -2)],
                &[(-1, 1), (1, 1), (-2, 1), (1, 0), (-2, 0)],
                &[(0, 1), (0, 1), (0, 1), (0, -1), (0, 2)],
            ],
            (Self::Srs, _) => [
                &[(0, 0); 5],
                &[(0, 0), (1, 0), (1, -1), (0, 2), (1, 2)],
                &[(0, 0); 5],
                &[(0, 0), (-1, 0), (-1, -1), (0, 2), (-1, 2)],
            ],
            (Self::Nes, Piece::I) => [&[(1, 0)], &[(0, -1)], &[(0, 0)], &[(0, 0)]],
            (Self::Nes, Piece::S | Piece::Z) => [&[(0, 1)], &[(0, 0)], &[(0, 0)], &[(-1, 0)]],
            (Self::Nes, _) => [&[(0, 0)]; 4],
        };
        by_facing[stance.facing()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The attempts after the first, as published: relative to the turn without a kick.
    fn clockwise_kicks(piece: Piece) -> [Vec<(i8, i8)>; 4] {
        Stance::all(piece).map(|stance| {
            let kicks: Vec<_> = Rotation::Srs.kicks(stance, Twist::Clockwise).collect();
            kicks[1..].iter().map(|(x, y)| (x - kicks[0].0, y - kicks[0].1)).collect()
        })
    }

    #[test]
    fn srs_kicks_are_the_published_ones() {
        assert_eq!(
            clockwise_kicks(Piece::T),
            [
                [(-1, 0), (-1, 1), (0, -2), (-1, -2)],
                [(1, 0), (1, -1), (0, 2), (1, 2)],
                [(1, 0), (1, 1), (0, -2), (1, -2)],
                [(-1, 0), (-1, -1), (0, 2), (-1, 2)],
            ]
        );
        assert_eq!(
            clockwise_kicks(Piece::I),
            [
                [(-2, 0), (1, 0), (-2, -1), (1, 2)],
                [(-1, 0), (2, 0), (-1, 2), (2, -1)],
                [(2, 0), (-1, 0), (2, 1), (-1, -2)],
                [(1, 0), (-2, 0), (1, -2), (-2, 1)],
            ]
        );
    }

    #[test]
    fn on_the_nes_two_turns_bring_i_s_and_z_back() {
        for (piece, upright) in [(Piece::I, (2, -1)), (Piece::S, (1, 0)), (Piece::Z, (1, 0))] {
            let flat = Rotation::Nes.spawn_stance(piece);
            for twist in [Twist::Clockwise, Twist::Anticlockwise] {
                let there: Vec<_> = Rotation::Nes.kicks(flat, twist).collect();
                let back: Vec<_> = Rotation::Nes.kicks(flat.turned(twist), twist).collect();
                assert_eq!((there, back), (vec![upright], vec![(-upright.0, -upright.1)]));
            }
        }
    }
}
