use crate::{Piece, Rules, word_enum};

word_enum! {
    /// Whether a piece was rotated into a tight place.
    #[derive(Default, PartialOrd, Ord)]
    pub enum Spin {
        #[default]
        None = "none",
        /// A T with three corners of its middle blocked, but only one of the two that it points
        /// between. With [`Rules::all_spins`], also any piece that cannot move.
        Mini = "mini",
        /// A T with three corners blocked: both that it points between, or after the fifth kick.
        Full = "full",
    }
}

/// The corners of a T's middle, clockwise, so that a T facing north points between the first two.
pub(crate) const CORNERS: [(i8, i8); 4] = [(-1, 1), (1, 1), (1, -1), (-1, -1)];

impl Rules {
    /// Whether some placement of this piece can be a spin. An O has no kicks, so it never is.
    #[inline]
    pub fn can_spin(&self, piece: Piece) -> bool {
        self.spins && (piece == Piece::T || (self.all_spins && piece != Piece::O))
    }
}
