//! Spiel, Bertel and Kayali, "Not another Z piece!" (2017): how hard is each piece chooser?

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stackbout_bots::{Bot, BotError, BotFactory, Clumsy, Weights, play};
use stackbout_engine::{Board, Preset, Randomizer, match_seed};
use stackbout_learner::{Lesson, Style};

use crate::measured::Measured;
use crate::plot::dots;
use crate::{Findings, Notebook, Study, StudyError};

const LINES: &str = "Table 1: lines in a game";
const PILES: &str = "Table 2: correlation of a game's lines with its mean";
const GAPS: &str = "The strong player's lines over the weak one's";
const MEASURES: [&str; 3] = ["pile height", "bumpiness", "closed holes"];
const CHOOSERS: [Randomizer; 7] = {
    use Randomizer::*;
    [Nicetris, Bag, Uniform, MildSkewed, Skewed, BustHead, Adaptive]
};
/// The mean and deviation of the paper's 32 games with each chooser that it tried.
const PAPER: [(usize, f64, f64); 5] = [
    (0, 34.19, 13.585),
    (1, 34.22, 14.524),
    (2, 31.97, 14.901),
    (4, 21.66, 12.936),
    (5, 13.38, 9.366),
];
/// Dellacherie's player with noise of these deviations. The second is nearest to the paper's people.
const CLUMSY: [(&str, f64); 4] =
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
    pub recorded: Vec<Lesson>,
}

/// A game's lines, and the mean of each of [`MEASURES`] before its placements.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Course(f64, [f64; 3]);

#[derive(Default)]
struct Piles {
    sums: [usize; 3],
    boards: usize,
}

impl Piles {
    fn add(&mut self, board: &Board) {
        let measures = [board.pile_height(), board.bumpiness(), board.closed_holes()];
        self.sums.iter_mut().zip(measures).for_each(|(sum, measure)| *sum += measure);
        self.boards += 1;
    }

    fn course(self, lines: u64) -> Course {
        Course(lines as f64, self.sums.map(|sum| sum as f64 / self.boards.max(1) as f64))
    }
}

fn recorded(lesson: &Lesson) -> Course {
    let mut piles = Piles::default();
    lesson.decisions.iter().for_each(|decision| piles.add(&decision.game.board));
    piles.course(Style::of_lessons(std::slice::from_ref(lesson)).lines())
}

fn correlations<'a>(games: impl Iterator<Item = &'a Course> + Clone) -> [Option<Measured>; 3] {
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
        chooser: Randomizer,
        games: u64,
    ) -> Result<Vec<Course>, BotError> {
        let mut rules = Preset::Classic.rules();
        (rules.randomizer, rules.max_lines) = (chooser, self.most_lines().try_into().ok());
        let game = |bot: &mut Box<dyn Bot>, index| {
            let mut piles = Piles::default();
            let ended = play(rules, match_seed(self.seed, index), &mut [&mut **bot], |view, _| {
                piles.add(view.board())
            })?;
            Ok(piles.course(ended.games()[0].tally.lines))
        };
        (0..games).into_par_iter().map_init(|| bot.build(), game).collect()
    }
}

impl Study for Difficulty {
    fn is_quick(&self) -> bool {
        self.quick
    }

    fn parts(&self) -> u64 {
        ((CLUMSY.len() + 1) * CHOOSERS.len()) as u64
    }

    fn run(&self, notebook: &Notebook) -> Result<Findings, StudyError> {
        let [many, few] = if self.quick { [30, 2] } else { [1000, 40] };
        let clumsy = CLUMSY.map(|(name, deviation)| {
            (name, Arc::new(Clumsy::new(Weights::DELLACHERIE, deviation)) as _, many)
        });
        let players = clumsy.into_iter().chain([(
            self.imitator.0.as_str(),
            Arc::clone(&self.imitator.1),
            few,
        )]);
        let (mut found, mut all) = (Findings::default(), Vec::new());
        let lines = |games: &[Course]| Measured::mean(games.iter().map(|it| it.0));
        for (name, bot, games) in players {
            let part = |chooser: &Randomizer| {
                notebook.part(format!("{name}, {chooser}"), || self.games(&*bot, *chooser, games))
            };
            let by_chooser: Vec<Vec<Course>> =
                CHOOSERS.iter().map(part).collect::<Result<_, _>>()?;
            CHOOSERS
                .iter()
                .zip(&by_chooser)
                .for_each(|(chooser, games)| found.add(LINES, chooser, name, lines(games)));
            all.push((name, by_chooser));
        }
        for (chooser, mean, deviation) in PAPER {
            let reach = 2.04 * deviation / 32f64.sqrt();
            found.add(
                LINES,
                CHOOSERS[chooser],
                "the paper's people",
                Measured { value: mean, interval: Some([mean - reach, mean + reach]) },
            );
        }

        // As in the paper: all games with its five choosers together.
        let of_player =
            |player: usize| correlations(PAPER.iter().flat_map(|it| &all[player].1[it.0]));
        let own: Vec<_> = self.recorded.iter().map(recorded).collect();
        let rows = (0..all.len()).map(|player| (all[player].0, of_player(player)));
        for (row, figures) in rows.chain([("your recordings", correlations(own.iter()))]) {
            MEASURES.iter().zip(figures).for_each(|(column, it)| {
                it.into_iter().for_each(|it| found.add(PILES, row, column, it))
            });
        }
        found.add_row(PILES, "the paper's people", &MEASURES, [-0.61, -0.54, -0.52]);
        let gaps = [0, 1, 2, 3, 4, 5, 6]
            .map(|chooser| lines(&all[3].1[chooser]).over(lines(&all[0].1[chooser])));
        CHOOSERS.iter().zip(gaps).for_each(|(chooser, gap)| found.add(GAPS, chooser, "ratio", gap));

        let novice = [0, 1, 2, 4, 5].map(|chooser| lines(&all[1].1[chooser]));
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
        if let [Some(pile), Some(bumpiness), Some(holes)] = of_player(1) {
            let evidence = format!("for the novice, {pile}, {bumpiness} and {holes}");
            let fall = [pile, bumpiness, holes].iter().all(|it| Measured::from(0.0).exceeds(*it));
            found.claim(
                "Pile height, bumpiness and closed holes are all lower in longer games",
                fall,
                evidence.clone(),
            );
            found.claim(
                "Of these, pile height tells the most",
                bumpiness.exceeds(pile) && holes.exceeds(pile),
                evidence,
            );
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
