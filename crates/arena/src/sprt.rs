//! Wald's sequential probability ratio test on the decisive games. Draws say nothing either way.

use serde::Serialize;

/// A test between two differences of rating.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Test {
    pub elo: [f64; 2],
    /// The log of the ratio of the likelihoods so far, and the bounds at which the test ends.
    pub llr: f64,
    pub bounds: [f64; 2],
    pub verdict: Verdict,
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
        }
    }

    pub(crate) fn after(self, wins: u64, losses: u64) -> Self {
        let [low, high] = self.elo.map(|elo| 1.0 / (1.0 + 10f64.powf(-elo / 400.0)));
        let llr =
            wins as f64 * (high / low).ln() + losses as f64 * ((1.0 - high) / (1.0 - low)).ln();
        let verdict = match llr {
            llr if llr <= self.bounds[0] => Verdict::H0,
            llr if llr >= self.bounds[1] => Verdict::H1,
            _ => Verdict::Undecided,
        };
        Self { llr, verdict, ..self }
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::Stream;

    use super::*;
    use crate::bracket::SPRT_BATCH;

    #[test]
    fn it_errs_no_more_often_than_it_says() {
        let (test, mut chance) = (Test::new([0.0, 50.0], 0.05, 0.1), Stream::new(1, 0));
        for (wins_in_10_000, wrong, stated) in [(5000, Verdict::H1, 0.05), (5715, Verdict::H0, 0.1)]
        {
            let mut run = || {
                let (mut wins, mut games) = (0, 0);
                while test.after(wins, games - wins).verdict == Verdict::Undecided {
                    wins += (0..SPRT_BATCH)
                        .filter(|_| chance.below(10_000) < wins_in_10_000)
                        .count() as u64;
                    games += SPRT_BATCH;
                }
                test.after(wins, games - wins).verdict
            };
            let rate = (0..5000).filter(|_| run() == wrong).count() as f64 / 5000.0;
            println!("stated {stated}, measured {rate}");
            assert!(rate <= stated && rate > stated / 3.0);
        }
    }
}
