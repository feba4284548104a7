//! The work of one step of the search: listing the placements after some lines, and evaluating them.

use std::time::Instant;

use multiversion::multiversion;
use stackbout_engine::{MoveList, Piece, Placement};

use crate::budget::has_passed;
use crate::inputs;
use crate::model::Model;
use crate::network::{Row, Value};
use crate::policy::Surroundings;
use crate::search::Settings;
use crate::state::{State, Turn};

/// How many of a line's placements are remembered.
pub(crate) const REMEMBERED: usize = 6;
/// The clock is read once for so many lines.
const CLOCK_INTERVAL: usize = 32;

/// Some placements in a row, and where they lead.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub(crate) state: State,
    pub(crate) placements: [Option<Placement>; REMEMBERED],
    /// The number of its first placement among those of the root.
    pub(crate) first: u16,
    /// Those of the lines that were merged into it and were nearly as good.
    pub(crate) other_firsts: Firsts,
    /// Whether it has followed the plan so far. Such a line is never pruned.
    pub(crate) is_planned: bool,
    /// No other line of its length has the same, whichever thread made it.
    pub(crate) number: u32,
    pub(crate) key: u64,
    pub(crate) value: Value,
    /// Its discounted attack.
    pub(crate) earned: f32,
    /// `earned`, and what its last position is worth.
    pub(crate) worth: f32,
    /// A mean of `worth` over its placements, since new garbage may end the line at any of them.
    pub(crate) score: f32,
}

/// Some of the root's placements. Only the best 64 can be among them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Firsts(u64);

impl Firsts {
    pub(crate) fn add_those_of(&mut self, line: &Line) {
        self.0 |= line.other_firsts.0 | 1u64.unbounded_shl(line.first.into());
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = usize> {
        (0..64 - self.0.leading_zeros() as usize).filter(move |first| self.0 >> first & 1 == 1)
    }
}

impl Line {
    pub(crate) fn root(state: State) -> Self {
        Self {
            state,
            placements: [None; REMEMBERED],
            first: 0,
            other_firsts: Firsts::default(),
            is_planned: true,
            number: 0,
            key: 0,
            value: Value::default(),
            earned: 0.0,
            worth: 0.0,
            score: 0.0,
        }
    }
}

/// What all lines share at one step.
pub(crate) struct Ply<'a> {
    pub(crate) model: &'a Model,
    pub(crate) settings: &'a Settings,
    pub(crate) turn: Turn<'a>,
    /// From 0 at the root.
    pub(crate) depth: usize,
    pub(crate) context: Row,
    pub(crate) planned: Option<Placement>,
    /// What this placement's attack counts for.
    pub(crate) discount: f32,
    /// The chance that a line is followed this far.
    pub(crate) trust: f32,
    /// How many rows of the turn's `incoming` are announced, and not merely forecast.
    pub(crate) announced: usize,
    pub(crate) deadline: Option<Instant>,
}

/// A placement that has not been evaluated yet.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    /// Lower is more promising, and no two are equal.
    pub(crate) rank: u64,
    pub(crate) placement: Placement,
}

impl Candidate {
    /// The bits of `rank` that number one line's placements.
    const NUMBER_BITS: u32 = 12;

    fn parent(self) -> usize {
        (self.rank as u32 >> Self::NUMBER_BITS) as usize
    }
}

/// A number that is lower for a higher score, with room for 32 more bits.
#[inline(always)]
pub(crate) fn rank_of(score: f32) -> u64 {
    let bits = score.to_bits();
    u64::from(if bits >> 31 == 1 { bits } else { bits ^ u32::MAX >> 1 }) << 32
}

/// Keeps the best `count`, and returns the rank that another would have to beat.
pub(crate) fn keep_best(candidates: &mut Vec<Candidate>, count: usize) -> u64 {
    if candidates.len() <= count {
        return u64::MAX;
    }
    let bar = candidates.select_nth_unstable_by_key(count, |it| it.rank).1.rank;
    candidates.truncate(count);
    bar
}

/// One thread's buffers.
#[derive(Default)]
pub(crate) struct Worker {
    moves: MoveList,
    placements: Vec<Placement>,
    scores: Vec<f32>,
    pub(crate) candidates: Vec<Candidate>,
    pub(crate) children: Vec<Line>,
    /// This ply's values by key, so that a transposition is evaluated once.
    values: Vec<(u64, Value)>,
}

