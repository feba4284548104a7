//! A line that is being typed.

use crossterm::event::KeyCode;
use unicode_width::UnicodeWidthStr;

/// Types or deletes a character, and says whether the key was one for that.
pub(crate) fn edit(text: &mut String, key: KeyCode, most_chars: usize) -> bool {
    match key {
        KeyCode::Backspace => drop(text.pop()),
        KeyCode::Char(c) if c.is_control() || text.chars().count() >= most_chars => {}
        KeyCode::Char(c) => text.push(c),
        _ => return false,
    }
    true
}

/// As much of the end as fits in `width` columns, since that is where the typing goes.
pub(crate) fn visible_end(text: &str, width: usize) -> &str {
    let ends = text.char_indices().rev().map(|(at, _)| &text[at..]);
    ends.take_while(|end| end.width() <= width).last().unwrap_or("")
}
