use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;
use std::sync::Arc;

/// The name of a player or a room. It holds nothing that a terminal or a log would act on.
///
/// Emoji and some scripts need invisible characters, so a name may hold them. Two names that
/// differ only in those, or in their kinds of space, are equal.
#[derive(Clone, Debug, Eq)]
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

    /// Whether the names are equal in any letter case, as people type them.
    pub fn eq_ignore_case(&self, other: &Self) -> bool {
        let lower = |name: &Self| name.visible().collect::<String>().to_lowercase();
        lower(self) == lower(other)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn visible(&self) -> impl Iterator<Item = char> {
        let text = self.0.trim_matches(is_blank);
        text.chars().filter(|c| !is_invisible(*c)).map(|c| if c.is_whitespace() { ' ' } else { c })
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        // Only characters beyond ASCII can make different texts equal, and looking for them is slow.
        let is_ascii = || self.0.is_ascii() && other.0.is_ascii();
        self.0 == other.0 || (!is_ascii() && self.cmp(other).is_eq())
    }
}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.visible().cmp(other.visible())
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.visible().collect::<String>().hash(state);
    }
}

/// Control characters, the invisible ones that break lines or reverse the text around them, and
/// Unicode's noncharacters, some of which XML forbids.
fn is_control(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{fdd0}'..='\u{fdef}')
        || c as u32 & 0xfffe == 0xfffe
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || is_invisible(c)
}

/// Unicode's other default-ignorable code points, and the blank Braille pattern.
fn is_invisible(c: char) -> bool {
    matches!(c as u32,
        0xad | 0x34f | 0x115f..=0x1160 | 0x17b4..=0x17b5 | 0x180b..=0x180f | 0x200c..=0x200d
        | 0x206a..=0x206f | 0x2800 | 0x3164 | 0xfe00..=0xfe0f | 0xffa0 | 0xfff0..=0xfff8
        | 0x1bca0..=0x1bca3 | 0x1d173..=0x1d17a | 0xe0000..=0xe0fff)
}

impl FromStr for Name {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        let text = text.trim();
        if text.is_empty() {
            Err(NameError::Empty)
        } else if text.chars().count() > Self::MAX_CHARS {
            Err(NameError::TooLong(Self::MAX_CHARS))
        } else if text.chars().any(is_control) || text.chars().all(is_blank) {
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
    fn a_name_can_be_seen_and_has_no_invisible_twin() {
        for text in ["\u{3164}", "\u{ad}", "\u{2800} \u{200d}", "a\u{ffff}"] {
            assert_eq!(text.parse::<Name>(), Err(NameError::Control), "{text:?}");
        }
        let taken = std::collections::HashSet::from([Name::lossy("bob b")]);
        for twin in ["bob b\u{200d}", "b\u{ad}ob b", "bob\u{a0}b", "bob b \u{3164}"] {
            let name = Name::lossy(twin).distinct(|name| taken.contains(name));
            assert_eq!(name.as_str(), format!("{twin}-2"));
        }
        assert_eq!(Name::lossy("\u{2764}\u{fe0f}").as_str(), "\u{2764}\u{fe0f}");
    }

    #[test]
    fn a_taken_name_gets_a_number() {
        let taken = [Name::lossy("ada"), Name::lossy("ada-2")];
        assert_eq!(taken[0].distinct(|name| taken.contains(name)).as_str(), "ada-3");
    }
}
