//! One board with its walls, at any scale.

use ratatui::style::{Modifier, Style};
use stackbout_engine::{Falling, Picture, Piece, Placement, Size, Tile};

use super::canvas::Point;
use super::theme::Rgb;
use super::{Canvas, Theme, Tone};

/// The columns that a cell takes, which is also its height in half rows, so cells are square.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Scale {
    Small = 1,
    Normal = 2,
    Large = 3,
}

impl Scale {
    /// The rows of the terminal for so many rows of cells.
    pub(super) fn rows(self, cells: usize) -> usize {
        (cells * self as usize).div_ceil(2)
    }

    /// The rows of cells that fit in so many rows of the terminal.
    pub(super) fn cells(self, rows: usize) -> usize {
        2 * rows / self as usize
    }

    /// The columns and rows of a well, with its walls and floor and `rows_above` rows of cells above.
    pub(super) fn well(self, size: Size, rows_above: usize) -> (usize, usize) {
        (size.width() * self as usize + 2, self.rows(size.height() + rows_above) + 1)
    }
}

/// What is seen in a cell.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Look {
    /// Outside the board.
    Outside,
    Empty {
        column: usize,
    },
    Ghost(Piece),
    Filled(Tile),
    /// Filled, and picked out from the stack around it.
    Marked(Piece),
    /// Filled, but out of play.
    Faded(Tile),
}

impl Look {
    fn rgb(self, theme: &Theme) -> Rgb {
        match self {
            Self::Outside => Rgb::SCREEN,
            Self::Empty { column } => Rgb::WELL[column % 2],
            Self::Ghost(piece) => theme.tile(Tile::Piece(piece)).dimmed(42),
            Self::Filled(tile) => theme.tile(tile),
            Self::Marked(_) => Rgb::MARKED,
            Self::Faded(tile) => theme.tile(tile).dimmed(55),
        }
    }

    fn is_filled(self) -> bool {
        matches!(self, Self::Filled(_) | Self::Marked(_) | Self::Faded(_))
    }

    /// The two characters of a cell at the normal scale.
    fn glyphs(self, theme: &Theme) -> ([char; 2], Style) {
        let rgb = self.rgb(theme);
        let block = match theme.has_colour() {
            true => theme.paint(Rgb::WELL[0], rgb),
            false => Style::new().add_modifier(Modifier::REVERSED),
        };
        match self {
            Self::Outside => ([' '; 2], theme.paint(rgb, rgb)),
            Self::Empty { .. } => {
                let dot = if theme.has_colour() { ' ' } else { theme.either('·', '.') };
                ([' ', dot], theme.paint(rgb, rgb))
            }
            Self::Ghost(piece) => {
                let foreground = theme.tile(Tile::Piece(piece));
                ([theme.either('░', ':'); 2], theme.paint(foreground, foreground.dimmed(20)))
            }
            _ if theme.is_solid() => (['█'; 2], theme.paint(rgb, rgb)),
            Self::Marked(piece) => ([piece.letter(), '*'], block),
            Self::Filled(Tile::Piece(piece)) | Self::Faded(Tile::Piece(piece)) => {
                (if theme.has_letters() { [piece.letter(), ' '] } else { ['[', ']'] }, block)
            }
            _ => ([theme.either('█', '#'); 2], theme.paint(rgb, Rgb::WELL[0])),
        }
    }
}

/// The character for two half rows, one above the other.
fn halves(upper: Look, lower: Look, theme: &Theme) -> (char, Style) {
    let (top, bottom) = (upper.rgb(theme), lower.rgb(theme));
    if theme.has_colour() && !theme.ascii {
        return match (upper.is_filled(), top == bottom) {
            (true, true) => ('█', theme.paint(top, top)),
            (false, true) => (' ', theme.paint(top, top)),
            (true, false) => ('▀', theme.paint(top, bottom)),
            (false, false) => ('▄', theme.paint(bottom, top)),
        };
    }
    let (symbol, foreground) = match (upper, lower) {
        _ if upper.is_filled() && lower.is_filled() => (theme.either('█', '8'), top),
        _ if upper.is_filled() => (theme.either('▀', '"'), top),
        _ if lower.is_filled() => (theme.either('▄', 'o'), bottom),
        (Look::Ghost(piece), _) | (_, Look::Ghost(piece)) => {
            (theme.either('░', ':'), theme.tile(Tile::Piece(piece)))
        }
        _ => (' ', top),
    };
    (
        symbol,
        theme.paint(foreground, if upper == Look::Outside { Rgb::SCREEN } else { Rgb::WELL[0] }),
    )
}

