use stackbout_engine::{Board, Piece, Shape, Size};

/// A board seen from above: the heights of its columns.
pub(super) struct Surface<'a> {
    board: &'a Board,
    /// With a wall on either side.
    walled: [usize; Size::MAX_WIDTH + 2],
}

const WALL: usize = 255;
/// A column must stand out by so many rows to be a well or a tower.
const NOTABLE: usize = 2;

impl<'a> Surface<'a> {
    #[inline(always)]
    pub(super) fn of(board: &'a Board) -> Self {
        let mut walled = [WALL; Size::MAX_WIDTH + 2];
        for (x, height) in board.heights().enumerate() {
            walled[x + 1] = height;
        }
        Self { board, walled }
    }

    #[inline(always)]
    pub(super) fn heights(&self) -> &[usize] {
        &self.walled[1..self.board.width() + 1]
    }

    /// The last of the lowest columns.
    #[inline(always)]
    pub(super) fn lowest(&self) -> usize {
        (0..self.board.width()).rev().min_by_key(|x| self.walled[x + 1]).unwrap_or(0)
    }

    /// The rows that an upright I could clear, which it can do only in the lowest column.
    #[inline(always)]
    pub(super) fn ready_rows(&self) -> usize {
        let well = self.lowest();
        let others = self.board.columns().iter().enumerate().filter(|(x, _)| *x != well);
        let floor = self.walled[well + 1];
        others.fold(0b1111, |rows, (_, column)| rows & column >> floor).count_ones() as usize
    }

    /// How far the column lies below its lower neighbour.
    #[inline(always)]
    pub(super) fn depth(&self, x: usize) -> usize {
        self.walled[x].min(self.walled[x + 2]).saturating_sub(self.walled[x + 1])
    }

    /// The same, or 0 if it is no well.
    pub(super) fn well(&self, x: usize) -> usize {
        notable(self.depth(x))
    }

    /// How far each column rises above its higher neighbour; 0 if it is no tower.
    pub(super) fn towers(&self) -> impl Iterator<Item = usize> {
        let side = |height| if height == WALL { 0 } else { height };
        let rise =
            move |three: &[usize]| three[1].saturating_sub(side(three[0]).max(side(three[2])));
        self.walled[..self.board.width() + 2].windows(3).map(rise).map(notable)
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
                rows.all(|row| row == Some(y)) && y + shape.height() <= self.board.height()
            };
            self.heights().windows(shape.width()).filter(is_snug).count()
        };
        Shape::of(piece).map(fits_of).sum()
    }
}

fn notable(rows: usize) -> usize {
    if rows >= NOTABLE { rows } else { 0 }
}
