//! From a corpus to a model, and how like its teacher that is.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use rayon::prelude::*;
use stackbout_bots::BotError;
use stackbout_engine::{Name, Rules, Stream, match_seed};

use crate::adjustments::Adjustments;
use crate::calibrate::{ROUNDS, calibrate};
use crate::corpus::{Stretch, are_alike};
use crate::fit::{Example, Schedule, fit};
use crate::inputs::Move;
use crate::network::Network;
use crate::policy::Policy;
use crate::think_time::{Causes, ThinkTime};
use crate::{Corpus, Figure, Figures, Model, ModelError};

/// With fewer placements, an imitator is more the prior than its teacher.
pub const ENOUGH: u64 = 300;
const FEWEST: u64 = 20;
const HELD_OUT_PERCENT: usize = 15;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub seed: u64,
    /// The placements that the imitator plays while it is calibrated.
    pub practice: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { seed: 1, practice: 100_000 }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ImitateError {
    #[error("there are only {0} placements to learn from; play until there are {ENOUGH} or more")]
    TooFew(u64),
    #[error("the shipped prior cannot be read: {0}")]
    Prior(#[from] ModelError),
    #[error("the imitator cannot play: {0}")]
    Bot(#[from] BotError),
    #[error("the imitator cannot be calibrated ({0}); try another --seed")]
    Calibration(#[from] linfa_linalg::LinalgError),
}

pub struct Imitation {
    pub model: Model,
    /// The teacher's placements under other rules, which count as another player's.
    pub other_rules: u64,
    /// None if there was too little play to hold any out.
    pub held_out: Option<HeldOut>,
    pub teacher: Figures,
    /// In the teacher's conditions, on seeds that it was not calibrated on.
    pub imitator: Figures,
}

/// How well a model that was fitted without some placements predicts them.
#[derive(Clone, Copy, Debug)]
pub struct HeldOut {
    pub decisions: usize,
    /// The share in which its likeliest placement has the recorded cells.
    pub similarity: f64,
    /// The mean of -log2 of the chance that it gives to the recorded cells.
    pub bits: f64,
}

impl Imitation {
    /// The figures in which teacher and imitator differ noticeably.
    pub fn differences(&self) -> Vec<Figure> {
        let differs =
            |figure: &Figure| match (self.teacher.get(*figure), self.imitator.get(*figure)) {
                // A few top-outs say little of how often they come.
                _ if *figure == Figure::PiecesADeath && self.teacher.deaths() < 5 => false,
                (Some(teacher), Some(imitator)) => figure.differs(teacher, imitator),
                (teacher, imitator) => teacher.is_some() != imitator.is_some(),
            };
        Figure::ALL.into_iter().filter(differs).collect()
    }
}

/// A stretch's examples, each with its thinking time.
type Examples = Vec<(Example, Duration)>;

fn examples(stretches: &[&Stretch]) -> Vec<Examples> {
    let of_stretch = |stretch: &&Stretch| {
        let steps = stretch.steps.iter();
        steps
            .filter_map(|(game, placement, think)| {
                Some((Example::new(&stretch.rules, game, *placement)?, *think))
            })
            .collect()
    };
    stretches.par_iter().map(of_stretch).collect()
}

fn flat<'a>(stretches: impl IntoIterator<Item = &'a Examples>) -> Vec<&'a Example> {
    stretches.into_iter().flatten().map(|(example, _)| example).collect()
}

/// Learns on rayon's current pool, with the same result on any number of threads. `progress` is
/// told the steps that are done, and how many there are.
pub fn imitate(
    corpus: &Corpus,
    options: Options,
    progress: &(dyn Fn(u64, u64) + Sync),
) -> Result<Imitation, ImitateError> {
    let too_few = || ImitateError::TooFew(corpus.usual().map_or(0, |it| it.figures.pieces()));
    let played = corpus.usual().filter(|it| it.figures.pieces() >= FEWEST).ok_or_else(too_few)?;
    let (teacher, conditions) = corpus.teacher().ok_or_else(too_few)?;
    let done = AtomicU64::new(0);
    let advance = || progress(done.fetch_add(1, Ordering::Relaxed) + 1, ROUNDS as u64 + 4);

    let (mut own, mut others): (Vec<_>, Vec<_>) =
        corpus.teacher.stretches.iter().partition(|it| are_alike(&it.1.rules, &played.rules));
    own.sort_by_key(|((_, order), _)| *order);
    others.extend(&corpus.others.stretches);
    let own: Vec<_> = own.into_iter().map(|it| it.1).collect();
    let is_held_out = held_out_stretches(&own, options.seed);
    // Someone else's side of a held-out match would give its pieces away.
    let held_deals: BTreeSet<_> =
        own.iter().zip(&is_held_out).filter(|it| *it.1).map(|it| it.0.deal).collect();
    let others: Vec<_> =
        others.into_iter().map(|it| it.1).filter(|it| !held_deals.contains(&it.deal)).collect();

    let prior = with_others(Model::prior()?.policy.network.clone(), &others, options.seed);
    advance();
    let own = examples(&own);
    let part =
        |held: bool| flat(own.iter().zip(&is_held_out).filter(|it| *it.1 == held).map(|it| it.0));
    // A few hundred placements would be learned by heart, so they move little but the head.
    let shared_deviation = 0.18 * (teacher.pieces() as f32 / 2000.0).clamp(0.15, 1.0);
    let fit_teacher = |examples| {
        let schedule =
            Schedule { epochs: 8, least_steps: 500, shared_deviation, shared_rate: 0.003 };
        let (_, policy) = fit(&prior, &[examples], schedule, &mut Stream::new(options.seed, 1));
        advance();
        policy
    };
    let (policy, tested) = rayon::join(|| fit_teacher(flat(&own)), || fit_teacher(part(false)));

    let rules = played.rules.without_goal();
    let mut model = Model {
        players: corpus.names.clone(),
        rules,
        decisions: teacher.pieces(),
        fingerprints: played.fingerprints.clone(),
        think_time: think_time(&policy, &own).map(Arc::new),
        policy: Arc::new(policy),
        adjustments: Adjustments::default(),
    };
    let run_length = (options.practice / (ROUNDS * crate::conditions::RUNS)).max(1);
    let stream = &mut Stream::new(options.seed, 2);
    let (adjustments, settled) =
        calibrate(&model.imitator(), (teacher, &conditions), run_length, stream, &advance)?;
    model.adjustments = adjustments;
    if let Some(think_time) = &mut model.think_time {
        Arc::make_mut(think_time).calibrate(teacher, &settled);
    }

    let fresh = (options.practice as u64 / 6, stream.next_u64());
    let (imitator, _) = conditions.play::<()>(&model.imitator(), fresh, |_, _, _, _| ())?;
    advance();
    Ok(Imitation {
        other_rules: corpus.decisions() - teacher.pieces(),
        held_out: measure(&tested, &model.adjustments, &part(true)),
        teacher: if model.think_time.is_some() {
            teacher.clone()
        } else {
            teacher.clone().without_times()
        },
        imitator,
        model,
    })
}

/// Whole deals are held out where there are enough of them, and otherwise stretches.
fn held_out_stretches(stretches: &[&Stretch], seed: u64) -> Vec<bool> {
    let deals: BTreeSet<_> = stretches.iter().map(|stretch| stretch.deal).collect();
    let key = |index: usize| match deals.len() {
        8.. => match_seed(seed, stretches[index].deal),
        _ => match_seed(seed, index as u64),
    };
    let mut order: Vec<_> = (0..stretches.len()).map(|index| (key(index), index)).collect();
    order.sort_unstable();
    let total: usize = stretches.iter().map(|stretch| stretch.steps.len()).sum();
    let (mut is_held_out, mut held) = (vec![false; stretches.len()], 0);
    for group in order.chunk_by(|a, b| a.0 == b.0) {
        let size: usize = group.iter().map(|(_, index)| stretches[*index].steps.len()).sum();
        if 100 * held < HELD_OUT_PERCENT * total && 2 * (held + size) <= total {
            held += size;
            for (_, index) in group {
                is_held_out[*index] = true;
            }
        }
    }
    is_held_out
}

/// The prior, after it has also learned what the other players have in common.
fn with_others(prior: Network, stretches: &[&Stretch], seed: u64) -> Network {
    let examples = examples(stretches);
    let players: BTreeSet<_> = stretches.iter().map(|stretch| stretch.player).collect();
    let of_player = |player| {
        flat(examples.iter().zip(stretches).filter(|it| it.1.player == player).map(|it| it.0))
    };
    let players: Vec<_> = players.into_iter().map(of_player).collect();
    let schedule =
        Schedule { epochs: 4, least_steps: 0, shared_deviation: 0.2, shared_rate: 0.003 };
    fit(&prior, &players, schedule, &mut Stream::new(seed, 0)).0
}

fn think_time(policy: &Policy, examples: &[Examples]) -> Option<ThinkTime> {
    let timed = |(example, think): &(Example, Duration)| {
        let intentions = policy.intentions(&example.choices, &Adjustments::default());
        (Causes::new(&example.choices, &intentions, example.placed), *think)
    };
    ThinkTime::fit(&examples.par_iter().flatten().map(timed).collect::<Vec<_>>())
}

fn measure(policy: &Policy, adjustments: &Adjustments, examples: &[&Example]) -> Option<HeldOut> {
    let (mut agreed, mut bits) = (0, 0.0);
    for Example { choices, placed, .. } in examples {
        let chances = policy.chances(choices, adjustments);
        let cells = |index: usize| choices.candidates[index].placement.bare();
        let is_recorded = |index: &usize| cells(*index) == cells(*placed);
        let likeliest = (0..chances.len()).max_by(|a, b| chances[*a].total_cmp(&chances[*b]));
        agreed += usize::from(likeliest.as_ref().is_some_and(is_recorded));
        let chance: f32 = (0..chances.len()).filter(is_recorded).map(|index| chances[index]).sum();
        bits -= libm::log2(chance.into());
    }
    let decisions = examples.len();
    let mean = |sum: f64| sum / decisions as f64;
    (decisions > 0).then(|| HeldOut {
        decisions,
        similarity: mean(agreed as f64),
        bits: mean(bits),
    })
}

/// Learns the prior from nothing. Each corpus's teacher is one player.
pub fn learn_prior(players: &[Corpus], seed: u64) -> Model {
    let of_corpus =
        |corpus: &Corpus| examples(&corpus.teacher.stretches.values().collect::<Vec<_>>());
    let mut examples: Vec<_> = players.iter().map(of_corpus).collect();
    // Our bots play by the weights behind these inputs, so the prior would learn nothing else.
    for (example, _) in examples.iter_mut().flatten().flatten() {
        example.choices.blank(Move::looks_ahead);
    }
    let examples: Vec<_> = examples.iter().map(flat).collect();
    let schedule =
        Schedule { epochs: 12, least_steps: 0, shared_deviation: 0.25, shared_rate: 0.006 };
    let stream = &mut Stream::new(seed, 0);
    let (network, _) = fit(&Network::random(stream), &examples, schedule, stream);
    Model {
        players: vec![Name::lossy("prior")],
        rules: Rules::default(),
        decisions: examples.iter().map(|examples| examples.len() as u64).sum(),
        fingerprints: Vec::new(),
        policy: Arc::new(Policy { network, openers: Default::default() }),
        adjustments: Adjustments::default(),
        think_time: None,
    }
}
