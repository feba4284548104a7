//! Bradley-Terry ratings on the Elo scale, fitted to all games together.

use linfa_linalg::cholesky::InverseC;
use ndarray::{Array1, Array2};

/// The mean rating.
const CENTRE: f64 = 1500.0;
const ELO: f64 = 400.0 / std::f64::consts::LN_10;
const Z: f64 = 1.959_964;

/// Each player's rating, and half the width of its 95% interval. `points[(a, b)]` is what `a` scored
/// against `b`: 1 for a win and a half for a draw.
///
/// Everyone is also credited with one draw against an average player, which keeps the rating of
/// someone who won or lost everything finite.
pub(crate) fn ratings(points: &Array2<f64>) -> Vec<(f64, f64)> {
    let count = points.nrows();
    let mut strengths = Array1::<f64>::zeros(count);
    let mut covariance = Array2::<f64>::zeros((count, count));
    // Newton's method on the log-likelihood, whose curvature also gives the intervals.
    for _ in 0..200 {
        let mut slope = Array1::<f64>::zeros(count);
        let mut curvature = Array2::<f64>::zeros((count, count));
        for a in 0..count {
            let results = (0..count).map(|b| (points[(a, b)], points[(b, a)], Some(b)));
            for (won, lost, b) in results.chain([(0.5, 0.5, None)]) {
                let chance = 1.0 / (1.0 + f64::exp(b.map_or(0.0, |b| strengths[b]) - strengths[a]));
                let information = (won + lost) * chance * (1.0 - chance);
                slope[a] += won - (won + lost) * chance;
                curvature[(a, a)] += information;
                if let Some(b) = b {
                    curvature[(a, b)] -= information;
                }
            }
        }
        // The draw that everyone is credited with keeps it positive definite.
        let Ok(inverse) = curvature.invc() else { break };
        covariance = inverse;
        let step = covariance.dot(&slope);
        let longest = step.fold(0.0, |longest, step| step.abs().max(longest));
        strengths += &(step / longest.max(1.0));
        if longest < 1e-8 {
            break;
        }
    }
    let mean = strengths.mean().unwrap_or(0.0);
    let mean_of_all = covariance.mean().unwrap_or(0.0);
    let rating = |a: usize| {
        let variance =
            covariance[(a, a)] - 2.0 * covariance.row(a).sum() / count as f64 + mean_of_all;
        (CENTRE + ELO * (strengths[a] - mean), Z * ELO * variance.max(0.0).sqrt())
    };
    (0..count).map(rating).collect()
}
