//! Imitators of the scripted teachers, and what `stronger` and the shipped opponents deliver.

use std::time::Instant;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use stackbout_bots::{Bot, BotFactory};
use stackbout_engine::{Preset, View, match_seed};
use stackbout_imitate::{Corpus, Model, OPPONENTS, Opponent, imitate};

use super::games::{Summary, limited, wins};
use super::{Likeness, Teacher};
use crate::measured::Measured;

/// The placements that are learned from.
pub(super) const MANY: u64 = 2000;
pub(super) const FEW: u64 = 300;
pub(super) const ELOS: [i32; 4] = [-400, -200, 200, 400];
/// The noise of the bots among which a teacher's rival is found.
const DEVIATIONS: [f64; 7] = [0.0, 2.0, 3.0, 4.0, 5.5, 7.0, 9.0];
/// The teachers whose imitators are made stronger and weaker: one for each pace.
const SPARRING: [&str; 2] = ["well-keeper", "spinner"];

/// The uses of the study's seed, which share no games.
#[derive(Clone, Copy)]
pub(super) enum Seed {
    Examples,
    Pilot,
    Figures,
    Duels,
}

/// A teacher, and its imitator from [`MANY`] placements.
#[derive(Serialize, Deserialize)]
pub(super) struct Taught {
    pub(super) teacher: Summary,
    pub(super) imitator: Summary,
    pub(super) against_teacher: Measured,
    /// The teacher's wins against the third bot, and then the imitator's.
    pub(super) against_rival: [Measured; 2],
    /// The wins at each of [`ELOS`] against the unchanged model, if it spars.
    pub(super) stronger: Vec<Measured>,
    pub(super) learning_seconds: f64,
    pub(super) decision_millis: f64,
}

impl Likeness {
    pub(super) fn seed(&self, purpose: Seed) -> u64 {
        match_seed(self.seed, purpose as u64)
    }

    /// A model of the teacher's first so many placements, and the seconds that `imitate` took.
    fn learn(&self, teacher: &Teacher, placements: u64) -> Result<(Model, f64)> {
        let mut corpus = Corpus::new(Vec::new()).with_limit(placements);
        let mut games = 0;
        while corpus.decisions() < placements {
            let recording =
                teacher.record(teacher, match_seed(self.seed(Seed::Examples), games))?;
            // Both sides of a duel are the teacher, and count towards the limit.
            corpus.add_seats(&recording, |_| true);
            games += 1;
        }
        let began = Instant::now();
        let model = imitate(&corpus, self.options(), &|_, _| ())?.model;
        Ok((model, began.elapsed().as_secs_f64()))
    }

    /// The third bot: the one that comes nearest to half the wins in some other games.
    fn rival(&self, teacher: &Teacher) -> Result<Teacher> {
        let pilot = (self.plan.duels.div_ceil(8), self.seed(Seed::Pilot));
        let mut nearest = (f64::MAX, teacher.clone());
        for rival in DEVIATIONS.map(|deviation| teacher.rival(deviation)) {
            let gap =
                (wins(teacher.clone(), rival.clone(), teacher.rules, pilot)?.value - 50.0).abs();
            if gap < nearest.0 {
                nearest = (gap, rival);
            }
        }
        Ok(nearest.1)
    }

    fn figures(&self, teacher: &Teacher, bot: &dyn BotFactory) -> Result<Summary> {
        Ok(Summary::of(&teacher.figures(bot, (self.plan.games, self.seed(Seed::Figures)))?))
    }

    pub(super) fn taught_little(&self, teacher: &Teacher) -> Result<Summary> {
        self.figures(teacher, &self.learn(teacher, FEW)?.0.imitator())
    }

    pub(super) fn taught(&self, teacher: &Teacher) -> Result<Taught> {
        let (model, learning_seconds) = self.learn(teacher, MANY)?;
        let (rules, rival, seed) = (teacher.rules, self.rival(teacher)?, self.seed(Seed::Duels));
        let (duels, sparring) = ((self.plan.duels, seed), (self.plan.sparring, seed));
        let elos = ELOS.into_iter().filter(|_| SPARRING.contains(&teacher.name));
        let spar = |elo| wins(model.stronger(elo).imitator(), model.imitator(), rules, sparring);
        Ok(Taught {
            teacher: self.figures(teacher, teacher)?,
            imitator: self.figures(teacher, &model.imitator())?,
            against_teacher: wins(model.imitator(), teacher.clone(), rules, duels)?,
            against_rival: [
                wins(teacher.clone(), rival.clone(), rules, duels)?,
                wins(model.imitator(), rival, rules, duels)?,
            ],
            stronger: elos.map(spar).collect::<Result<_>>()?,
            learning_seconds,
            decision_millis: self.decision_millis(teacher, &model)?,
        })
    }

    /// The mean over the positions of a few of the teacher's games, on one thread.
    fn decision_millis(&self, teacher: &Teacher, model: &Model) -> Result<f64> {
        let mut games = Vec::new();
        for index in 0..self.plan.games.min(5) {
            let recording = teacher.record(teacher, match_seed(self.seed(Seed::Figures), index))?;
            games.extend(recording.decisions().map(|decision| decision.game));
        }
        let (mut bot, began) = (model.imitator(), Instant::now());
        for view in games.iter().filter_map(|game| View::solo(&teacher.rules, game)) {
            bot.choose(&view)?;
        }
        Ok(1000.0 * began.elapsed().as_secs_f64() / games.len() as f64)
    }

    /// Each shipped opponent's wins against the one before it.
    pub(super) fn opponents(&self, preset: Preset) -> Result<Vec<Measured>> {
        let duels = (self.plan.sparring, self.seed(Seed::Duels));
        let step = |pair: &[Opponent]| {
            wins(pair[1].model()?.imitator(), pair[0].model()?.imitator(), limited(preset), duels)
        };
        OPPONENTS.windows(2).map(step).collect()
    }
}
