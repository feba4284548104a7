//! Numbers, times, links and commands as text.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};

/// Text as one part of a path or a query.
pub(super) fn encoded(text: &str) -> PercentEncode<'_> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED)
}

/// A flag and its value, as a shell must be given them.
pub(super) fn flag(name: &str, value: &str) -> String {
    let separator = if value.starts_with('-') { '=' } else { ' ' };
    // Inside quotes, an interactive shell expands no `!` or braces either.
    let is_plain = value.chars().all(|c| c.is_alphanumeric() || "-_.:/".contains(c));
    match is_plain {
        true => format!("--{name}{separator}{value}"),
        false => format!("--{name}{separator}'{}'", value.replace('\'', r"'\''")),
    }
}

/// Such as `12,345`.
pub(super) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// Such as `1 match` or `1,200 matches`.
pub(super) fn counted(number: u64, one: &str, many: &str) -> String {
    format!("{} {}", grouped(number), if number == 1 { one } else { many })
}

/// A limit, rounded down.
pub(super) fn size(bytes: usize) -> String {
    match bytes % (1 << 20) {
        0 => format!("{} MB", bytes >> 20),
        _ => format!("{} kB", bytes >> 10),
    }
}

pub(super) fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// Such as `2:05`.
pub(super) fn minutes(milliseconds: u64) -> String {
    let seconds = milliseconds / 1000;
    format!("{}:{:02}", seconds / 60, seconds % 60)
}

/// How long ago `time` was, or after a month its date. Both times are Unix times.
pub(super) fn ago(time: i64, now: i64) -> String {
    match now.saturating_sub(time) {
        ..60 => "just now".to_owned(),
        seconds @ ..3600 => format!("{} min ago", seconds / 60),
        seconds @ ..86_400 => format!("{} h ago", seconds / 3600),
        seconds @ ..2_592_000 => format!("{} ago", counted(seconds as u64 / 86_400, "day", "days")),
        _ => {
            jiff::Timestamp::from_second(time).unwrap_or_default().strftime("%-d %b %Y").to_string()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_one_word_of_a_command_and_one_part_of_a_link() {
        assert_eq!(flag("room", "den"), "--room den");
        assert_eq!(flag("room", "-it's {a,b}!"), r"--room='-it'\''s {a,b}!'");
        assert_eq!(encoded("a/b?c#d é").to_string(), "a%2Fb%3Fc%23d%20%C3%A9");
    }

    #[test]
    fn numbers_and_times_read_well() {
        assert_eq!(counted(1_002_030, "match", "matches"), "1,002,030 matches");
        let times = [-5, 60, 7200, 86_400, 40 * 86_400].map(|now| ago(0, now));
        assert_eq!(times, ["just now", "1 min ago", "2 h ago", "1 day ago", "1 Jan 1970"]);
    }
}
