//! One placement of a Meta-T log.

use std::time::Duration;

use stackbout_engine::{Board, Name, Overflow, Piece, Placement, Size};

use super::table::LogRow;
use crate::import;

pub(super) struct Episode {
    pub(super) line: usize,
    pub(super) number: Option<u64>,
    /// Since the session began.
    pub(super) at: Option<Duration>,
    pub(super) level: Option<u64>,
    /// The game's running total, with this placement's.
    pub(super) lines: Option<u64>,
    /// With the piece locked. Meta-T logs it before rows clear, and Meta-TWO after.
    pub(super) logged: Board,
    pub(super) piece: Piece,
    pub(super) next: Option<Piece>,
    /// Missing if the piece locked partly above the board, where the log does not show it.
    pub(super) placement: Option<Placement>,
}

impl Episode {
    pub(super) fn of(row: &LogRow) -> Result<Self, String> {
        let (logged, zoid) = (board(row, "board_rep")?, board(row, "zoid_rep")?);
        if logged.size() != zoid.size() {
            return Err("`board_rep` and `zoid_rep` differ in size; give both whole".into());
        }
        let cells: Vec<_> = (0..zoid.width())
            .flat_map(|x| (0..zoid.height()).map(move |y| (x, y)))
            .filter(|&(x, y)| zoid.is_filled(x, y))
            .map(|(x, y)| [x as i64, y as i64])
            .collect();
        let sticks_out = cells.len() < 4 && zoid.stack_height() == zoid.height();
        let placement = (!sticks_out).then(|| Placement::from_cells(&cells)).transpose();
        Ok(Self {
            line: row.line,
            number: whole_number(row, "episode_number")?,
            at: field(row, "ts", "a number of seconds", seconds)?,
            level: whole_number(row, "level")?,
            lines: whole_number(row, "lines_cleared")?,
            logged,
            piece: piece(row, "curr_zoid")?
                .ok_or("`curr_zoid` is empty; give the piece's letter")?,
            next: piece(row, "next_zoid")?,
            placement: placement.map_err(|error| format!("in `zoid_rep`, {error}"))?,
        })
    }

    /// The board on which the next piece falls.
    pub(super) fn result(&self) -> Board {
        let mut board = self.logged;
        board.clear_rows();
        board
    }

    /// The board before the piece, if the log tells it. `left` is the result of the row before.
    pub(super) fn before(&self, placement: Placement, left: Board) -> Result<Option<Board>, &str> {
        // This comes first, since other cells may have fallen into the place of a cleared piece.
        let mut after = left;
        if left.fits(placement)
            && after.lock(placement, Overflow::Strict) != 0
            && after == self.logged
        {
            return Ok(Some(left));
        }
        if self.logged.with(placement) != self.logged {
            return Ok(None);
        }
        let piece = Board::empty(left.size()).with(placement);
        let columns = self.logged.columns().iter().zip(piece.columns());
        let before = Board::from_columns(left.size(), columns.map(|(all, piece)| all & !piece));
        match before.full_rows() {
            0 => Ok(Some(before)),
            _ => Err("`board_rep` has a full row that the piece is not in; 0 is empty"),
        }
    }
}

/// The value in a column, unless the column is missing or the field is empty.
fn field<T>(
    row: &LogRow,
    name: &str,
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>, String> {
    let refusal = |text| format!("`{name}` is `{}`, but must be {expected}", Name::lossy(text));
    // R and pandas have words for a missing value.
    let is_missing =
        |text: &str| ["", "NA", "NaN", "<NA>"].iter().any(|it| it.eq_ignore_ascii_case(text));
    let text = row.get(name).filter(|text| !is_missing(text));
    text.map(|text| parse(text).ok_or_else(|| refusal(text))).transpose()
}

fn piece(row: &LogRow, name: &str) -> Result<Option<Piece>, String> {
    field(row, name, "one of I, O, T, S, Z, J and L", |text| text.parse().ok())
}

fn whole_number(row: &LogRow, name: &str) -> Result<Option<u64>, String> {
    field(row, name, "a whole number in plain digits", import::whole_number)
}

/// To the millisecond, as a recording keeps it. A spreadsheet may have written a decimal comma.
fn seconds(text: &str) -> Option<Duration> {
    let exact = Duration::try_from_secs_f64(text.replace(',', ".").parse().ok()?).ok()?;
    Some(Duration::from_millis(exact.as_millis().try_into().ok()?))
}

fn board(row: &LogRow, name: &str) -> Result<Board, String> {
    let refusal = |cause: String| {
        format!(
            "`{name}` is not a board ({cause}); it must list rows of numbers, as in [[0, 0, ...], ...]"
        )
    };
    let rows: Vec<Vec<f32>> = serde_json::from_str(row.get(name).unwrap_or_default())
        .map_err(|error| refusal(error.to_string().replace("line 1 column", "character")))?;
    let size = Size::new(rows.first().map_or(0, Vec::len), rows.len())
        .map_err(|error| refusal(error.to_string()))?;
    let draw = |row: &Vec<f32>| row.iter().map(|&it| if it == 0.0 { '.' } else { '#' }).collect();
    let rows: Vec<String> = rows.iter().map(draw).collect();
    Board::from_rows(size, &rows).map_err(|error| refusal(error.to_string()))
}
