//! Ranking SVMs: the chosen placement should outscore each alternative by a margin of 1.
//!
//! The loss is the squared hinge, and the solver is dual coordinate descent (Hsieh and others,
//! 2008), whose time grows in step with the data. linfa's would need a kernel of all pairs.

use std::array::from_fn;

use multiversion::multiversion;
use stackbout_engine::Stream;

use super::shortlist::{Candidate, INDICATORS, LONGEST_SHORTLIST};
use crate::features::{INPUTS, Inputs, dot};

/// Passes over the data.
const EPOCHS: usize = 12;
/// How freely a piece's own weights move, against those that all pieces share.
const OWN_SHARE: f32 = 0.1;
/// A pattern gets a weight once it has been on so many shortlists.
const COMMON: u32 = 10;

/// A decision: its placements, the chosen one first.
pub(super) type Query = Vec<Candidate>;

/// One SVM for each piece.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Svms {
    /// By piece.
    pub(super) weights: [Inputs; 7],
    /// By indicator.
    pub(super) indicators: Vec<f32>,
}

impl Svms {
    pub(super) fn score(&self, candidate: &Candidate) -> f32 {
        let weights = &self.weights[candidate.placement.piece().index()];
        dot(weights, &candidate.inputs) + sparse_sum(&self.indicators, candidate)
    }

    /// Each piece's weights are the prior's, plus a part that all pieces share, plus a smaller part
    /// of its own. `cost` is the SVM's C: the less it is, the nearer they stay to the prior.
    pub(super) fn fit(queries: &[&Query], prior: &Inputs, cost: f32, seed: u64) -> Self {
        let rates = rates(queries.iter().map(|rows| rows.iter().map(|row| &row.inputs)));
        let mut counts = vec![0; INDICATORS];
        for indicator in queries.iter().copied().flatten().flat_map(|it| &it.indicators) {
            counts[*indicator as usize] += 1;
        }
        let mut fit = Fit {
            shared: *prior,
            own: [[0.0; INPUTS]; 7],
            indicators: vec![0.0; INDICATORS],
            rates,
            indicator_rates: counts.iter().map(|count| f32::from(*count >= COMMON)).collect(),
            cost,
        };
        let duals = queries.iter().map(|rows| (*rows, [0.0; LONGEST_SHORTLIST])).collect();
        run_epochs(duals, seed, |(rows, duals)| visit(&mut fit, rows, duals));
        let weights = fit.own.map(|own| from_fn(|i| fit.shared[i] + own[i]));
        Self { weights, indicators: fit.indicators }
    }
}

#[inline(always)]
fn sparse_sum(values: &[f32], candidate: &Candidate) -> f32 {
    candidate.indicators.iter().map(|indicator| values[*indicator as usize]).sum()
}

/// Visits each query, with its dual variables, in a new order for each pass.
fn run_epochs<T>(mut queries: Vec<T>, seed: u64, mut visit: impl FnMut(&mut T)) {
    let mut stream = Stream::new(seed, 0);
    for _ in 0..EPOCHS {
        stream.shuffle(&mut queries);
        queries.iter_mut().for_each(&mut visit);
    }
}

struct Fit {
    shared: Inputs,
    own: [Inputs; 7],
    indicators: Vec<f32>,
    /// How freely each input's weight moves.
    rates: Inputs,
    indicator_rates: Vec<f32>,
    cost: f32,
}

/// One over each input's variance between the placements of a decision, which puts them on one scale.
fn rates<'a, const N: usize>(
    queries: impl Iterator<Item = impl Iterator<Item = &'a [f32; N]>>,
) -> [f32; N] {
    let (mut squares, mut pairs) = ([0.0f64; N], 0.0);
    for mut rows in queries {
        let Some(chosen) = rows.next() else { continue };
        for other in rows {
            for i in 0..N {
                squares[i] += f64::from(chosen[i] - other[i]).powi(2);
            }
            pairs += 1.0;
        }
    }
    // The floor keeps an input that hardly ever differs from getting a huge weight by chance.
    squares.map(|sum| 1.0 / (sum / f64::max(pairs, 1.0) + 0.1) as f32)
}

