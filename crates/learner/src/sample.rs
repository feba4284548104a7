use std::collections::BTreeMap;

use stackbout_engine::match_seed;

use crate::Episode;

/// A random choice of whole episodes with no more than so many decisions in all. While they fit,
/// it has every one.
pub struct Sample {
    /// By a random key, of which the lowest stay, and the order in which they came.
    episodes: BTreeMap<(u64, u64), Episode>,
    /// The lowest key that was dropped. Taking a higher one later would favour short games.
    dropped: u64,
    seed: u64,
    limit: usize,
    episodes_offered: u64,
    decisions_offered: usize,
    decisions_kept: usize,
}

impl Sample {
    /// What training holds in well under a gigabyte.
    pub const LIMIT: usize = 250_000;

    pub fn new(limit: usize, seed: u64) -> Self {
        let (episodes, episodes_offered, decisions_offered, decisions_kept) = Default::default();
        Self {
            episodes,
            dropped: u64::MAX,
            seed,
            limit,
            episodes_offered,
            decisions_offered,
            decisions_kept,
        }
    }

    /// Of an episode that alone is over the limit, only the beginning can stay.
    pub fn offer(&mut self, mut episode: Episode) {
        self.episodes_offered += 1;
        self.decisions_offered += episode.decisions.len();
        let key = match_seed(self.seed, self.episodes_offered);
        if key > self.dropped {
            return;
        }
        episode.decisions.truncate(self.limit);
        episode.decisions.shrink_to_fit();
        self.decisions_kept += episode.decisions.len();
        self.episodes.insert((key, self.episodes_offered), episode);
        // The episode that crosses the limit is cut later, so that a long one leaves no gap.
        while let Some(last) = self.episodes.last_entry()
            && self.decisions_kept - last.get().decisions.len() >= self.limit
        {
            self.dropped = last.key().0;
            self.decisions_kept -= last.remove().decisions.len();
        }
    }

    /// How many decisions were offered, if that is more than it keeps.
    pub fn out_of(&self) -> Option<usize> {
        (self.decisions_offered > self.limit).then_some(self.decisions_offered)
    }

    /// In the order in which they came.
    pub fn into_episodes(mut self) -> Vec<Episode> {
        if let Some(mut last) = self.episodes.last_entry() {
            let decisions = &mut last.get_mut().decisions;
            decisions.truncate(decisions.len() - self.decisions_kept.saturating_sub(self.limit));
        }
        let mut episodes = Vec::from_iter(self.episodes);
        episodes.sort_by_key(|((_, order), _)| *order);
        episodes.into_iter().map(|(_, episode)| episode).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::episodes;

    #[test]
    fn it_keeps_everything_up_to_the_limit_and_games_from_all_over_beyond_it() {
        let all: Vec<_> = (0..30).flat_map(|seed| episodes("max_pieces=10", 1, seed)).collect();
        let sample = |limit| {
            let mut sample = Sample::new(limit, 1);
            for episode in &all {
                sample.offer(episode.clone());
            }
            (sample.out_of(), sample.into_episodes())
        };
        assert_eq!(sample(300), (None, all.clone()));

        let (out_of, some) = sample(105);
        let places: Vec<_> =
            some.iter().filter_map(|it| all.iter().position(|own| own == it)).collect();
        assert_eq!((out_of, some.len(), places.len()), (Some(300), 11, 10));
        assert!(places.is_sorted() && places[0] < 15 && places[9] >= 15, "{places:?}");
        assert_eq!(sample(4).1.iter().map(|it| it.decisions.len()).collect::<Vec<_>>(), [4]);
    }
}
