//! One placement of a Meta-T log.

use std::time::Duration;

use stackbout_engine::{Board, Name, Piece, Placement, Size};

use super::table::LogRow;

pub(super) struct Episode {
    pub(super) line: usize,
    pub(super) number: Option<u64>,
    /// Since the session began.
    pub(super) at: Option<Duration>,
    pub(super) level: Option<u64>,
    /// The game's running total, with this placement's.
    pub(super) lines: Option<u64>,
    pub(super) before: Board,
    pub(super) piece: Piece,
    pub(super) next: Option<Piece>,
    /// Missing if the piece locked partly above the board, where the log does not show it.
    pub(super) placement: Option<Placement>,
}

impl Episode {
    pub(super) fn of(row: &LogRow) -> Result<Self, String> {
        let (after, zoid) = (board(row, "board_rep")?, board(row, "zoid_rep")?);
        let columns = || after.columns().iter().zip(zoid.columns());
        if after.size() != zoid.size() || columns().any(|(after, zoid)| zoid & !after != 0) {
            return Err("`board_rep` does not hold the piece of `zoid_rep`; it must be the board \
                        after the piece locks and before rows clear"
                .into());
        }
        let before = Board::from_columns(after.size(), columns().map(|(all, zoid)| all & !zoid));
        if before.full_rows() != 0 {
            return Err("`board_rep` has a full row that the piece is not in; 0 is empty".into());
        }
        let cells: Vec<_> = (0..zoid.width())
            .flat_map(|x| (0..zoid.height()).map(move |y| (x, y)))
            .filter(|&(x, y)| zoid.is_filled(x, y))
            .map(|(x, y)| [x as i64, y as i64])
            .collect();
        let sticks_out = cells.len() < 4 && zoid.pile_height() == zoid.height();
        let placement = (!sticks_out).then(|| Placement::from_cells(&cells)).transpose();
        Ok(Self {
            line: row.line,
            number: whole_number(row, "episode_number")?,
            at: field(row, "ts", "a number of seconds", seconds)?,
            level: whole_number(row, "level")?,
            lines: whole_number(row, "lines_cleared")?,
            before,
            piece: piece(row, "curr_zoid")?
                .ok_or("`curr_zoid` is empty; give the piece's letter")?,
            next: piece(row, "next_zoid")?,
            placement: placement.map_err(|error| format!("in `zoid_rep`, {error}"))?,
        })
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
    let text = row.get(name).filter(|text| !text.is_empty());
    text.map(|text| parse(text).ok_or_else(|| refusal(text))).transpose()
}

fn piece(row: &LogRow, name: &str) -> Result<Option<Piece>, String> {
    field(row, name, "one of I, O, T, S, Z, J and L", |text| text.parse().ok())
}

fn whole_number(row: &LogRow, name: &str) -> Result<Option<u64>, String> {
    // Data frames write `3.0`. Three zeros could be a thousand, so they are not dropped.
    let parse = |text: &str| {
        let bare = [".0", ",0", ".00", ",00"].iter().find_map(|zeros| text.strip_suffix(zeros));
        bare.unwrap_or(text).parse().ok()
    };
    field(row, name, "a whole number in plain digits", parse)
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
    let rows: Vec<Vec<u8>> = serde_json::from_str(row.get(name).unwrap_or_default())
        .map_err(|error| refusal(error.to_string().replace("line 1 column", "character")))?;
    let size = Size::new(rows.first().map_or(0, Vec::len), rows.len())
        .map_err(|error| refusal(error.to_string()))?;
    let draw = |row: &Vec<u8>| row.iter().map(|&it| if it == 0 { '.' } else { '#' }).collect();
    let rows: Vec<String> = rows.iter().map(draw).collect();
    Board::from_rows(size, &rows).map_err(|error| refusal(error.to_string()))
}
