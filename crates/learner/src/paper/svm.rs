//! A support vector machine with a Gaussian kernel: fitted by linfa, then kept in our own terms.

use std::collections::BTreeMap;

use linfa::Dataset;
use linfa::traits::Fit;
use multiversion::multiversion;
use ndarray::Array2;

use super::PackedInputs;

/// What a misjudged placement costs.
const C: f32 = 3.0;
/// How fast likeness fades with the squared distance.
const GAMMA: f32 = 0.05;
/// The solver stops once no row is further than this from where the optimum wants it.
const TOLERANCE: f32 = 1e-2;

/// A placement to learn from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Sample {
    pub(super) inputs: PackedInputs,
    pub(super) chosen: bool,
}

/// It has no bias and gives no probability, since neither changes which placement scores highest.
#[derive(Debug, PartialEq)]
pub(crate) struct Svm {
    pub(crate) gamma: f32,
    pub(crate) support: Vec<(PackedInputs, f32)>,
    /// The kernel's value for each [`PackedInputs::quarters_from`].
    kernel: Box<[f32; 256]>,
}

impl Svm {
    /// `None` unless `gamma` is positive and every score will be finite.
    pub(crate) fn new(gamma: f32, support: Vec<(PackedInputs, f32)>) -> Option<Self> {
        let bound: f32 = support.iter().map(|(_, weight)| weight.abs()).sum();
        let kernel = Box::new(std::array::from_fn(|it| (-gamma * (it as f32 / 4.0)).exp()));
        let is_sound = gamma > 0.0 && gamma.is_finite() && bound.is_finite();
        is_sound.then_some(Self { gamma, support, kernel })
    }

    /// Takes four bytes for every pair of rows while it runs.
    pub(super) fn fit(rows: &[Sample]) -> Result<Self, String> {
        let mut merged = BTreeMap::<PackedInputs, f32>::new();
        if rows.iter().any(|row| !row.chosen) {
            for (row, weight) in rows.iter().zip(solve(rows)?.alpha) {
                *merged.entry(row.inputs).or_default() += weight;
            }
        }
        let support = merged.into_iter().filter(|(_, weight)| *weight != 0.0).collect();
        Self::new(GAMMA, support).ok_or_else(|| "a weight is not finite".to_owned())
    }

    /// Higher for a placement that is more like the chosen ones.
    pub(super) fn score(&self, inputs: PackedInputs) -> f32 {
        score(self, inputs)
    }
}

/// Counting bits is most of the work, and the baseline x86-64 has no instruction for it.
#[multiversion(targets("x86_64+popcnt"))]
fn score(svm: &Svm, inputs: PackedInputs) -> f32 {
    let mut score = 0.0;
    for &(vector, weight) in &svm.support {
        score += weight * svm.kernel[usize::from(inputs.quarters_from(vector))];
    }
    score
}

/// The rows must be of both kinds. The result's `alpha` is the signed weight of each.
fn solve(rows: &[Sample]) -> Result<linfa_svm::Svm<f32, bool>, String> {
    let values = Array2::from(rows.iter().map(|row| row.inputs.values()).collect::<Vec<_>>());
    let dataset = Dataset::new(values, rows.iter().map(|row| row.chosen).collect());
    // Shrinking stays off: linfa-svm 0.8.1 panics in it after 1,000 iterations.
    let fitted = linfa_svm::Svm::<f32, bool>::params()
        .pos_neg_weights(C, C)
        .gaussian_kernel(1.0 / GAMMA)
        .eps(TOLERANCE)
        .shrinking(false)
        .fit(&dataset);
    fitted.map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use ndarray::arr1;
    use stackbout_engine::Stream;

    use super::*;

    #[test]
    fn scores_equal_those_of_linfa() {
        let mut stream = Stream::new(1, 0);
        // Few of the bits vary, so that rows repeat and have to be merged.
        let varying = 0b11 | 1 << 19 | 0b111 << 40;
        let inputs = std::iter::repeat_with(|| stream.next_u64() & varying);
        let row = |(inputs, index): (PackedInputs, u32)| Sample {
            inputs,
            chosen: (inputs.bits().count_ones() > 3) != (index % 9 == 0),
        };
        let rows: Vec<_> =
            inputs.filter_map(PackedInputs::from_bits).zip(0..200).map(row).collect();
        let (ours, theirs) = (Svm::fit(&rows).unwrap(), solve(&rows).unwrap());
        assert!((1..theirs.nsupport()).contains(&ours.support.len()));
        for Sample { inputs, .. } in rows {
            let expected = theirs.weighted_sum(&arr1(&inputs.values()));
            assert!((ours.score(inputs) - expected).abs() < 1e-3);
        }
    }

    #[test]
    fn a_teacher_without_a_choice_teaches_no_preference() {
        let rows = [Sample { inputs: PackedInputs::from_bits(1).unwrap(), chosen: true }];
        assert_eq!(Svm::fit(&rows).unwrap().support, []);
    }
}
