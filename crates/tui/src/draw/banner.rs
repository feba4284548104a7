//! The game's name, built of cells.

use stackbout_engine::{Piece, Tile};

use super::Canvas;
use super::canvas::Point;
use super::well::{Look, Scale, draw_cells};

const LETTERS: [&str; 5] = [
    "### ### ### ### # # ##  ### # # ###",
    "#    #  # # #   # # # # # # # #  # ",
    "###  #  ### #   ##  ##  # # # #  # ",
    "  #  #  # # #   # # # # # # # #  # ",
    "###  #  # # ### # # ##  ### ###  # ",
];

pub(super) const COLUMNS: usize = 2 * LETTERS[0].len();
/// With the gap below it.
pub(super) const ROWS: usize = LETTERS.len() + 1;

pub(super) fn draw(canvas: &mut Canvas<'_>, at: Point) {
    let look = |x: usize, y: usize| match LETTERS[LETTERS.len() - 1 - y].as_bytes()[x] {
        b'#' => Look::Filled(Tile::Piece(Piece::ALL[x / 4 % Piece::ALL.len()])),
        _ => Look::Outside,
    };
    draw_cells(canvas, at, (LETTERS[0].len(), LETTERS.len()), Scale::Normal, look);
}
