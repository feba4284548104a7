use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use stackbout_engine::{Rules, Settings};

use crate::{Format, Scoreboard, Shard, TournamentConfig};

/// The settings that every release knows. The others are stored only when they are used, so that
/// an earlier release still resumes a folder without them.
const FIRST_SETTINGS: [&str; 9] =
    ["format", "games", "seats", "rounds", "sprt", "alpha", "beta", "turn_time", "startup"];

/// The digests of a program's files, by their paths.
pub type Digests = BTreeMap<String, String>;

/// All that decides a tournament's results, as its folder stores it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of the folder's format: 1, or 2 with late entrants.
    stackbout: u32,
    /// Each one's label, and what tells it from another of that label.
    pub entrants: Vec<(String, String)>,
    pub seed: u64,
    pub shard: Shard,
    rules: Vec<(String, String)>,
    #[serde(rename = "terms")]
    config: Vec<(String, String)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) late: Vec<LateEntry>,
    /// By label, the files of each program.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, Digests>,
}

/// A time when entrants were added. The games that were scheduled before it keep their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct LateEntry {
    /// How many entrants there were before, and how many games for each pair.
    pub(crate) entrants: usize,
    pub(crate) games: u64,
    /// For the games of programs from then on, since the tournament's own may have been published.
    pub(crate) seed: u64,
}

impl Manifest {
    const NEWEST_VERSION: u32 = 2;

    pub fn new(
        entrants: Vec<(String, String)>,
        seed: u64,
        shard: Shard,
        rules: &Rules,
        config: &TournamentConfig,
    ) -> Self {
        let defaults = Settings::of(&TournamentConfig::default(), TournamentConfig::SETTINGS).0;
        let mut config = Settings::of(config, TournamentConfig::SETTINGS).0;
        config.retain(|it| FIRST_SETTINGS.contains(&it.0.as_str()) || !defaults.contains(it));
        let (rules, late, files) = (rules.settings().0, Vec::new(), BTreeMap::new());
        Self { stackbout: 1, entrants, seed, shard, rules, config, late, files }
    }

    /// Its rules and configuration, or why they cannot be used.
    pub(crate) fn settings(&self) -> Result<(Rules, TournamentConfig), String> {
        if self.stackbout > Self::NEWEST_VERSION {
            return Err("a newer stackbout made it; upgrade this one".to_owned());
        }
        let config =
            Settings(self.config.clone()).apply(Default::default(), TournamentConfig::SETTINGS);
        let config: TournamentConfig = config.map_err(|it| it.to_string())?;
        config.check(self.entrants.len())?;
        let sizes = self.late.iter().map(|it| (it.entrants, it.games));
        let grows =
            sizes.chain([(self.entrants.len(), config.games)]).is_sorted_by(|before, after| {
                2 <= before.0 && before.0 < after.0 && before.1 <= after.1
            });
        if !grows || !(self.late.is_empty() || config.takes_late_entrants()) {
            return Err("its `late` is damaged, and needs restoring from a copy".to_owned());
        }
        Ok((Settings(self.rules.clone()).rules().map_err(|it| it.to_string())?, config))
    }

    pub(crate) fn scoreboard(&self) -> Scoreboard {
        Scoreboard::of(self.entrants.iter().map(|(label, _)| label))
    }

    /// The number of the entrant with this label.
    pub fn entrant(&self, label: &str) -> Option<usize> {
        self.entrants.iter().position(|(own, _)| own == label)
    }

    /// Makes this the manifest that follows `stored` in a folder: the entrants there keep their
    /// numbers, and any others enter late, with `late_seed`.
    pub fn follow(&mut self, stored: &Self, late_seed: u64) {
        let (Ok((_, before)), Ok((_, after))) = (stored.settings(), self.settings()) else {
            return;
        };
        let has_all = stored.entrants.iter().all(|(label, _)| self.entrant(label).is_some());
        if !has_all || !after.takes_late_entrants() {
            return;
        }
        // A gauntlet is about its first entrant.
        let fixed = usize::from(after.format == Format::Gauntlet);
        self.entrants[fixed..]
            .sort_by_key(|(label, _)| stored.entrant(label).unwrap_or(usize::MAX));
        self.late = stored.late.clone();
        if self.entrants.len() > stored.entrants.len() {
            let (entrants, games) = (stored.entrants.len(), before.games);
            self.late.push(LateEntry { entrants, games, seed: late_seed });
        }
        // With fewer games than before it is refused, but must be sound enough to be told why.
        for late in &mut self.late {
            late.games = late.games.min(after.games);
        }
        self.stackbout = if self.late.is_empty() { 1 } else { 2 };
    }

