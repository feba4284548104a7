//! Every straight drop of a piece, laid out so that neighbouring drops load as one vector.

use std::array::from_fn;
use std::sync::OnceLock;

use stackbout_engine::{Board, Piece, Placement, Shape, Size};

/// No piece has more than 58 drops. This is a whole number of vectors.
pub(super) const MOST: usize = 64;

type ByDrop = [u16; MOST];

#[repr(align(32))]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(super) struct Drops {
    /// For each column, each drop's cells in it, counted from the piece's lowest row.
    pub(super) cells: [ByDrop; Size::MAX_WIDTH],
    /// For each column, the lowest of those cells, or more than any height if there is none.
    pub(super) underside: [ByDrop; Size::MAX_WIDTH],
    /// For each column, how far its highest cell lies below the piece's fourth row, or likewise.
    pub(super) headroom: [ByDrop; Size::MAX_WIDTH],
    /// Each drop's [`thick_rows`].
    pub(super) thick: [ByDrop; 2],
    /// The rows that each drop spans. Past the last drop it is so many that they lose.
    pub(super) span: ByDrop,
    /// For each drop, its cells in each column.
    pub(super) across: [[u16; Size::MAX_WIDTH]; MOST],
    /// All rows for each column beyond the board, and none for the others.
    pub(super) walls: [u16; Size::MAX_WIDTH],
    pub(super) shapes: Vec<Outline>,
    /// In the order of [`Board::drops`].
    pub(super) list: Vec<(Shape, usize)>,
}

/// One shape's drops, a lane for each column in which its left side may be.
#[repr(align(32))]
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
pub(super) struct Outline {
    /// As in [`Drops`], but for the shape's own columns.
    pub(super) cells: [[u16; Size::MAX_WIDTH]; 4],
    pub(super) underside: [[u16; Size::MAX_WIDTH]; 4],
    pub(super) span: [u16; Size::MAX_WIDTH],
    pub(super) width: usize,
    /// The number of its leftmost drop.
    pub(super) first: usize,
}

impl Outline {
    fn new(shape: Shape, first: usize, size: Size) -> Self {
        let column = |x: usize| shape.columns().get(x).copied().unwrap_or(0);
        let fits = |x: usize| x + shape.width() <= size.width();
        Self {
            cells: from_fn(|own| from_fn(|x| if fits(x) { column(own).into() } else { 0 })),
            underside: from_fn(|own| [column(own).trailing_zeros() as u16; Size::MAX_WIDTH]),
            span: from_fn(|x| if fits(x) { shape.height() as u16 } else { u8::MAX.into() }),
            width: shape.width(),
            first,
        }
    }
}

impl Drops {
    #[inline]
    pub(super) fn of(piece: Piece, size: Size) -> &'static Self {
        static TABLES: [OnceLock<Box<[Drops; 7]>>; Size::MAX_WIDTH + 1] =
            [const { OnceLock::new() }; Size::MAX_WIDTH + 1];
        let lay_out = || Box::new(Piece::ALL.map(|piece| Self::lay_out(piece, size)));
        &TABLES[size.width()].get_or_init(lay_out)[piece.index()]
    }

    fn lay_out(piece: Piece, size: Size) -> Self {
        let mut drops = Self {
            cells: [[0; MOST]; Size::MAX_WIDTH],
            underside: [[u8::MAX.into(); MOST]; Size::MAX_WIDTH],
            headroom: [[u8::MAX.into(); MOST]; Size::MAX_WIDTH],
            thick: [[0; MOST]; 2],
            span: [u8::MAX.into(); MOST],
            across: [[0; Size::MAX_WIDTH]; MOST],
            walls: from_fn(|x| if x < size.width() { 0 } else { u16::MAX }),
            shapes: Vec::new(),
            list: Vec::new(),
        };
        for (index, drop) in Board::empty(size).drops(piece).enumerate() {
            for (x, cells) in drop.columns() {
                drops.cells[x][index] = cells as u16;
                drops.across[index][x] = cells as u16;
                drops.underside[x][index] = cells.trailing_zeros() as u16;
                drops.headroom[x][index] = 3 - cells.ilog2() as u16;
            }
            [drops.thick[0][index], drops.thick[1][index]] = thick_rows(drop).map(|it| it as u16);
            drops.shapes.extend((drop.x() == 0).then(|| Outline::new(drop.shape(), index, size)));
            drops.span[index] = drop.top() as u16;
            drops.list.push((drop.shape(), drop.x()));
        }
        drops
    }

    #[inline(always)]
    pub(super) fn placement(&self, board: &Board, index: usize) -> Option<Placement> {
        let &(shape, x) = self.list.get(index)?;
        board.drop(shape, x)
    }
}

/// For each row of the piece, the two binary digits of how many cells it has there beyond the first.
#[inline(always)]
pub(super) fn thick_rows(placement: Placement) -> [u64; 2] {
    let [mut any, mut ones, mut twos] = [0; 3];
    for (_, cells) in placement.columns() {
        let more = cells & any;
        (any, ones, twos) = (any | cells, ones ^ more, twos | (ones & more));
    }
    [ones, twos]
}
