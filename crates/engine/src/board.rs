use std::fmt;

use crate::{GarbageRow, Overflow, Piece, Placement, Shape, Size};

/// The filled cells of one player's board, as a bit mask for each column.
///
/// Cells lie above the top row once the player has lost, or where the [`Overflow`] rule lets them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Board {
    columns: [u64; Size::MAX_WIDTH],
    size: Size,
    top: Top,
}

/// What the overflow rule made of the last change.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Top {
    /// The player has lost if a cell lies above the top row.
    Closed,
    /// Cells lie above the top row, and yet the player is in.
    Spilled,
    /// The player has lost under [`Overflow::BlockOut`], wherever the cells lie.
    BlockedOut,
}

/// Rows of text that do not draw a board.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BoardError {
    #[error("the board has {found} rows, but there is room for {height}")]
    TooTall { found: usize, height: usize },
    #[error("row {row} of the board has {found} cells instead of {width}")]
    RowLength { row: usize, found: usize, width: usize },
}

impl Board {
    pub fn empty(size: Size) -> Self {
        Self { columns: [0; Size::MAX_WIDTH], size, top: Top::Closed }
    }

    /// Reads rows from the top, `.` for empty and anything else for filled. Empty rows at the top
    /// may be left out.
    ///
    /// ```
    /// # use stackbout_engine::{Board, Size};
    /// let board = Board::from_rows(Size::STANDARD, &["#.........", "###....###"])?;
    /// assert_eq!(board.stack_height(), 2);
    /// # Ok::<(), stackbout_engine::BoardError>(())
    /// ```
    pub fn from_rows(size: Size, rows: &[impl AsRef<str>]) -> Result<Self, BoardError> {
        Self::from_rows_under(size, Overflow::Strict, rows)
    }

    /// The same, with as many rows above the top as the rule lets pieces stay in.
    pub fn from_rows_under(
        size: Size,
        overflow: Overflow,
        rows: &[impl AsRef<str>],
    ) -> Result<Self, BoardError> {
        let height = overflow.ceiling(size);
        if rows.len() > height {
            return Err(BoardError::TooTall { found: rows.len(), height });
        }
        let mut board = Self::empty(size);
        for (index, row) in rows.iter().enumerate() {
            let found = row.as_ref().chars().count();
            if found != size.width() {
                return Err(BoardError::RowLength { row: index + 1, found, width: size.width() });
            }
            for (x, cell) in row.as_ref().chars().enumerate() {
                board.columns[x] |= u64::from(cell != '.') << (rows.len() - 1 - index);
            }
        }
        Ok(board.spilling())
    }

    /// The board with these columns from the left, bit 0 on the floor. What does not fit is cut.
    pub fn from_columns(size: Size, columns: impl IntoIterator<Item = u64>) -> Self {
        Self::from_columns_under(size, Overflow::Strict, columns)
    }

    /// The same, with as many rows above the top as the rule lets pieces stay in.
    pub fn from_columns_under(
        size: Size,
        overflow: Overflow,
        columns: impl IntoIterator<Item = u64>,
    ) -> Self {
        Self::from_columns_below(size, overflow.ceiling(size), columns)
    }

    pub(crate) fn from_columns_below(
        size: Size,
        ceiling: usize,
        columns: impl IntoIterator<Item = u64>,
    ) -> Self {
        let mut board = Self::empty(size);
        for (slot, column) in board.columns[..size.width()].iter_mut().zip(columns) {
            *slot = column & ((1 << ceiling) - 1);
        }
        board.spilling()
    }

    fn spilling(self) -> Self {
        let top = if self.stack_height() > self.height() { Top::Spilled } else { Top::Closed };
        Self { top, ..self }
    }

    /// Ends the game under [`Overflow::BlockOut`].
    pub(crate) fn block_out(&mut self) {
        self.top = Top::BlockedOut;
    }

    /// Lets the stack stick out up to the ceiling of [`Overflow::BlockOut`].
    fn check_ceiling(&mut self) {
        *self = self.spilling();
        if self.stack_height() > Overflow::BlockOut.ceiling(self.size) {
            self.block_out();
        }
    }

    /// The height of the board, or of a stack that is allowed to stick out of it.
    pub(crate) fn rows_in_use(&self) -> usize {
        match self.top {
            Top::Closed => self.height(),
            Top::Spilled | Top::BlockedOut => self.stack_height().max(self.height()),
        }
    }

    /// All rows from the top, `.` for empty and `#` for filled. There are more than the board's
    /// height while pieces are allowed to stick out of it.
    pub fn rows(&self) -> Vec<String> {
        (0..self.rows_in_use()).rev().map(|y| self.row(y)).collect()
    }

    fn row(&self, y: usize) -> String {
        (0..self.width()).map(|x| if self.is_filled(x, y) { '#' } else { '.' }).collect()
    }