    /// The first entrant with a file that both manifests know and that differs, and that file.
    pub fn changed_file<'a>(&'a self, other: &Self) -> Option<(&'a str, &'a str)> {
        self.files.iter().find_map(|(label, own)| {
            let theirs = other.files.get(label)?;
            let differs = |(path, digest): &(&String, &String)| {
                theirs.get(*path).is_some_and(|other| other != *digest)
            };
            Some((label.as_str(), own.iter().find(differs)?.0.as_str()))
        })
    }

    /// The first thing, shards aside, in which another manifest differs.
    pub(crate) fn difference(&self, other: &Self) -> Option<String> {
        let file = || {
            let (label, path) = self.changed_file(other)?;
            Some(format!("bots: `{label}` has changed, in {path}"))
        };
        self.conflict(other).or_else(|| other.conflict(self)).or_else(file)
    }

    /// The first thing, shards and files aside, that keeps these results from counting in `later`,
    /// which may have more games, rounds or entrants.
    pub fn conflict(&self, later: &Self) -> Option<String> {
        // Read back, so that a setting which an older release did not store has its default.
        let (rules, mut config) = self.settings().unwrap_or_default();
        let (later_rules, later_config) = later.settings().unwrap_or_default();
        if let Some(bots) = self.conflicting_bots(later, &config) {
            return Some(format!("bots: {bots}"));
        } else if self.seed != later.seed {
            return Some("seed".to_owned());
        }
        let games = config.games;
        config.extend_to(&later_config, self.entrants.len());
        let all = |rules: Rules, config| {
            let rules = Settings::of(&rules, Rules::SETTINGS);
            rules.and(&Settings::of(config, TournamentConfig::SETTINGS)).0
        };
        let mut settings = all(rules, &config).into_iter().zip(all(later_rules, &later_config));
        if let Some(((key, own), (_, theirs))) = settings.find(|(own, theirs)| own != theirs) {
            return Some(format!("`{key}`: {own} against {theirs}"));
        }
        let keeps_numbers = match later.late.strip_prefix(&self.late[..]) {
            Some([]) => self.entrants.len() == later.entrants.len(),
            Some([next, ..]) => next.entrants == self.entrants.len() && next.games >= games,
            None => false,
        };
        (!keeps_numbers).then(|| "late entrants".to_owned())
    }

    fn conflicting_bots(&self, later: &Self, config: &TournamentConfig) -> Option<String> {
        for (label, identity) in &self.entrants {
            match later.entrant(label) {
                None => return Some(format!("`{label}` is missing")),
                Some(at) if later.entrants[at].1 != *identity => {
                    return Some(format!("`{label}` has changed"));
                }
                Some(_) => {}
            }
        }
        if later.entrants.len() > self.entrants.len() && !config.takes_late_entrants() {
            return Some("only a round robin or a gauntlet takes late entrants".to_owned());
        }
        (!later.entrants.starts_with(&self.entrants)).then(|| "their order".to_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// With an entrant for each letter.
    fn manifest(labels: &str, settings: &[(&str, &str)]) -> Manifest {
        let entrants = labels.chars().map(|it| (it.to_string(), it.to_string())).collect();
        let settings = Settings::from_iter(settings.iter().copied());
        let config = settings.apply(Default::default(), TournamentConfig::SETTINGS).unwrap();
        Manifest::new(entrants, 1, Shard::WHOLE, &Rules::default(), &config)
    }

    #[test]
    fn a_tournament_may_grow_and_change_in_no_other_way() {
        let conflict = |format, labels, setting| {
            let stored = manifest("bcd", &[("format", format)]);
            let mut later = manifest(labels, &[("format", format), setting]);
            later.follow(&stored, 9);
            stored.conflict(&later).unwrap_or_default()
        };
        let (same, more) = (("games", "20"), ("games", "21"));
        assert_eq!(conflict("round-robin", "adcb", more), "");
        assert_eq!(conflict("gauntlet", "badc", same), "");
        assert_eq!(conflict("tables", "bcd", more), "");
        assert_eq!(conflict("swiss", "bcd", ("rounds", "5")), "");
        assert_eq!(conflict("swiss", "bcd", ("rounds", "1")), "`rounds`: 0 against 1");
        assert_eq!(conflict("knockout", "bcd", more), "`games`: 20 against 21");
        assert_eq!(conflict("round-robin", "adcb", ("games", "19")), "`games`: 20 against 19");
        assert_eq!(conflict("round-robin", "bcd", ("bank", "5")), "`bank`: 0 against 5");
        assert_eq!(conflict("round-robin", "abc", same), "bots: `d` is missing");
        assert_eq!(conflict("gauntlet", "abcd", same), "bots: their order");
        assert!(conflict("swiss", "bcde", same).contains("only a round robin"));
    }

    #[test]
    fn only_a_folder_that_uses_something_new_is_closed_to_the_first_release() {
        let text = |manifest: &Manifest| serde_json::to_string(manifest).unwrap();
        let (stored, mut later) = (manifest("ab", &[]), manifest("abc", &[]));
        assert!(text(&stored).starts_with(r#"{"stackbout":1,"#));
        assert!(text(&stored).ends_with(r#"["startup","10"]]}"#));
        later.follow(&stored, 9);
        assert!(text(&later).starts_with(r#"{"stackbout":2,"#));
        later.late[0].games = 21;
        assert!(later.settings().is_err());
    }
}
