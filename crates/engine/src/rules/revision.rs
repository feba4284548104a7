//! Which rules an earlier release knows, so that it is refused only what it cannot follow.

use crate::{Rules, Settings};

/// The rules of revision 1. Where a rule's values are words, those that it had follow.
const REVISION_1: &[(&str, &[&str])] = &[
    ("preset", &["versus", "classic", "research", "modern"]),
    ("width", &[]),
    ("height", &[]),
    ("pieces", &[]),
    (
        "randomizer",
        &["uniform", "bag", "cycle", "skewed", "mild-skewed", "nicetris", "bust-head", "adaptive"],
    ),
    ("previews", &[]),
    ("hold", &[]),
    ("rotation", &["srs", "nes"]),
    ("movement", &["tucks", "drops", "anywhere"]),
    ("overflow", &["strict", "lenient", "partial"]),
    ("scoring", &["nes", "lines", "modern"]),
    ("level", &[]),
    ("gravity", &["nes", "steady", "off"]),
    ("lock_delay", &[]),
    ("pace", &["synchronized", "free"]),
    ("attack", &["all", "random", "leader", "nobody"]),
    ("spins", &[]),
    ("clear_rows", &[]),
    ("spin_rows", &[]),
    ("mini_rows", &[]),
    ("combo_rows", &[]),
    ("back_to_back_rows", &[]),
    ("perfect_rows", &[]),
    ("holes", &["spaced", "single"]),
    ("garbage_delay", &[]),
    ("cancel", &[]),
    ("sudden_death", &[]),
    ("max_pieces", &[]),
    ("max_lines", &[]),
];

fn words_in_revision_1(key: &str) -> Option<&'static [&'static str]> {
    REVISION_1.iter().find(|rule| rule.0 == key).map(|rule| rule.1)
}

impl Rules {
    /// Rises with each release that adds a rule, or a word for one.
    pub const REVISION: u32 = 2;

    /// The rules with their values, from which [`Settings::rules`] makes these rules again.
    ///
    /// A rule that came after revision 1 is left out while it changes nothing, so that an earlier
    /// release reads every file and message that does not use it.
    pub fn settings(&self) -> Settings {
        let unused = Settings::of(&Self::default(), Self::SETTINGS).0;
        let changes = self.changes().0;
        let mut settings = Settings::of(self, Self::SETTINGS);
        settings.0.retain(|pair| {
            words_in_revision_1(&pair.0).is_some()
                || !unused.contains(pair)
                || changes.contains(pair)
        });
        settings
    }

    /// The first of these rules, with its value, that a program of this revision cannot follow.
    pub fn first_unknown_to(&self, revision: u32) -> Option<(String, String)> {
        if revision >= Self::REVISION {
            return None;
        }
        let is_known = |key: &str, value: &str| {
            words_in_revision_1(key).is_some_and(|words| words.is_empty() || words.contains(&value))
        };
        self.settings().0.into_iter().find(|(key, value)| !is_known(key, value))
    }
}
