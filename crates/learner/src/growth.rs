//! Incremental learning: three ways for a model to grow, each kept only if it measures better.

mod stronger;

use rayon::prelude::*;
use stackbout_bots::{Bot, BotError, BotFactory, Seating};
use stackbout_engine::{Match, Name, Rules, SeatCount, bot_seed, match_seed};
use stackbout_record::Decision;

pub use self::stronger::{PlayerRecord, compare_players};
use crate::split::Parts;
use crate::train::{agreement, fit};
use crate::{
    Episode, Fingerprint, Imitator, Model, Options, Progress, Share, Source, TrainError, Trained,
    similarity,
};

/// A model holds no games, so it recalls them by playing: at most this many placements.
const REHEARSED: u64 = 20_000;
const REHEARSAL_GAME: u64 = 250;
/// The positions that a teacher labels in each round, and again for the test of that round.
const LABELLED: u64 = 3000;

/// The seeds for each purpose are apart from each other, and from those of `solo` and `tournament`.
#[derive(Clone, Copy)]
enum Purpose {
    Rehearsal = 1,
    Labels = 2,
    Test = 3,
}

fn seed_for(options: &Options, purpose: Purpose, round: u64) -> u64 {
    match_seed(!options.seed, (purpose as u64) << 32 | round)
}

/// A measure of the old model and of the new, of which more is better.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Comparison {
    pub old: f64,
    pub new: f64,
}

impl Comparison {
    pub fn is_better(self) -> bool {
        self.new > self.old
    }
}

/// The positions that `player` gets into, each with the placement that `labeller` would make there.
/// With `rival`, the games are duels.
fn play_out(
    player: &Imitator,
    labeller: &dyn BotFactory,
    rival: Option<&dyn BotFactory>,
    rules: Rules,
    (wanted, seed): (u64, u64),
) -> Result<Vec<Episode>, BotError> {
    let game = |index: u64| {
        let (seed, mut rules) = (match_seed(seed, index), rules);
        (rules.max_pieces, rules.max_lines) = (REHEARSAL_GAME.min(wanted).try_into().ok(), None);
        let names = ["imitator", "teacher"].map(Name::lossy).to_vec();
        let (mut player, mut labeller, mut rival) =
            (player.clone(), labeller.build(), rival.map(BotFactory::build));
        labeller.start(&Seating::new(rules, 0, names.clone(), bot_seed(seed, 0)))?;
        rival.iter_mut().try_for_each(|bot| {
            bot.start(&Seating::new(rules, 1, names.clone(), bot_seed(seed, 1)))
        })?;
        let (mut playing, mut decisions) = (
            Match::new(
                rules,
                if rival.is_some() { SeatCount::DUEL } else { SeatCount::SOLO },
                seed,
            ),
            Vec::new(),
        );
        while let Some(view) = playing.view(0) {
            decisions.push(Decision {
                seat: 0,
                game: view.game().clone(),
                placement: labeller.choose(&view)?,
            });
            let theirs = rival
                .as_mut()
                .zip(playing.view(1))
                .map(|(bot, view)| bot.choose(&view))
                .transpose()?;
            for (seat, placement) in [player.choose(&view)?].into_iter().chain(theirs).enumerate() {
                playing.place(seat, placement).map_err(|why| BotError::Illegal(why.to_string()))?;
            }
        }
        Ok(Episode {
            name: Name::lossy("practice"),
            player: Name::lossy("teacher"),
            rules,
            deal: Fingerprint(seed),
            decisions,
        })
    };
    // Games may end early, so they are played in lots until there are enough placements.
    let mut episodes: Vec<Episode> = Vec::new();
    while let Some(short @ 1..) =
        wanted.checked_sub(episodes.iter().map(|it| it.decisions.len() as u64).sum())
    {
        let lot = episodes.len() as u64..episodes.len() as u64 + short.div_ceil(REHEARSAL_GAME);
        episodes.extend(lot.into_par_iter().map(game).collect::<Result<Vec<_>, BotError>>()?);
    }
    Ok(episodes)
}

impl Model {
    /// Whether the model has learned from this very play.
    pub fn has_seen(&self, episode: &Episode) -> bool {
        let fingerprint = episode.fingerprint();
        self.sources.iter().any(|source| source.fingerprint == fingerprint)
    }

