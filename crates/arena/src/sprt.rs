//! The generalised sequential probability ratio test on pairs of games, as chess engines are tested
//! with it: the pentanomial model, with logistic Elo.

use std::collections::HashMap;

use serde::Serialize;

use crate::GameResult;

/// Stands in for a count of 0, so that every mean score has a distribution.
const UNSEEN: f64 = 1e-3;

/// A test between two differences of rating.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Test {
    pub elo: [f64; 2],
    /// The log of the ratio of the likelihoods so far, and the bounds at which the test ends.
    pub llr: f64,
    pub bounds: [f64; 2],
    pub verdict: Verdict,
    /// The pairs of games in which the first bot scored 0, 1/2, 1, 3/2 and 2 points.
    pub pairs: [u64; 5],
    /// The games that the first bot won, drew and lost.
    pub games: [u64; 3],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    H0,
    H1,
    Undecided,
}

impl Test {
    pub(crate) fn new(elo: [f64; 2], alpha: f64, beta: f64) -> Self {
        Self {
            elo,
            llr: 0.0,
            bounds: [(beta / (1.0 - alpha)).ln(), ((1.0 - beta) / alpha).ln()],
            verdict: Verdict::Undecided,
            pairs: [0; 5],
            games: [0; 3],
        }
    }

    pub(crate) fn after(self, pairs: [u64; 5]) -> Self {
        let llr = llr(&pairs, self.elo);
        let verdict = match llr {
            llr if llr <= self.bounds[0] => Verdict::H0,
            llr if llr >= self.bounds[1] => Verdict::H1,
            _ => Verdict::Undecided,
        };
        Self { llr, verdict, pairs, ..self }
    }

    /// The first bot's share of the points.
    pub fn score(&self) -> Option<f64> {
        let [won, drawn, lost] = self.games.map(|count| count as f64);
        let games = won + drawn + lost;
        (games > 0.0).then(|| (won + drawn / 2.0) / games)
    }
}

/// `counts` are those of evenly spaced scores from 0 to 1.
fn llr<const N: usize>(counts: &[u64; N], elo: [f64; 2]) -> f64 {
    if *counts == [0; N] {
        return 0.0;
    }
    let counts = counts.map(|count| (count as f64).max(UNSEEN));
    let [low, high] =
        elo.map(|elo| log_likelihood(&counts, 1.0 / (1.0 + 10f64.powf(-elo / 400.0))));
    high - low
}

/// That of the likeliest distribution with this mean, less that of the observed one.
///
/// By Lagrange's method each score's chance is its observed share over `1 + m (score - mean)`,
/// where the multiplier `m` is the one that gives the mean.
fn log_likelihood<const N: usize>(counts: &[f64; N], mean: f64) -> f64 {
    let terms: [_; N] = std::array::from_fn(|at| (counts[at], at as f64 / (N - 1) as f64 - mean));
    // Between these all chances are positive, and the excess falls from infinity to minus infinity.
    let (mut low, mut high) = (-1.0 / (1.0 - mean), 1.0 / mean);
    for _ in 0..48 {
        let middle = f64::midpoint(low, high);
        let excess: f64 = terms.iter().map(|(count, gap)| count * gap / (1.0 + middle * gap)).sum();
        if excess > 0.0 { low = middle } else { high = middle }
    }
    let multiplier = f64::midpoint(low, high);
    -terms.iter().map(|(count, gap)| count * (multiplier * gap).ln_1p()).sum::<f64>()
}

/// Counts pairs as their games end, in any order. Games 1 and 2 are a pair, and so on.
#[derive(Default)]
pub(crate) struct PairCounter {
    pub(crate) pairs: [u64; 5],
    /// By pair, the first bot's half points in the one game that has ended.
    open: HashMap<u64, usize>,
}

