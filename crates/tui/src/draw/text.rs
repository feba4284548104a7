//! Times, places and names as text of a given width.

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

/// What follows the name of a player that is a bot, and that must not pass for a person.
const MARKS: [&str; 2] = [" (imitator)", " (built-in)"];
const SHORT_MARK: &str = "(bot)";
/// A mark is written out where it leaves the name so many columns.
const LEAST_NAME: usize = 6;

/// The text cut to `width` columns. A number at its end is kept, since `bcts-2` differs there from
/// `bcts-3`, and so is a bot's mark.
pub(super) fn shorten(text: &str, width: usize, ellipsis: char) -> String {
    if text.width() <= width {
        return text.to_owned();
    }
    let marked = MARKS.into_iter().find_map(|mark| Some((mark, text.rsplit_once(mark)?)));
    let (head, tail) = match marked {
        Some((mark, (name, number))) if number.len() <= 2 => {
            let is_roomy = LEAST_NAME + mark.len() + number.len() <= width;
            (name, format!("{}{number}", if is_roomy { mark } else { SHORT_MARK }))
        }
        _ if !text.ends_with(|c: char| c.is_ascii_digit()) => (text, String::new()),
        _ => {
            let (head, tail) = text.split_at(text.char_indices().nth_back(1).map_or(0, |it| it.0));
            (head, tail.to_owned())
        }
    };
    if head.width() + tail.width() <= width {
        return format!("{head}{tail}");
    }
    let starts = head.char_indices().map(|(end, _)| &head[..end]);
    let head = starts.take_while(|start| start.width() + 1 + tail.width() <= width).last();
    format!("{}{ellipsis}{tail}", head.unwrap_or(""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_name_keeps_its_number_and_wide_letters_count_twice() {
        assert_eq!(shorten("dellacherie-2", 10, '~'), "dellach~-2");
        assert_eq!(shorten("猫猫猫猫猫-2", 8, '~'), "猫猫~-2");
        assert_eq!(shorten("is it too slow?", 10, '~'), "is it too~");
        assert_eq!(pad("猫", 4), "猫  ");
    }

    #[test]
    fn a_long_name_keeps_the_mark_of_a_bot() {
        let at = |width| shorten("alexandra the great (imitator)", width, '~');
        assert_eq!([22, 13, 8].map(at), ["alexandra ~ (imitator)", "alexand~(bot)", "al~(bot)"]);
        assert_eq!(shorten("ada (imitator)-2", 13, '~'), "ada(bot)-2");
    }
}
