//! Fitting the network by maximum likelihood, held near the prior.
//!
//! Several players share one network, and each adds a head of their own to its head.

use stackbout_engine::{Game, Placement, Rules, Stream};

use crate::choices::Choices;
use crate::network::{Network, Scores, head, softmax};
use crate::openers::{Key, Openers};
use crate::policy::{Policy, familiarity};
use crate::slips::{KINDS, Slip, SlipRates, Slips};

const BATCH: usize = 32;

/// A recorded decision, ready for fitting.
pub(crate) struct Example {
    pub(crate) choices: Choices,
    pub(crate) placed: usize,
    /// The slips that end in what was placed.
    slips: Vec<Slip>,
}

impl Example {
    /// None if our rules do not allow the placement, as can happen in an imported game.
    pub(crate) fn new(rules: &Rules, game: &Game, placement: Placement) -> Option<Self> {
        let choices = Choices::of(rules, game).compact();
        let placed = choices.position_of(placement)?;
        let slips =
            Slips::new(&choices).all().filter(|slip| usize::from(slip.placed) == placed).collect();
        Some(Self { choices, placed, slips })
    }

    fn opener(&self) -> Option<Key> {
        self.choices.candidates[self.placed].opener
    }
}

/// How long to fit, and how far the weights may move: each deviation is that of a normal prior.
#[derive(Clone, Copy)]
pub(crate) struct Schedule {
    pub(crate) epochs: usize,
    pub(crate) least_steps: usize,
    pub(crate) shared_deviation: f32,
    pub(crate) shared_rate: f32,
}

fn personal_deviations() -> Vec<f32> {
    let mut deviations = vec![0.0; head::LENGTH];
    let parts = [
        (head::LINEAR, 0.4),
        (head::BIAS, 0.4),
        (head::OUTPUT, 0.15),
        (head::SCALE, 0.6),
        (head::OPENER, 0.5),
        (head::SLIPS, 1.2),
        (head::SLIPS_IN_DANGER, 1.2),
        (head::COLUMN, 0.4),
        (head::SURROUNDING, 0.4),
    ];
    for (part, deviation) in parts {
        deviations[part].fill(deviation);
    }
    deviations
}

/// Adam, with a pull towards where the weights started.
struct Optimiser {
    start: Vec<f32>,
    /// The pull for each unit of distance, for one example.
    pull: Vec<f32>,
    mean: Vec<f32>,
    square: Vec<f32>,
    steps: i32,
}

impl Optimiser {
    fn new(start: &[f32], deviations: impl Iterator<Item = f32>, examples: usize) -> Self {
        let pull =
            deviations.map(|it| 1.0 / (it * it * examples as f32)).take(start.len()).collect();
        let zeros = vec![0.0; start.len()];
        Self { start: start.to_vec(), pull, mean: zeros.clone(), square: zeros, steps: 0 }
    }

    /// `gradient` is summed over a batch.
    fn step(&mut self, weights: &mut [f32], gradient: &[f32], rate: f32) {
        self.steps += 1;
        let unbiased = |decay: f32| 1.0 - libm::powf(decay, self.steps as f32);
        let rate = rate * unbiased(0.999).sqrt() / unbiased(0.9);
        let moments = self.mean.iter_mut().zip(&mut self.square);
        let priors = self.start.iter().zip(&self.pull);
        for ((weight, gradient), ((mean, square), (start, pull))) in
            weights.iter_mut().zip(gradient).zip(moments.zip(priors))
        {
            // The tiny term keeps an unused weight's moments from becoming denormal, which is slow.
            let slope = gradient / BATCH as f32 + pull * (*weight - start) + 1e-12;
            *mean = 0.9 * *mean + 0.1 * slope;
            *square = 0.999 * *square + 0.001 * slope * slope;
            *weight -= rate * *mean / (square.sqrt() + 1e-4);
        }
    }
}

struct Player<'a> {
    examples: Vec<&'a Example>,
    next: usize,
    openers: Openers,
    head: Vec<f32>,
    optimiser: Optimiser,
}

