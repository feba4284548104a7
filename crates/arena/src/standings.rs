use std::cmp::Ordering;

use serde::Serialize;

use crate::rating::ratings;

/// One entrant's line in the table of results.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Standing {
    pub name: String,
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub rating: f64,
}

/// Results as they come in.
pub(crate) struct Scoreboard {
    lines: Vec<Standing>,
    points: Vec<Vec<f64>>,
}

impl Scoreboard {
    pub(crate) fn new(names: impl Iterator<Item = String>) -> Self {
        let lines: Vec<_> = names.map(|name| Standing { name, ..Standing::default() }).collect();
        Self { points: vec![vec![0.0; lines.len()]; lines.len()], lines }
    }

    /// Adds a duel: each side's entrant and place.
    pub(crate) fn add(&mut self, [one, other]: [(usize, usize); 2]) {
        for ((entrant, place), (opponent, their_place)) in [(one, other), (other, one)] {
            let line = &mut self.lines[entrant];
            let (count, points) = match place.cmp(&their_place) {
                Ordering::Less => (&mut line.wins, 1.0),
                Ordering::Equal => (&mut line.draws, 0.5),
                Ordering::Greater => (&mut line.losses, 0.0),
            };
            *count += 1;
            line.games += 1;
            self.points[entrant][opponent] += points;
        }
    }

    /// The best first.
    pub(crate) fn standings(mut self) -> Vec<Standing> {
        for (line, rating) in self.lines.iter_mut().zip(ratings(&self.points)) {
            line.rating = (rating * 10.0).round() / 10.0;
        }
        self.lines.sort_by(|a, b| b.rating.total_cmp(&a.rating));
        self.lines
    }
}
