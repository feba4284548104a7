//! Incremental learning: the flags, and the decision to keep a new model or the old.

use std::path::Path;

use anyhow::{Context, ensure};
use serde::Serialize;
use stackbout_arena::{MatchConfig, round_robin};
use stackbout_engine::Rules;
use stackbout_learner::{Comparison, Episode, Model, Options, Share, compare_players};
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;

use super::{describe, learn};
use crate::output::count;
use crate::progress::Progress;
use crate::wrong_use;

/// The duels that decide whether a model has become stronger.
const DUELS: u64 = 100;

#[derive(clap::Args)]
#[command(
    next_help_heading = "Incremental learning (a new model is kept only if it measures better)"
)]
pub(super) struct Growing {
    /// Add the games to this model, a file or a built-in one. --out may name the same file
    #[arg(long, value_name = "MODEL")]
    from: Option<String>,
    /// Add only the games of players who did better than that model does in their place
    #[arg(long, requires = "from")]
    stronger: bool,
    /// Then have this bot label the positions that the imitator gets itself into (DAgger)
    #[arg(long, value_name = "BOT")]
    teacher: Option<String>,
    /// Rounds with the teacher, of 3,000 positions each
    #[arg(long, value_name = "N", default_value_t = 3, requires = "teacher", value_parser = clap::value_parser!(u64).range(1..=100))]
    rounds: u64,
}

/// The model to save, and how it came about.
pub(super) struct Grown {
    pub(super) model: Model,
    pub(super) held_out: usize,
    /// The last measure of the model's similarity.
    pub(super) similarity: Option<f64>,
    pub(super) steps: Vec<Step>,
    pub(super) story: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Step {
    measure: &'static str,
    old: f64,
    new: f64,
    kept: bool,
}

impl Grown {
    /// Takes the new model if it is better, and says whether it did.
    fn consider(&mut self, model: Model, measure: &'static str, comparison: Comparison) -> bool {
        let (Comparison { old, new }, kept) = (comparison, comparison.is_better());
        self.story.push(format!(
            "{measure}: old {old:.3}, new {new:.3}; kept the {} model",
            if kept { "new" } else { "old" }
        ));
        self.steps.push(Step { measure, old, new, kept });
        if kept {
            self.model = model;
        }
        kept
    }
}

impl Growing {
    pub(super) fn old_model(&self) -> anyhow::Result<Option<Model>> {
        let find = |typed: &String| {
            let model = NamedBot::find(typed, Stderr::Hide)?.model().cloned();
            model.ok_or_else(|| {
                wrong_use(format!(
                    "--from takes a model, and `{typed}` is another kind of bot; try --teacher"
                ))
            })
        };
        self.from.as_ref().map(find).transpose()
    }

    /// Whether a teacher is to coach a model that exists.
    pub(super) fn needs_no_games(&self) -> bool {
        self.from.is_some() && self.teacher.is_some()
    }

    /// Whether `out` is the model that grows, which it is then no accident to replace.
    pub(super) fn starts_from(&self, out: &Path) -> bool {
        let from = self.from.as_ref().and_then(|from| Path::new(from).canonicalize().ok());
        from.is_some() && from == out.canonicalize().ok()
    }

    pub(super) fn grow(
        &self,
        old: Option<Model>,
        mut episodes: Vec<Episode>,
        options: &Options,
    ) -> anyhow::Result<Grown> {
        let teacher =
            self.teacher.as_ref().map(|typed| NamedBot::find(typed, Stderr::Show)).transpose()?;
        let mut grown = match old {
            None => {
                let trained = learn(&episodes, options)?;
                let story = vec![describe(&trained)];
                Grown {
                    model: trained.model,
                    held_out: trained.held_out,
                    similarity: trained.similarity,
                    steps: Vec::new(),
                    story,
                }
            }
            Some(model) => {
                let mut grown = Grown {
                    model,
                    held_out: 0,
                    similarity: None,
                    steps: Vec::new(),
                    story: Vec::new(),
                };
                if !episodes.is_empty() {
                    self.add(&mut grown, std::mem::take(&mut episodes), options)?;
                }
                grown
            }
        };
        let Some(teacher) = teacher else { return Ok(grown) };
        if episodes.is_empty() {
            episodes = grown.model.rehearse(options)?;
        }
        for round in 0..self.rounds {
            let progress = Progress::new("learning from the teacher", 1);
            let (model, comparison) = grown.model.dagger_round(
                &*teacher.factory(),
                &mut episodes,
                round,
                options,
                &|step| progress.follow(step),
            )?;
            grown.consider(model, "similarity to the teacher in their own play", comparison);
            grown.similarity = Some(comparison.old.max(comparison.new));
        }
        Ok(grown)
    }

    fn add(
        &self,
        grown: &mut Grown,
        mut episodes: Vec<Episode>,
        options: &Options,
    ) -> anyhow::Result<()> {
        let offered = episodes.len();
        episodes.retain(|episode| !grown.model.has_seen(episode));
        ensure!(!episodes.is_empty(), "the model has learned from all these games already");
        grown.story.extend((episodes.len() < offered).then(|| {
            format!("passed over {} that it knows", count(offered - episodes.len(), "game"))
        }));
        if self.stronger {
            let records = compare_players(&grown.model.imitator(), &episodes)?;
            grown.story.extend(records.iter().map(|it| {
                let verdict = if it.is_stronger() { "stronger" } else { "not stronger" };
                format!(
                    "{} is {verdict}: better in {}, worse in {}",
                    it.player,
                    count(it.better, "game"),
                    it.worse
                )
            }));
            episodes.retain(|episode| {
                records.iter().any(|it| it.player == episode.player && it.is_stronger())
            });
            if episodes.is_empty() {
                grown.story.push("nobody here is stronger; kept the old model".to_owned());
                return Ok(());
            }
        } else if options.held_out == Share::NONE {
            return Err(wrong_use(
                "the old and the new model are compared on what is held out; give --held-out above 0",
            ));
        }

        let progress = Progress::new("training", 1);
        let (trained, likeness) =
            grown.model.add(&episodes, options, &|step| progress.follow(step))?;
        drop(progress);
        let (measure, comparison) = match self.stronger {
            true => (
                "share of the points in duels between them",
                duels(&grown.model, &trained.model, options)?,
            ),
            false => (
                "similarity on the new games held out",
                likeness.context("too few new placements to compare the models on")?,
            ),
        };
        grown.story.push(format!(
            "added {} in {}",
            count(trained.decisions, "decision"),
            count(episodes.len(), "game")
        ));
        let kept = grown.consider(trained.model, measure, comparison);
        (grown.held_out, grown.similarity) =
            (trained.held_out, likeness.map(|it| if kept { it.new } else { it.old }));
        Ok(())
    }
}

fn duels(old: &Model, new: &Model, options: &Options) -> anyhow::Result<Comparison> {
    let (mut rules, progress) = (Rules::default(), Progress::new("duelling", DUELS));
    (rules.size, rules.pieces) = (old.usual_rules().size, old.usual_rules().pieces);
    let entrants =
        [("old", old), ("new", new)].map(|(name, model)| NamedBot::of_model(name, model).entrant());
    let conditions = MatchConfig { rules, seed: !options.seed, turn_time: None, record: None };
    let standings = round_robin(&entrants, DUELS, &conditions, &|_| progress.add(1))?;
    let points = standings
        .iter()
        .filter(|line| line.name == "new")
        .map(|line| line.wins as f64 + line.draws as f64 / 2.0);
    let new = points.sum::<f64>() / DUELS as f64;
    Ok(Comparison { old: 1.0 - new, new })
}
