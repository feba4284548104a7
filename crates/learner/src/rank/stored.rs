//! A [`Ranker`] in a model file. Once released, these types and the inputs' meanings never change.

use bincode::{Decode, Encode};

use super::Ranker;
use super::forest::{Forest, Tree};
use super::row::{INPUTS, MARKS, Scout};
use super::svm::Svms;

#[derive(Encode, Decode)]
pub(crate) struct RankerFrame {
    reads_preview: bool,
    comfort: f32,
    zeal: f32,
    scout: [f32; 32],
    weights: [[f32; 96]; 7],
    /// Those that have a weight.
    marks: Vec<(u32, f32)>,
    trees: Option<Vec<StoredTree>>,
}

#[derive(Encode, Decode)]
struct StoredTree {
    splits: [(u8, f32); 31],
    leaves: [f32; 32],
}

impl RankerFrame {
    pub(crate) fn of(Ranker { scout, svms, forest, comfort, zeal }: &Ranker) -> Self {
        let store = |tree: &Tree| StoredTree { splits: tree.splits, leaves: tree.leaves };
        Self {
            reads_preview: scout.reads_preview,
            comfort: *comfort,
            zeal: *zeal,
            scout: scout.weights,
            weights: svms.weights,
            marks: (0..)
                .zip(svms.marks.iter().copied())
                .filter(|(_, weight)| *weight != 0.0)
                .collect(),
            trees: forest.as_ref().map(|forest| forest.0.iter().map(store).collect()),
        }
    }

    /// The ranker, unless a number is out of range.
    pub(crate) fn restore(self) -> Option<Ranker> {
        let mut marks = vec![0.0; MARKS];
        for (mark, weight) in self.marks {
            *marks.get_mut(mark as usize)? = weight;
        }
        let trees = self.trees.as_deref().unwrap_or_default();
        let leaves = trees.iter().flat_map(|tree| &tree.leaves);
        let weights = self
            .scout
            .iter()
            .chain(self.weights.as_flattened())
            .chain(&marks)
            .chain(leaves)
            .chain([&self.comfort, &self.zeal]);
        let is_sound = weights.copied().all(|weight| weight.abs() < 1e9)
            && trees
                .iter()
                .flat_map(|tree| tree.splits)
                .all(|(input, edge)| usize::from(input) < INPUTS && !edge.is_nan());
        let restore = |StoredTree { splits, leaves }| Tree { splits, leaves };
        is_sound.then(|| Ranker {
            scout: Scout { weights: self.scout, reads_preview: self.reads_preview },
            svms: Svms { weights: self.weights, marks },
            forest: self.trees.map(|trees| Forest(trees.into_iter().map(restore).collect())),
            comfort: self.comfort,
            zeal: self.zeal,
        })
    }
}
