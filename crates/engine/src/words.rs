//! Enums that people type as words.

/// A word that is not one of the choices.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct UnknownWord(String);

impl UnknownWord {
    /// The error for `typed`, which names the nearest choice.
    pub fn new(typed: &str, choices: &[&str]) -> Self {
        Self(suggestion(typed.trim(), choices.iter().copied()))
    }
}

/// Defines an enum with one word for each variant, which it prints as and parses from in any case.
#[doc(hidden)]
#[macro_export]
macro_rules! word_enum {
    ($(#[$meta:meta])* $vis:vis enum $name:ident {
        $($(#[$variant_meta:meta])* $variant:ident = $word:literal,)+
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $vis enum $name {
            $($(#[$variant_meta])* $variant,)+
        }

        impl $name {
            /// Every variant.
            $vis const ALL: &'static [Self] = &[$(Self::$variant),+];

            /// The word for this variant in settings, files and messages.
            $vis const fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl ::std::fmt::Display for $name {
            fn fmt(&self, f: &mut ::std::fmt::Formatter<'_>) -> ::std::fmt::Result {
                f.pad(self.word())
            }
        }

        impl ::std::str::FromStr for $name {
            type Err = $crate::UnknownWord;

            fn from_str(text: &str) -> ::std::result::Result<Self, Self::Err> {
                let known = Self::ALL.iter().find(|it| it.word().eq_ignore_ascii_case(text.trim()));
                known.copied().ok_or_else(|| $crate::UnknownWord::new(text, &[$($word),+]))
            }
        }
    };
}

/// The choice that `typed` is most likely a misspelling of, if any is close.
pub fn nearest<'a>(typed: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = typed.chars().take(64).collect::<String>().to_lowercase();
    choices
        .into_iter()
        .map(|choice| (strsim::osa_distance(&typed, &choice.to_lowercase()), choice))
        .filter(|(edits, choice)| *edits <= (choice.len() / 3).max(1))
        .min_by_key(|(edits, _)| *edits)
        .map(|(_, choice)| choice)
}

/// The remedy for an unknown word: the nearest choice, or else all of them.
pub fn suggestion<'a>(typed: &str, choices: impl IntoIterator<Item = &'a str>) -> String {
    let choices: Vec<_> = choices.into_iter().collect();
    match nearest(typed, choices.iter().copied()) {
        Some(choice) => format!("did you mean `{choice}`?"),
        None => format!("choose one of {}", choices.join(", ")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_gets_one_choice_and_a_far_one_gets_all() {
        assert_eq!(suggestion("Widht", ["width", "height"]), "did you mean `width`?");
        assert_eq!(suggestion("colour", ["width", "height"]), "choose one of width, height");
    }
}
