use std::fmt;

use crate::{Board, Event, Game, GarbageRow, Illegal, Piece, Placement, Rules, Size};

/// What fills a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tile {
    Piece(Piece),
    /// Garbage, or a cell of unknown origin.
    Garbage,
}

/// A board that remembers where each cell came from, for people to look at. No rule depends on
/// it, so matches do not pay for it.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    /// The stack from the floor up, four bits a cell: see [`Picture::packed_rows`].
    rows: Vec<u64>,
    size: Size,
    /// The board's height, or more while pieces are allowed to stick out of it.
    shown: usize,
}

const GARBAGE: u64 = 8;

impl Picture {
    pub fn empty(size: Size) -> Self {
        Self { rows: Vec::new(), size, shown: size.height() }
    }

    /// The board with every cell drawn as garbage.
    pub fn of(board: &Board) -> Self {
        let row = |y| pack(board.width(), |x| board.is_filled(x, y));
        Self::from_packed_rows(
            board.size(),
            (0..board.stack_height().min(board.rows_in_use())).map(row),
        )
    }

    /// The stack's rows from the floor. Bits `4x` to `4x + 3` are column `x`: 0 if empty, one more
    /// than [`Piece::index`] for a piece, and 8 for garbage.
    pub fn packed_rows(&self) -> &[u64] {
        &self.rows[..self.rows.len().min(self.shown)]
    }

    /// Reverses [`Picture::packed_rows`]. What does not fit is cut.
    pub fn from_packed_rows(size: Size, rows: impl IntoIterator<Item = u64>) -> Self {
        let inside = u64::MAX >> (64 - 4 * size.width());
        let rows: Vec<_> = rows.into_iter().take(Size::CEILING).map(|row| row & inside).collect();
        Self { shown: rows.len().max(size.height()), rows, size }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    pub fn tile(&self, x: usize, y: usize) -> Option<Tile> {
        let row = self.rows.get(y).filter(|_| x < self.size.width())?;
        let code = (row >> (4 * x) & 15).checked_sub(1)?;
        Some(Piece::from_index(code as usize).map_or(Tile::Garbage, Tile::Piece))
    }

    /// The cells of [`Picture::rows`], without their origins.
    pub fn board(&self) -> Board {
        const LOW_BITS: u64 = 0x1111_1111_1111_1111;
        let mut columns = [0; Size::MAX_WIDTH];
        // Four rows at a time: each column's four bits then hold its cells in those rows.
        for (block, rows) in self.packed_rows().chunks(4).enumerate() {
            let filled = |row: &u64| (row | row >> 1 | row >> 2 | row >> 3) & LOW_BITS;
            let cells = rows.iter().rev().fold(0, |cells, row| cells << 1 | filled(row));
            for (x, column) in columns.iter_mut().enumerate() {
                *column |= (cells >> (4 * x) & 15) << (4 * block);
            }
        }
        Board::from_columns_below(self.size, Size::CEILING, columns)
    }

    /// All rows from the top: `.` for empty, a piece's letter, or `#` for garbage.
    pub fn rows(&self) -> Vec<String> {
        let letter = |x, y| match self.tile(x, y) {
            None => '.',
            Some(Tile::Piece(piece)) => piece.letter(),
            Some(Tile::Garbage) => '#',
        };
        let row = |y| (0..self.size.width()).map(|x| letter(x, y)).collect();
        (0..self.shown).rev().map(row).collect()
    }

    /// [`Game::apply`], keeping this picture of the game's board up to date.
    pub fn follow(&mut self, game: &mut Game, rules: &Rules, event: Event) -> Result<(), Illegal> {
        match event {
            Event::Placed(placement) => self.lock(placement, game.place(rules, placement)?.cleared),
            Event::Rose if game.is_in() => {
                let (rising, before) = (game.rising(rules).to_vec(), game.board.stack_height());
                game.rise_under(rules);
                for garbage in rising.iter().take(game.board.stack_height() - before) {
                    self.raise(garbage.row);
                }
            }
            _ => game.apply(rules, event)?,
        }
        self.shown = game.board.rows_in_use();
        Ok(())
    }

    fn lock(&mut self, placement: Placement, cleared: u64) {
        self.rows.resize(self.rows.len().max(placement.top()), 0);
        for (x, y) in placement.cells() {
            self.rows[y] |= (placement.piece().index() as u64 + 1) << (4 * x);
        }
        for y in (placement.y()..placement.top()).rev().filter(|y| cleared >> y & 1 == 1) {
            self.rows.remove(y);
        }
    }

    fn raise(&mut self, row: GarbageRow) {
        self.rows.insert(0, pack(self.size.width(), |x| !row.has_hole(x)));
    }
}

fn pack(width: usize, is_filled: impl Fn(usize) -> bool) -> u64 {
    (0..width).filter(|&x| is_filled(x)).map(|x| GARBAGE << (4 * x)).sum()
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.rows();
        writeln!(f, "\n{}", rows[rows.len() - self.packed_rows().len()..].join("\n"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::tests::board;

    #[test]
    fn what_is_left_of_a_piece_keeps_its_letter() {
        let mut game = Game::on(board(&["#..."]), [Piece::T]);
        let mut picture = Picture::of(&game.board);
        let placement = Placement::from_cells(&[[1, 0], [2, 0], [3, 0], [2, 1]]).unwrap();
        picture.follow(&mut game, &Rules::default(), Event::Placed(placement)).unwrap();
        assert_eq!(picture.rows()[18..], ["....", "..T."]);
    }
}
