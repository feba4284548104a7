use std::collections::BTreeSet;
use std::hash::Hash;
use std::time::Instant;

use fnv::FnvHashMap;

/// At most one wake-up time for each key.
#[derive(Debug)]
pub(crate) struct Timers<K> {
    by_time: BTreeSet<(Instant, K)>,
    by_key: FnvHashMap<K, Instant>,
}

impl<K> Default for Timers<K> {
    fn default() -> Self {
        Self { by_time: BTreeSet::new(), by_key: FnvHashMap::default() }
    }
}

impl<K: Copy + Ord + Hash> Timers<K> {
    pub(crate) fn set(&mut self, key: K, time: Option<Instant>) {
        let old = match time {
            Some(time) => self.by_key.insert(key, time),
            None => self.by_key.remove(&key),
        };
        if old != time {
            old.map(|old| self.by_time.remove(&(old, key)));
            self.by_time.extend(time.map(|time| (time, key)));
        }
    }

    pub(crate) fn next(&self) -> Option<Instant> {
        self.by_time.first().map(|(time, _)| *time)
    }

    /// Removes and returns the keys that are due, earliest first.
    pub(crate) fn take_due(&mut self, now: Instant) -> Vec<K> {
        let due: Vec<_> = self.by_time.iter().take_while(|it| it.0 <= now).map(|it| it.1).collect();
        for key in &due {
            self.set(*key, None);
        }
        due
    }
}
