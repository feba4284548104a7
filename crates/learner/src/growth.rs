//! Incremental learning: three ways for a model to grow, each kept only if it measures better.

mod practice;
mod stronger;

use std::sync::Arc;

use serde::Serialize;
use stackbout_arena::{MatchConfig, duels};
use stackbout_bots::BotFactory;
use stackbout_engine::{Rules, Target, match_seed};

use self::practice::practise;
pub use self::stronger::PlayerRecord;
use self::stronger::compare_players;
use crate::progress::ProgressCounter;
use crate::similarity::agreement;
use crate::split::Parts;
use crate::train::fit;
use crate::{Episode, Model, Options, Progress, Share, Source, Stage, TrainError, similarity};

/// A model holds no games, so it recalls them by playing: at most this many placements.
const REHEARSED: u64 = 20_000;
/// The positions that a teacher labels in each round, and again for the test of that round.
const LABELLED: u64 = 3000;
/// The duels that decide whether a model has become stronger.
const DUELS: u64 = 100;

/// The seeds for each purpose are apart from each other, and from those of `solo` and `tournament`.
#[derive(Clone, Copy)]
enum Purpose {
    Rehearsal = 1,
    Labels = 2,
    Test = 3,
}

/// A measure of the old model and of the new, of which more is better.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Comparison {
    pub measure: &'static str,
    pub old: f64,
    pub new: f64,
    /// Whether the new one was kept.
    pub kept: bool,
}

/// What became of the games that were offered to a model.
#[derive(Default)]
pub struct Addition {
    /// It had learned from so many already.
    pub known: usize,
    /// If only stronger players were wanted, how each did.
    pub players: Vec<PlayerRecord>,
    /// What a new model learned from; nothing if nobody was stronger.
    pub games: usize,
    pub decisions: usize,
}

/// The best model so far, and how it came about.
pub struct Growth<'a> {
    pub model: Model,
    pub held_out: usize,
    /// The last measure of the model's similarity.
    pub similarity: Option<f64>,
    pub steps: Vec<Comparison>,
    options: Options,
    progress: &'a (dyn Fn(Progress) + Sync),
}

impl<'a> Growth<'a> {
    pub fn new(model: Model, options: Options, progress: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { model, held_out: 0, similarity: None, steps: Vec::new(), options, progress }
    }

    fn seed(&self, purpose: Purpose, round: u64) -> u64 {
        match_seed(!self.options.seed, (purpose as u64) << 32 | round)
    }

    /// Takes the new model if it is better, and says whether it did.
    fn consider(&mut self, model: Model, measure: &'static str, [old, new]: [f64; 2]) -> bool {
        let kept = new > old;
        self.steps.push(Comparison { measure, old, new, kept });
        if kept {
            self.model = model;
        }
        kept
    }

    /// The model's own games, which stand for those it learned from and weigh as much as they did.
    fn rehearse(&self) -> Result<Vec<Episode>, TrainError> {
        let wanted = self.model.decisions().clamp(1, REHEARSED);
        let seed = self.seed(Purpose::Rehearsal, 0);
        Ok(practise(&self.model.imitator, None, self.model.usual_rules(), wanted, seed)?)
    }

    /// Learns from `episodes` as well, and compares the models on the part that is held out. With
    /// `stronger` it learns only from players who did better than it would have, and the models duel.
    pub fn add(
        &mut self,
        mut episodes: Vec<Episode>,
        stronger: bool,
    ) -> Result<Addition, TrainError> {
        let offered = episodes.len();
        episodes.retain(|episode| !self.model.has_seen(episode));
        if episodes.is_empty() {
            return Err(TrainError::NothingNew);
        }
        let mut added = Addition { known: offered - episodes.len(), ..Addition::default() };
        if stronger {
            added.players = compare_players(&self.model.imitator, &episodes)?;
            let teachers = || added.players.iter().filter(|it| it.is_stronger());
            episodes.retain(|episode| teachers().any(|it| it.player == episode.player));
            if episodes.is_empty() {
                return Ok(added);
            }
        }

        let mut trained = fit(&episodes, &self.rehearse()?, &self.options, self.progress)?;
        trained.model.sources.splice(0..0, self.model.sources.iter().cloned());
        let held_out = Parts::of(&episodes, self.options.held_out, self.options.seed).held_out;
        let old = agreement(&self.model.imitator, &held_out, &|_| ()).similarity();
        let kept = if stronger {
            let share = self.share_of_duels(&trained.model)?;
            let measure = "share of the points in duels between them";
            self.consider(trained.model, measure, [1.0 - share, share])
        } else {
            let both = old.zip(trained.similarity).ok_or(TrainError::TooFewToCompare)?;
            self.consider(trained.model, "similarity on the new games held out", both.into())
        };
        self.held_out = trained.held_out;
        self.similarity = if kept { trained.similarity } else { old };
        Ok(Addition { games: episodes.len(), decisions: trained.decisions, ..added })
    }

