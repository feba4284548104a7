use std::fmt;

use crate::Piece;

/// A piece in one of its distinct orientations. There are 19.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape(u8);

/// Four cells as `(x, y)`, relative to any origin.
pub(crate) type Offsets = [(i8, i8); 4];

#[derive(Clone, Copy)]
struct Outline {
    piece: Piece,
    width: u8,
    height: u8,
    /// Bit `y` of entry `x` is the cell `(x, y)` of the bounding box.
    columns: [u8; 4],
}

/// Where each piece's shapes start in [`OUTLINES`].
const FIRST: [u8; 8] = [0, 2, 3, 7, 9, 11, 15, 19];

/// The order is that of the published controllers, whose ties go to the first candidate: each
/// shape is rotated anticlockwise from the last.
static OUTLINES: [Outline; 19] = {
    const FIRST_FACING: [usize; 7] = [1, 0, 1, 1, 1, 0, 2];
    let mut outlines = [Outline { piece: Piece::I, width: 0, height: 0, columns: [0; 4] }; 19];
    let (mut piece, mut shape) = (0, 0);
    while shape < 19 {
        if shape == FIRST[piece + 1] as usize {
            piece += 1;
        }
        let facing = (FIRST_FACING[piece] + 3 * (shape - FIRST[piece] as usize)) % 4;
        outlines[shape] = Outline::of(Piece::ALL[piece], around_pivot(Piece::ALL[piece], facing));
        shape += 1;
    }
    outlines
};

/// The piece's cells after `facing` clockwise rotations from north, flat side down.
pub(crate) const fn around_pivot(piece: Piece, facing: usize) -> Offsets {
    let mut cells = match piece {
        Piece::I => [(-1, 0), (0, 0), (1, 0), (2, 0)],
        Piece::O => [(0, 0), (1, 0), (0, 1), (1, 1)],
        Piece::T => [(-1, 0), (0, 0), (1, 0), (0, 1)],
        Piece::S => [(-1, 0), (0, 0), (0, 1), (1, 1)],
        Piece::Z => [(0, 0), (1, 0), (-1, 1), (0, 1)],
        Piece::J => [(-1, 0), (0, 0), (1, 0), (-1, 1)],
        Piece::L => [(-1, 0), (0, 0), (1, 0), (1, 1)],
    };
    let mut step = 0;
    while step < 4 * facing {
        let (x, y) = cells[step % 4];
        cells[step % 4] = (y, -x);
        step += 1;
    }
    cells
}

/// The lower left corner of the cells' bounding box.
pub(crate) const fn corner(cells: Offsets) -> (i8, i8) {
    let (mut left, mut bottom) = cells[0];
    let mut i = 1;
    while i < 4 {
        left = if cells[i].0 < left { cells[i].0 } else { left };
        bottom = if cells[i].1 < bottom { cells[i].1 } else { bottom };
        i += 1;
    }
    (left, bottom)
}

impl Outline {
    const fn of(piece: Piece, cells: Offsets) -> Self {
        let (left, bottom) = corner(cells);
        let mut outline = Self { piece, width: 0, height: 0, columns: [0; 4] };
        let mut i = 0;
        while i < 4 {
            let (x, y) = ((cells[i].0 - left) as u8, (cells[i].1 - bottom) as u8);
            outline.columns[x as usize] |= 1 << y;
            outline.width = if x >= outline.width { x + 1 } else { outline.width };
            outline.height = if y >= outline.height { y + 1 } else { outline.height };
            i += 1;
        }
        outline
    }
}

impl Shape {
    /// The piece's distinct shapes: one, two or four.
    #[inline]
    pub fn of(piece: Piece) -> impl Iterator<Item = Self> + Clone {
        (FIRST[piece.index()]..FIRST[piece.index() + 1]).map(Self)
    }

    /// How many distinct shapes the piece has.
    #[inline(always)]
    pub(crate) const fn count(piece: Piece) -> usize {
        (FIRST[piece.index() + 1] - FIRST[piece.index()]) as usize
    }

