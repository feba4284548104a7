use std::cmp::Reverse;
use std::collections::VecDeque;

use stackbout_protocol::{Outcome, Score};

/// Beyond this many names, the one that has not played for longest is forgotten.
const MAX_NAMES: usize = 32;

/// Wins over all of a room's series. They go by name, so someone who leaves and returns keeps them.
#[derive(Default)]
pub(super) struct Scores(VecDeque<Score>);

impl Scores {
    pub(super) fn add(&mut self, outcome: &Outcome) {
        for (index, seat) in outcome.table.seats().iter().enumerate() {
            let name = seat.name.to_string();
            let earlier = self.0.iter().position(|score| score.name == name);
            let earlier = earlier.and_then(|position| self.0.remove(position));
            let mut score = earlier.unwrap_or(Score { name, wins: 0, matches: 0 });
            score.wins = score.wins.saturating_add((outcome.winner() == Some(index)).into());
            score.matches = score.matches.saturating_add(1);
            self.0.push_front(score);
        }
        self.0.truncate(MAX_NAMES);
    }

    pub(super) fn ranked(&self) -> Vec<Score> {
        let mut scores = Vec::from(self.0.clone());
        scores.sort_by_cached_key(|score| (Reverse(score.wins), score.name.clone()));
        scores
    }
}
