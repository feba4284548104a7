//! How like one person their imitator is.

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use stackbout_bots::{Bot, BotFactory};
use stackbout_engine::{Placement, View};
use stackbout_imitate::{Figures, Model, imitate};
use stackbout_learner::{Episode, Method, Options, Share, similarity, train};
use stackbout_record::Decision;

use super::Likeness;
use super::bots::Seed;
use super::classifier::{Windows, accuracy};
use super::games::{Summary, percent};
use super::people::{Group, Part, Person};
use crate::measured::Measured;

/// The placements from which a player is named.
const SAMPLE: usize = 100;

#[derive(Serialize, Deserialize)]
pub(super) struct Comparison {
    /// In the held-out games, and their imitator in the conditions of those.
    pub(super) person: Summary,
    pub(super) imitator: Summary,
    /// In the games that were learned from.
    pub(super) learned: Summary,
    /// The classifier's percentage of right answers, with the times and without.
    pub(super) told_apart: [Option<Measured>; 2],
    pub(super) held_out: Option<HeldOut>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct HeldOut {
    pub(super) similarity: Measured,
    pub(super) rank_similarity: Measured,
    pub(super) time_correlation: Option<Measured>,
    /// For each of the group's candidates, this model's bits for each of their samples.
    pub(super) bits: Vec<Vec<f64>>,
}

impl Person {
    /// Whether they are one of those among whom a sample's player is named.
    pub(super) fn is_candidate(&self) -> bool {
        self.is_split && !self.is_several()
    }
}

impl Likeness {
    pub(super) fn compare(&self, group: &Group, person: &Person) -> Result<Comparison> {
        let learned = imitate(&group.corpus(person, Part::Learned), self.options(), &|_, _| ())?;
        let (model, run) = (learned.model, (self.plan.placements, self.seed(Seed::Figures)));
        let play = |part| -> Result<_> {
            let corpus = group.corpus(person, part);
            let (figures, conditions) = corpus.teacher().context("a player has no placements")?;
            let watch = |windows: &mut Windows, view: &View, placement, think| {
                windows.note(view.rules(), view.game(), placement, think);
            };
            Ok((Summary::of(figures), conditions.play(&model.imitator(), run, watch)?))
        };
        let (own, (imitator, windows)) = play(Part::HeldOut)?;
        // The held-out games alone are too few for a classifier to learn from.
        let windows = if person.is_split { play(Part::All)?.1.1 } else { windows };
        let imitated: Vec<Figures> = windows.into_iter().flat_map(|it| it.full).collect();
        let real: Vec<_> = group.episodes(person, Part::All).iter().flat_map(Windows::of).collect();
        Ok(Comparison {
            person: own,
            imitator: Summary::of(&imitator),
            learned: Summary::of(&learned.teacher),
            told_apart: [true, false].map(|timed| accuracy([&real, &imitated], timed)),
            held_out: person.is_split.then(|| held_out(group, person, &model)).transpose()?,
        })
    }
}

fn held_out(group: &Group, person: &Person, model: &Model) -> Result<HeldOut> {
    let episodes = group.episodes(person, Part::HeldOut);
    let agreement = |bot: &dyn BotFactory| {
        similarity(bot, &episodes, &|_| ()).map(|it| percent(it.agreed as f64, it.decisions as f64))
    };
    let options = Options { method: Method::Rank, held_out: Share::NONE, ..Options::default() };
    let ranker = train(&group.episodes(person, Part::Learned), &options, &|_| ())?.model;
    let times = episodes.iter().flat_map(|episode| {
        episode.decisions.iter().filter(|it| !it.think.is_zero()).filter_map(|decision| {
            let expected = model.expected_time(&episode.rules, decision)?;
            Some([expected, decision.think].map(|time| time.as_secs_f64().ln()))
        })
    });
    let (candidates, predictor) = (group.persons.iter(), model.uncalibrated());
    let samples = |candidate| sample_bits(&predictor, &group.episodes(candidate, Part::HeldOut));
    Ok(HeldOut {
        similarity: agreement(&model.imitator())?,
        rank_similarity: agreement(&ranker.imitator())?,
        time_correlation: Measured::correlation(&times.collect::<Vec<_>>()),
        bits: candidates.filter(|it| it.is_candidate()).map(samples).collect(),
    })
}

/// The bits that the model needs for each [`SAMPLE`] consecutive placements.
fn sample_bits(model: &Model, episodes: &[Episode]) -> Vec<f64> {
    let of_episode = |episode: &Episode| {
        let mut bot = model.imitator();
        let bits = |decision: &Decision| {
            let chances =
                View::solo(&episode.rules, &decision.game).and_then(|it| bot.chances(&it));
            let is_recorded = |it: &&(Placement, f64)| it.0.cells() == decision.placement.cells();
            let chance: f64 = chances.iter().flatten().filter(is_recorded).map(|it| it.1).sum();
            // A placement that no model allows then costs each the same.
            -chance.max(1e-12).log2()
        };
        episode.decisions.iter().map(bits).collect::<Vec<_>>()
    };
    let bits: Vec<_> = episodes.par_iter().flat_map_iter(of_episode).collect();
    bits.chunks_exact(SAMPLE).map(|sample| sample.iter().sum()).collect()
}

/// The percentage of a candidate's samples for which their own model needs the fewest bits.
pub(super) fn named(candidate: usize, models: &[&HeldOut]) -> Option<Measured> {
    let own = &models[candidate].bits[candidate];
    let is_named = |sample: &usize| {
        models.iter().filter(|model| model.bits[candidate][*sample] <= own[*sample]).count() == 1
    };
    let hits = (0..own.len()).filter(is_named).count();
    (models.len() > 1 && !own.is_empty()).then(|| percent(hits as f64, own.len() as f64))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_is_named_by_the_fewest_bits_and_a_tie_names_nobody() {
        let model = |bits: [[f64; 2]; 2]| HeldOut {
            similarity: 0.0.into(),
            rank_similarity: 0.0.into(),
            time_correlation: None,
            bits: bits.map(Vec::from).into(),
        };
        let models = [&model([[1.0, 5.0], [9.0, 9.0]]), &model([[2.0, 5.0], [3.0, 8.0]])];
        assert_eq!([0, 1].map(|it| named(it, &models).unwrap().value), [50.0, 100.0]);
        assert!(named(0, &models[..1]).is_none());
    }
}
