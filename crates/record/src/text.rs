//! Text that every front end and report writes in the same way.

use std::fmt::Display;

/// Such as `1 game` or `3 games`.
pub fn count<N: Display + PartialEq + From<u8>>(number: N, one: &str) -> String {
    let ending = if one.ends_with("ch") { "es" } else { "s" };
    format!("{number} {one}{}", if number == N::from(1) { "" } else { ending })
}

/// Someone's text for a CSV file, which a spreadsheet will not take for a formula.
pub fn cell(text: &str) -> String {
    format!("{}{text}", if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" })
}
