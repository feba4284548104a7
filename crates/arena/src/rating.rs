//! Bradley-Terry ratings on the Elo scale, fitted to all games together.

/// The mean rating.
const CENTRE: f64 = 1500.0;
const ELO: f64 = 400.0 / std::f64::consts::LN_10;
const Z: f64 = 1.959_964;

/// Each player's rating, and half the width of its 95% interval. `points[a][b]` is what `a` scored
/// against `b`: 1 for a win and a half for a draw.
///
/// Everyone is also credited with one draw against an average player, which keeps the rating of
/// someone who won or lost everything finite.
pub(crate) fn ratings(points: &[Vec<f64>]) -> Vec<(f64, f64)> {
    let (count, players) = (points.len() as f64, 0..points.len());
    let (mut strengths, mut covariance) = (vec![0.0; points.len()], Vec::new());
    // Newton's method on the log-likelihood, whose curvature also gives the intervals.
    for _ in 0..200 {
        let (mut slope, mut curvature) =
            (vec![0.0; points.len()], vec![vec![0.0; points.len()]; points.len()]);
        for a in players.clone() {
            let results =
                players.clone().map(|b| (points[a][b], points[a][b] + points[b][a], Some(b)));
            for (won, games, b) in results.chain([(0.5, 1.0, None)]) {
                let chance = 1.0 / (1.0 + f64::exp(b.map_or(0.0, |b| strengths[b]) - strengths[a]));
                slope[a] += won - games * chance;
                curvature[a][a] += games * chance * (1.0 - chance);
                b.into_iter().for_each(|b| curvature[a][b] -= games * chance * (1.0 - chance));
            }
        }
        covariance = inverse(curvature);
        let steps: Vec<f64> =
            covariance.iter().map(|row| row.iter().zip(&slope).map(|(a, b)| a * b).sum()).collect();
        let longest = steps.iter().fold(0.0, |longest, step| step.abs().max(longest));
        strengths
            .iter_mut()
            .zip(steps)
            .for_each(|(strength, step)| *strength += step / longest.max(1.0));
        if longest < 1e-8 {
            break;
        }
    }
    let row_means: Vec<f64> =
        covariance.iter().map(|row| row.iter().sum::<f64>() / count).collect();
    let (mean, mean_of_all) =
        (strengths.iter().sum::<f64>() / count, row_means.iter().sum::<f64>() / count);
    let variance = |a: usize| (covariance[a][a] - 2.0 * row_means[a] + mean_of_all).max(0.0);
    players.map(|a| (CENTRE + ELO * (strengths[a] - mean), Z * ELO * variance(a).sqrt())).collect()
}

/// Gauss-Jordan elimination in place. The diagonal dominates, so it needs no pivoting.
fn inverse(mut matrix: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    for k in 0..matrix.len() {
        let pivot = std::mem::replace(&mut matrix[k][k], 1.0);
        let unit: Vec<f64> = matrix[k].iter().map(|value| value / pivot).collect();
        for row in &mut matrix {
            let factor = std::mem::take(&mut row[k]);
            row.iter_mut().zip(&unit).for_each(|(value, unit)| *value -= factor * unit);
        }
        matrix[k] = unit;
    }
    matrix
}
