//! T-spins, by the three-corner rule.

use crate::rotation::Stance;
use crate::{Board, Piece, word_enum};

word_enum! {
    /// Whether a T was turned into its place, with at least three corners of its middle blocked.
    #[derive(Default, PartialOrd, Ord)]
    pub enum Spin {
        #[default]
        None = "none",
        /// Only one of the two corners that it points between is blocked.
        Mini = "mini",
        /// Both are, or the turn took its fifth kick.
        Full = "full",
    }
}

impl Stance {
    /// The spin of a piece whose box a turn has just brought to `(x, y)`, by attempt number `kick`.
    pub(crate) fn spin(self, board: &Board, (x, y): (usize, usize), kick: usize) -> Spin {
        if self.shape().piece() != Piece::T {
            return Spin::None;
        }
        let middle = (x as i8 - self.corner().0, y as i8 - self.corner().1);
        let is_blocked = |(dx, dy): (i8, i8)| {
            let (x, y) = (middle.0 + dx, middle.1 + dy);
            x < 0 || y < 0 || x as usize >= board.width() || board.is_filled(x as usize, y as usize)
        };
        // Clockwise, so that a T facing north points between the first two.
        let corners = [(-1, 1), (1, 1), (1, -1), (-1, -1)].map(is_blocked);
        let points_between_both = corners[self.facing()] && corners[(self.facing() + 1) % 4];
        match corners.iter().filter(|it| **it).count() {
            ..3 => Spin::None,
            _ if points_between_both || kick == 4 => Spin::Full,
            _ => Spin::Mini,
        }
    }
}
