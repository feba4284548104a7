//! Spiel, Bertel and Kayali, "Not another Z piece!" (2017): how hard is each randomizer?

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stackbout_arena::watch_games;
use stackbout_bots::{BotError, BotFactory, Noisy, Weights};
use stackbout_engine::{Board, Preset, Randomizer, View};
use stackbout_learner::Episode;

use crate::measured::Measured;
use crate::plot::dots;
use crate::{Checkpoint, Findings, Study};

const LINES: &str = "Table 1: lines in a game";
const STACKS: &str = "Table 2: correlation of a game's lines with its mean";
const GAPS: &str = "The strong player's lines over the weak one's";
const MEASURES: [&str; 3] = ["stack height", "bumpiness", "closed holes"];
const RANDOMIZERS: [Randomizer; 7] = {
    use Randomizer::*;
    [Nicetris, Bag, Uniform, MildSkewed, Skewed, BustHead, Adaptive]
};
/// The mean and deviation of the paper's 32 games with each randomizer that it tried.
const PAPER: [(usize, f64, f64); 5] = [
    (0, 34.19, 13.585),
    (1, 34.22, 14.524),
    (2, 31.97, 14.901),
    (4, 21.66, 12.936),
    (5, 13.38, 9.366),
];
/// Dellacherie's player with noise of these deviations. The second is nearest to the paper's people.
const NOISY: [(&str, f64); 4] =
    [("weak", 7.0), ("novice", 5.0), ("middling", 4.0), ("strong", 3.0)];

#[derive(Serialize)]
pub struct Difficulty {
    pub seed: u64,
    pub quick: bool,
    /// A bot that has learned from people, with its name.
    #[serde(skip)]
    pub imitator: (String, Arc<dyn BotFactory>),
    /// The user's own games.
    #[serde(skip)]
    pub recorded: Vec<Episode>,
}

/// A game's lines, and the mean of each of [`MEASURES`] before its placements.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct GameStats(f64, [f64; 3]);

#[derive(Default)]
struct StackSums {
    sums: [usize; 3],
    boards: usize,
}

impl StackSums {
    fn add(&mut self, board: &Board) {
        let measures = [board.stack_height(), board.bumpiness(), board.closed_holes()];
        self.sums = std::array::from_fn(|at| self.sums[at] + measures[at]);
        self.boards += 1;
    }

    fn stats(self, lines: u64) -> GameStats {
        GameStats(lines as f64, self.sums.map(|sum| sum as f64 / self.boards.max(1) as f64))
    }
}

fn recorded(episode: &Episode) -> GameStats {
    let mut sums = StackSums::default();
    for decision in &episode.decisions {
        sums.add(&decision.game.board);
    }
    sums.stats(episode.style().lines)
}

fn correlations<'a>(games: impl Iterator<Item = &'a GameStats> + Clone) -> [Option<Measured>; 3] {
    [0, 1, 2].map(|at| {
        Measured::correlation(&games.clone().map(|it| [it.0, it.1[at]]).collect::<Vec<_>>())
    })
}

impl Difficulty {
    fn most_lines(&self) -> u64 {
        if self.quick { 100 } else { 1000 }
    }

    fn games(
        &self,
        bot: &dyn BotFactory,
        randomizer: Randomizer,
        games: u64,
    ) -> Result<Vec<GameStats>, BotError> {
        let mut rules = Preset::Classic.rules();
        (rules.randomizer, rules.max_lines) = (randomizer, self.most_lines().try_into().ok());
        let note = |sums: &mut StackSums, view: &View, _| sums.add(view.board());
        let games = watch_games(bot, rules, (games, self.seed), note);
        games.map(|game| game.map(|(end, sums)| sums.stats(end.tally.lines))).collect()
    }
}

impl Study for Difficulty {
    fn parts(&self) -> u64 {
        ((NOISY.len() + 1) * RANDOMIZERS.len()) as u64
    }

