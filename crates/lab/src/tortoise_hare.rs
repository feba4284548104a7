//! Sibert and Gray, "The tortoise and the hare" (2018): the best of a grid of weights, in short
//! games and in long ones.

mod grid;
mod switching;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stackbout_arena::Shard;
use stackbout_bots::Weights;
use stackbout_engine::{Preset, Rules, Scoring, match_seed};

use self::grid::{Leaders, Slice};
use crate::measured::Measured;
use crate::played::{CLEARS, Played, mean, percent_lost, shares};
use crate::plot::dots;
use crate::{Checkpoint, Findings, Study};

/// The longest game of a person in the paper's laboratory.
const HARE_PIECES: u64 = 506;
const BEST: &str = "Tables 2, 4 and 7: the best of the grid on its own seeds";
const SIZES: &str = "Tables 3, 5, 8 and 9: percentage of lines by size of clear";
const ELSEWHERE: &str = "Table 6: each of them on fresh seeds";
const RESULTS: [&str; 3] = ["score", "base score", "lines"];
const CONDITIONS: [&str; 3] = ["seed 1", "seed 2", "ten seeds"];
/// By condition. Its cells that contradict each other are left out.
const PAPER_HARES: [[f64; 3]; 3] =
    [[240_900.0, 18_900.0, 199.0], [206_340.0, 17_820.0, 202.0], [155_516.0, 14_686.0, 184.0]];
/// Scaled by level, a long game's score says nothing more, so these begin with the base score.
const PAPER_TORTOISES: [[f64; 2]; 3] =
    [[5_527_820.0, 125_829.0], [3_137_000.0, 59_678.0], [11_381_153.0, 233_511.0]];
const PAPER_SIZES: [(&str, [f64; 4]); 9] = [
    ("the paper's hare, seed 1", [47.74, 25.13, 9.05, 18.09]),
    ("the paper's hare, seed 2", [38.61, 32.67, 14.85, 13.86]),
    ("the paper's hare, ten seeds", [47.71, 27.73, 14.25, 10.40]),
    ("the paper's tortoise, seed 1", [73.61, 24.26, 2.01, 0.11]),
    ("people, rank 1 (best)", [26.63, 19.93, 4.41, 49.02]),
    ("people, rank 2", [33.31, 22.28, 14.05, 30.36]),
    ("people, rank 3", [46.87, 31.63, 10.81, 10.69]),
    ("people, rank 4", [51.82, 30.55, 10.20, 7.43]),
    ("people, rank 5", [62.37, 24.75, 9.85, 3.03]),
];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TortoiseHare {
    pub seed: u64,
    pub quick: bool,
    /// What each of the six weights may be.
    pub values: Vec<i8>,
    /// How many of "one seed, another seed, then ten" are run: 1 to 3.
    pub conditions: usize,
    /// The pieces at which a tortoise's game is cut; 0 for hares only.
    pub cap: u64,
    /// Whether eroded cells and wells are as the paper describes them, rather than as Dellacherie has them.
    pub papers_features: bool,
}

/// The best vector of a condition, with its games there and on fresh seeds.
#[derive(Serialize, Deserialize)]
struct Winner {
    vector: u64,
    own: Vec<Played>,
    fresh: Vec<Played>,
}

fn rules(pieces: u64) -> Rules {
    let mut rules = Preset::Research.rules();
    (rules.scoring, rules.max_pieces) = (Scoring::Nes, pieces.try_into().ok());
    rules
}

impl TortoiseHare {
    pub const MAX_VALUES: usize = 21;

    fn conditions(&self) -> std::ops::Range<usize> {
        0..self.conditions.clamp(1, 3)
    }

    fn seeds(&self, condition: usize) -> Vec<u64> {
        [0..1, 1..2, 2..12][condition].clone().map(|index| match_seed(self.seed, index)).collect()
    }

    /// The conditions take turns, since they differ tenfold in work and progress should be even.
    fn slices(&self, shard: Shard) -> impl Iterator<Item = Slice> {
        let numbers = (0..self.values.len().pow(2) as u64).filter(move |number| shard.has(*number));
        numbers
            .flat_map(|number| self.conditions().map(move |condition| Slice { condition, number }))
    }

    /// How many slices of the grid are not in the checkpoint.
    pub fn missing(&self, checkpoint: &Checkpoint) -> usize {
        self.slices(Shard::WHOLE).filter(|slice| !checkpoint.has(&slice.name())).count()
    }

    /// How many parts a shard has.
    pub fn parts_of(&self, shard: Shard) -> u64 {
        self.slices(shard).count() as u64
    }

    /// Plays a shard's slices of the grid.
    pub fn run_shard(&self, checkpoint: &Checkpoint, shard: Shard) -> anyhow::Result<()> {
        self.search(checkpoint, shard).map(drop)
    }

    /// By condition.
    fn search(&self, checkpoint: &Checkpoint, shard: Shard) -> anyhow::Result<Vec<Leaders>> {
        let mut leaders: Vec<_> = self.conditions().map(|_| Leaders::default()).collect();
        for slice in self.slices(shard) {
            let found = checkpoint.part(slice.name(), || self.play_slice(slice))?;
            leaders[slice.condition] = std::mem::take(&mut leaders[slice.condition]).and(found);
        }
        Ok(leaders)
    }

