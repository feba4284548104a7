use serde::{Deserialize, Serialize};
use stackbout_engine::{Rules, Settings};

use crate::{Shard, TournamentConfig};

/// All that decides a tournament's results, as its folder stores it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of the folder's format.
    pub(crate) stackbout: u32,
    /// Each one's label, and what tells it from another of that label.
    pub entrants: Vec<(String, String)>,
    pub seed: u64,
    pub shard: Shard,
    rules: Vec<(String, String)>,
    terms: Vec<(String, String)>,
}

impl Manifest {
    pub(crate) const VERSION: u32 = 1;

    pub fn new(
        entrants: Vec<(String, String)>,
        seed: u64,
        shard: Shard,
        rules: &Rules,
        terms: &TournamentConfig,
    ) -> Self {
        Self {
            stackbout: Self::VERSION,
            entrants,
            seed,
            shard,
            rules: rules.settings().0,
            terms: Settings::of(terms, TournamentConfig::SETTINGS).0,
        }
    }

    /// Its rules and terms, or why they cannot be used.
    pub fn settings(&self) -> Result<(Rules, TournamentConfig), String> {
        let terms = Settings(self.terms.clone())
            .apply(TournamentConfig::default(), TournamentConfig::SETTINGS)
            .map_err(|it| it.to_string())?;
        terms.check(self.entrants.len())?;
        Ok((Settings(self.rules.clone()).rules().map_err(|it| it.to_string())?, terms))
    }

    /// The first thing, shards aside, in which another plan differs.
    pub(crate) fn difference(&self, other: &Self) -> Option<String> {
        let changed = self.entrants.iter().zip(&other.entrants).find(|(own, theirs)| own != theirs);
        match changed {
            Some(((own, _), (theirs, _))) if own == theirs => {
                return Some(format!("bots: `{own}` has changed"));
            }
            _ if self.entrants != other.entrants => return Some("bots, or their order".to_owned()),
            _ if self.seed != other.seed => return Some("seed".to_owned()),
            _ => {}
        }
        // Read back, so that a setting which an older release did not store has its default.
        let all = |plan: &Self| {
            let (rules, terms) = plan.settings().unwrap_or_default();
            rules.settings().and(&Settings::of(&terms, TournamentConfig::SETTINGS)).0
        };
        let (own, theirs) = all(self).into_iter().zip(all(other)).find(|(a, b)| a != b)?;
        Some(format!("`{}`: {} against {}", own.0, own.1, theirs.1))
    }
}
