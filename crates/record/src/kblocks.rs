//! KDE KBlocks' pieces, which its recordings and its network protocol share.

use stackbout_engine::{Board, Piece, Size};

/// A piece value is four times the index in this list, plus the rotation.
pub const TYPES: [Piece; 7] =
    [Piece::Z, Piece::S, Piece::I, Piece::T, Piece::O, Piece::J, Piece::L];

/// By type, the cells around the pivot, with y downwards. The rotations of a type repeat.
#[rustfmt::skip]
const CELLS: [&[[(i8, i8); 4]]; 7] = [
    &[[(0, -1), (-1, 0), (0, 0), (-1, 1)], [(-1, 0), (0, 0), (0, 1), (1, 1)]],
    &[[(-1, -1), (-1, 0), (0, 0), (0, 1)], [(0, 0), (1, 0), (-1, 1), (0, 1)]],
    &[[(0, -1), (0, 0), (0, 1), (0, 2)], [(-1, 0), (0, 0), (1, 0), (2, 0)]],
    &[[(0, -1), (0, 0), (1, 0), (0, 1)], [(0, -1), (-1, 0), (0, 0), (1, 0)],
      [(0, -1), (-1, 0), (0, 0), (0, 1)], [(-1, 0), (0, 0), (1, 0), (0, 1)]],
    &[[(-1, -1), (0, -1), (-1, 0), (0, 0)]],
    &[[(1, -1), (1, 0), (0, 1), (1, 1)], [(-1, -1), (0, -1), (1, -1), (1, 0)],
      [(-1, -1), (0, -1), (-1, 0), (-1, 1)], [(-1, 0), (-1, 1), (0, 1), (1, 1)]],
    &[[(-1, -1), (-1, 0), (-1, 1), (0, 1)], [(1, 0), (-1, 1), (0, 1), (1, 1)],
      [(0, -1), (1, -1), (1, 0), (1, 1)], [(-1, -1), (0, -1), (1, -1), (-1, 0)]],
];

/// Where the moves have brought a piece, whichever piece it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pose {
    pub x: i64,
    /// From the top row.
    pub y: i64,
    pub turns: u8,
}

impl Pose {
    pub const SPAWN: Self = Self { x: 5, y: 0, turns: 0 };

    /// With y from the floor.
    pub fn cells(self, value: u8) -> [[i64; 2]; 4] {
        let rotations = CELLS[usize::from(value / 4)];
        rotations[usize::from(value + self.turns) % rotations.len()].map(|(dx, dy)| {
            [self.x + i64::from(dx), Size::STANDARD.height() as i64 - 1 - self.y - i64::from(dy)]
        })
    }

    /// Whether the cells are free. Those above the field are.
    pub fn fits(self, board: &Board, value: u8) -> bool {
        self.cells(value).iter().all(|&[x, y]| {
            (0..board.width() as i64).contains(&x)
                && y >= 0
                && !board.is_filled(x as usize, y as usize)
        })
    }
}
