//! Every vector of the grid plays. A hare's game is the beginning of the same vector's long one.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stackbout_bots::{Bot, Feature, FeatureSet, Weights};
use stackbout_engine::{Match, SeatCount};

use super::{HARE_PIECES, TortoiseHare, rules};

/// The pieces that all tortoises get. Tens of thousands would otherwise play for hours each.
const SCREEN: u64 = 1500;
/// How many go on to the cap.
const FINALISTS: usize = 12;

/// The vectors that share their first two weights, under one condition.
#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub(super) condition: usize,
    pub(super) number: u64,
}

impl Slice {
    pub(super) fn name(self) -> String {
        format!("grid {} {}", self.condition, self.number)
    }
}

/// The best of some vectors. Ties go to the lower number, so the order of work changes nothing.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Leaders {
    /// The summed score, and the vector.
    hare: Option<(u64, Reverse<u64>)>,
    /// The pieces, the rows in which they landed, and the vector; the best first.
    tortoises: Vec<(Reverse<u64>, u64, u64)>,
    /// How many lasted through the screen on every seed.
    pub(super) survivors: u64,
}

impl Leaders {
    pub(super) fn and(mut self, other: Self) -> Self {
        self.tortoises.extend(other.tortoises);
        self.tortoises.sort_unstable();
        self.tortoises.truncate(FINALISTS);
        Self {
            hare: self.hare.max(other.hare),
            survivors: self.survivors + other.survivors,
            ..self
        }
    }

    pub(super) fn hare(&self) -> u64 {
        self.hare.map_or(0, |(_, vector)| vector.0)
    }

    pub(super) fn finalists(&self) -> Vec<u64> {
        self.tortoises.iter().map(|it| it.2).collect()
    }
}

impl TortoiseHare {
    pub(super) fn digits(&self, vector: u64) -> [i8; 6] {
        let base = self.values.len() as u64;
        [5, 4, 3, 2, 1, 0].map(|place| self.values[(vector / base.pow(place) % base) as usize])
    }

    pub(super) fn weights(&self, vector: u64) -> Weights {
        let weigh = |(feature, weight): (Feature, i8)| match (feature, f32::from(weight)) {
            (Feature::ErodedCells, weight) if self.papers_features => {
                (Feature::RowsCleared, 10.0 * weight)
            }
            (Feature::CumulativeWells, weight) if self.papers_features => {
                (Feature::OpenWells, weight)
            }
            same => same,
        };
        FeatureSet::DELLACHERIE.iter().zip(self.digits(vector)).map(weigh).collect()
    }

    pub(super) fn screen(&self) -> u64 {
        self.cap.clamp(HARE_PIECES, SCREEN)
    }

    pub(super) fn play_slice(&self, Slice { condition, number }: Slice) -> Leaders {
        let (seeds, rules, size) =
            (self.seeds(condition), rules(self.screen()), self.values.len().pow(4) as u64);
        let play = |vector: u64| {
            let (mut weights, mut score, mut pieces, mut rows, mut lost) =
                (self.weights(vector), 0, 0, 0, false);
            for &seed in &seeds {
                let (mut playing, mut as_a_hare) = (Match::new(rules, SeatCount::SOLO, seed), None);
                while let Some(Ok(drop)) = playing.view(0).map(|view| weights.choose(&view)) {
                    rows += drop.y() as u64;
                    let placed = playing.place(0, drop);
                    let tally = playing.games()[0].tally;
                    as_a_hare =
                        as_a_hare.or(Some(tally.score).filter(|_| tally.pieces == HARE_PIECES));
                    // One that has lost a game will be no finalist, so it plays on only as a hare.
                    if placed.is_err() || (lost && as_a_hare.is_some()) {
                        break;
                    }
                }
                let game = &playing.games()[0];
                score += as_a_hare.unwrap_or(game.tally.score);
                pieces += if lost { 0 } else { game.tally.pieces };
                lost |= game.board.overflows();
            }
            Leaders {
                hare: Some((score, Reverse(vector))),
                tortoises: vec![(Reverse(pieces), rows, vector)],
                survivors: u64::from(!lost),
            }
        };
        (number * size..(number + 1) * size)
            .into_par_iter()
            .map(play)
            .reduce(Leaders::default, Leaders::and)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::played::Played;

    #[test]
    fn a_slice_s_best_hare_is_that_of_playing_each_vector_by_itself() {
        let study = TortoiseHare {
            seed: 1,
            quick: true,
            values: vec![-2, -1, 1],
            conditions: 3,
            cap: 900,
            papers_features: false,
        };
        assert_eq!(
            study.weights(0b0),
            FeatureSet::DELLACHERIE.iter().map(|it| (it, -2.0)).collect()
        );
        let leaders = study.play_slice(Slice { condition: 2, number: 5 });
        let score = |vector| -> u64 {
            let game = |seed| {
                Played::of(&mut study.weights(vector), rules(HARE_PIECES), seed).unwrap().score
            };
            study.seeds(2).into_iter().map(game).sum()
        };
        assert_eq!(
            leaders.hare,
            (5 * 81..6 * 81).map(|vector| (score(vector), Reverse(vector))).max()
        );
        assert_eq!(study.digits(leaders.hare())[..2], [-1, 1]);
        assert!((1..81).contains(&leaders.survivors));
    }
}