    fn run(&self, checkpoint: &Checkpoint) -> anyhow::Result<Findings> {
        let [many, few] = if self.quick { [30, 2] } else { [1000, 40] };
        let noisy = NOISY.map(|(name, deviation)| {
            (name, Arc::new(Noisy::new(Weights::DELLACHERIE, deviation)) as _, many)
        });
        let imitator = (self.imitator.0.as_str(), Arc::clone(&self.imitator.1), few);
        let (mut found, mut all) = (Findings::default(), Vec::new());
        let lines = |games: &[GameStats]| Measured::mean(games.iter().map(|it| it.0));
        for (name, bot, count) in noisy.into_iter().chain([imitator]) {
            let mut by_randomizer = Vec::new();
            for randomizer in RANDOMIZERS {
                let play = || self.games(&*bot, randomizer, count);
                let games = checkpoint.part(format!("{name}, {randomizer}"), play)?;
                found.add(LINES, randomizer, name, lines(&games));
                by_randomizer.push(games);
            }
            all.push((name, by_randomizer));
        }
        for (randomizer, mean, deviation) in PAPER {
            let reach = 2.04 * deviation / 32f64.sqrt();
            let figure = Measured { value: mean, interval: Some([mean - reach, mean + reach]) };
            found.add(LINES, RANDOMIZERS[randomizer], "the paper's people", figure);
        }

        // As in the paper: all games with its five randomizers together.
        let of_player =
            |player: usize| correlations(PAPER.iter().flat_map(|it| &all[player].1[it.0]));
        let own: Vec<_> = self.recorded.iter().map(recorded).collect();
        let rows = (0..all.len()).map(|player| (all[player].0, of_player(player)));
        for (row, figures) in rows.chain([("your recordings", correlations(own.iter()))]) {
            for (column, figure) in MEASURES.iter().zip(figures) {
                if let Some(figure) = figure {
                    found.add(STACKS, row, column, figure);
                }
            }
        }
        found.add_row(STACKS, "the paper's people", &MEASURES, [-0.61, -0.54, -0.52]);
        let gaps = [0, 1, 2, 3, 4, 5, 6]
            .map(|randomizer| lines(&all[3].1[randomizer]).over(lines(&all[0].1[randomizer])));
        for (randomizer, gap) in RANDOMIZERS.iter().zip(gaps) {
            found.add(GAPS, randomizer, "ratio", gap);
        }

        let novice = [0, 1, 2, 4, 5].map(|randomizer| lines(&all[1].1[randomizer]));
        let [nicetris, bag, uniform, skewed, bust_head] = novice;
        found.claim(
            "Bag is easier than uniform, uniform than skewed, and skewed than bust-head",
            bag.exceeds(uniform) && uniform.exceeds(skewed) && skewed.exceeds(bust_head),
            format!("the novice clears {bag}, {uniform}, {skewed} and {bust_head} lines"),
        );
        found.claim(
            "Nicetris is no easier than bag",
            !nicetris.exceeds(bag),
            format!("the novice clears {nicetris} against {bag}"),
        );
        if let [Some(height), Some(bumpiness), Some(holes)] = of_player(1) {
            let evidence = format!("for the novice, {height}, {bumpiness} and {holes}");
            let fall = [height, bumpiness, holes].iter().all(|it| Measured::from(0.0).exceeds(*it));
            let claim = "Stack height, bumpiness and closed holes are all lower in longer games";
            found.claim(claim, fall, evidence.clone());
            let is_strongest = bumpiness.exceeds(height) && holes.exceeds(height);
            found.claim("Of these, stack height tells the most", is_strongest, evidence);
        }
        found.claim(
            "Adaptive narrows the gap between weak and strong (ours; the paper only proposes it)",
            gaps[2].exceeds(gaps[6]),
            format!("{} against {} with uniform", gaps[6], gaps[2]),
        );
        found.notes.push(format!(
            "The first four players are dellacherie with noise of deviation 7, 5, 4 and 3, in {many} games each. {} imitates people, in {few}. \
             None is pressed for time. Games are cut at {} lines, which understates any mean near that.",
            self.imitator.0,
            self.most_lines()
        ));
        if (1..4).contains(&own.len()) {
            found.notes.push(format!(
                "A correlation needs four games or more, and your recordings hold {}.",
                own.len()
            ));
        }
        let columns: Vec<_> = all.iter().map(|it| it.0).chain(["the paper's people"]).collect();
        found.picture = dots(&found, &[(LINES, &columns, true), (GAPS, &["ratio"], false)])?;
        Ok(found)
    }
}
