use std::fmt;

use crate::shape::{around_pivot, corner};
use crate::{Piece, Shape, Size, Spin};

/// Where a piece comes to rest. It is always a real tetromino, but only [`Game::check`] can say
/// whether it is legal.
///
/// Placements sort by shape, then column, then row.
///
/// [`Game::check`]: crate::Game::check
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Placement {
    shape: Shape,
    x: u8,
    y: u8,
    hold: bool,
    spin: Spin,
}

/// Cells that are no placement on any board.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NotAPiece {
    #[error("a placement has four cells, not {0}")]
    Count(usize),
    #[error("a cell lies outside the board; x counts from the left and y from the floor, from 0")]
    Outside,
    #[error("the four cells do not form a piece")]
    Shape,
}

impl Placement {
    /// The shape with the lower left corner of its bounding box at `(x, y)`, unless that is
    /// beyond even the largest board.
    pub fn new(shape: Shape, x: usize, y: usize) -> Option<Self> {
        let inside = x <= Size::MAX_WIDTH - shape.width() && y <= Size::CEILING - shape.height();
        inside.then(|| Self::at(shape, x, y))
    }

    #[inline]
    pub(crate) fn at(shape: Shape, x: usize, y: usize) -> Self {
        Self {
            shape,
            x: x as u8,
            y: y.min(Size::CEILING - shape.height()) as u8,
            hold: false,
            spin: Spin::None,
        }
    }

    /// The placement that covers these `[x, y]` cells, in any order.
    ///
    /// ```
    /// # use stackbout_engine::{Piece, Placement};
    /// let placement = Placement::from_cells(&[[0, 0], [1, 0], [2, 0], [1, 1]])?;
    /// assert_eq!(placement.piece(), Piece::T);
    /// # Ok::<(), stackbout_engine::NotAPiece>(())
    /// ```
    pub fn from_cells(cells: &[[i64; 2]]) -> Result<Self, NotAPiece> {
        let cells: [[i64; 2]; 4] = cells.try_into().map_err(|_| NotAPiece::Count(cells.len()))?;
        let (columns, rows) = (0..Size::MAX_WIDTH as i64, 0..Size::CEILING as i64);
        if !cells.iter().all(|[x, y]| columns.contains(x) && rows.contains(y)) {
            return Err(NotAPiece::Outside);
        }
        let cells = cells.map(|[x, y]| (x as i8, y as i8));
        let shape = Shape::from_offsets(cells).ok_or(NotAPiece::Shape)?;
        let (x, y) = corner(cells);
        Ok(Self::at(shape, x as usize, y as usize))
    }

    /// The piece after `facing` clockwise rotations from flat side down, with the cell about
    /// which SRS rotates it at `[x, y]`.
    pub fn from_pivot(piece: Piece, facing: usize, [x, y]: [i64; 2]) -> Result<Self, NotAPiece> {
        let cell = |(dx, dy): (i8, i8)| [x.saturating_add(dx.into()), y.saturating_add(dy.into())];
        Self::from_cells(&around_pivot(piece, facing % 4).map(cell))
    }

    /// A facing and a pivot from which [`Placement::from_pivot`] makes these cells.
    pub fn pivot(self) -> (usize, [i64; 2]) {
        let facing = (0..4).find(|it| Shape::facing(self.piece(), *it) == self.shape).unwrap_or(0);
        let (left, bottom) = corner(around_pivot(self.piece(), facing));
        (facing, [i64::from(self.x) - i64::from(left), i64::from(self.y) - i64::from(bottom)])
    }

    /// The same cells, with the claim that the piece was rotated into them.
    #[must_use]
    pub fn with_spin(self, spin: Spin) -> Self {
        Self { spin, ..self }
    }

    #[inline]
    pub fn spin(self) -> Spin {
        self.spin
    }

    /// Only the cells: no hold and no spin.
    #[inline]
    #[must_use]
    pub fn bare(self) -> Self {
        Self { hold: false, spin: Spin::None, ..self }
    }

    /// The same cells, played after swapping the current piece into the hold or not.
    #[must_use]
    pub fn with_hold(self, hold: bool) -> Self {
        Self { hold, ..self }
    }

    /// Whether the current piece goes into the hold, and the placed piece is the other one.
    #[inline]
    pub fn hold(self) -> bool {
        self.hold
    }

    #[inline]
    pub fn shape(self) -> Shape {
        self.shape
    }

    #[inline]
    pub fn piece(self) -> Piece {
        self.shape.piece()
    }

    /// The leftmost column.
    #[inline]
    pub fn x(self) -> usize {
        usize::from(self.x)
    }

    /// The lowest row.
    #[inline]
    pub fn y(self) -> usize {
        usize::from(self.y)
    }

    /// The row just above the piece.
    #[inline]
    pub fn top(self) -> usize {
        self.y() + self.shape.height()
    }

    /// The cells as `(x, y)`, row by row from the bottom.
    pub fn cells(self) -> [(usize, usize); 4] {
        self.shape.cells().map(|(x, y)| (self.x() + x, self.y() + y))
    }

    /// Each column that the piece covers, with its cells there as a mask of rows.
    #[inline]
    pub fn columns(self) -> impl Iterator<Item = (usize, u64)> {
        (self.x()..).zip(self.shape.columns().iter().map(move |&rows| u64::from(rows) << self.y))
    }
}

impl fmt::Display for Placement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cells = self.cells().map(|(x, y)| format!("[{x},{y}]"));
        write!(f, "{} at [{}]", self.piece(), cells.join(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_is_recognised_from_its_cells_in_any_order() {
        for shape in Piece::ALL.into_iter().flat_map(Shape::of) {
            let placement = Placement::new(shape, 5, 17).unwrap();
            let mut cells = placement.cells().map(|(x, y)| [x as i64, y as i64]);
            cells.reverse();
            assert_eq!(Placement::from_cells(&cells), Ok(placement));
        }
    }

    #[test]
    fn other_cells_are_refused() {
        let refusal = |cells: &[[i64; 2]]| Placement::from_cells(cells).unwrap_err();
        assert_eq!(refusal(&[[0, 0]]), NotAPiece::Count(1));
        assert_eq!(refusal(&[[0, 0], [0, 0], [1, 0], [2, 0]]), NotAPiece::Shape);
        assert_eq!(refusal(&[[0, 0], [1, 0], [2, 0], [15, 43]]), NotAPiece::Shape);
        assert_eq!(refusal(&[[-1, 0], [0, 0], [1, 0], [2, 0]]), NotAPiece::Outside);
        assert_eq!(refusal(&[[0, i64::MAX], [0, 0], [1, 0], [2, 0]]), NotAPiece::Outside);
    }
}
