//! Boosted trees that correct the SVMs' scores. The loss is that of a softmax over each shortlist.

use rayon::prelude::*;
use stackbout_engine::Stream;

use super::svm::{Query, Svms};
use crate::features::{INPUTS, Inputs};

pub(super) const DEPTH: usize = 5;
pub(super) const LEAVES: usize = 1 << DEPTH;
pub(super) const MOST_TREES: usize = 250;
/// Growing stops when so many trees in a row have not helped on the validation decisions.
const PATIENCE: usize = 30;
const BINS: usize = 32;
/// Turns the SVMs' scores into log-odds.
const INVERSE_TEMPERATURE: f32 = 3.0;
/// Keeps a leaf with few placements near 0.
const RIDGE: f32 = 20.0;
/// The part of its best correction that each tree makes.
const SHRINKAGE: f32 = 0.1;

/// A full tree. Node `n` has the children `2n + 1` and `2n + 2`. Model files store it as it is.
#[derive(Clone, Debug, PartialEq, bincode::Encode, bincode::Decode)]
pub(super) struct Tree {
    /// An input, and the value above which a placement goes right.
    pub(super) splits: [(u8, f32); LEAVES - 1],
    pub(super) leaves: [f32; LEAVES],
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Forest(pub(super) Vec<Tree>);

impl Tree {
    fn score(&self, inputs: &Inputs) -> f32 {
        let mut node = 0;
        for _ in 0..DEPTH {
            let (input, edge) = self.splits[node];
            node = 2 * node + 1 + usize::from(inputs[usize::from(input)] > edge);
        }
        self.leaves[node - (LEAVES - 1)]
    }
}

/// The sums of the loss's first and second derivatives over some rows.
type Derivatives = [f32; 2];

fn add(sum: &mut Derivatives, derivative: Derivatives) {
    *sum = [sum[0] + derivative[0], sum[1] + derivative[1]];
}

/// Decisions with each placement's score so far.
struct Scored<'a> {
    queries: &'a [&'a Query],
    scores: Vec<f32>,
}

impl<'a> Scored<'a> {
    fn new(queries: &'a [&'a Query], svms: &Svms) -> Self {
        let scores = queries.iter().copied().flatten().map(|it| svms.score(it)).collect();
        Self { queries, scores }
    }

    fn add(&mut self, tree: &Tree) {
        for (score, row) in self.scores.iter_mut().zip(self.queries.iter().copied().flatten()) {
            *score += tree.score(&row.inputs);
        }
    }

    /// Each row's derivative, and the loss.
    fn derivatives(&self) -> (Vec<Derivatives>, f64) {
        let mut derivatives = Vec::with_capacity(self.scores.len());
        let mut loss = 0.0;
        let mut rest = &self.scores[..];
        for scores in self.queries.iter().filter_map(|rows| rest.split_off(..rows.len())) {
            let highest = scores.iter().copied().fold(f32::MIN, f32::max);
            let odds = |score: &f32| (INVERSE_TEMPERATURE * (score - highest)).exp();
            let total: f32 = scores.iter().map(odds).sum();
            loss += f64::from(total.ln() - INVERSE_TEMPERATURE * (scores[0] - highest));
            for (rank, chance) in scores.iter().map(|score| odds(score) / total).enumerate() {
                let first = (chance - f32::from(rank == 0)) / INVERSE_TEMPERATURE;
                derivatives.push([first, chance * (1.0 - chance)]);
            }
        }
        (derivatives, loss)
    }
}

/// One input of every row, as the number of `edges` that it exceeds.
struct Binned {
    input: u8,
    edges: Vec<f32>,
    bins: Vec<u8>,
}

impl Binned {
    fn of(input: usize, queries: &[&Query]) -> Self {
        let values = || queries.iter().flat_map(|rows| rows.iter().map(|row| row.inputs[input]));
        let mut sample: Vec<f32> = values().step_by(1 + queries.len() / 2000 * 2).collect();
        sample.sort_by(f32::total_cmp);
        let mut edges: Vec<f32> =
            (1..BINS).filter_map(|bin| sample.get(bin * sample.len() / BINS).copied()).collect();
        edges.dedup();
        let bins =
            values().map(|value| edges.partition_point(|edge| *edge < value) as u8).collect();
        Self { input: input as u8, edges, bins }
    }
}

