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

/// Someone's text without the characters that a terminal would obey, or that reverse the text
/// around them.
pub fn printable(text: &str) -> String {
    let is_unsafe = |c: char| match c {
        '\n' | '\t' => false,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' => true,
        '\u{2066}'..='\u{2069}' => true,
        _ => c.is_control(),
    };
    text.replace("\r\n", "\n").replace(is_unsafe, "?")
}

/// An error message, with the middle left out of any line that quotes too much of a file. Where
/// a TOML parser marks a place in such a line, the text around that place is kept instead.
pub fn excerpt(message: &str) -> String {
    const LONGEST: usize = 1000;
    const KEPT: usize = 100;
    let mut lines: Vec<Vec<char>> = message.lines().map(|line| line.chars().collect()).collect();
    for index in 1..lines.len() {
        let is_marker = lines[index].iter().all(|c| " |^".contains(*c));
        let (Some(mark), true) = (lines[index].iter().position(|c| *c == '^'), is_marker) else {
            continue;
        };
        if lines[index - 1].len() > 2 * KEPT {
            for line in &mut lines[index - 1..=index] {
                *line =
                    line.iter().skip(mark.saturating_sub(KEPT / 2)).take(KEPT).copied().collect();
            }
        }
    }
    for line in lines.iter_mut().filter(|line| line.len() > LONGEST) {
        line.splice(2 * KEPT..line.len() - 2 * KEPT, " ... ".chars());
    }
    lines.join(&'\n').into_iter().collect()
}
