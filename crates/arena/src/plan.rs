use serde::{Deserialize, Serialize};
use stackbout_engine::{Rules, Settings};

use crate::{Shard, Terms};

/// All that decides a tournament's results, as its folder stores it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// The version of the folder's format.
    pub(crate) stackbout: u32,
    /// Each one's label, and what tells it from another of that label.
    pub entrants: Vec<(String, String)>,
    pub seed: u64,
    pub shard: Shard,
    rules: Vec<(String, String)>,
    terms: Vec<(String, String)>,
}

impl Plan {
    pub(crate) const VERSION: u32 = 1;

    pub fn new(
        entrants: Vec<(String, String)>,
        seed: u64,
        shard: Shard,
        rules: &Rules,
        terms: &Terms,
    ) -> Self {
        Self {
            stackbout: Self::VERSION,
            entrants,
            seed,
            shard,
            rules: rules.settings().0,
            terms: Settings::of(terms, Terms::SETTINGS).0,
        }
    }

    /// Its rules and terms, or why they cannot be used.
    pub fn settings(&self) -> Result<(Rules, Terms), String> {
        let terms = Settings(self.terms.clone())
            .apply(Terms::default(), Terms::SETTINGS)
            .map_err(|it| it.to_string())?;
        terms.check(self.entrants.len())?;
        Ok((Settings(self.rules.clone()).rules().map_err(|it| it.to_string())?, terms))
    }

    /// The first thing, shards aside, in which another plan differs.
    pub(crate) fn difference(&self, other: &Self) -> Option<&'static str> {
        let ((rules, terms), (their_rules, their_terms)) =
            (self.settings().ok().unzip(), other.settings().ok().unzip());
        let parts = [
            ("bots", self.entrants == other.entrants),
            ("seed", self.seed == other.seed),
            ("rules", rules == their_rules),
            ("format, games or times", terms == their_terms),
        ];
        parts.into_iter().find(|(_, is_same)| !is_same).map(|(part, _)| part)
    }
}
