//! A [`Ranker`] in a model file. Once released, these types and the inputs' meanings never change.

use bincode::{Decode, Encode};

use super::Ranker;
use super::forest::{Forest, Tree};
use super::shortlist::{INDICATORS, Prefilter};
use super::svm::Svms;
use crate::features::INPUTS;

#[derive(Encode, Decode)]
pub(crate) struct RankerFrame {
    reads_preview: bool,
    safe_fullness: f32,
    attack_bias: f32,
    prefilter: [f32; 32],
    weights: [[f32; 96]; 7],
    /// Those that have a weight.
    indicators: Vec<(u32, f32)>,
    trees: Option<Vec<Tree>>,
}

impl RankerFrame {
    pub(crate) fn of(
        Ranker { prefilter, svms, forest, safe_fullness, attack_bias }: &Ranker,
    ) -> Self {
        let indicators = (0..).zip(svms.indicators.iter().copied());
        Self {
            reads_preview: prefilter.reads_preview,
            safe_fullness: *safe_fullness,
            attack_bias: *attack_bias,
            prefilter: prefilter.weights,
            weights: svms.weights,
            indicators: indicators.filter(|(_, weight)| *weight != 0.0).collect(),
            trees: forest.as_ref().map(|forest| forest.0.clone()),
        }
    }

    /// The ranker, unless a number is out of range.
    pub(crate) fn restore(self) -> Option<Ranker> {
        let Self { reads_preview, safe_fullness, attack_bias, prefilter, weights, .. } = self;
        let mut indicators = vec![0.0; INDICATORS];
        for (indicator, weight) in self.indicators {
            *indicators.get_mut(indicator as usize)? = weight;
        }
        let in_range = |numbers: &[f32]| numbers.iter().all(|it| it.abs() < 1e9);
        let is_split = |&(input, edge): &(u8, f32)| usize::from(input) < INPUTS && !edge.is_nan();
        let is_tree = |tree: &Tree| in_range(&tree.leaves) && tree.splits.iter().all(is_split);
        let numbers =
            [&prefilter, weights.as_flattened(), &indicators, &[safe_fullness, attack_bias]];
        let is_sound =
            numbers.into_iter().all(in_range) && self.trees.iter().flatten().all(is_tree);

        is_sound.then(|| Ranker {
            prefilter: Prefilter { weights: prefilter, reads_preview },
            svms: Svms { weights, indicators },
            forest: self.trees.map(Forest),
            safe_fullness,
            attack_bias,
        })
    }
}