/// The pieces that a line can place, each with the piece that is then held.
#[inline(always)]
pub(crate) fn hands(state: &State, turn: &Turn) -> impl Iterator<Item = (Piece, Option<Piece>)> {
    let (position, current) = (&state.position, turn.current);
    let can_start =
        |piece| !turn.rules.is_blocked_out(&position.board, piece, position.streak.combo > 0);
    let other = position.hold.filter(|it| turn.rules.hold && *it != current && can_start(*it));
    [Some((current, position.hold)), other.map(|it| (it, Some(current)))].into_iter().flatten()
}

/// Leaves the worker with the `count` most promising placements after every `step`th of `lines`
/// from `start`. The lines are in order, best first.
#[multiversion(targets("x86_64+popcnt+lzcnt+bmi1+bmi2+avx2"))]
pub(crate) fn propose(
    worker: &mut Worker,
    ply: &Ply,
    lines: &[Line],
    (start, step): (usize, usize),
    count: usize,
) {
    let Worker { moves, placements, scores, candidates, .. } = worker;
    candidates.clear();
    let mut bar = u64::MAX;
    for (done, (index, line)) in lines.iter().enumerate().skip(start).step_by(step).enumerate() {
        if done % CLOCK_INTERVAL == 0 && has_passed(ply.deadline) {
            return;
        }
        if rank_of(line.score) > bar && !line.is_planned {
            continue;
        }
        let surroundings = Surroundings::of(&line.state);
        placements.clear();
        scores.clear();
        let mut best = f32::MIN;
        for (piece, held) in hands(&line.state, &ply.turn) {
            moves.generate(ply.turn.rules, &line.state.position.board, piece);
            // Twice as fast as a `for` loop over these nested iterators.
            moves.iter().for_each(|placement| placements.push(placement));
            for placement in &placements[scores.len()..] {
                let score = ply.model.policy.score(&surroundings.cases(*placement, held));
                best = if score > best { score } else { best };
                scores.push(score);
            }
        }
        let planned = if line.is_planned { ply.planned.map(Placement::bare) } else { None };
        for (number, (&placement, score)) in placements.iter().zip(&*scores).enumerate() {
            let mut rank = rank_of(line.score - ply.settings.policy_weight * (best - score));
            if planned.is_some() && planned == Some(placement.bare()) {
                rank = 0;
            }
            rank |= (index << Candidate::NUMBER_BITS | number) as u64;
            if rank < bar {
                candidates.push(Candidate { rank, placement });
            }
        }
        if candidates.len() >= 2 * count {
            bar = bar.min(keep_best(candidates, count));
        }
    }
    keep_best(candidates, count);
}

/// Leaves the worker with the lines that the candidates make, but for those that lose.
#[multiversion(targets("x86_64+popcnt+lzcnt+bmi1+bmi2+avx2"))]
pub(crate) fn evaluate(worker: &mut Worker, ply: &Ply, lines: &[Line], candidates: &[Candidate]) {
    let Worker { children, values, .. } = worker;
    children.clear();
    values.clear();
    values.resize((2 * candidates.len()).next_power_of_two(), (0, Value::default()));
    let slots = values.len() - 1;
    let forecast = ply.turn.incoming.len() - ply.announced;
    for (done, candidate) in candidates.iter().enumerate() {
        if done % (4 * CLOCK_INTERVAL) == 0 && has_passed(ply.deadline) {
            return;
        }
        let parent = &lines[candidate.parent()];
        children.push(*parent);
        let Some(line) = children.last_mut() else { continue };
        let Some(locked) = line.state.play(&ply.turn, candidate.placement) else {
            children.pop();
            continue;
        };
        (line.key, line.number) = (line.state.key(), candidate.rank as u32);
        let known = &mut values[line.key as usize & slots];
        if known.0 != line.key {
            let waiting = line.state.waiting(ply.turn.incoming).len().saturating_sub(forecast);
            let inputs = inputs::of_state(&line.state.position, waiting);
            *known = (line.key, ply.model.network.evaluate(&ply.context, &inputs));
        }
        line.value = known.1;
        line.earned += ply.discount * locked.attack as f32;
        line.worth = line.earned + ply.discount * ply.settings.worth(line.value);
        line.score += ply.trust * (line.worth - parent.worth);
        line.is_planned &= ply.planned.map(Placement::bare) == Some(candidate.placement.bare());
        if let Some(remembered) = line.placements.get_mut(ply.depth) {
            *remembered = Some(candidate.placement);
        }
    }
}
