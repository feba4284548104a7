//! Results go to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets};
use serde::Serialize;
pub(crate) use stackbout_record::count;

/// Prints a line of the result. Unlike `println!`, it does not panic on a closed pipe.
pub(crate) fn print(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", plain(text))
}

pub(crate) fn print_json(result: &impl Serialize) -> io::Result<()> {
    writeln!(io::stdout(), "{}", serde_json::to_string(result)?)
}

/// Prints a remark, which it is no failure to lose.
pub(crate) fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", plain(text));
}

/// Paths and quoted files may hold characters that a terminal would obey.
fn plain(text: impl Display) -> String {
    stackbout_record::printable(&text.to_string())
}

/// Lays out rows under a header. The first `text_columns` align left and the rest, numbers, right.
pub(crate) fn table(
    header: &[&str],
    text_columns: usize,
    rows: impl IntoIterator<Item = Vec<String>>,
) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_header(header).add_rows(rows);
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if index >= text_columns {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}

/// A CSV file with a column for each field of the rows.
pub(crate) fn csv(rows: impl IntoIterator<Item: Serialize>) -> anyhow::Result<Vec<u8>> {
    let mut sheet = csv::Writer::from_writer(Vec::new());
    rows.into_iter().try_for_each(|row| sheet.serialize(row))?;
    Ok(sheet.into_inner()?)
}
