//! The features of a placement's result, as `bots` measures them.

use multiversion::multiversion;
use pyo3::prelude::*;
use stackbout_bots::{Feature, FeatureSet, Features, Weights};
use stackbout_engine::{Game, Overflow, Placement, Rules};

use crate::errors::value_error;

/// The last column: 1 if the placement ends the game, and then all others are 0.
const LOSES: &str = "loses";

/// One name, or several.
#[derive(FromPyObject)]
pub(crate) enum Words {
    #[pyo3(annotation = "str")]
    One(String),
    #[pyo3(annotation = "Sequence[str]")]
    Several(Vec<String>),
}

impl Words {
    pub(crate) fn into_vec(self) -> Vec<String> {
        match self {
            Self::One(text) => {
                text.split([',', ' ']).filter(|it| !it.is_empty()).map(str::to_owned).collect()
            }
            Self::Several(words) => words,
        }
    }
}

impl Default for Words {
    /// The features of the published controllers.
    fn default() -> Self {
        Self::One("dt".to_owned())
    }
}

/// Features in the order in which they were asked for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FeatureList {
    features: Vec<Feature>,
    wanted: FeatureSet,
    /// The kernel does not measure these columns. Weights of 1 for each alone give its value.
    of_game: Vec<(usize, Weights)>,
}

impl FeatureList {
    /// Each word is a feature, or a named set of them.
    pub(crate) fn parse(words: Words) -> PyResult<Self> {
        let mut features = Vec::new();
        for word in words.into_vec().iter().filter(|word| *word != LOSES) {
            match FeatureSet::NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) {
                Some((_, set)) => features.extend(set.iter()),
                None => features.push(Feature::named(word).map_err(value_error)?),
            }
        }
        let mut seen = FeatureSet::default();
        features.retain(|&feature| {
            let is_new = !seen.has(feature);
            seen = seen.with(feature);
            is_new
        });
        let of_game = features.iter().enumerate().filter(|it| !FeatureSet::BOARD.has(*it.1));
        let of_game = of_game.map(|(column, it)| (column, Weights::from_iter([(*it, 1.0)])));
        Ok(Self { of_game: of_game.collect(), wanted: seen, features })
    }

    pub(crate) fn names(&self) -> Vec<&'static str> {
        self.features.iter().map(|feature| feature.word()).chain([LOSES]).collect()
    }

    pub(crate) fn len(&self) -> usize {
        self.features.len() + 1
    }

    /// Fills a row of zeros for a legal placement.
    pub(crate) fn write(&self, rules: &Rules, game: &Game, placement: Placement, row: &mut [f32]) {
        let measured = measure(self.wanted, game, placement, rules.overflow);
        let Some(measured) = measured.filter(|_| !blocks_next_piece(rules, game, placement)) else {
            row[self.features.len()] = 1.0;
            return;
        };
        for (value, feature) in row.iter_mut().zip(&self.features) {
            *value = measured[*feature];
        }
        for (column, weights) in &self.of_game {
            row[*column] = weights.evaluate(rules, game, placement).total;
        }
    }
}

#[multiversion(targets("x86_64+popcnt+lzcnt+bmi1+bmi2+avx2"))]
fn measure(
    wanted: FeatureSet,
    game: &Game,
    placement: Placement,
    overflow: Overflow,
) -> Option<Features> {
    Features::of(wanted, &game.board, placement, overflow)
}

fn blocks_next_piece(rules: &Rules, game: &Game, placement: Placement) -> bool {
    // No piece starts more than four rows below the top.
    let is_high = placement.top().max(game.board.stack_height()) + 4 > game.board.height();
    if rules.overflow != Overflow::BlockOut || !is_high {
        return false;
    }
    let mut after = game.clone();
    after.place(rules, placement).is_ok() && after.board.overflows()
}

/// The columns that these features and sets of features give. The last is always `"loses"`.
#[pyfunction]
#[pyo3(signature = (features = Words::default()), text_signature = "(features='dt')")]
pub(crate) fn feature_names(features: Words) -> PyResult<Vec<&'static str>> {
    Ok(FeatureList::parse(features)?.names())
}
