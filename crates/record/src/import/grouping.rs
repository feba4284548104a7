use std::collections::HashMap;
use std::hash::Hash;

use crate::{ImportError, Loaded, Recording, RecordingError};

/// The games of a file whose records may come in any order, each with what is known of it so far.
pub(super) struct GameGroups<K, G> {
    slots: HashMap<K, usize>,
    games: Vec<G>,
    placements: usize,
}

impl<K: Eq + Hash, G> GameGroups<K, G> {
    const MOST: usize = 100_000;

    pub(super) fn new() -> Self {
        Self { slots: HashMap::new(), games: Vec::new(), placements: 0 }
    }

    pub(super) fn len(&self) -> usize {
        self.games.len()
    }

    /// The game to which one more placement belongs.
    pub(super) fn of_placement(
        &mut self,
        key: K,
        begin: impl FnOnce(&K) -> G,
    ) -> Result<&mut G, String> {
        let slot = *self.slots.entry(key).or_insert_with_key(|key| {
            self.games.push(begin(key));
            self.games.len() - 1
        });
        self.placements += 1;
        if self.placements > Recording::MAX_ENTRIES / 2 {
            return Err(RecordingError::TooLong.to_string());
        } else if slot == Self::MOST {
            return Err("the file has over 100,000 games; split it".to_owned());
        }
        Ok(&mut self.games[slot])
    }

    /// Reads each game. Together they may hold no more than one recording.
    pub(super) fn read(
        self,
        read: impl Fn(G) -> Result<Loaded, ImportError>,
    ) -> Result<Vec<Loaded>, ImportError> {
        let mut room = Recording::MAX_ENTRIES;
        let within_room = |game| {
            let loaded = read(game)?;
            let left = room.checked_sub(loaded.recording.entries().len());
            room = left.ok_or(RecordingError::TooLong)?;
            Ok(loaded)
        };
        self.games.into_iter().map(within_room).collect()
    }
}
