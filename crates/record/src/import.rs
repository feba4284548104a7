//! Other programs' games. Each format finds the positions and placements, and a
//! [`Transcript`](crate::Transcript) makes a recording of them.

pub(crate) mod fumen;
mod grouping;
pub(crate) mod kbr;
pub(crate) mod lines;
pub(crate) mod meta_t;
pub(crate) mod ngf;
pub(crate) mod tetrio;

use crate::RecordingError;

/// Why another program's file cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("line {line}: {cause}")]
    Line { line: usize, cause: String },
    #[error("{0}")]
    File(String),
    #[error("no row has the `event_type` `EP_SUMM`; give Meta-T's log of episodes")]
    Summary,
    #[error(transparent)]
    Recording(#[from] RecordingError),
}

/// Parsed, a line takes many times its own size.
const LONGEST_LINE: usize = 1 << 20;

fn require_short_lines(text: &str) -> Result<(), ImportError> {
    let cause = "it is over 1 MB; put each record on a line of its own".to_owned();
    let long = numbered_lines(text).find(|(_, line)| line.len() > LONGEST_LINE);
    long.map_or(Ok(()), |(line, _)| Err(ImportError::Line { line, cause }))
}

/// The lines that are not blank, trimmed, each with its number from 1. Files that were joined
/// have a byte-order mark at every seam.
fn numbered_lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let trimmed = text.lines().map(|line| line.trim_start_matches('\u{feff}').trim());
    (1..).zip(trimmed).filter(|(_, line)| !line.is_empty())
}

/// How many lines are searched for the mark of a format, which a title may have pushed down.
const OPENING_LINES: usize = 20;

/// As much of a text as is searched for the mark of a format that has no lines.
fn opening(text: &str) -> &str {
    &text[..text.floor_char_boundary(64 << 10)]
}

/// Also as data frames and spreadsheets write it: `3.0`, `3,00` or `1e+05`.
fn whole_number(text: &str) -> Option<u64> {
    // Three digits after the mark could be thousands.
    let is_ambiguous = text.rsplit_once(['.', ',']).is_some_and(|(_, digits)| digits.len() == 3);
    let number: f64 = text.replace(',', ".").parse().ok()?;
    let is_exact = number.fract() == 0.0 && (0.0..9e15).contains(&number);
    (is_exact && !is_ambiguous).then_some(number as u64)
}
