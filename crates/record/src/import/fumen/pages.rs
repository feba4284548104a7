//! The pages in a fumen's data. The `fumen` crate, with which we write, reads no v110 and panics
//! on some damaged strings.
//!
//! The data is numbers in base 64, lowest digit first. A page is its field, as runs of differences
//! from what the page before it left; then a piece with some flags; and then perhaps a comment.

use stackbout_engine::{Board, Piece, Placement, Size};

const WIDTH: usize = 10;
/// The rows of a v115 field.
pub(super) const MAX_HEIGHT: usize = 23;

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const PIECES: [Piece; 7] = [Piece::I, Piece::L, Piece::O, Piece::Z, Piece::T, Piece::J, Piece::S];
const GREY: u8 = 8;

/// Why a page cannot be read, in words that follow "page N".
pub(super) type Damage = &'static str;

pub(super) struct Page {
    /// Without the piece.
    pub(super) board: Board,
    /// The piece, if it locks on this page.
    pub(super) locked: Option<Placement>,
    /// A new comment. The last one holds until then.
    pub(super) comment: Option<String>,
}

pub(super) struct Pages<'a> {
    data: std::str::Bytes<'a>,
    /// Colours from the top, and then the row under the floor, which can be made to rise.
    rows: Vec<[u8; WIDTH]>,
    /// How many more pages leave out their field, because it has no differences.
    unchanged: usize,
}

impl<'a> Pages<'a> {
    /// `data` has only digits, and the field has `height` rows.
    pub(super) fn new(data: &'a str, height: usize) -> Self {
        Self { data: data.bytes(), rows: vec![[0; WIDTH]; height + 1], unchanged: 0 }
    }

    fn height(&self) -> usize {
        self.rows.len() - 1
    }

    fn number(&mut self, digits: usize) -> Result<usize, Damage> {
        let mut number = 0;
        for position in 0..digits {
            let digit = self.data.next().and_then(|byte| DIGITS.iter().position(|it| *it == byte));
            number |= digit.ok_or("is cut short")? << (6 * position);
        }
        Ok(number)
    }

    fn page(&mut self) -> Result<Page, Damage> {
        match self.unchanged.checked_sub(1) {
            Some(left) => self.unchanged = left,
            None => self.read_field()?,
        }
        let (action, cells) = (self.number(3)?, WIDTH * self.rows.len());
        let (colour, facing, position) = (action % 8, action / 8 % 4, action / 32 % cells);
        let flag = |bit: usize| (action / 32 / cells) >> bit & 1 == 1;
        let (rises, mirrors, has_comment, locks) = (flag(0), flag(1), flag(3), !flag(4));

        let mut page = Page { board: self.board()?, locked: None, comment: None };
        if has_comment {
            page.comment = Some(self.comment()?);
        }
        if locks && colour > 0 {
            let placement = self.placement(PIECES[colour - 1], facing, position);
            let placement = placement.ok_or("has a piece outside the field")?;
            let height = self.height();
            for (x, y) in placement.cells() {
                self.rows[height - 1 - y][x] = colour as u8;
            }
            page.locked = Some(placement);
        }
        if locks {
            self.settle(rises, mirrors);
        }
        Ok(page)
    }

    fn read_field(&mut self) -> Result<(), Damage> {
        let (cells, mut done) = (WIDTH * self.rows.len(), 0);
        while done < cells {
            let run = self.number(2)?;
            let (difference, length) = ((run / cells) as i8 - 8, run % cells + 1);
            let changed = self.rows.as_flattened_mut().get_mut(done..done + length);
            for cell in changed.ok_or("has too many cells")? {
                let colour = cell.checked_add_signed(difference).filter(|it| *it <= GREY);
                *cell = colour.ok_or("has a cell of no colour")?;
            }
            if difference == 0 && length == cells {
                self.unchanged = self.number(1)?;
            }
            done += length;
        }
        Ok(())
    }

    fn board(&self) -> Result<Board, Damage> {
        let rows = &self.rows[..self.height()];
        let column =
            |x| rows.iter().fold(0, |cells, row: &[u8; WIDTH]| cells << 1 | u64::from(row[x] != 0));
        let size = Size::new(WIDTH, MAX_HEIGHT).map_err(|_| "is larger than a board")?;
        Ok(Board::from_columns(size, (0..WIDTH).map(column)))
    }

    fn placement(&self, piece: Piece, facing: usize, position: usize) -> Option<Placement> {
        // Fumen counts south, east, north, west.
        let facing = [2, 1, 0, 3][facing];
        // Where two facings have one shape, fumen gives both the same centre, and SRS does not.
        let (right, up) = match (piece, facing) {
            (Piece::O | Piece::S | Piece::Z, 0) | (Piece::I, 3) => (0, -1),
            (Piece::O | Piece::I, 2) | (Piece::Z, 3) => (1, 0),
            (Piece::O, 3) => (1, -1),
            (Piece::S, 1) => (-1, 0),
            _ => (0, 0),
        };
        let x = (position % WIDTH) as i64 + right;
        let y = self.height() as i64 - 1 - (position / WIDTH) as i64 + up;
        let placement = Placement::from_pivot(piece, facing, [x, y]).ok()?;
        placement.cells().iter().all(|&(x, y)| x < WIDTH && y < self.height()).then_some(placement)
    }

    fn settle(&mut self, rises: bool, mirrors: bool) {
        let height = self.height();
        let mut under_floor = self.rows.pop().unwrap_or_default();
        self.rows.retain(|row| row.contains(&0));
        self.rows.splice(..0, vec![[0; WIDTH]; height - self.rows.len()]);
        if rises {
            self.rows.remove(0);
            self.rows.push(std::mem::take(&mut under_floor));
        }
        if mirrors {
            for row in &mut self.rows {
                row.reverse();
            }
        }
        self.rows.push(under_floor);
    }

    /// Of JavaScript's escapes, only those of ASCII are undone: no other character names a piece.
    fn comment(&mut self) -> Result<String, Damage> {
        let (length, mut escaped) = (self.number(2)?, String::new());
        while escaped.len() < length {
            let four = self.number(5)?;
            escaped.extend((0..4).map(|at| char::from(b' ' + (four / 96usize.pow(at) % 96) as u8)));
        }
        escaped.truncate(length);
        Ok(unescape(&escaped))
    }
}

impl Iterator for Pages<'_> {
    type Item = Result<Page, Damage>;

    fn next(&mut self) -> Option<Self::Item> {
        // A count of unchanged pages that never come shows a string that was cut between two.
        (self.data.len() > 0 || self.unchanged > 0).then(|| self.page())
    }
}

/// Undoes `%20` and the like, as in comments and URLs.
pub(super) fn unescape(text: &str) -> String {
    let mut parts = text.split('%');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok()) {
            Some(code @ b' '..=b'~') => {
                plain.extend([char::from(code)].into_iter().chain(part[2..].chars()))
            }
            _ => plain.extend(['%'].into_iter().chain(part.chars())),
        }
    }
    plain
}
