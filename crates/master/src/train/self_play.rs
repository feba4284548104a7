//! Duels of the model against itself, and the samples that they give.

use stackbout_engine::{
    Board, Ending, Match, Piece, PieceSet, Position, Rules, SeatCount, Stream, View,
};

use super::Progress;
use super::learner::Sample;
use crate::budget::Budget;
use crate::inputs;
use crate::model::Model;
use crate::network::{DISCOUNT, Value, exp};
use crate::opponent::Outlook;
use crate::pieces::Pieces;
use crate::policy::{Policy, Surroundings};
use crate::search::{Choice, Search, Searcher, Settings};
use crate::state::State;

/// Apart from those for play, so that a change there leaves the shipped files reproducible.
const SETTINGS: Settings = Settings {
    top_out: 25.0,
    foresight: 0,
    trust: 0.97,
    policy_weight: 1.2,
    nodes_per_line: 6,
    guess_share: 0.0,
};
/// How much of a target is what happened later, and not the network's next estimate.
const LAMBDA: f32 = 0.7;
/// One placement in so many is not the best, since the search also asks about worse positions.
const EXPLORATION: usize = 20;
const POLICY_RATE: f32 = 0.01;

/// One seat's turn.
struct Step {
    /// The best placement's attack, and the value of the position after it.
    attack: f32,
    value: Value,
    has_explored: bool,
    /// The position after the placement that was made, and its mirror image.
    samples: [Sample; 2],
}

pub(super) struct SelfPlay {
    budget: Budget,
    searcher: Searcher,
    stream: Stream,
    /// Running sums of attack and placements, for the mean that values are measured from.
    recent: (f32, f32),
}

impl SelfPlay {
    pub(super) fn new(nodes: usize, stream: Stream) -> Self {
        let (budget, searcher) = (Budget::nodes(nodes), Searcher::default());
        Self { budget, searcher, stream, recent: (0.0, 1.0) }
    }

    /// Plays a match, from which the policy learns at once.
    pub(super) fn duel(
        &mut self,
        model: &mut Model,
        rules: Rules,
        seed: u64,
        samples: &mut Vec<Sample>,
        progress: &mut Progress,
    ) {
        let mut playing = Match::new(rules, SeatCount::DUEL, seed);
        let (mut steps, mut plans) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
        while !playing.is_over() {
            for seat in 0..2 {
                let Some(view) = playing.view(seat) else { continue };
                let (budget, plan) = (self.budget, &plans[seat]);
                let search = Search {
                    model,
                    settings: &SETTINGS,
                    budget,
                    view: &view,
                    plan,
                    outlook: Outlook::NONE,
                };
                let outcome = self.searcher.choose(&search);
                let Some(best) = outcome.choices.first() else {
                    playing.forfeit(&[(seat, Ending::ToppedOut)]);
                    continue;
                };
                teach(&mut model.policy, &view, &outcome.choices);
                let place = self.place_to_play(&view, outcome.choices.len());
                let made = &outcome.choices[place];
                steps[seat].push(Step {
                    attack: best.line.earned,
                    value: best.line.value,
                    has_explored: place > 0,
                    samples: [false, true].map(|mirrored| self.sample(&view, made, mirrored)),
                });
                plans[seat] = outcome.plan;
                if playing.place(seat, made.placement).is_err() {
                    playing.forfeit(&[(seat, Ending::Illegal)]);
                }
            }
        }
        for (game, steps) in playing.games().iter().zip(steps) {
            let has_lost = game.finish.is_some_and(|it| it.ending != Ending::Survived);
            progress.placements += steps.len();
            progress.attack += game.tally.attack;
            progress.top_outs += usize::from(has_lost);
            let attack: f32 = steps.iter().map(|step| step.attack).sum();
            self.recent =
                (0.998 * self.recent.0 + attack, 0.998 * self.recent.1 + steps.len() as f32);
            add_samples(&steps, has_lost, self.recent.0 / self.recent.1, samples);
        }
    }

    /// Which of the ranked placements is played.
    fn place_to_play(&mut self, view: &View, choices: usize) -> usize {
        // Both seats get the same pieces, and would play the same game.
        let is_opening = view.game().tally.pieces == 0 && view.seat() == 1;
        if !is_opening && self.stream.below(EXPLORATION) > 0 {
            return 0;
        }
        let among = [3, 6, 12, 24][self.stream.below(4)];
        (1 + self.stream.below(among)).min(choices - 1)
    }

    /// With any number of previews, as at the search's several depths.
    fn sample(&mut self, view: &View, made: &Choice, is_mirrored: bool) -> Sample {
        let (rules, game) = (view.rules(), view.game());
        let mut pieces = Pieces::new(rules, game, &State::of(rules, game).1[1..]);
        pieces.truncate(rules, self.stream.below(pieces.known.len() + 1));
        let mut position = made.line.state.position;
        if is_mirrored {
            mirror(rules, &mut position, &mut pieces);
        }
        Sample {
            state: inputs::of_state(&position, made.line.state.waiting(&game.incoming).len()),
            queue: inputs::of_queue(rules, &pieces.known, pieces.bag),
            target: Value::default(),
        }
    }
}

fn mirror(rules: &Rules, position: &mut Position, pieces: &mut Pieces) {
    let mirrored = |piece| match piece {
        Piece::S => Piece::Z,
        Piece::Z => Piece::S,
        Piece::J => Piece::L,
        Piece::L => Piece::J,
        other => other,
    };
    let columns = position.board.columns().iter().rev().copied();
    position.board = Board::from_columns_under(rules.size, rules.overflow, columns);
    position.hold = position.hold.map(mirrored);
    pieces.known = pieces.known.iter().copied().map(mirrored).collect();
    pieces.bag = PieceSet::new(pieces.bag.iter().map(mirrored)).unwrap_or(pieces.bag);
}

/// Gives each position its λ-return. What follows an exploring placement says nothing of the
/// positions before it.
fn add_samples(steps: &[Step], has_lost: bool, mean_attack: f32, samples: &mut Vec<Sample>) {
    let mut later = has_lost.then_some(Value::LOST);
    for step in steps.iter().rev() {
        let Value { mut attack, mut risk } = step.value;
        if let Some(target) = later {
            samples.extend(step.samples.map(|sample| Sample { target, ..sample }));
            if !step.has_explored {
                attack += LAMBDA * (target.attack - attack);
                risk += LAMBDA * (target.risk - risk);
            }
        }
        let attack = step.attack - mean_attack + DISCOUNT * attack;
        later = Some(Value { attack, risk: DISCOUNT * risk });
    }
}

/// One step of softmax regression towards the first of the choices.
fn teach(policy: &mut Policy, view: &View, choices: &[Choice]) {
    let surroundings = Surroundings::of(&State::of(view.rules(), view.game()).0);
    let cases = |it: &Choice| surroundings.cases(it.placement, it.line.state.position.hold);
    let cases: Vec<_> = choices.iter().map(cases).collect();
    let scores: Vec<_> = cases.iter().map(|cases| policy.score(cases)).collect();
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    let odds: Vec<_> = scores.iter().map(|score| exp(score - best)).collect();
    let total: f32 = odds.iter().sum();
    for (place, (cases, odds)) in cases.iter().zip(odds).enumerate() {
        let step = POLICY_RATE * (f32::from(place == 0) - odds / total);
        for case in cases {
            policy.0[usize::from(*case)] += step;
        }
    }
}