/// The shared network, and the first player's policy.
pub(crate) fn fit(
    prior: &Network,
    players: &[Vec<&Example>],
    schedule: Schedule,
    stream: &mut Stream,
) -> (Network, Policy) {
    let total: usize = players.iter().map(Vec::len).sum();
    let deviations = personal_deviations();
    let new_player = |examples: &Vec<_>| {
        let head = vec![0.0; head::LENGTH];
        Player {
            openers: examples.iter().copied().filter_map(Example::opener).collect(),
            optimiser: Optimiser::new(&head, deviations.iter().copied(), examples.len()),
            next: examples.len(),
            examples: examples.clone(),
            head,
        }
    };
    let mut players: Vec<_> = players.iter().map(new_player).collect();
    let shared = || std::iter::repeat(schedule.shared_deviation);
    let mut body_optimiser = Optimiser::new(&prior.body, shared(), total);
    let mut head_optimiser = Optimiser::new(&prior.head, shared(), total);
    let (mut shared_head, mut network) = (prior.head.clone(), prior.clone());
    let (mut gradient, mut scored) = (Network::zero(), Scores::default());

    let steps =
        if total == 0 { 0 } else { (schedule.epochs * total / BATCH).max(schedule.least_steps) };
    for step in 0..steps {
        let mut drawn = stream.below(total);
        let has_drawn = |player: &&mut Player| {
            let rest = drawn.checked_sub(player.examples.len());
            drawn = rest.unwrap_or(0);
            rest.is_none()
        };
        let Some(player) = players.iter_mut().find(has_drawn) else { break };
        add(&mut network.head, &shared_head, &player.head);
        gradient.body.fill(0.0);
        gradient.head.fill(0.0);
        for _ in 0..BATCH {
            if player.next == player.examples.len() {
                stream.shuffle(&mut player.examples);
                player.next = 0;
            }
            let example = player.examples[player.next];
            add_gradient(&network, &player.openers, example, &mut scored, &mut gradient);
            player.next += 1;
        }
        let remaining = 1.0 - step as f32 / steps as f32;
        let rate = remaining * schedule.shared_rate;
        body_optimiser.step(&mut network.body, &gradient.body, rate);
        head_optimiser.step(&mut shared_head, &gradient.head, rate);
        player.optimiser.step(&mut player.head, &gradient.head, remaining * 0.01);
    }

    let shared = Network { body: network.body.clone(), head: shared_head };
    let mut policy = Policy { network: shared.clone(), openers: Openers::default() };
    if let Some(first) = players.into_iter().next() {
        add(&mut policy.network.head, &shared.head, &first.head);
        policy.openers = first.openers;
    }
    (shared, policy)
}

fn add(sum: &mut [f32], first: &[f32], second: &[f32]) {
    for (sum, (first, second)) in sum.iter_mut().zip(first.iter().zip(second)) {
        *sum = first + second;
    }
}

/// Adds the gradient of minus the log of the chance of what was placed, meant or not.
pub(crate) fn add_gradient(
    network: &Network,
    openers: &Openers,
    example: &Example,
    scored: &mut Scores,
    gradient: &mut Network,
) {
    let familiarity = familiarity(openers, &example.choices, example.opener());
    network.score(&example.choices, &familiarity, scored);
    softmax(&mut scored.scores);
    let (meant, rates) =
        (&scored.scores, SlipRates::from_log_odds(network.slip_log_odds(example.choices.danger)));

    // Each explanation of the placement gets its share of the credit.
    let by_slip = |slip: &Slip| meant[usize::from(slip.meant)] * slip.chance(rates);
    let as_meant = meant[example.placed] * rates.no_slip();
    let total = as_meant + example.slips.iter().map(by_slip).sum::<f32>();
    let mut slopes = meant.clone();
    slopes[example.placed] -= as_meant / total;
    let mut to_slips: [f32; KINDS] = rates.0;
    for slip in &example.slips {
        slopes[usize::from(slip.meant)] -= by_slip(slip) / total;
        to_slips[usize::from(slip.kind)] -= by_slip(slip) / total;
    }
    for (weight, slope) in gradient.head[head::SLIPS].iter_mut().zip(to_slips) {
        *weight += slope;
    }
    gradient.head[head::SLIPS_IN_DANGER.start] +=
        example.choices.danger * to_slips.iter().sum::<f32>();
    // Most placements have next to no chance, and are skipped. The slopes must still sum to 0, or
    // all scores would drift together.
    let is_tiny = |slope: &&mut f32| slope.abs() < 5e-4;
    let skipped: f32 = slopes.iter_mut().filter(is_tiny).map(std::mem::take).sum();
    slopes[example.placed] += skipped;
    network.add_gradient((&example.choices, &familiarity), scored, &slopes, gradient);
}