    /// The share of the points that `new` takes from the model.
    fn share_of_duels(&self, new: &Model) -> Result<f64, TrainError> {
        let rules = duel_rules(self.model.usual_rules());
        let bots = [("old", &self.model), ("new", new)]
            .map(|(name, it)| (name, Arc::new(it.imitator()) as _));
        let counter = ProgressCounter::new(DUELS, self.progress);
        let played = || counter.advance(Stage::Duelling, 1);
        let standings = duels(bots, DUELS, MatchConfig::new(rules, !self.options.seed), &played);
        let new = &standings.map_err(|error| TrainError::Duel(error.to_string()))?[1];
        Ok((new.wins as f64 + new.draws as f64 / 2.0) / DUELS as f64)
    }

    /// DAgger (Ross, Gordon and Bagnell, 2011). In each round the model plays its teacher, who says
    /// what it would have done in each of the model's positions. Those labels join `known`, from
    /// which a new model is learned. Both are then tested on fresh positions of both their making.
    pub fn dagger(
        &mut self,
        teacher: &dyn BotFactory,
        mut known: Vec<Episode>,
        rounds: u64,
    ) -> Result<(), TrainError> {
        if known.is_empty() {
            known = self.rehearse()?;
        }
        let options = Options { held_out: Share::NONE, ..self.options };
        for round in 0..rounds {
            let label = |model: &Model, purpose, wanted| {
                let seed = self.seed(purpose, round);
                practise(&model.imitator, Some(teacher), self.model.usual_rules(), wanted, seed)
            };
            let labelled = label(&self.model, Purpose::Labels, LABELLED)?;
            let mut sources = self.model.sources.clone();
            sources.extend(labelled.iter().map(Source::of));
            known.extend(labelled);
            let new = Model { sources, ..fit(&known, &[], &options, self.progress)?.model };

            let mut test = label(&self.model, Purpose::Test, LABELLED / 2)?;
            test.extend(label(&new, Purpose::Test, LABELLED / 2)?);
            let measure = |model: &Model| similarity(&model.imitator, &test, &|_| ());
            let both =
                [measure(&self.model)?, measure(&new)?].map(|it| it.similarity().unwrap_or(0.0));
            self.consider(new, "similarity to the teacher in their own play", both);
            self.similarity = Some(both[0].max(both[1]));
        }
        Ok(())
    }
}

/// A model's rules, changed only so that someone wins.
fn duel_rules(mut rules: Rules) -> Rules {
    let usual = Rules::default();
    rules = rules.without_goal();
    rules.sudden_death = rules.sudden_death.or(usual.sudden_death);
    if rules.attack == Target::Nobody {
        rules.attack = usual.attack;
    }
    rules
}

#[cfg(test)]
mod tests {
    use stackbout_bots::{Fahey, Weights};

    use super::*;
    use crate::testing::{episodes, episodes_of, rules};
    use crate::train;

    fn model_of(episodes: &[Episode]) -> Model {
        train(episodes, &Options::default(), &|_| ()).unwrap().model
    }

    #[test]
    fn added_games_are_learned_and_the_old_ones_are_not_forgotten() {
        let (first, more) =
            (episodes("max_pieces=600", 1, 1), episodes_of(Fahey, "max_pieces=600", 1, 2));
        let mut grown = Growth::new(model_of(&first), Options::default(), &|_| ());
        assert_eq!(grown.add(more.clone(), false).unwrap().decisions, 600);
        assert!(grown.steps[0].kept, "{:?}", grown.steps);
        assert!(
            grown.model.has_seen(&first[0])
                && grown.model.has_seen(&more[0])
                && grown.model.decisions() == 1200
        );
        let like_the_first = |model: &Model| {
            similarity(&model.imitator, &episodes("max_pieces=600", 1, 3), &|_| ()).unwrap().agreed
        };
        assert!(like_the_first(&grown.model) > like_the_first(&model_of(&more)) + 20);
    }

    #[test]
    fn models_duel_under_their_own_rules_until_one_wins() {
        let endless = "preset=modern attack=nobody sudden_death=0 max_pieces=40";
        let model = model_of(&episodes(endless, 1, 1));
        assert_eq!(duel_rules(model.usual_rules()), rules("preset=modern"));
    }

    #[test]
    fn a_teacher_improves_a_model_of_few_placements() {
        let known = episodes("max_pieces=30", 1, 1);
        let mut grown = Growth::new(model_of(&known), Options::default(), &|_| ());
        grown.dagger(&Weights::DELLACHERIE, known, 1).unwrap();
        assert!(grown.steps[0].new > grown.steps[0].old + 0.1, "{:?}", grown.steps);
        assert!(grown.model.decisions() >= 3030 && grown.model.sources().len() > 10);
    }
}