    #[inline]
    pub fn size(&self) -> Size {
        self.size
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.size.width()
    }

    #[inline]
    pub fn height(&self) -> usize {
        self.size.height()
    }

    /// The columns from the left; bit `y` is the cell in row `y`.
    #[inline]
    pub fn columns(&self) -> &[u64] {
        &self.columns[..self.width()]
    }

    /// The same, followed by empty columns up to the greatest width.
    #[inline]
    pub fn padded_columns(&self) -> &[u64; Size::MAX_WIDTH] {
        &self.columns
    }

    /// Cells outside the board are empty.
    #[inline]
    pub fn is_filled(&self, x: usize, y: usize) -> bool {
        y < 64 && self.columns().get(x).is_some_and(|column| column >> y & 1 == 1)
    }

    /// The row above each column's highest cell, from the left; 0 for an empty column.
    #[inline]
    pub fn heights(&self) -> impl Iterator<Item = usize> + Clone {
        self.columns().iter().map(|column| height_of(*column))
    }

    /// The height of the tallest column.
    #[inline]
    pub fn stack_height(&self) -> usize {
        height_of(self.used_rows())
    }

    /// The earlier name of [`Board::stack_height`].
    #[inline]
    pub fn pile_height(&self) -> usize {
        self.stack_height()
    }

    /// Columns beyond the wall are empty, and a fixed number of them is quicker.
    #[inline]
    fn used_rows(&self) -> u64 {
        self.columns.iter().fold(0, |all, column| all | column)
    }

    /// Empty cells with a filled cell anywhere above them.
    #[inline]
    pub fn holes(&self) -> usize {
        self.columns().iter().map(|&c| height_of(c) - c.count_ones() as usize).sum()
    }

    /// The summed differences in height between neighbouring columns.
    pub fn bumpiness(&self) -> usize {
        self.columns().windows(2).map(|pair| height_of(pair[0]).abs_diff(height_of(pair[1]))).sum()
    }

    /// Empty cells from which no path of empty cells leads to the sky.
    pub fn closed_holes(&self) -> usize {
        let (columns, mut open) = (self.columns(), [0u64; Size::MAX_WIDTH + 2]);
        loop {
            let before = open;
            for (x, &column) in columns.iter().enumerate() {
                let sky = u64::MAX.unbounded_shl(height_of(column) as u32);
                open[x + 1] = !column
                    & (sky
                        | open[x]
                        | open[x + 2]
                        | open[x + 1]
                        | open[x + 1] << 1
                        | open[x + 1] >> 1);
            }
            if open == before {
                return columns
                    .iter()
                    .zip(&open[1..])
                    .map(|(column, open)| (column | open).count_zeros() as usize)
                    .sum();
            }
        }
    }

    /// Whether the game is lost: by a cell above the top row, or by a blocked spawn.
    #[inline]
    pub fn overflows(&self) -> bool {
        match self.top {
            Top::Closed => self.used_rows() >> self.height() != 0,
            Top::Spilled => false,
            Top::BlockedOut => true,
        }
    }

    /// Whether the cells are between the walls and empty. The space above the board is free.
    #[inline]
    pub fn fits(&self, placement: Placement) -> bool {
        placement.x() + placement.shape().width() <= self.width()
            && placement.columns().all(|(x, cells)| self.columns[x] & cells == 0)
    }

    /// Where the shape lands if it falls from above the board with its left side in column `x`.
    #[inline]
    pub fn drop(&self, shape: Shape, x: usize) -> Option<Placement> {
        if x > self.width() - shape.width() {
            return None;
        }
        // Always four columns, since a loop of the shape's width would be mispredicted.
        let under = |own: usize| self.columns[(x + own) % Size::MAX_WIDTH] >> shape.underside(own);
        Some(Placement::at(shape, x, height_of(under(0) | under(1) | under(2) | under(3))))
    }

    /// Every straight drop of the piece, losing ones included: shape by shape, each from the left.
    #[inline]
    pub fn drops(&self, piece: Piece) -> impl Iterator<Item = Placement> + Clone {
        Shape::of(piece).flat_map(move |shape| (0..).map_while(move |x| self.drop(shape, x)))
    }

    /// Whether a straight drop gives this placement.
    #[inline]
    pub fn is_drop(&self, placement: Placement) -> bool {
        self.drop(placement.shape(), placement.x()) == Some(placement.bare())
    }

    /// The board with the placement's cells filled, and full rows still there.
    #[inline]
    #[must_use]
    pub fn with(&self, placement: Placement) -> Self {
        let mut board = *self;
        board.fill(placement);
        board
    }

    #[inline]
    pub(crate) fn fill(&mut self, placement: Placement) {
        for (x, cells) in (placement.x()..).zip(placement.shape().four_columns()) {
            self.columns[x % Size::MAX_WIDTH] |= u64::from(cells) << placement.y();
        }
    }

