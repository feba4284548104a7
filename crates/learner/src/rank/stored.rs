//! A [`Ranker`] in a model file. Once released, these types and the inputs' meanings never change.

use bincode::{Decode, Encode};

use super::Ranker;
use super::forest::{Forest, Tree};
use super::shortlist::{INDICATORS, INPUTS, Prefilter};
use super::svm::Svms;

#[derive(Encode, Decode)]
pub(crate) struct RankerFrame {
    reads_preview: bool,
    safe_fullness: f32,
    attack_bias: f32,
    prefilter: [f32; 32],
    weights: [[f32; 96]; 7],
    /// Those that have a weight.
    indicators: Vec<(u32, f32)>,
    trees: Option<Vec<StoredTree>>,
}

#[derive(Encode, Decode)]
struct StoredTree {
    splits: [(u8, f32); 31],
    leaves: [f32; 32],
}

impl RankerFrame {
    pub(crate) fn of(
        Ranker { prefilter, svms, forest, safe_fullness, attack_bias }: &Ranker,
    ) -> Self {
        let store = |tree: &Tree| StoredTree { splits: tree.splits, leaves: tree.leaves };
        Self {
            reads_preview: prefilter.reads_preview,
            safe_fullness: *safe_fullness,
            attack_bias: *attack_bias,
            prefilter: prefilter.weights,
            weights: svms.weights,
            indicators: (0..)
                .zip(svms.indicators.iter().copied())
                .filter(|(_, weight)| *weight != 0.0)
                .collect(),
            trees: forest.as_ref().map(|forest| forest.0.iter().map(store).collect()),
        }
    }

    /// The ranker, unless a number is out of range.
    pub(crate) fn restore(self) -> Option<Ranker> {
        let mut indicators = vec![0.0; INDICATORS];
        for (indicator, weight) in self.indicators {
            *indicators.get_mut(indicator as usize)? = weight;
        }
        let trees = self.trees.as_deref().unwrap_or_default();
        let leaves = trees.iter().flat_map(|tree| &tree.leaves);
        let weights = self
            .prefilter
            .iter()
            .chain(self.weights.as_flattened())
            .chain(&indicators)
            .chain(leaves)
            .chain([&self.safe_fullness, &self.attack_bias]);
        let is_sound = weights.copied().all(|weight| weight.abs() < 1e9)
            && trees
                .iter()
                .flat_map(|tree| tree.splits)
                .all(|(input, edge)| usize::from(input) < INPUTS && !edge.is_nan());
        let restore = |StoredTree { splits, leaves }| Tree { splits, leaves };
        is_sound.then(|| Ranker {
            prefilter: Prefilter { weights: self.prefilter, reads_preview: self.reads_preview },
            svms: Svms { weights: self.weights, indicators },
            forest: self.trees.map(|trees| Forest(trees.into_iter().map(restore).collect())),
            safe_fullness: self.safe_fullness,
            attack_bias: self.attack_bias,
        })
    }
}
