//! Readers for the values of settings. Each fails with the remedy.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

pub fn word<T: FromStr<Err: Display>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: T::Err| error.to_string())
}

pub fn number<T>(text: &str, range: RangeInclusive<T>) -> Result<T, String>
where
    T: FromStr + PartialOrd + Display,
{
    let number = text.parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("give a whole number from {} to {}", range.start(), range.end()))
}

/// A number such as `2.5`, in thousandths.
pub fn decimal(text: &str) -> Option<u64> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let digits = format!("{whole}{fraction:0<3}");
    let is_number = text.contains(|c: char| c.is_ascii_digit()) && fraction.len() <= 3;
    digits.parse().ok().filter(|thousandths| is_number && *thousandths <= 1_000_000_000)
}

/// Reverses [`decimal`].
pub fn show_decimal(thousandths: u64) -> String {
    let text = format!("{}.{:03}", thousandths / 1000, thousandths % 1000);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let millis = match text.strip_suffix("ms") {
        Some(millis) => decimal(millis.trim_end()).map(|micros| micros.div_ceil(1000)),
        None => decimal(text.trim_end_matches('s').trim_end()),
    };
    let remedy = "give seconds, such as 10 or 0.25, up to a million";
    millis.map(Duration::from_millis).ok_or_else(|| remedy.to_owned())
}

pub fn switch(text: &str) -> Result<bool, String> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "on" | "yes" => Ok(true),
        "false" | "off" | "no" => Ok(false),
        _ => Err("give true or false".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seconds_are_exact_to_the_millisecond() {
        let millis = |text| seconds(text).ok().map(|time| time.as_millis() as u64);
        let typed = ["10", ".25", "0.001", "2 s", "150ms", "0"];
        assert_eq!(typed.map(millis), [10_000, 250, 1, 2000, 150, 0].map(Some));
        assert_eq!(["", ".", "-1", "0.0001", "1e3", "1,5"].map(millis), [None; 6]);
        assert_eq!([10_000, 250, 0].map(show_decimal), ["10", "0.25", "0"]);
    }
}
