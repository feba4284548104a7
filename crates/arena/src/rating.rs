//! Bradley-Terry ratings on the Elo scale, fitted to all games together.

use linfa_linalg::cholesky::InverseC;
use ndarray::{Array1, Array2};

/// The mean rating of each group.
const CENTRE: f64 = 1500.0;
const ELO: f64 = 400.0 / std::f64::consts::LN_10;
const Z: f64 = 1.959_964;

pub(crate) struct Rating {
    pub(crate) elo: f64,
    /// Half the width of its 95% interval.
    pub(crate) error: f64,
    /// The first player whom games link it to, which may be itself. Only ratings within such a
    /// group are on one scale.
    pub(crate) group: usize,
}

/// Each player's rating. `points[(a, b)]` is what `a` scored against `b`: 1 for a win and a half
/// for a draw. `record(a, b)` gives the games won, drawn and lost.
///
/// Everyone is also credited with one draw against an average player, which keeps the rating of
/// someone who won or lost everything finite.
pub(crate) fn ratings(
    points: &Array2<f64>,
    record: impl Fn(usize, usize) -> [u64; 3],
) -> Vec<Rating> {
    let count = points.nrows();
    let mut strengths = Array1::<f64>::zeros(count);
    let mut inverse = Array2::<f64>::zeros((count, count));
    // Newton's method on the log-likelihood.
    for _ in 0..200 {
        let (slope, curvature) = derivatives(points, &strengths, |_, _| 1.0);
        // The draw that everyone is credited with keeps it positive definite.
        let Ok(inverted) = curvature.invc() else { break };
        inverse = inverted;
        let step = inverse.dot(&slope);
        let longest = step.fold(0.0, |longest, step| step.abs().max(longest));
        strengths += &(step / longest.max(1.0));
        if longest < 1e-8 {
            break;
        }
    }
    // The sandwich estimate. The curvature alone would take each draw for a toss of a coin.
    let (_, noise) = derivatives(points, &strengths, |a, b| variance_share(record(a, b)));
    let covariance = inverse.dot(&noise).dot(&inverse);

    let groups = groups(points);
    let mean = |of: &Array1<f64>, group: usize| {
        let members = of.iter().zip(&groups).filter(|it| *it.1 == group).map(|it| it.0);
        members.clone().sum::<f64>() / members.count() as f64
    };
    let with_mean: Array1<f64> =
        (0..count).map(|a| mean(&covariance.row(a).to_owned(), groups[a])).collect();
    let rating = |(a, &group): (usize, &usize)| {
        let variance = covariance[(a, a)] - 2.0 * with_mean[a] + mean(&with_mean, group);
        let elo = CENTRE + ELO * (strengths[a] - mean(&strengths, group));
        Rating { elo, error: Z * ELO * variance.max(0.0).sqrt(), group }
    };
    groups.iter().enumerate().map(rating).collect()
}

/// The log-likelihood's slope, and its curvature with each pair's part multiplied by `weight`.
fn derivatives(
    points: &Array2<f64>,
    strengths: &Array1<f64>,
    weight: impl Fn(usize, usize) -> f64,
) -> (Array1<f64>, Array2<f64>) {
    let count = strengths.len();
    let mut slope = Array1::<f64>::zeros(count);
    let mut curvature = Array2::<f64>::zeros((count, count));
    for a in 0..count {
        let results = (0..count).map(|b| (points[(a, b)], points[(b, a)], Some(b)));
        for (won, lost, b) in results.chain([(0.5, 0.5, None)]) {
            let chance = 1.0 / (1.0 + f64::exp(b.map_or(0.0, |b| strengths[b]) - strengths[a]));
            let information =
                (won + lost) * chance * (1.0 - chance) * b.map_or(1.0, |b| weight(a, b));
            slope[a] += won - (won + lost) * chance;
            curvature[(a, a)] += information;
            if let Some(b) = b {
                curvature[(a, b)] -= information;
            }
        }
    }
    (slope, curvature)
}

/// The variance of a game's score, as a share of what it would be without draws. One more win and
/// one more loss keep a few draws from showing that there is no variance at all.
fn variance_share(record: [u64; 3]) -> f64 {
    let [won, drawn, lost] = record.map(|count| count as f64);
    let games = won + drawn + lost + 2.0;
    let score = (won + 1.0 + drawn / 2.0) / games;
    1.0 - drawn / (4.0 * games * score * (1.0 - score))
}

/// Each player's [group](Rating::group).
fn groups(points: &Array2<f64>) -> Vec<usize> {
    let mut groups = vec![None; points.nrows()];
    for first in 0..groups.len() {
        let mut reached = vec![first];
        while let Some(a) = reached.pop() {
            if groups[a].is_none() {
                groups[a] = Some(first);
                reached
                    .extend((0..groups.len()).filter(|&b| points[(a, b)] + points[(b, a)] > 0.0));
            }
        }
    }
    groups.into_iter().flatten().collect()
}