impl Forest {
    pub(super) fn score(&self, inputs: &Inputs) -> f32 {
        self.0.iter().map(|tree| tree.score(inputs)).sum()
    }

    /// Grows up to `trees` trees, or with `validation` as many as lower the loss there.
    pub(super) fn grow(
        queries: &[&Query],
        validation: &[&Query],
        svms: &Svms,
        trees: usize,
        seed: u64,
        grown: &dyn Fn(),
    ) -> Self {
        let columns: Vec<_> =
            (0..INPUTS).into_par_iter().map(|input| Binned::of(input, queries)).collect();
        let mut scored = Scored::new(queries, svms);
        let mut checked = Scored::new(validation, svms);
        let mut stream = Stream::new(seed, 1);
        let mut forest = Vec::new();
        let (mut least_loss, mut best_size) = (checked.derivatives().1, 0);
        while forest.len() < trees && forest.len() < best_size + PATIENCE {
            // Each tree sees a third of the inputs, which makes them differ and saves time.
            let offered: Vec<_> = columns.iter().filter(|_| stream.below(3) == 0).collect();
            let tree = grow_tree(&offered, &scored.derivatives().0);
            scored.add(&tree);
            checked.add(&tree);
            forest.push(tree);
            let loss = checked.derivatives().1;
            if loss <= least_loss {
                (least_loss, best_size) = (loss, forest.len());
            }
            grown();
        }
        forest.truncate(best_size);
        Self(forest)
    }
}

fn grow_tree(columns: &[&Binned], derivatives: &[Derivatives]) -> Tree {
    let worth = |[first, second]: Derivatives| first * first / (second + RIDGE);
    let mut tree = Tree { splits: [(0, f32::MAX); LEAVES - 1], leaves: [0.0; LEAVES] };
    // Placements that nobody would choose have no derivative to speak of, and are most of the rows.
    let matters = |(row, derivative): (usize, &Derivatives)| {
        (derivative[0].abs() > 1e-3).then_some((row as u32, 0u8, *derivative))
    };
    let mut rows: Vec<_> = derivatives.iter().enumerate().filter_map(matters).collect();
    for nodes in (0..DEPTH).map(|depth| 1 << depth) {
        let best_bins = |column: &&Binned| {
            let mut sums = vec![[[0.0; 2]; BINS]; nodes];
            for &(row, node, derivative) in &rows {
                let bin = column.bins[row as usize];
                add(&mut sums[usize::from(node)][usize::from(bin)], derivative);
            }
            let best_bin = |sums: &[Derivatives; BINS]| {
                let (mut all, mut left, mut best) = ([0.0; 2], [0.0; 2], (0.0, 0));
                for sum in sums {
                    add(&mut all, *sum);
                }
                for (bin, derivative) in sums[..column.edges.len()].iter().enumerate() {
                    add(&mut left, *derivative);
                    let gain =
                        worth(left) + worth([all[0] - left[0], all[1] - left[1]]) - worth(all);
                    best = if gain > best.0 { (gain, bin) } else { best };
                }
                best
            };
            sums.iter().map(best_bin).collect::<Vec<_>>()
        };
        let offers: Vec<_> = columns.par_iter().map(best_bins).collect();
        let best_split = |node: usize| {
            let useful = columns.iter().zip(&offers).filter(|it| it.1[node].0 > 0.0);
            let best = useful.max_by(|a, b| a.1[node].0.total_cmp(&b.1[node].0));
            best.map(|(column, offer)| (*column, offer[node].1))
        };
        let splits: Vec<_> = (0..nodes).map(best_split).collect();
        for (slot, split) in tree.splits[nodes - 1..].iter_mut().zip(&splits) {
            *slot = split.map_or(*slot, |(column, bin)| (column.input, column.edges[bin]));
        }
        for (row, node, _) in &mut rows {
            let right = splits[usize::from(*node)]
                .is_some_and(|(column, bin)| usize::from(column.bins[*row as usize]) > bin);
            *node = 2 * *node + u8::from(right);
        }
    }
    let mut sums = [[0.0; 2]; LEAVES];
    for (_, leaf, derivative) in rows {
        add(&mut sums[usize::from(leaf)], derivative);
    }
    Tree { leaves: sums.map(|[first, second]| -SHRINKAGE * first / (second + RIDGE)), ..tree }
}
