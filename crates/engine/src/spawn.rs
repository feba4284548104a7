//! Where pieces start.

use crate::rotation::Orientation;
use crate::{Board, Movement, Overflow, Piece, Placement, Rotation, Rules, word_enum};

word_enum! {
    /// The row in which pieces start under [`Overflow::BlockOut`].
    #[non_exhaustive]
    pub enum Spawn {
        /// Just above the top row.
        Above = "above",
        /// One row higher than that.
        High = "high",
        /// Hanging from the top row, as on the NES.
        Inside = "inside",
    }
}

impl Rules {
    /// The new piece at its usual place, whatever is there.
    fn usual_spawn(&self, board: &Board, piece: Piece) -> (Orientation, usize, usize) {
        let orientation = self.rotation.spawn_orientation(piece);
        let spare = board.width() - orientation.shape().width();
        let x = if self.rotation == Rotation::Nes { spare.div_ceil(2) } else { spare / 2 };
        (orientation, x, self.spawn_row(board, orientation.shape().height()))
    }

    #[inline]
    fn spawn_row(&self, board: &Board, piece_height: usize) -> usize {
        match (self.overflow, self.spawn) {
            (Overflow::BlockOut, Spawn::High) => board.height() + 1,
            (Overflow::BlockOut, Spawn::Inside) => board.height().saturating_sub(piece_height),
            _ => board.height(),
        }
    }

    /// The orientation of a new piece, and the corner of its box. It moves up until it is free;
    /// whether the game goes on then is for [`Rules::is_blocked_out`] to say.
    pub(crate) fn free_spawn(&self, board: &Board, piece: Piece) -> (Orientation, usize, usize) {
        let (orientation, x, usual) = self.usual_spawn(board, piece);
        let shape = orientation.shape();
        let above_stack = board.drop(shape, x).map_or(0, Placement::y).max(usual);
        let mut rows = usual..above_stack;
        let y = match self.starts_below_stack() {
            true => rows.find(|&y| board.fits(Placement::at(shape, x, y))),
            false => None,
        };
        (orientation, x, y.unwrap_or(above_stack))
    }

    #[inline]
    fn starts_below_stack(&self) -> bool {
        self.overflow == Overflow::BlockOut && self.movement == Movement::Tucks
    }

    /// Whether the game is lost because this piece cannot start. `after_clear` tells whether the
    /// last placement cleared rows.
    #[inline]
    pub fn is_blocked_out(&self, board: &Board, piece: Piece, after_clear: bool) -> bool {
        let applies = self.overflow == Overflow::BlockOut && self.movement != Movement::Anywhere;
        applies && !(self.clutch && after_clear) && {
            let (orientation, x, y) = self.usual_spawn(board, piece);
            !board.fits(Placement::at(orientation.shape(), x, y))
        }
    }

    /// Whether a piece is sure to reach every column above the stack. Under
    /// [`Overflow::BlockOut`] a high stack may be in its way.
    #[inline]
    pub fn every_drop_is_legal(&self, board: &Board) -> bool {
        // Four free rows let a piece take any orientation, and begin any kick into the stack.
        !self.starts_below_stack() || board.stack_height() + 4 <= self.spawn_row(board, 2)
    }
}
