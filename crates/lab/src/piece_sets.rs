//! "Multiple versions of Tetris", Table 2: how far TetNet's genetic algorithm gets with some pieces.

use serde::{Deserialize, Serialize};
use stackbout_bots::{BotError, FeatureSet, Weights};
use stackbout_engine::{Preset, Randomizer, match_seed};
use stackbout_learner::{Objective, Optimiser, OptimiserConfig, Target, Trial, Tuner};

use crate::measured::Measured;
use crate::played::{Played, mean};
use crate::plot::dots;
use crate::{Checkpoint, Findings, Study};

const TABLE: &str = "Table 2: lines, over the runs";
const COLUMNS: [&str; 3] = ["the paper's high score", "our high score", "fresh games"];
const ALTERNATING: &str = "S and Z in turn";
const SETS: [(&str, f64); 14] = [
    ("IOTSZJL", 400.0),
    ("ILJOTS", 400.0),
    ("IJLOT", 5000.0),
    ("SJLIT", 1600.0),
    ("SJLIO", 1400.0),
    ("SLIOT", 950.0),
    ("SJIOT", 300.0),
    ("SJLOT", 150.0),
    ("LJO", 250.0),
    ("SOT", 70.0),
    ("STZ", 70.0),
    ("IO", 150_000.0),
    ("LJ", 500.0),
    (ALTERNATING, 40.0),
];

#[derive(Serialize)]
pub struct PieceSets {
    pub seed: u64,
    pub quick: bool,
}

#[derive(Serialize, Deserialize)]
struct Run {
    /// The most lines of any genome in its game.
    high: f64,
    /// The last generation's fittest.
    fresh: Vec<Played>,
}

impl PieceSets {
    /// Runs, generations, and the pieces at which training games and fresh ones are cut.
    fn sizes(&self) -> (u64, usize, u64, u64) {
        if self.quick { (2, 4, 200, 500) } else { (5, 40, 12_500, 375_000) }
    }

    fn evolve(&self, set: &str, run: u64) -> Result<Run, BotError> {
        let (mut rules, seed) = (Preset::Research.rules(), match_seed(self.seed, run));
        let (_, generations, training, testing) = self.sizes();
        if set == ALTERNATING {
            rules.randomizer = Randomizer::Cycle;
        }
        rules.pieces = if set == ALTERNATING { "SZ" } else { set }.parse().unwrap_or(rules.pieces);
        rules.max_pieces = training.try_into().ok();
        let target = Target::Linear(Weights::from_iter([]).into());
        let trial = Trial::new(rules, Objective::Lines, Vec::new());
        let tuner = Tuner { features: FeatureSet::TETNET, target, trial, games: 1 };
        let evolution =
            tuner.run(OptimiserConfig { generations, ..Optimiser::Genetic.defaults(seed) })?;
        rules.max_pieces = testing.try_into().ok();
        let fresh =
            Played::many(&*tuner.player(evolution.best()), rules, 10, Tuner::fresh_seed(seed))?;
        Ok(Run { high: evolution.history().iter().map(|it| it.best).fold(0.0, f64::max), fresh })
    }
}

/// For each value, how many are below it, and half as many as equal it.
fn ranks(values: &[f64]) -> impl Iterator<Item = f64> {
    values.iter().map(|value| {
        values.iter().map(|other| f64::from(other < value) + f64::from(other == value) / 2.0).sum()
    })
}

impl Study for PieceSets {
    fn parts(&self) -> u64 {
        SETS.len() as u64 * self.sizes().0
    }

    fn run(&self, checkpoint: &Checkpoint) -> anyhow::Result<Findings> {
        let (runs, generations, training, testing) = self.sizes();
        let (mut found, mut means) = (Findings::default(), Vec::new());
        for (set, paper) in SETS {
            let part = |run| checkpoint.part(format!("{set}, run {run}"), || self.evolve(set, run));
            let runs: Vec<Run> = (0..runs).map(part).collect::<Result<_, _>>()?;
            let fresh =
                Measured::mean(runs.iter().map(|run| mean(&run.fresh, Played::lines).value));
            let high = Measured::mean(runs.iter().map(|run| run.high));
            found.add_row(TABLE, set, &COLUMNS, [paper.into(), high, fresh]);
            let cut =
                runs.iter().flat_map(|run| &run.fresh).map(|game| 100.0 * f64::from(!game.lost));
            found.add(TABLE, set, "% of them cut", Measured::mean(cut).value);
            means.push(fresh);
        }
        let [all, _, no_s_or_z, .., sot, stz, _, _, alternating] = means[..] else {
            return Ok(found);
        };
        let ours: Vec<_> = means.iter().map(|it| it.value).collect();
        let pairs: Vec<_> = ranks(&ours).zip(ranks(&SETS.map(|it| it.1))).map(Into::into).collect();
        if let Some(agreement) = Measured::correlation(&pairs) {
            let evidence = format!("rank correlation {agreement}");
            found.claim("The sets rank as in the paper", agreement.exceeds(0.0.into()), evidence);
        }
        let is_alike = !sot.exceeds(stz) && !stz.exceeds(sot);
        for (claim, holds, one, other) in [
            ("Without S and Z the game lasts longer", no_s_or_z.exceeds(all), no_s_or_z, all),
            ("S and Z in turn end it sooner", all.exceeds(alternating), alternating, all),
            ("S, O and T are about as hard as S, T and Z", is_alike, sot, stz),
        ] {
            found.claim(claim, holds, format!("{one} against {other} lines"));
        }
        found.notes.push(format!(
            "{runs} runs of {generations} generations for each set, where the paper has one. Our genomes look at one piece. Training games are cut at \
             {training} pieces, which bounds our high score, and each run's ten fresh games at {testing}. A high score is the luckiest of a run's \
             games, so the claims use the fresh ones."
        ));
        found.picture = dots(&found, &[(TABLE, &COLUMNS, true)])?;
        Ok(found)
    }
}