    /// The one of `vectors` with the highest base score in games of this length, or the only one.
    fn winner(
        &self,
        vectors: &[u64],
        condition: usize,
        pieces: u64,
        fresh: u64,
    ) -> Result<Winner, stackbout_bots::BotError> {
        let games = |vector: &u64| {
            let game = |seed: &u64| Played::of(&mut self.weights(*vector), rules(pieces), *seed);
            let games: Result<Vec<_>, _> = self.seeds(condition).par_iter().map(game).collect();
            Ok((*vector, games?))
        };
        let played: Vec<_> = vectors.par_iter().map(games).collect::<Result<_, _>>()?;
        let total = |games: &[Played]| games.iter().map(Played::base_score).sum::<u64>();
        let best = played.into_iter().rev().max_by_key(|(_, games)| total(games));
        let (vector, own) = best.unwrap_or_default();
        let fresh = Played::many(&self.weights(vector), rules(pieces), fresh, !self.seed)?;
        Ok(Winner { vector, own, fresh })
    }

    /// Adds a winner's rows, and the paper's figures for the last of [`RESULTS`].
    fn tabulate(&self, found: &mut Findings, row: &str, winner: &Winner, papers: &[f64]) {
        let from = RESULTS.len() - papers.len();
        let measures: [fn(&Played) -> u64; 3] = [|it| it.score, Played::base_score, Played::lines];
        for (table, games) in [(BEST, &winner.own), (ELSEWHERE, &winner.fresh)] {
            let results = measures[from..].iter().map(|measure| mean(games, measure));
            found.add_row(table, row, &RESULTS[from..], results);
        }
        found.add(ELSEWHERE, row, "% lost", percent_lost(&winner.fresh));
        found.add_row(SIZES, row, &CLEARS, shares(&winner.own));
        found.add_row(BEST, format!("  the paper's {row}"), &RESULTS[from..], papers.to_vec());
        let weights: Vec<_> = self.digits(winner.vector).iter().map(i8::to_string).collect();
        found.notes.push(format!("The weights of {row}: {}.", weights.join(" ")));
    }

    fn judge(&self, found: &mut Findings, hares: &[Winner], tortoises: &[Winner]) {
        let score = |games: &[Played]| mean(games, |it| it.score);
        let (own, fresh) = (score(&hares[0].own), score(&hares[0].fresh));
        found.claim(
            "The best hare of one seed does far worse on others",
            Measured::from(0.75 * own.value).exceeds(fresh),
            format!("{fresh} against {own}"),
        );
        if let [first, second, ..] = hares {
            let evidence =
                format!("{:?} and {:?}", self.digits(first.vector), self.digits(second.vector));
            let differ = first.vector != second.vector;
            found.claim("Another seed has another best hare", differ, evidence);
        }
        if let Some((hare, tortoise)) = hares.last().zip(tortoises.last()) {
            let large = |games: &[Played]| {
                Measured::mean(games.iter().map(|game| shares(&[*game])[2..].iter().sum()))
            };
            let (hare, tortoise) = (large(&hare.fresh), large(&tortoise.fresh));
            found.claim(
                "Hares clear three and four rows at once more than tortoises",
                hare.exceeds(tortoise),
                format!("{hare} against {tortoise} percent of lines, on fresh seeds"),
            );
        }
    }
}

impl Study for TortoiseHare {
    fn parts(&self) -> u64 {
        let finals = self.conditions().len() as u64;
        self.parts_of(Shard::WHOLE) + finals + u64::from(self.cap > 0) * (finals + switching::PARTS)
    }

    fn run(&self, checkpoint: &Checkpoint) -> anyhow::Result<Findings> {
        let (mut found, mut hares, mut tortoises) = (Findings::default(), Vec::new(), Vec::new());
        let [many, few] = if self.quick { [30, 4] } else { [1000, 20] };
        for (condition, leaders) in self.search(checkpoint, Shard::WHOLE)?.iter().enumerate() {
            let name = CONDITIONS[condition];
            let row = format!("hare, {name}");
            let best = || self.winner(&[leaders.hare()], condition, HARE_PIECES, many);
            let hare = checkpoint.part(row.clone(), best)?;
            self.tabulate(&mut found, &row, &hare, &PAPER_HARES[condition]);
            hares.push(hare);
            if self.cap > 0 {
                let row = format!("tortoise, {name}");
                let best = || self.winner(&leaders.finalists(), condition, self.cap, few);
                let tortoise = checkpoint.part(row.clone(), best)?;
                self.tabulate(&mut found, &row, &tortoise, &PAPER_TORTOISES[condition]);
                found.notes.push(format!(
                    "With {name}, {} vectors lasted {} pieces in every game. Only the {} that lasted longest, and then kept lowest, went on to \
                     the cap of {} pieces. So its tortoise is a very good one, not surely the best, and a game at the cap is only a lower bound.",
                    leaders.survivors, self.screen(), leaders.finalists().len(), self.cap
                ));
                tortoises.push(tortoise);
            }
        }
        for (row, shares) in PAPER_SIZES {
            found.add_row(SIZES, row, &CLEARS, shares);
        }
        self.judge(&mut found, &hares, &tortoises);
        found.notes.push(format!(
            "The grid has {} vectors. The paper does not give its values; ours are {:?}, for landing height, eroded cells, row and column \
             transitions, holes and wells.",
            self.values.len().pow(6),
            self.values
        ));
        let mut charts = vec![(SIZES, &CLEARS[..], false)];
        if let Some((hare, tortoise)) = hares.last().zip(tortoises.last()) {
            let both: [Weights; 2] = [hare, tortoise].map(|winner| self.weights(winner.vector));
            switching::compare(both, (self.seed, self.quick), checkpoint, &mut found)?;
            charts.push((switching::TABLE, &switching::PLAYERS, false));
        }
        found.picture = dots(&found, &charts)?;
        Ok(found)
    }
}
