//! Which names an account may have, and which look alike.

use stackbout_engine::Name;
use unicode_security::skeleton;

use crate::error::{Result, refuse};

/// It leaves room for a mark within the limit of any [`Name`].
const MAX_CHARS: usize = 32;

pub(crate) const IMITATOR: &str = "(imitator)";
pub(crate) const BUILT_IN: &str = "(built-in)";
pub(crate) const DELETED: &str = "(deleted)";

/// A name that someone wants for an account.
pub(crate) fn check(typed: &str) -> Result<Name> {
    let name: Name = match typed.parse() {
        _ if typed.trim().chars().count() > MAX_CHARS => {
            refuse!("an account's name has at most {MAX_CHARS} characters")
        }
        Ok(name) => name,
        Err(error) => refuse!("{error}"),
    };
    if !appearance(typed).contains(char::is_alphanumeric) || !typed.contains(char::is_alphanumeric)
    {
        refuse!("an account's name needs a letter or a digit");
    }
    if let Some(mark) = mark_in(typed) {
        refuse!("only the server's own players have {mark} in their names; choose another");
    }
    Ok(name)
}

/// The mark of the server's own players that a name has, or seems to have.
pub(crate) fn mark_in(name: &str) -> Option<&'static str> {
    let seen = appearance(name);
    [IMITATOR, BUILT_IN, DELETED].into_iter().find(|mark| seen.contains(&appearance(mark)))
}

pub(crate) fn marked(name: &str, mark: &str) -> String {
    format!("{name} {mark}")
}

pub(crate) fn unmarked(name: &str) -> &str {
    name.trim_end_matches(IMITATOR).trim_end_matches(BUILT_IN).trim_end()
}

/// What a name is looked up by.
pub(crate) fn lowercase(name: &str) -> String {
    single_spaced(&name.to_lowercase())
}

/// The same for all names that a reader could take for each other: the skeleton of Unicode's
/// UTS 39, without case.
pub(crate) fn appearance(name: &str) -> String {
    let lower = skeleton(name).collect::<String>().to_lowercase();
    // A capital I has become an l, so the small one must too.
    single_spaced(&skeleton(&lower).collect::<String>().to_lowercase().replace('i', "l"))
}

fn single_spaced(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c == '\u{2800}');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn look_alikes_have_one_appearance() {
        for twin in
            ["ALICE M", "AIice m", "A1ice rn", "\u{430}lice m", "ali\u{200d}ce  m", "alice\u{a0}m"]
        {
            assert_eq!(appearance(twin), appearance("Alice M"), "{twin}");
        }
        assert_eq!(appearance("B0B"), appearance("\u{412}ob"));
        for other in ["alice", "alice n", "alice m2", "alicia m"] {
            assert_ne!(appearance(other), appearance("Alice M"), "{other}");
        }
    }

    #[test]
    fn no_account_can_pass_for_one_of_the_servers_players() {
        for name in ["ada (imitator)", "ada (lmitat0r) ", "x(BUILT-IN)", "(deleted)", "..", ""] {
            assert!(check(name).is_err(), "{name}");
        }
        assert!(check(&"a".repeat(33)).is_err());
        assert_eq!(check(" Zoë 猫 (club) ").unwrap().as_str(), "Zoë 猫 (club)");
    }
}
