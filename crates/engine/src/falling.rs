use crate::rotation::Stance;
use crate::{Board, Movement, Piece, Placement, Rotation, Rules, Shape, Twist};

/// A piece that someone is steering, one key press at a time.
///
/// Every move returns `None` if it is blocked. Wherever the moves lead, [`Falling::landing`] is a
/// legal placement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Falling {
    stance: Stance,
    /// The lower left corner of the shape's box.
    x: usize,
    y: usize,
    rotation: Rotation,
    movement: Movement,
}

/// Kicks lift a piece only off something, so nothing reaches this row.
const SKY: usize = 56;

impl Falling {
    /// A new piece, centred just above the top row, where nothing can block it.
    pub fn spawn(rules: &Rules, piece: Piece) -> Self {
        let stance = rules.rotation.spawn_stance(piece);
        let spare = rules.size.width() - stance.shape().width();
        let x = match rules.rotation {
            Rotation::Srs => spare / 2,
            Rotation::Nes => spare.div_ceil(2),
        };
        let (rotation, movement) = (rules.rotation, rules.movement);
        Self { stance, x, y: rules.size.height(), rotation, movement }
    }

    pub fn piece(self) -> Piece {
        self.shape().piece()
    }

    fn shape(self) -> Shape {
        self.stance.shape()
    }

    /// The cells as `(x, y)`; some may be above the board.
    pub fn cells(self) -> [(usize, usize); 4] {
        self.shape().cells().map(|(x, y)| (self.x + x, self.y + y))
    }

    pub fn left(self, board: &Board) -> Option<Self> {
        self.moved(board, self.stance, (-1, 0))
    }

    pub fn right(self, board: &Board) -> Option<Self> {
        self.moved(board, self.stance, (1, 0))
    }

    pub fn down(self, board: &Board) -> Option<Self> {
        self.moved(board, self.stance, (0, -1))
    }

    /// A quarter turn, with the first kick that fits.
    pub fn turn(self, board: &Board, twist: Twist) -> Option<Self> {
        let mut kicks = self.rotation.kicks(self.stance, twist);
        kicks.find_map(|kick| self.moved(board, self.stance.turned(twist), kick))
    }

    /// Where a hard drop puts the piece.
    pub fn landing(self, board: &Board) -> Placement {
        let rest = std::iter::successors(Some(self), |piece| piece.down(board)).last();
        Placement::at(self.shape(), self.x, rest.unwrap_or(self).y)
    }

    fn moved(self, board: &Board, stance: Stance, (dx, dy): (i8, i8)) -> Option<Self> {
        let x = self.x.checked_add_signed(dx.into())?;
        let y = self.y.checked_add_signed(dy.into()).filter(|y| *y < SKY)?;
        let moved = Self { stance, x, y, ..self };
        let straight = board.drop(stance.shape(), x)?;
        let free = match self.movement {
            Movement::Drops => y >= straight.y(),
            Movement::Tucks | Movement::Anywhere => {
                moved.cells().iter().all(|&(x, y)| !board.is_filled(x, y))
            }
        };
        free.then_some(moved)
    }

    /// The same piece some rows higher.
    #[cfg(test)]
    pub(crate) fn lifted(self, rows: usize) -> Self {
        Self { y: self.y + rows, ..self }
    }
}