impl PairCounter {
    pub(crate) fn add(&mut self, GameResult { game, seats, .. }: &GameResult) {
        let place = |entrant| seats.iter().find(|it| it.entrant == entrant).map(|it| it.place);
        let half_points = (place(1).cmp(&place(0)) as i8 + 1) as usize;
        match self.open.remove(&game.div_ceil(2)) {
            Some(other) => self.pairs[other + half_points] += 1,
            None => drop(self.open.insert(game.div_ceil(2), half_points)),
        }
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::Stream;

    use super::*;
    use crate::Score;
    use crate::bracket::SPRT_BATCH;

    /// The logistic cases in fastchess's `sprt_test.cpp`, which gives two decimals.
    #[test]
    fn it_agrees_with_fastchess() {
        let ours = [
            llr(&[223, 9863, 20279 + 1000, 10037, 246], [0.5, 2.5]),
            llr(&[871, 26175, 55003 + 980, 26678, 821], [0.0, 2.0]),
            llr(&[21184, 40708, 21404], [0.5, 2.5]),
            llr(&[57030, 106_593, 57433], [0.0, 2.0]),
        ];
        assert_eq!(ours.map(|llr| format!("{llr:.2}")), ["-3.07", "-4.98", "-1.57", "-2.59"]);
    }

    #[test]
    fn draws_count_and_one_sided_results_are_finite() {
        let verdict = |elo, pairs| {
            let test = Test::new(elo, 0.05, 0.05).after(pairs);
            assert!(test.llr.is_finite());
            test.verdict
        };
        // Nine wins to one loss, but in 1,000 games.
        assert_eq!(verdict([30.0, 60.0], [0, 1, 490, 9, 0]), Verdict::H0);
        assert_eq!(verdict([0.0, 30.0], [0, 0, 40, 0, 0]), Verdict::H0);
        assert_eq!(verdict([0.0, 30.0], [0, 0, 0, 0, 40]), Verdict::H1);
        assert_eq!(verdict([0.0, 30.0], [0; 5]), Verdict::Undecided);
        assert_eq!(verdict([-2000.0, 2000.0], [5_000_000, 0, 0, 0, 0]), Verdict::H0);
    }

    #[test]
    fn a_pair_counts_when_both_its_games_have_ended() {
        let mut counter = PairCounter::default();
        for (game, places) in [(2, [1, 2]), (3, [2, 1]), (5, [1, 2]), (1, [1, 1]), (4, [2, 1])] {
            let score =
                |entrant: usize| Score { entrant, place: places[entrant], ..Score::default() };
            counter.add(&GameResult {
                game,
                seats: vec![score(1), score(0)],
                recording_cut: false,
            });
        }
        assert_eq!(counter.pairs, [1, 0, 0, 1, 0]);
    }

    /// The share of wrong verdicts when H0 is true and when H1 is, and the mean number of games.
    fn simulate(draws: f64, elo: [f64; 2], runs: u32) -> [(f64, f64); 2] {
        let (test, mut chance) = (Test::new(elo, 0.05, 0.05), Stream::new(1, 0));
        [(elo[0], Verdict::H1), (elo[1], Verdict::H0)].map(|(truth, wrong)| {
            let wins = 1.0 / (1.0 + 10f64.powf(-truth / 400.0)) - draws / 2.0;
            let mut half_points = || {
                let luck = chance.below(1 << 30) as f64 / f64::from(1 << 30);
                usize::from(luck < wins) + usize::from(luck < wins + draws)
            };
            let (mut errors, mut games) = (0, 0);
            for _ in 0..runs {
                let mut running = test;
                while running.verdict == Verdict::Undecided {
                    for _ in 0..SPRT_BATCH / 2 {
                        running.pairs[half_points() + half_points()] += 1;
                    }
                    running = test.after(running.pairs);
                    games += SPRT_BATCH;
                }
                errors += u32::from(running.verdict == wrong);
            }
            (f64::from(errors) / f64::from(runs), games as f64 / f64::from(runs))
        })
    }

    /// At 95% of draws no lead is above 17 Elo.
    const CASES: [(f64, [f64; 2]); 3] =
        [(0.0, [0.0, 50.0]), (0.5, [0.0, 30.0]), (0.95, [0.0, 10.0])];

    fn assert_error_rates(runs: u32, allowed: std::ops::Range<f64>) {
        for (draws, elo) in CASES {
            let measured = simulate(draws, elo, runs);
            println!("draws {draws}, bounds {elo:?}: (errors, games) {measured:?}");
            assert!(measured.iter().all(|(rate, _)| allowed.contains(rate)), "{measured:?}");
        }
    }

    #[test]
    fn it_errs_about_as_often_as_it_says() {
        assert_error_rates(400, 0.01..0.075);
    }

    #[test]
    #[ignore = "plays 30,000 simulated tests"]
    fn it_errs_no_more_often_than_it_says() {
        assert_error_rates(5000, 0.02..0.05);
    }
}
