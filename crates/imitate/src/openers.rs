//! The boards that a player reaches early in a game. People learn these by heart.

use std::collections::BTreeMap;
use std::hash::Hasher;

use fnv::FnvHasher;
use stackbout_engine::Position;

/// Three bags.
pub(crate) const OPENING: u64 = 21;

pub(crate) type Key = u32;

/// Stands for the board after so many earlier pieces, without the garbage under it.
pub(crate) fn key(position: &Position, pieces: u64) -> Key {
    let mut hasher = FnvHasher::default();
    hasher.write_u8(pieces as u8);
    for column in position.board.columns() {
        let own = column.unbounded_shr(position.counters.garbage_rows.into());
        hasher.write(&(own as u16).to_le_bytes());
    }
    (hasher.finish() ^ hasher.finish() >> 32) as Key
}

/// In how many games each board was reached.
#[derive(Clone, Debug, Default, PartialEq, bincode::Encode, bincode::Decode)]
pub(crate) struct Openers(BTreeMap<Key, u16>);

impl FromIterator<Key> for Openers {
    fn from_iter<I: IntoIterator<Item = Key>>(keys: I) -> Self {
        let mut counts = BTreeMap::new();
        for key in keys {
            let count: &mut u16 = counts.entry(key).or_default();
            *count = count.saturating_add(1);
        }
        Self(counts)
    }
}

impl Openers {
    /// Grows with the games that reached this board. While fitting, `own` is the board that the
    /// example itself reached, which must not count as known beforehand.
    pub(crate) fn familiarity(&self, key: Option<Key>, own: Option<Key>) -> f32 {
        match key.and_then(|key| self.0.get(&key)) {
            Some(games) => {
                let others = f32::from(games.saturating_sub((key == own).into()));
                libm::logf(1.0 + 3.0 * others)
            }
            None => 0.0,
        }
    }
}