/// Draws `width` by `height` cells, with `y` counting up from the bottom as on a board.
pub(super) fn draw_cells(
    canvas: &mut Canvas<'_>,
    (left, top): Point,
    (width, height): (usize, usize),
    scale: Scale,
    look: impl Fn(usize, usize) -> Look,
) {
    let (rows, step) = (scale.rows(height), scale as usize);
    for row in 0..rows {
        for x in 0..width {
            let (upper, lower) = (look(x, (2 * row + 1) / step), look(x, 2 * row / step));
            let (symbols, style) = match scale {
                Scale::Normal => lower.glyphs(canvas.theme),
                _ => {
                    let (symbol, style) = halves(upper, lower, canvas.theme);
                    ([symbol; 2], style)
                }
            };
            for column in 0..step {
                let at = (left + x * step + column, top + rows - 1 - row);
                canvas.put(at, symbols[column % 2], style);
            }
        }
    }
}

/// A piece that is not part of the stack.
#[derive(Clone, Copy)]
pub(crate) struct Sprite {
    piece: Piece,
    cells: [(usize, usize); 4],
    /// A piece that rests on the stack would otherwise look like part of it.
    is_placed: bool,
}

impl Sprite {
    /// A piece on its way down, which is at these cells now.
    pub(crate) fn falling_at(position: Placement) -> Self {
        Self { is_placed: false, ..position.into() }
    }

    pub(super) fn piece(self) -> Piece {
        self.piece
    }

    /// The row above its highest cell.
    pub(super) fn top(self) -> usize {
        self.cells.iter().map(|(_, y)| y + 1).max().unwrap_or(0)
    }
}

impl From<Falling> for Sprite {
    fn from(falling: Falling) -> Self {
        Self { piece: falling.piece(), cells: falling.cells(), is_placed: false }
    }
}

impl From<Placement> for Sprite {
    fn from(placement: Placement) -> Self {
        Self { piece: placement.piece(), cells: placement.cells(), is_placed: true }
    }
}

pub(super) struct Well<'a> {
    pub(super) size: Size,
    pub(super) picture: &'a Picture,
    /// Rows of cells above the board, where pieces appear.
    pub(super) rows_above: usize,
    /// Rows at the bottom that are left out, so that as many more are seen at the top.
    pub(super) hidden: usize,
    pub(super) falling: Option<Sprite>,
    pub(super) ghost: Option<Sprite>,
    /// Garbage rows on their way, shown as a bar in the left wall.
    pub(super) incoming: usize,
    pub(super) is_out: bool,
    pub(super) walls: Tone,
}

impl Well<'_> {
    pub(super) fn draw(&self, canvas: &mut Canvas<'_>, (left, top): Point, scale: Scale) {
        let falling = self.falling.map(|it| match it.is_placed {
            true => (it.cells, Look::Marked(it.piece)),
            false => (it.cells, Look::Filled(Tile::Piece(it.piece))),
        });
        let ghost = self.ghost.map(|it| (it.cells, Look::Ghost(it.piece)));
        let look = |x, y| {
            let y = y + self.hidden;
            let moving = falling.iter().chain(&ghost).find(|(cells, _)| cells.contains(&(x, y)));
            match (moving, self.picture.tile(x, y)) {
                (Some((_, look)), _) => *look,
                (_, Some(tile)) if self.is_out => Look::Faded(tile),
                (_, Some(tile)) => Look::Filled(tile),
                _ if y < self.size.height() => Look::Empty { column: x },
                _ => Look::Outside,
            }
        };
        let cells = (self.size.width(), self.size.height() + self.rows_above);
        draw_cells(canvas, (left + 1, top), cells, scale, look);

        let (width, height) = scale.well(self.size, self.rows_above);
        let (right, floor) = (left + width - 1, top + height - 1);
        let (walls, danger) = (canvas.theme.style(self.walls), canvas.theme.style(Tone::Danger));
        let [west, east, bar, south_west, south, south_east] =
            canvas.theme.either(['▐', '▌', '█', '▝', '▀', '▘'], ['|', '|', '!', '+', '-', '+']);
        for row in 0..scale.rows(self.size.height().saturating_sub(self.hidden)) {
            let (symbol, style) =
                if row < scale.rows(self.incoming) { (bar, danger) } else { (west, walls) };
            canvas.put((left, floor - 1 - row), symbol, style);
            canvas.put((right, floor - 1 - row), east, walls);
        }
        let south = if self.hidden > 0 { canvas.theme.either('╌', '~') } else { south };
        canvas.put((left, floor), south_west, walls);
        for x in left + 1..right {
            canvas.put((x, floor), south, walls);
        }
        canvas.put((right, floor), south_east, walls);
    }
}
