use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

/// The name of a player or a room. It holds nothing that a terminal or a log would act on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(Arc<str>);

/// Text that cannot be a name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NameError {
    #[error("a name cannot be empty")]
    Empty,
    #[error("a name has at most {0} characters")]
    TooLong(usize),
    #[error("a name cannot hold control or invisible characters")]
    Control,
}

impl Name {
    pub const MAX_CHARS: usize = 64;

    /// The nearest valid name to any text, for names that come from files and commands.
    pub fn lossy(text: &str) -> Self {
        let safe = text.trim().chars().map(|c| if is_control(c) { '?' } else { c });
        let safe: String = safe.take(Self::MAX_CHARS).collect();
        safe.parse().unwrap_or_else(|_| Self("?".into()))
    }

    /// This name, or else the first of `name-2`, `name-3` and so on that is not taken.
    #[must_use]
    pub fn distinct(&self, is_taken: impl Fn(&Self) -> bool) -> Self {
        let numbered = (2..1_000_000).map(|number| self.numbered(number));
        let mut candidates = std::iter::once(self.clone()).chain(numbered);
        candidates.find(|name| !is_taken(name)).unwrap_or_else(|| self.clone())
    }

    /// Such as `name-2`, shortened if need be.
    #[must_use]
    pub fn numbered(&self, number: u64) -> Self {
        let ending = format!("-{number}");
        Self(format!("{self:.*}{ending}", Self::MAX_CHARS - ending.len()).into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Control characters, and the invisible ones that break lines or reverse the text around them.
fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}')
}

impl FromStr for Name {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let text = text.trim();
        if text.is_empty() {
            Err(NameError::Empty)
        } else if text.chars().count() > Self::MAX_CHARS {
            Err(NameError::TooLong(Self::MAX_CHARS))
        } else if text.chars().any(is_control) {
            Err(NameError::Control)
        } else {
            Ok(Self(text.into()))
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_cannot_steer_a_terminal() {
        for text in ["a\u{1b}[2Jb", "a\nb", "a\u{9b}b", "a\u{202e}b"] {
            assert_eq!(text.parse::<Name>(), Err(NameError::Control));
            assert!(Name::lossy(text).as_str().starts_with("a?"));
        }
        assert_eq!(" Zoë 猫 ".parse::<Name>().unwrap().as_str(), "Zoë 猫");
    }

    #[test]
    fn a_taken_name_gets_a_number() {
        let taken = [Name::lossy("ada"), Name::lossy("ada-2")];
        assert_eq!(taken[0].distinct(|name| taken.contains(name)).as_str(), "ada-3");
    }
}