/// Moves one pair's dual variable to its best value, and returns by how much.
#[inline(always)]
fn step(dual: &mut f32, margin: f32, length: f32, cost: f32) -> f32 {
    let softness = 0.5 / cost;
    let moved = (*dual + (1.0 - margin - softness * *dual) / (length + softness)).max(0.0);
    moved - std::mem::replace(dual, moved)
}

#[multiversion(targets("x86_64+avx2"))]
fn visit(fit: &mut Fit, rows: &[Candidate], duals: &mut [f32]) {
    let Some((chosen, others)) = rows.split_first() else { return };
    let piece = |row: &Candidate| row.placement.piece().index();
    for (other, dual) in others.iter().zip(duals) {
        let gap: Inputs = from_fn(|i| chosen.inputs[i] - other.inputs[i]);
        let own = &fit.own[piece(chosen)];
        // Between two pieces, the weights that each has of its own stay as they are.
        let (own_share, own_margin) = if piece(chosen) == piece(other) {
            (OWN_SHARE, dot(own, &gap))
        } else {
            (0.0, dot(own, &chosen.inputs) - dot(&fit.own[piece(other)], &other.inputs))
        };
        let weight = |candidate| sparse_sum(&fit.indicators, candidate);
        let margin = dot(&fit.shared, &gap) + own_margin + weight(chosen) - weight(other);
        if margin >= 1.0 && *dual == 0.0 {
            continue;
        }
        let push: Inputs = from_fn(|i| gap[i] * fit.rates[i]);
        let rate = |candidate| sparse_sum(&fit.indicator_rates, candidate);
        let length = (1.0 + own_share) * dot(&push, &gap) + rate(chosen) + rate(other);
        let change = step(dual, margin, length, fit.cost);
        for (i, push) in push.into_iter().enumerate() {
            fit.shared[i] += change * push;
            fit.own[piece(chosen)][i] += change * own_share * push;
        }
        for (candidate, change) in [(chosen, change), (other, -change)] {
            for at in candidate.indicators.iter().map(|it| *it as usize) {
                fit.indicators[at] += change * fit.indicator_rates[at];
            }
        }
    }
}

/// One plain SVM for all pieces. In each query the chosen placement comes first.
pub(super) fn fit_plain<const N: usize>(
    queries: &[Vec<[f32; N]>],
    prior: &[f32; N],
    cost: f32,
    seed: u64,
) -> [f32; N] {
    let mut weights = *prior;
    let rates = rates(queries.iter().map(|rows| rows.iter()));
    let duals = queries.iter().map(|rows| (rows, vec![0.0; rows.len()])).collect();
    run_epochs(duals, seed, |(rows, duals): &mut (&Vec<[f32; N]>, Vec<f32>)| {
        for (other, dual) in rows.iter().zip(duals).skip(1) {
            let gap = from_fn(|i| rows[0][i] - other[i]);
            let margin = dot(&weights, &gap);
            if margin < 1.0 || *dual > 0.0 {
                let push = from_fn(|i| gap[i] * rates[i]);
                let change = step(dual, margin, dot(&push, &gap), cost);
                weights = from_fn(|i| weights[i] + change * push[i]);
            }
        }
    });
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_solver_finds_the_optimum_of_a_case_that_can_be_worked_out() {
        // One pair, a gap of 3 in one input. With the rate r = 1 / 9.1, the objective is
        // (w - 0.1)^2 / 2r + C (1 - 3w)^2, whose least is at w = (0.1 + 6Cr) / (1 + 18Cr).
        let (mut chosen, mut prior) = ([0.0; 8], [0.0; 8]);
        (chosen[0], prior[0], prior[1]) = (3.0, 0.1, 7.0);
        let weights = fit_plain(&[vec![chosen, [0.0; 8]]], &prior, 0.5, 1);
        assert!((weights[0] - (0.1 + 3.0 / 9.1) / (1.0 + 9.0 / 9.1)).abs() < 1e-6, "{weights:?}");
        assert_eq!(weights[1], 7.0, "what the examples do not speak of stays as the prior has it");
    }
}
