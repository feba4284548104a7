//! What a step is worth to an agent.

use pyo3::prelude::*;
use stackbout_engine::{Ending, Game, Tally, word_enum};

use crate::errors::{parse, value_error};

word_enum! {
    enum Term {
        Lines = "lines",
        Score = "score",
        Attack = "attack",
        Pieces = "pieces",
        Lost = "lost",
        Win = "win",
    }
}

/// A weighted sum of terms.
pub(crate) struct Reward(Vec<(Term, f64)>);

impl Reward {
    pub(crate) fn parse(weights: Vec<(String, f64)>, seats: usize) -> PyResult<Self> {
        let term = |(word, weight): (String, f64)| match parse("reward", &word)? {
            _ if !weight.is_finite() => {
                Err(value_error(format!("the weight of {word} is {weight}")))
            }
            Term::Win if seats == 1 => {
                Err(value_error("the reward \"win\" needs an opponent; alone, use \"lost\""))
            }
            term => Ok((term, weight)),
        };
        weights.into_iter().map(term).collect::<PyResult<_>>().map(Self)
    }

    /// For a seat that was in before the step.
    #[inline]
    pub(crate) fn of(&self, before: Tally, games: &[Game], seat: usize) -> f64 {
        let (after, finish) = (games[seat].tally, games[seat].finish);
        let value = |term| match term {
            Term::Lines => (after.lines - before.lines) as f64,
            Term::Score => (after.score - before.score) as f64,
            Term::Attack => (after.attack - before.attack) as f64,
            Term::Pieces => (after.pieces - before.pieces) as f64,
            Term::Lost => finish.is_some_and(|it| it.ending != Ending::Survived).into(),
            Term::Win => finish.map_or(0.0, |it| outcome(games, it.place)),
        };
        self.0.iter().fold(0.0, |sum, &(term, weight)| sum + weight * value(term))
    }
}

/// The share of opponents that end behind this place, less the share that end ahead of it.
fn outcome(games: &[Game], place: usize) -> f64 {
    // Whoever is still in will end ahead.
    let places = games.iter().map(|game| game.finish.map_or(0, |finish| finish.place));
    let lead: i32 = places.map(|other| other.cmp(&place) as i32).sum();
    f64::from(lead) / (games.len() - 1) as f64
}
