mod format;

use stackbout_engine::{Name, Rules};

pub use self::format::ModelError;
use crate::{Episode, Fingerprint, Imitator, Method};

/// A trained imitator, and the games that it learned from.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) sources: Vec<Source>,
    pub(crate) imitator: Imitator,
}

/// An [`Episode`] that a model learned from, without the play itself.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Source {
    /// The match's name.
    pub name: Name,
    pub player: Name,
    pub rules: Rules,
    pub decisions: u64,
    /// See [`Episode::fingerprint`].
    pub fingerprint: Fingerprint,
}

impl Source {
    pub(crate) fn of(episode: &Episode) -> Self {
        Self {
            name: episode.name.clone(),
            player: episode.player.clone(),
            rules: episode.rules,
            decisions: episode.decisions.len() as u64,
            fingerprint: episode.fingerprint(),
        }
    }
}

impl Model {
    pub fn imitator(&self) -> Imitator {
        self.imitator.clone()
    }

    pub fn method(&self) -> Method {
        self.imitator.policy.method()
    }

    /// The games that it learned from, one for each seat.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// Its teachers, each once, by name.
    pub fn players(&self) -> Vec<Name> {
        let mut players: Vec<_> = self.sources.iter().map(|it| it.player.clone()).collect();
        players.sort();
        players.dedup();
        players
    }

    /// Whether the model has learned from this very play.
    pub fn has_seen(&self, episode: &Episode) -> bool {
        let fingerprint = episode.fingerprint();
        self.sources.iter().any(|source| source.fingerprint == fingerprint)
    }

    /// The rules of most of what it has learned from.
    pub fn usual_rules(&self) -> Rules {
        self.sources.iter().max_by_key(|it| it.decisions).map(|it| it.rules).unwrap_or_default()
    }

    /// How many decisions those games hold.
    pub fn decisions(&self) -> u64 {
        self.sources.iter().fold(0, |all, source| all.saturating_add(source.decisions))
    }
}
