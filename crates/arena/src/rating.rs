//! Bradley-Terry ratings on the Elo scale.

/// The mean rating.
const CENTRE: f64 = 1500.0;

/// Fits ratings to all games together. `points[a][b]` is what `a` scored against `b`: 1 for a win
/// and a half for a draw.
///
/// Everyone is also credited with one draw against an average player, which keeps the rating of
/// someone who won or lost everything finite.
pub(crate) fn ratings(points: &[Vec<f64>]) -> Vec<f64> {
    let players = 0..points.len();
    let mut strengths = vec![1.0; points.len()];
    for _ in 0..10_000 {
        let mut change: f64 = 0.0;
        for a in players.clone() {
            // Newman's iteration (2023), which needs far fewer rounds than Zermelo's.
            let results = players.clone().map(|b| (points[a][b], points[b][a], strengths[b]));
            let (mut gained, mut lost) = (0.0, 0.0);
            for (won, ceded, other) in results.chain([(0.5, 0.5, 1.0)]) {
                gained += won * other / (strengths[a] + other);
                lost += ceded / (strengths[a] + other);
            }
            change = change.max((gained / lost / strengths[a]).ln().abs());
            strengths[a] = gained / lost;
        }
        if change < 1e-10 {
            break;
        }
    }
    let elo: Vec<f64> = strengths.iter().map(|strength| 400.0 * strength.log10()).collect();
    let mean = elo.iter().sum::<f64>() / elo.len().max(1) as f64;
    elo.iter().map(|elo| CENTRE + elo - mean).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ten_to_one_is_400_points_even_between_players_who_never_met() {
        let fitted = ratings(&[vec![0.0, 1e5, 0.0], vec![1e4, 0.0, 1e5], vec![0.0, 1e4, 0.0]]);
        assert_eq!(
            fitted.iter().map(|rating| rating.round()).collect::<Vec<_>>(),
            [1900.0, 1500.0, 1100.0]
        );
    }

    #[test]
    fn no_games_and_clean_sweeps_stay_finite() {
        assert_eq!(ratings(&[vec![0.0; 2], vec![0.0; 2]]), [CENTRE; 2]);
        let sweep = ratings(&[vec![0.0, 100.0], vec![0.0, 0.0]]);
        assert!(sweep[0] > 1800.0 && sweep[0] < 2500.0, "{sweep:?}");
    }
}
