//! Which moves a search may use. Fewer moves find a certificate sooner, but can prove no loss.

use arrayvec::ArrayVec;
use stackbout_engine::{Board, Overflow, Piece, PieceSet, Placement, Shape, word_enum};

word_enum! {
    /// The moves that the player is allowed.
    pub enum Method {
        /// Every straight drop.
        Exhaustive = "exhaustive",
        /// Those that leave no hole, and a bumpiness of at most one more than the width.
        NoHoles = "no holes",
        /// Those that stay within one of the two-wide lanes.
        Lanes = "lanes",
        /// The same, with no column over four below another, and no Z on a flat lane that has holes.
        TidyLanes = "tidy lanes",
        /// For I and Z: at most one lane is ever left open for an I.
        OpenLane = "open lane",
    }
}

impl Method {
    /// Those that are worth trying, the narrowest first.
    pub(crate) fn suited_to(pieces: PieceSet, width: usize) -> Vec<Self> {
        let is_suited = |method: &Self| match method {
            _ if method.keeps_lanes() && !width.is_multiple_of(2) => false,
            Self::OpenLane => pieces.iter().eq([Piece::I, Piece::Z]),
            Self::TidyLanes => pieces.contains(Piece::Z),
            Self::Lanes | Self::NoHoles | Self::Exhaustive => true,
        };
        let all = [Self::OpenLane, Self::TidyLanes, Self::NoHoles, Self::Lanes, Self::Exhaustive];
        all.into_iter().filter(is_suited).collect()
    }

    /// Whether it treats a board and its mirror image alike.
    pub(crate) fn is_symmetric(self) -> bool {
        matches!(self, Self::Exhaustive | Self::NoHoles | Self::Lanes)
    }

    /// Whether every move stays within a lane.
    pub(crate) fn keeps_lanes(self) -> bool {
        !matches!(self, Self::Exhaustive | Self::NoHoles)
    }

    /// Most boards are hopeless, and slow to be shown so. These limits leave out most of those.
    #[inline(always)]
    fn accepts(self, board: &Board) -> bool {
        match self {
            Self::NoHoles => {
                let gaps = board.padded_columns().iter().fold(0, |gaps, it| gaps | it & (it + 1));
                gaps == 0 && board.bumpiness() <= board.width() + 1
            }
            Self::TidyLanes => board.heights().all(|height| height + 4 >= board.stack_height()),
            _ => true,
        }
    }

    /// Shows `take` each allowed move that does not lose, with the board after it.
    #[inline(always)]
    pub(crate) fn moves(
        self,
        board: &Board,
        piece: Piece,
        mut take: impl FnMut(Placement, &Board),
    ) {
        let heights: ArrayVec<usize, 16> = board.heights().collect();
        let column = (self == Self::OpenLane).then(|| open_lane_column(&heights, piece));
        for shape in Shape::of(piece).filter(|shape| !self.keeps_lanes() || shape.width() <= 2) {
            for x in (0..board.width()).step_by(if self.keeps_lanes() { shape.width() } else { 1 })
            {
                let Some(drop) = board.drop(shape, x).filter(|drop| drop.top() <= board.height())
                else {
                    continue;
                };
                let is_allowed = match self {
                    Self::TidyLanes if piece == Piece::Z => {
                        let cells =
                            board.columns()[x].count_ones() + board.columns()[x + 1].count_ones();
                        heights[x] != heights[x + 1] || cells as usize == 2 * heights[x]
                    }
                    Self::OpenLane => column == Some(Some(x)),
                    _ => true,
                };
                if is_allowed {
                    let mut after = *board;
                    after.lock(drop, Overflow::Strict);
                    if self.accepts(&after) {
                        take(drop, &after);
                    }
                }
            }
        }
    }
}

/// A lane is open if its right column is two or more above its left.
///
/// An I fills the open lane's left column, or else opens the lowest lane. A Z goes in the lowest
/// other lane, unless that is two or more above where it would land in the open one.
fn open_lane_column(heights: &[usize], piece: Piece) -> Option<usize> {
    let lanes = || (0..heights.len()).step_by(2);
    let open = lanes().find(|&x| heights[x + 1] >= heights[x] + 2);
    let others = lanes().filter(|x| Some(*x) != open);
    let lowest = others.min_by_key(|&x| (heights[x], heights[x + 1]))?;
    Some(match (piece, open) {
        (Piece::I, Some(open)) => open,
        (Piece::I, None) => lowest + 1,
        (_, Some(open)) if heights[lowest] > heights[open + 1] => open,
        _ => lowest,
    })
}
