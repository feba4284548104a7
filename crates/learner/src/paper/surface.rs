use stackbout_engine::{Board, Piece, Shape, Size};

/// A board seen from above: the heights of its columns.
pub(super) struct Surface {
    heights: [usize; Size::MAX_WIDTH],
    size: Size,
}

/// A column must stand out by so many rows to be a well or a tower.
const NOTABLE: usize = 2;

impl Surface {
    pub(super) fn of(board: &Board) -> Self {
        let mut heights = [0; Size::MAX_WIDTH];
        heights.iter_mut().zip(board.heights()).for_each(|(slot, height)| *slot = height);
        Self { heights, size: board.size() }
    }

    pub(super) fn heights(&self) -> &[usize] {
        &self.heights[..self.size.width()]
    }

    /// One beside a wall, otherwise two.
    fn neighbours(&self, x: usize) -> impl Iterator<Item = usize> {
        [x.wrapping_sub(1), x + 1].into_iter().filter_map(|x| self.heights().get(x).copied())
    }

    /// How far the column lies below its lower neighbour; 0 if it is no well.
    pub(super) fn well(&self, x: usize) -> usize {
        notable(self.neighbours(x).min().unwrap_or(0).saturating_sub(self.heights[x]))
    }

    /// How far each column rises above its higher neighbour; 0 if it is no tower.
    pub(super) fn towers(&self) -> impl Iterator<Item = usize> {
        let rise = |x: usize| self.heights[x].saturating_sub(self.neighbours(x).max().unwrap_or(0));
        (0..self.size.width()).map(rise).map(notable)
    }

    /// Bit `x` says that columns `x` and `x + 1` are equally high.
    pub(super) fn flat_pairs(&self) -> u32 {
        self.heights().windows(2).rev().fold(0, |all, it| all << 1 | u32::from(it[0] == it[1]))
    }

    pub(super) fn longest_flat(&self) -> usize {
        self.heights().chunk_by(usize::eq).map(<[_]>::len).max().unwrap_or(0)
    }

    /// The drops of the piece that stay inside the board and leave no gap beneath.
    pub(super) fn snug_fits(&self, piece: Piece) -> usize {
        let fits_of = |shape: Shape| {
            let is_snug = |under: &&[usize]| {
                let feet = shape.columns().iter().map(|cells| cells.trailing_zeros() as usize);
                let mut rows =
                    under.iter().zip(feet).map(|(height, foot)| height.checked_sub(foot));
                let Some(Some(y)) = rows.next() else { return false };
                rows.all(|row| row == Some(y)) && y + shape.height() <= self.size.height()
            };
            self.heights().windows(shape.width()).filter(is_snug).count()
        };
        Shape::of(piece).map(fits_of).sum()
    }
}

fn notable(rows: usize) -> usize {
    if rows >= NOTABLE { rows } else { 0 }
}
