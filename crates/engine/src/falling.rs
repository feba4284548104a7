use crate::rotation::Orientation;
use crate::spin::CORNERS;
use crate::{Board, Movement, Piece, Placement, Rotation, Rules, Shape, Spin, Twist};

/// A piece that someone is moving, one key press at a time.
///
/// Every move returns `None` if it is blocked. Wherever the moves lead, [`Falling::landing`] is a
/// legal placement.
///
/// ```
/// # use stackbout_engine::{Board, Falling, Piece, Rules, Twist};
/// let rules = Rules::default();
/// let board = Board::empty(rules.size);
/// let piece = Falling::spawn(&rules, &board, Piece::I).turn(&board, Twist::Clockwise).unwrap();
/// assert_eq!(piece.landing(&board).cells(), [(5, 0), (5, 1), (5, 2), (5, 3)]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Falling {
    orientation: Orientation,
    /// The lower left corner of the shape's box.
    x: usize,
    y: usize,
    rotation: Rotation,
    rotate_180: bool,
    movement: Movement,
    all_spins: bool,
    /// That of the last move, where spins count.
    spin: Option<Spin>,
}

/// Kicks lift a piece only off something, so nothing reaches this row.
const SKY: usize = 56;

impl Falling {
    /// A new piece, centred at the top of the board and clear of the stack.
    pub fn spawn(rules: &Rules, board: &Board, piece: Piece) -> Self {
        let (orientation, x, y) = rules.free_spawn(board, piece);
        let Rules { rotation, rotate_180, movement, all_spins, .. } = *rules;
        let spin = (rules.can_spin(piece) && movement != Movement::Drops).then_some(Spin::None);
        Self { orientation, x, y, rotation, rotate_180, movement, all_spins, spin }
    }

    pub fn piece(self) -> Piece {
        self.shape().piece()
    }

    fn shape(self) -> Shape {
        self.orientation.shape()
    }

    /// The cells as `(x, y)`; some may be above the board.
    pub fn cells(self) -> [(usize, usize); 4] {
        self.shape().cells().map(|(x, y)| (self.x + x, self.y + y))
    }

    pub fn left(self, board: &Board) -> Option<Self> {
        self.moved(board, self.orientation, (-1, 0))
    }

    pub fn right(self, board: &Board) -> Option<Self> {
        self.moved(board, self.orientation, (1, 0))
    }

    pub fn down(self, board: &Board) -> Option<Self> {
        self.moved(board, self.orientation, (0, -1))
    }

    /// A rotation by 90 degrees, with the first kick that fits.
    #[doc(alias = "rotate")]
    pub fn turn(self, board: &Board, twist: Twist) -> Option<Self> {
        Some(self.rotate_by(board, twist.quarters())?.0)
    }

    /// A rotation by 180 degrees, where the rules have it.
    pub fn rotate_180(self, board: &Board) -> Option<Self> {
        Some(self.rotate_by(board, 2)?.0)
    }

    /// A rotation by so many clockwise quarters of a circle, and which of its
    /// [kicks](Rotation::kicks) it took.
    pub fn rotate_by(self, board: &Board, quarters: usize) -> Option<(Self, (i8, i8))> {
        let quarters = quarters % 4;
        if quarters == 0 || (quarters == 2 && !self.rotate_180) {
            return None;
        }
        let to = self.orientation.rotated(quarters);
        let (dx, dy) = self.rotation.displacement(self.orientation, to);
        let kicks = self.rotation.kicks(self.piece(), self.orientation.facing(), quarters);
        kicks.iter().find_map(|&kick| {
            let rotated = self.moved(board, to, (dx + kick.0, dy + kick.1))?;
            let upgrades = self.rotation.upgrades_mini(kick, quarters);
            let spin = self.spin.map(|_| rotated.spin_here(board, upgrades));
            Some((Self { spin, ..rotated }, kick))
        })
    }

    /// The spin of a piece that a rotation has just brought here.
    fn spin_here(self, board: &Board, kick_upgrades: bool) -> Spin {
        let (left, bottom) = self.orientation.corner();
        let corners = CORNERS.map(|(dx, dy)| {
            let (x, y) = (self.x as i8 - left + dx, self.y as i8 - bottom + dy);
            x < 0 || y < 0 || x as usize >= board.width() || board.is_filled(x as usize, y as usize)
        });
        if self.piece() == Piece::T && corners.iter().filter(|blocked| **blocked).count() >= 3 {
            let facing = self.orientation.facing();
            let is_full = kick_upgrades || (corners[facing] && corners[(facing + 1) % 4]);
            return if is_full { Spin::Full } else { Spin::Mini };
        }
        let can_move = |by| self.moved(board, self.orientation, by).is_some();
        match self.all_spins && ![(-1, 0), (1, 0), (0, -1), (0, 1)].into_iter().any(can_move) {
            true => Spin::Mini,
            false => Spin::None,
        }
    }

    /// Where a hard drop puts the piece.
    pub fn landing(self, board: &Board) -> Placement {
        let rest = std::iter::successors(Some(self), |piece| piece.down(board)).last();
        let rest = rest.unwrap_or(self);
        Placement::at(self.shape(), self.x, rest.y).with_spin(rest.spin.unwrap_or_default())
    }

    fn moved(self, board: &Board, orientation: Orientation, (dx, dy): (i8, i8)) -> Option<Self> {
        let x = self.x.checked_add_signed(dx.into())?;
        let y = self.y.checked_add_signed(dy.into()).filter(|y| *y < SKY)?;
        let moved = Self { orientation, x, y, spin: self.spin.map(|_| Spin::None), ..self };
        let straight = board.drop(orientation.shape(), x)?;
        let free = match self.movement {
            Movement::Drops => y >= straight.y(),
            Movement::Tucks | Movement::Anywhere => moved.fits(board),
        };
        free.then_some(moved)
    }

    /// Whether its cells are empty, as they may not be once garbage has risen under it.
    pub fn fits(self, board: &Board) -> bool {
        self.cells().iter().all(|&(x, y)| !board.is_filled(x, y))
    }

    /// The same piece some rows higher, whatever is there. No key does this, so its landing may not
    /// be legal.
    #[must_use]
    pub fn lifted(self, rows: usize) -> Self {
        Self { y: self.y.saturating_add(rows).min(SKY), ..self }
    }
}
