use crate::rotation::Stance;
use crate::{Board, Movement, Piece, Placement, Rotation, Rules, Shape, Spin, Twist};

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
    /// That of the last move, where spins count.
    spin: Option<Spin>,
}

/// Kicks lift a piece only off something, so nothing reaches this row.
const SKY: usize = 56;

impl Falling {
    /// A new piece, centred just above the top row and any pile that sticks out there.
    pub fn spawn(rules: &Rules, board: &Board, piece: Piece) -> Self {
        let stance = rules.rotation.spawn_stance(piece);
        let spare = board.width() - stance.shape().width();
        let x = match rules.rotation {
            Rotation::Srs => spare / 2,
            Rotation::Nes => spare.div_ceil(2),
        };
        let y = board.drop(stance.shape(), x).map_or(0, Placement::y).max(board.height());
        let (rotation, movement) = (rules.rotation, rules.movement);
        let spin = (rules.spins && movement != Movement::Drops).then_some(Spin::None);
        Self { stance, x, y, rotation, movement, spin }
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
        let mut kicks = self.rotation.kicks(self.stance, twist).enumerate();
        kicks.find_map(|(attempt, kick)| {
            let to = self.moved(board, self.stance.turned(twist), kick)?;
            Some(Self { spin: to.spin.map(|_| to.stance.spin(board, (to.x, to.y), attempt)), ..to })
        })
    }

    /// Where a hard drop puts the piece.
    pub fn landing(self, board: &Board) -> Placement {
        let rest = std::iter::successors(Some(self), |piece| piece.down(board)).last();
        let rest = rest.unwrap_or(self);
        Placement::at(self.shape(), self.x, rest.y).with_spin(rest.spin.unwrap_or_default())
    }

    fn moved(self, board: &Board, stance: Stance, (dx, dy): (i8, i8)) -> Option<Self> {
        let x = self.x.checked_add_signed(dx.into())?;
        let y = self.y.checked_add_signed(dy.into()).filter(|y| *y < SKY)?;
        let moved = Self { stance, x, y, spin: self.spin.map(|_| Spin::None), ..self };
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
