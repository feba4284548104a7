use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::time::Instant;

/// At most one wake-up time for each key.
#[derive(Debug)]
pub(crate) struct Alarms<K> {
    by_time: BTreeSet<(Instant, K)>,
    by_key: HashMap<K, Instant>,
}

impl<K> Default for Alarms<K> {
    fn default() -> Self {
        Self { by_time: BTreeSet::new(), by_key: HashMap::new() }
    }
}

impl<K: Copy + Ord + Hash> Alarms<K> {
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
        due.iter().for_each(|key| self.set(*key, None));
        due
    }
}
