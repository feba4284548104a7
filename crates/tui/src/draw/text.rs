use std::time::Duration;

use unicode_width::UnicodeWidthStr;

/// Minutes and seconds with up to three decimals, such as `1:01.50`. It is never rounded up.
pub(crate) fn race_time(time: Duration, decimals: usize) -> String {
    let (seconds, fraction) = (time.as_secs(), format!(".{:03}", time.subsec_millis()));
    let fraction = if decimals == 0 { "" } else { &fraction[..=decimals.min(3)] };
    format!("{}:{:02}{fraction}", seconds / 60, seconds % 60)
}

/// Such as `2nd`. No match has so many seats that the teens would matter.
pub(crate) fn ordinal(place: usize) -> String {
    let suffix = ["st", "nd", "rd"].get(place.wrapping_sub(1)).unwrap_or(&"th");
    format!("{place}{suffix}")
}

/// The text with spaces after it, up to `width` columns of the terminal.
pub(crate) fn pad(text: &str, width: usize) -> String {
    format!("{text}{}", " ".repeat(width.saturating_sub(text.width())))
}

/// The text cut to `width` columns. Its end is kept, since `bcts-2` differs there from `bcts-3`.
pub(super) fn shorten(text: &str, width: usize, ellipsis: char) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let tail = text.char_indices().rev().nth(1).map_or("", |(at, _)| &text[at..]);
    let mut head = text.to_owned();
    while head.width() + 1 + tail.width() > width && head.pop().is_some() {}
    format!("{head}{ellipsis}{tail}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_keeps_its_number_and_wide_letters_count_twice() {
        assert_eq!(shorten("dellacherie-2", 10, '~'), "dellach~-2");
        assert_eq!(shorten("猫猫猫猫猫-2", 8, '~'), "猫猫~-2");
        assert_eq!(pad("猫", 4), "猫  ");
    }
}