    /// Which of [`Shape::of`] its piece it is.
    #[inline(always)]
    pub(crate) const fn index_in(self, piece: Piece) -> usize {
        (self.0 - FIRST[piece.index()]) as usize
    }

    /// The shape's number from 0 to 18. Files and messages depend on it.
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    pub fn from_index(index: usize) -> Option<Self> {
        (index < OUTLINES.len()).then_some(Self(index as u8))
    }

    /// The shape that these cells form, wherever they are.
    pub(crate) fn from_offsets(cells: Offsets) -> Option<Self> {
        let (left, bottom) = corner(cells);
        if cells.iter().any(|&(x, y)| x.abs_diff(left) > 3 || y.abs_diff(bottom) > 3) {
            return None;
        }
        let columns = Outline::of(Piece::I, cells).columns;
        OUTLINES.iter().position(|outline| outline.columns == columns).and_then(Self::from_index)
    }

    /// The piece's shape after `facing` clockwise rotations from north.
    pub(crate) const fn facing(piece: Piece, facing: usize) -> Self {
        let wanted = u32::from_le_bytes(Outline::of(piece, around_pivot(piece, facing)).columns);
        let mut shape = FIRST[piece.index()];
        while u32::from_le_bytes(OUTLINES[shape as usize].columns) != wanted {
            shape += 1;
        }
        Self(shape)
    }

    /// The shape in which previews draw the piece: flat side down.
    pub const fn flat(piece: Piece) -> Self {
        Self::facing(piece, 0)
    }

    #[inline]
    fn outline(self) -> &'static Outline {
        &OUTLINES[usize::from(self.0)]
    }

    #[inline]
    pub fn piece(self) -> Piece {
        self.outline().piece
    }

    #[inline]
    pub fn width(self) -> usize {
        usize::from(self.outline().width)
    }

    #[inline]
    pub fn height(self) -> usize {
        usize::from(self.outline().height)
    }

    /// The cells in each column of the bounding box, from the left; bit 0 is the lowest row.
    #[inline]
    pub fn columns(self) -> &'static [u8] {
        &self.outline().columns[..self.width()]
    }

    /// The same, with empty columns to make up four.
    #[inline]
    pub(crate) fn four_columns(self) -> [u8; 4] {
        self.outline().columns
    }

    /// The lowest cell of one of those four, or a row above any stack if it has none.
    #[inline]
    pub(crate) fn underside(self, column: usize) -> u32 {
        (u64::from(self.outline().columns[column]) | 1 << 63).trailing_zeros()
    }

    /// The cells as `(x, y)` within the bounding box, row by row from the bottom.
    pub fn cells(self) -> [(usize, usize); 4] {
        let columns = self.outline().columns;
        let mut cells = [(0, 0); 4];
        let filled = (0..16).map(|i| (i % 4, i / 4)).filter(|&(x, y)| columns[x] >> y & 1 == 1);
        cells.iter_mut().zip(filled).for_each(|(slot, cell)| *slot = cell);
        cells
    }
}

/// Draws the rows from the top, such as `.#./###`.
impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |y| self.columns().iter().map(move |c| if c >> y & 1 == 1 { '#' } else { '.' });
        let rows: Vec<String> = (0..self.height()).rev().map(|y| row(y).collect()).collect();
        f.write_str(&rows.join("/"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shapes_keep_their_numbers() {
        let drawn = Piece::ALL.map(|piece| format!("{:?}", Shape::of(piece).collect::<Vec<_>>()));
        assert_eq!(
            drawn,
            [
                "[#/#/#/#, ####]",
                "[##/##]",
                "[#./##/#., .#./###, .#/##/.#, ###/.#.]",
                "[#./##/.#, .##/##.]",
                "[.#/##/#., ##./.##]",
                "[#../###, .#/.#/##, ###/..#, ##/#./#.]",
                "[###/#.., #./#./##, ..#/###, ##/.#/.#]",
            ]
        );
    }
}
