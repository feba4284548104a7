//! Every vector of the grid plays. A hare's game is the beginning of the same vector's long one.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stackbout_bots::{BotError, Feature, FeatureSet, Weights, play};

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
        self.hare = self.hare.max(other.hare);
        self.survivors += other.survivors;
        self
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

    pub(super) fn play_slice(
        &self,
        Slice { condition, number }: Slice,
    ) -> Result<Leaders, BotError> {
        let seeds = self.seeds(condition);
        let measure = |vector: u64| {
            let mut weights = self.weights(vector);
            let (mut score, mut pieces, mut rows, mut lost) = (0, 0, 0, false);
            for &seed in &seeds {
                // One that has lost a game will be no finalist, so it plays on only as a hare.
                let rules = rules(if lost { HARE_PIECES } else { self.screen() });
                let mut as_a_hare = None;
                let ended = play(rules, seed, &mut [&mut weights], |view, drop| {
                    rows += drop.y() as u64;
                    if view.game().tally.pieces == HARE_PIECES {
                        as_a_hare = Some(view.game().tally.score);
                    }
                })?;
                let game = &ended.games()[0];
                score += as_a_hare.unwrap_or(game.tally.score);
                pieces += if lost { 0 } else { game.tally.pieces };
                lost |= game.board.overflows();
            }
            Ok(Leaders {
                hare: Some((score, Reverse(vector))),
                tortoises: vec![(Reverse(pieces), rows, vector)],
                survivors: u64::from(!lost),
            })
        };
        let size = self.values.len().pow(4) as u64;
        let vectors = (number * size..(number + 1) * size).into_par_iter();
        vectors.map(measure).try_reduce(Leaders::default, |one, other| Ok(one.and(other)))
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
        let leaders = study.play_slice(Slice { condition: 2, number: 5 }).unwrap();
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