    /// The full rows; bit `y` is row `y`.
    #[inline]
    pub fn full_rows(&self) -> u64 {
        match self.columns() {
            // The usual width gets straight code, which reads what was just written without a stall.
            ten @ [_, _, _, _, _, _, _, _, _, _] => ten.iter().fold(u64::MAX, |full, it| full & it),
            columns => columns.iter().fold(u64::MAX, |full, it| full & it),
        }
    }

    /// Removes the full rows, lets the rest fall, and returns [`Board::full_rows`] as it was.
    #[inline(always)]
    pub fn clear_rows(&mut self) -> u64 {
        let full = self.full_rows();
        if full != 0 {
            self.remove_rows(full);
        }
        full
    }

    #[inline]
    fn remove_rows(&mut self, rows: u64) {
        let mut left = rows;
        while left != 0 {
            // From the top, so that the rows still to go keep their numbers.
            let below = (1 << left.ilog2()) - 1;
            for column in &mut self.columns {
                *column = (*column & below) | (*column >> 1 & !below);
            }
            left &= below;
        }
    }

    /// Adds the piece and clears rows as the overflow rule allows. Returns the rows that cleared.
    /// The placement has lost if the board then [overflows](Board::overflows).
    #[inline]
    pub fn lock(&mut self, placement: Placement, overflow: Overflow) -> u64 {
        self.fill(placement);
        self.top = Top::Closed;
        match overflow {
            Overflow::Strict if placement.top() > self.height() => 0,
            Overflow::Partial if placement.y() >= self.height() => 0,
            Overflow::Strict | Overflow::Lenient => self.clear_rows(),
            Overflow::Partial => {
                let cleared = self.clear_rows();
                *self = self.spilling();
                cleared
            }
            Overflow::BlockOut => {
                let cleared = self.clear_rows();
                self.check_ceiling();
                cleared
            }
        }
    }

    /// How many rows were pushed in under `earlier` to make this board, if that is how it came about.
    pub fn risen_since(&self, earlier: &Self) -> Option<usize> {
        let risen = self.stack_height().saturating_sub(earlier.stack_height());
        let lifted = self.columns().iter().map(|column| column.unbounded_shr(risen as u32));
        lifted.eq(earlier.columns().iter().copied()).then_some(risen)
    }

    /// Pushes a garbage row in from the floor.
    pub fn raise(&mut self, row: GarbageRow) {
        let width = self.width();
        self.top = Top::Closed;
        for (x, column) in self.columns[..width].iter_mut().enumerate() {
            *column = *column << 1 | u64::from(!row.has_hole(x));
        }
    }

    /// The same, where the rule may let garbage push the stack above the top row.
    pub fn raise_under(&mut self, row: GarbageRow, overflow: Overflow) {
        self.raise(row);
        if overflow == Overflow::BlockOut {
            self.check_ceiling();
        }
    }
}

#[inline]
fn height_of(column: u64) -> usize {
    (u64::BITS - column.leading_zeros()) as usize
}

/// Draws the stack, a row a line, without the empty rows above it.
impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.size)?;
        (0..self.stack_height()).rev().try_for_each(|y| writeln!(f, "{}", self.row(y)))
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// A board of height 20, as wide as the rows drawn.
    pub(crate) fn board(rows: &[&str]) -> Board {
        Board::from_rows(Size::new(rows[0].len(), 20).unwrap(), rows).unwrap()
    }

    #[test]
    fn rows_between_cleared_rows_fall_too() {
        let mut before = board(&["#...", "####", ".##.", "####", "##.#"]);
        assert_eq!(before.clear_rows(), 0b1010);
        assert_eq!(before, board(&["#...", ".##.", "##.#"]));
    }

    #[test]
    fn the_paper_counts_of_candidates_hold() {
        let empty = Board::empty(Size::STANDARD);
        assert_eq!(Piece::ALL.map(|piece| empty.drops(piece).count()), [17, 9, 34, 17, 17, 34, 34]);
    }

    #[test]
    fn a_drop_stops_on_an_overhang() {
        let before = board(&[".#..", "....", "#..."]);
        let landed = before.drop(Shape::flat(Piece::Z), 1).unwrap();
        assert_eq!(before.with(landed), board(&[".##.", ".###", "....", "#..."]));
    }

    #[test]
    fn a_hole_under_an_overhang_is_not_closed() {
        let stack = board(&["###..#", "#.##..", "#.#..#"]);
        assert_eq!((stack.holes(), stack.closed_holes(), stack.bumpiness()), (4, 2, 6));
    }

    #[test]
    fn a_ragged_drawing_names_its_row() {
        let error = Board::from_rows(Size::STANDARD, &["..........", "###"]).unwrap_err();
        assert_eq!(error.to_string(), "row 2 of the board has 3 cells instead of 10");
    }
}
