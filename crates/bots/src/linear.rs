use std::collections::BTreeMap;
use std::str::FromStr;

use multiversion::multiversion;
use stackbout_engine::{Placement, Stream, View, suggestion};

use crate::{Bot, BotError, Feature, Features, Seating, best_by, ranked};

/// A one-piece player that makes the straight drop with the highest weighted sum of [`Features`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Weights([f64; Feature::ALL.len()]);

impl Weights {
    /// Pierre Dellacherie's, set by hand (2003).
    pub const DELLACHERIE: Self = Self([-1.0, 1.0, -1.0, -1.0, -4.0, -1.0, 0.0, 0.0, 0.0]);
    /// Thiery and Scherrer's (2009).
    pub const BCTS: Self = Self([
        -12.629, 6.601974, -9.215815, -19.77356, -13.08335, -10.48747, -1.611863, -24.04087, 0.0,
    ]);
    /// Gabillon, Ghavamzadeh and Scherrer's (2013), learned on 10x10. Holes do weigh positively.
    pub const DT_10: Self = Self([-2.18, 2.42, -2.17, -3.31, 0.95, -2.22, -0.81, -9.65, 1.27]);
    /// The same authors', learned on 10x20.
    pub const DT_20: Self = Self([-2.68, 1.38, -2.41, -6.32, 2.03, -2.71, -0.43, -9.48, 0.89]);

    #[inline(always)]
    pub fn score(&self, features: &Features) -> f64 {
        self.0.iter().zip(features.0).map(|(weight, value)| weight * value).sum()
    }
}

impl std::ops::Index<Feature> for Weights {
    type Output = f64;

    fn index(&self, feature: Feature) -> &f64 {
        &self.0[feature as usize]
    }
}

/// Counting bits is most of the work, and the baseline x86-64 has no instruction for it.
#[multiversion(targets("x86_64+popcnt+lzcnt+bmi1+bmi2+avx2"))]
fn best_drop(weights: &Weights, view: &View) -> Option<Placement> {
    best_by(view.board().drops(view.piece()), |drop| {
        match Features::of(view.board(), drop, view.rules().overflow) {
            Some(features) => weights.score(&features),
            None => f64::NEG_INFINITY,
        }
    })
}

impl Bot for Weights {
    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        Ok(best_drop(self, view).unwrap_or_else(|| view.untouched()))
    }

    fn rank(&mut self, view: &View) -> Option<Vec<Placement>> {
        let score = |drop| {
            Features::of(view.board(), drop, view.rules().overflow).map(|it| self.score(&it))
        };
        Some(ranked(view.board().drops(view.piece()).map(|drop| (drop, score(drop)))))
    }
}

/// A linear player that misjudges each drop a little, and so makes mistakes of the kind that people do.
#[derive(Clone, Debug)]
pub struct Clumsy {
    weights: Weights,
    deviation: f64,
    noise: Stream,
}

impl Clumsy {
    /// `deviation` is that of the error in each score.
    pub fn new(weights: Weights, deviation: f64) -> Self {
        Self { weights, deviation, noise: Stream::new(0, 0) }
    }

    /// Nearly normal, with a deviation of 1, and the same on every machine.
    fn error(&mut self) -> f64 {
        let sum: usize = (0..12).map(|_| self.noise.below(1001)).sum();
        sum as f64 / 1000.0 - 6.0
    }
}

impl Bot for Clumsy {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.noise = Stream::new(seating.seed, 0);
        Ok(())
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let best = best_by(view.board().drops(view.piece()), |drop| {
            let features = Features::of(view.board(), drop, view.rules().overflow)?;
            Some(self.weights.score(&features) + self.deviation * self.error())
        });
        Ok(best.unwrap_or_else(|| view.untouched()))
    }
}

/// Text that is not a weights file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WeightsError {
    #[error("{0}A weights file has a [weights] table with lines such as `holes = -4`")]
    Syntax(#[from] toml::de::Error),
    #[error("there is no feature {0:?}; {remedy}", remedy = suggestion(.0, Feature::ALL.iter().map(|it| it.word())))]
    Unknown(String),
    #[error("the weight of `{0}` is not a finite number")]
    NotFinite(Feature),
    #[error("`{0}` has two weights; remove one")]
    Twice(Feature),
    #[error("the [weights] table is empty; add lines such as `holes = -4`")]
    Empty,
}

/// Reads TOML with a `[weights]` table. A feature that is left out weighs nothing.
impl FromStr for Weights {
    type Err = WeightsError;

    fn from_str(text: &str) -> Result<Self, WeightsError> {
        #[derive(serde::Deserialize)]
        struct File {
            #[serde(alias = "Weights", alias = "WEIGHTS")]
            weights: BTreeMap<String, f64>,
        }
        let mut weights = [None; Feature::ALL.len()];
        for (key, weight) in toml::from_str::<File>(text)?.weights {
            let feature = key.replace('-', "_").parse().map_err(|_| WeightsError::Unknown(key))?;
            if !weight.is_finite() {
                return Err(WeightsError::NotFinite(feature));
            }
            if weights[feature as usize].replace(weight).is_some() {
                return Err(WeightsError::Twice(feature));
            }
        }
        match weights.iter().any(Option::is_some) {
            true => Ok(Self(weights.map(Option::unwrap_or_default))),
            false => Err(WeightsError::Empty),
        }
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Board, Game, Piece, Rules, Size};

    use super::*;

    #[test]
    fn a_losing_drop_is_played_only_when_all_lose() {
        let board = Board::from_rows(Size::new(5, 3).unwrap(), &["###..", "##.#.", "##.##"]);
        let mut game = Game::on(board.unwrap(), [Piece::O]);
        let mut loves_height: Weights = "[weights]\nlanding_height = 1".parse().unwrap();
        let rules = Rules::default();
        let mut column = |game: &Game| loves_height.choose(&View::solo(&rules, game).unwrap());
        assert_eq!(column(&game).unwrap().x(), 0, "all lose, so the first is played");
        game.board = Board::from_rows(game.board.size(), &["###..", "###..", "##.##"]).unwrap();
        assert_eq!(column(&game).unwrap().x(), 3);
    }

    #[test]
    fn a_weights_file_reads_as_people_type_it() {
        let typed = "\u{feff}# mine\r\n[Weights]\r\nLanding-Height = -1\r\neroded_cells = 1.0\r\n\r\n\
            row_transitions = -1\r\ncolumn_transitions = -1\r\nholes = -4\r\ncumulative_wells = -1";
        assert_eq!(typed.parse::<Weights>().unwrap(), Weights::DELLACHERIE);
        let error = |text: &str| text.parse::<Weights>().unwrap_err().to_string();
        assert_eq!(
            error("[weights]\nhole = 1"),
            "there is no feature \"hole\"; did you mean `holes`?"
        );
        assert_eq!(error("[weights]\nholes = nan"), "the weight of `holes` is not a finite number");
    }
}
