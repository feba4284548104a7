//! Sibert, Speicher and Gray, "Less is more" (2019): does knowing the next piece lower the score?

use serde::{Deserialize, Serialize};
use stackbout_bots::{BotError, BotFactory, BotSpec, FeatureSet, Merit, Search, Weights};
use stackbout_engine::{Preset, Rules, match_seed};
use stackbout_learner::{Objective, Optimiser, OptimiserConfig, Target, Trial, Tuner};

use crate::measured::Measured;
use crate::played::{CLEARS, Played, mean, percent_lost, shares};
use crate::plot::dots;
use crate::{Checkpoint, Findings, Study};

const TEN: &str = "Tables 2 and 3: the first run's score in the paper's ten games";
const MANY: &str = "Score in fresh games, over the training runs";
const SIZES: &str = "Figure 2: percentage of lines by size of clear, over the training runs";
const SCORES: [&str; 3] = ["high", "mean", "criterion"];
/// By the pieces in training, and then in the test.
const PAPER: [[[f64; 3]; 2]; 2] = [
    [[406_000.0, 203_766.0, 323_740.0], [200_560.0, 161_472.0, 187_965.0]],
    [[1600.0, 220.0, 540.0], [326_180.0, 132_818.0, 229_565.0]],
];

#[derive(Serialize)]
pub struct LookAhead {
    pub seed: u64,
    pub quick: bool,
}

/// One trained model's games with one piece and with two: the paper's ten, and fresh ones.
#[derive(Serialize, Deserialize)]
struct Run {
    generations: usize,
    ten: [Vec<Played>; 2],
    fresh: [Vec<Played>; 2],
}

fn looking(weights: Weights, pieces: usize) -> BotSpec {
    let search = Search { pieces, merit: Merit::Summed, ..Search::ONE_PIECE };
    BotSpec { weights, search, plan: None }
}

/// The mean of the best four of each ten games.
fn criterion(games: &[Played]) -> f64 {
    let best_four = |ten: &[Played]| {
        let mut scores: Vec<_> = ten.iter().map(|game| game.score).collect();
        scores.sort_unstable();
        scores[6..].iter().sum::<u64>() as f64 / 4.0
    };
    Measured::mean(games.chunks_exact(10).map(best_four)).value
}

fn scores(games: &[Played]) -> [Measured; 3] {
    let high = games.iter().map(|game| game.score).max().unwrap_or(0) as f64;
    [high.into(), mean(games, |game| game.score), criterion(games).into()]
}

impl LookAhead {
    fn runs(&self) -> u64 {
        if self.quick { 2 } else { 10 }
    }

    fn rules(&self) -> Rules {
        let mut rules = Preset::Classic.rules();
        rules.max_pieces = if self.quick { 100 } else { 525 }.try_into().ok();
        rules
    }

    fn train_and_test(&self, pieces: usize, run: u64) -> Result<Run, BotError> {
        let (rules, seed) = (self.rules(), match_seed(self.seed, run));
        let target = Target::Linear(looking(Weights::from_iter([]), pieces));
        let trial = Trial::new(rules, Objective::Score, Vec::new());
        let tuner = Tuner { features: FeatureSet::DELLACHERIE, target, trial, games: 1 };
        let generations = if self.quick { 4 } else { 80 };
        let usual = Optimiser::CrossEntropy.defaults(seed);
        let evolution = tuner.run(OptimiserConfig { noise: 0.0, generations, ..usual })?;
        let [one, two] =
            [1, 2].map(|pieces| looking(tuner.weights(evolution.best()), pieces).factory());
        let ten = |bot: &dyn BotFactory| -> Result<Vec<_>, _> {
            let seeds = (1..=9).map(|digit| 111 * digit).chain([101_010]);
            seeds.map(|seed| Played::of(&mut *bot.build(), rules, seed)).collect()
        };
        let fresh = |bot| {
            Played::many(bot, rules, if self.quick { 20 } else { 1000 }, Tuner::fresh_seed(seed))
        };
        Ok(Run {
            generations: evolution.history().len(),
            ten: [ten(&*one)?, ten(&*two)?],
            fresh: [fresh(&*one)?, fresh(&*two)?],
        })
    }
}

impl Study for LookAhead {
    fn parts(&self) -> u64 {
        2 * self.runs()
    }

    fn run(&self, checkpoint: &Checkpoint) -> anyhow::Result<Findings> {
        let mut runs = [Vec::new(), Vec::new()];
        for (run, pieces) in (0..self.runs()).flat_map(|run| [(run, 1), (run, 2)]) {
            let part = checkpoint
                .part(format!("{pieces} pieces, run {run}"), || self.train_and_test(pieces, run))?;
            runs[pieces - 1].push(part);
        }
        let over_runs = |trained: usize, tested: usize, of: &dyn Fn(&[Played]) -> f64| {
            Measured::mean(runs[trained].iter().map(|run| of(&run.fresh[tested])))
        };
        let mut found = Findings::default();
        for (trained, tested) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let row = format!("trained with {}, tested with {}", trained + 1, tested + 1);
            found.add_row(TEN, &row, &SCORES, scores(&runs[trained][0].ten[tested]));
            let papers = format!("  the paper's, {} and {}", trained + 1, tested + 1);
            found.add_row(TEN, papers, &SCORES, PAPER[trained][tested]);
            let over_runs = |of: &dyn Fn(&[Played]) -> f64| over_runs(trained, tested, of);
            let fresh = [0, 1, 2].map(|at| over_runs(&|games| scores(games)[at].value));
            found.add_row(MANY, &row, &SCORES, fresh);
            found.add(MANY, &row, "% lost early", over_runs(&percent_lost));
            let sizes = [0, 1, 2, 3].map(|at| over_runs(&|games| shares(games)[at]));
            found.add_row(SIZES, &row, &CLEARS, sizes);
        }

        let score =
            |trained, tested| over_runs(trained, tested, &|games| mean(games, |it| it.score).value);
        let quads = |tested| over_runs(0, tested, &|games| shares(games)[3]);
        let mut compare = |claim, higher: Measured, lower: Measured| {
            found.claim(claim, higher.exceeds(lower), format!("{lower} against {higher}"));
        };
        compare("A two-piece model scores less than a one-piece model", score(0, 0), score(1, 1));
        compare("Look-ahead lowers a one-piece model's score", score(0, 0), score(0, 1));
        compare(
            "Look-ahead lowers a one-piece model's share of four-row clears",
            quads(0),
            quads(1),
        );
        compare("A two-piece model scores far less without its preview", score(1, 1), score(1, 0));
        let generations =
            runs.each_ref().map(|runs| Measured::mean(runs.iter().map(|it| it.generations as f64)));
        found.notes.push(format!(
            "{} runs of each model, each tested on {} games. They took {} and {} generations; the paper has 30 to 40, and over 50. \
             It gives no start or noise: ours are mean 0, variance 100 and none. Its seeds give other pieces here.",
            self.runs(),
            runs[0][0].fresh[0].len(),
            generations[0],
            generations[1],
        ));
        found.picture = dots(&found, &[(MANY, &SCORES[1..], false), (SIZES, &CLEARS, false)])?;
        Ok(found)
    }
}
