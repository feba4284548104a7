use serde::{Deserialize, Serialize};
use stackbout_engine::{Rules, Settings};

use crate::{Scoreboard, Shard, TournamentConfig};

/// All that decides a tournament's results, as its folder stores it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of the folder's format.
    stackbout: u32,
    /// Each one's label, and what tells it from another of that label.
    pub entrants: Vec<(String, String)>,
    pub seed: u64,
    pub shard: Shard,
    rules: Vec<(String, String)>,
    #[serde(rename = "terms")]
    config: Vec<(String, String)>,
}

impl Manifest {
    const VERSION: u32 = 1;

    pub fn new(
        entrants: Vec<(String, String)>,
        seed: u64,
        shard: Shard,
        rules: &Rules,
        config: &TournamentConfig,
    ) -> Self {
        Self {
            stackbout: Self::VERSION,
            entrants,
            seed,
            shard,
            rules: rules.settings().0,
            config: Settings::of(config, TournamentConfig::SETTINGS).0,
        }
    }

    /// Its rules and configuration, or why they cannot be used.
    pub(crate) fn settings(&self) -> Result<(Rules, TournamentConfig), String> {
        if self.stackbout > Self::VERSION {
            return Err("a newer stackbout made it; upgrade this one".to_owned());
        }
        let config =
            Settings(self.config.clone()).apply(Default::default(), TournamentConfig::SETTINGS);
        let config = config.map_err(|it| it.to_string())?;
        config.check(self.entrants.len())?;
        Ok((Settings(self.rules.clone()).rules().map_err(|it| it.to_string())?, config))
    }

    pub(crate) fn scoreboard(&self) -> Scoreboard {
        Scoreboard::of(self.entrants.iter().map(|(label, _)| label))
    }

    /// The first thing, shards aside, in which another manifest differs.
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
        let all = |manifest: &Self| {
            let (rules, config) = manifest.settings().unwrap_or_default();
            rules.settings().and(&Settings::of(&config, TournamentConfig::SETTINGS)).0
        };
        let (own, theirs) = all(self).into_iter().zip(all(other)).find(|(a, b)| a != b)?;
        Some(format!("`{}`: {} against {}", own.0, own.1, theirs.1))
    }
}