    /// The rules of most of what it has learned from.
    pub fn usual_rules(&self) -> Rules {
        self.sources
            .iter()
            .max_by_key(|source| source.decisions)
            .map(|source| source.rules)
            .unwrap_or_default()
    }

    /// Games of its own that stand for those it learned from, and weigh as much as they did.
    pub fn rehearse(&self, options: &Options) -> Result<Vec<Episode>, TrainError> {
        let plan = (self.decisions().clamp(1, REHEARSED), seed_for(options, Purpose::Rehearsal, 0));
        Ok(play_out(&self.imitator, &self.imitator, None, self.usual_rules(), plan)?)
    }

    /// Learns from `episodes` as well. Both models are measured on the part of those that is held out.
    pub fn add(
        &self,
        episodes: &[Episode],
        options: &Options,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(Trained, Option<Comparison>), TrainError> {
        let mut trained = fit(episodes, &self.rehearse(options)?, options, progress)?;
        trained.model.sources.splice(0..0, self.sources.iter().cloned());
        let old = agreement(
            &self.imitator,
            &Parts::of(episodes, options.held_out, options.seed).held_out,
            &|_| (),
        );
        let comparison =
            old.similarity().zip(trained.similarity).map(|(old, new)| Comparison { old, new });
        Ok((trained, comparison))
    }

    /// One round of DAgger (Ross, Gordon and Bagnell, 2011). The model plays its teacher, who says
    /// what it would have done in each of the model's positions. Those labels join `known`, from
    /// which a new model is learned. Both are then tested on fresh positions of both their making.
    pub fn dagger_round(
        &self,
        teacher: &dyn BotFactory,
        known: &mut Vec<Episode>,
        round: u64,
        options: &Options,
        progress: &(dyn Fn(Progress) + Sync),
    ) -> Result<(Self, Comparison), TrainError> {
        let label = |model: &Self, purpose, wanted| {
            play_out(
                &model.imitator,
                teacher,
                Some(teacher),
                self.usual_rules(),
                (wanted, seed_for(options, purpose, round)),
            )
        };
        let labelled = label(self, Purpose::Labels, LABELLED)?;
        let sources = self.sources.iter().cloned().chain(labelled.iter().map(Source::of)).collect();
        known.extend(labelled);
        let new = Self {
            sources,
            ..fit(known, &[], &Options { held_out: Share::NONE, ..*options }, progress)?.model
        };
        let test =
            [label(self, Purpose::Test, LABELLED / 2)?, label(&new, Purpose::Test, LABELLED / 2)?]
                .concat();
        let measure = |model: &Self| {
            Ok::<_, BotError>(
                similarity(&model.imitator, &test, &|_| ())?.similarity().unwrap_or(0.0),
            )
        };
        let comparison = Comparison { old: measure(self)?, new: measure(&new)? };
        Ok((new, comparison))
    }
}

#[cfg(test)]
mod tests {
    use stackbout_bots::{Fahey, Weights};

    use super::*;
    use crate::testing::{episodes, episodes_of};
    use crate::train;

    fn model_of(episodes: &[Episode]) -> Model {
        train(episodes, &Options::default(), &|_| ()).unwrap().model
    }

    #[test]
    fn added_games_are_learned_and_the_old_ones_are_not_forgotten() {
        let (first, more) =
            (episodes("max_pieces=600", 1, 1), episodes_of(Fahey, "max_pieces=600", 1, 2));
        let (grown, comparison) =
            model_of(&first).add(&more, &Options::default(), &|_| ()).unwrap();
        assert!(comparison.unwrap().is_better(), "{comparison:?}");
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
    fn coaching_mends_a_model_of_few_placements() {
        let mut known = episodes("max_pieces=30", 1, 1);
        let (coached, comparison) = model_of(&known)
            .dagger_round(&Weights::DELLACHERIE, &mut known, 0, &Options::default(), &|_| ())
            .unwrap();
        assert!(comparison.new > comparison.old + 0.1, "{comparison:?}");
        assert!(coached.decisions() >= 3030 && known.len() > 10);
    }
}
