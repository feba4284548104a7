//! From a position to its shortlist, with all the inputs of each placement on it.

use arrayvec::ArrayVec;
use multiversion::multiversion;
use stackbout_bots::unblocking_placements;
use stackbout_engine::{Board, Piece, Placement, Rules, Shape, Size, View};

use super::prior;
use crate::features::{
    BASE, BaseFeatures, INPUTS, Input, Inputs, REPLY, base_features, dot, measure_context,
    measure_paper,
};
use crate::paper;

/// For each of the 19 shapes: each of nine windows with each pattern, and each column. Then, where
/// there is a hold, each piece placed with each left in it; and each spin with each size of clear.
pub(super) const INDICATORS: usize = SPIN_INDICATORS + 2 * 5;
const INDICATORS_PER_SHAPE: usize = 9 * 1024 + Size::MAX_WIDTH;
const HOLD_INDICATORS: usize = 19 * INDICATORS_PER_SHAPE;
const SPIN_INDICATORS: usize = HOLD_INDICATORS + 7 * 8;

/// For each piece at hand.
const SHORTLIST: usize = 8;
pub(super) const LONGEST_SHORTLIST: usize = 2 * SHORTLIST;

/// The inputs that are 1 of those that are mostly 0.
fn indicators(view: &View, placement: Placement, cleared: usize) -> ArrayVec<u32, 12> {
    let shape = placement.shape().index() * INDICATORS_PER_SHAPE;
    let windows = paper::windows(view.board(), placement).enumerate();
    let patterns = windows.map(|(at, pattern)| shape + at * 1024 + usize::from(pattern.code()));
    let column = shape + 9 * 1024 + placement.x();
    let held = if placement.hold() { Some(view.piece()) } else { view.game().hold };
    let hold = HOLD_INDICATORS + 8 * placement.piece().index() + held.map_or(7, Piece::index);
    let spin = (placement.spin() as usize).checked_sub(1);
    let spin = spin.map(|kind| SPIN_INDICATORS + 5 * kind + cleared.min(4));
    let all = patterns.chain([column]).chain(view.rules().hold.then_some(hold)).chain(spin);
    all.map(|indicator| indicator as u32).collect()
}

/// A placement as the SVMs and the trees see it.
#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub(super) placement: Placement,
    pub(super) inputs: Inputs,

    pub(super) indicators: ArrayVec<u32, 12>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Prefilter {
    pub(super) weights: BaseFeatures,
    /// Whether the teacher had a preview. If not, no replies are looked at.
    pub(super) reads_preview: bool,
}

/// Every placement that does not lose, tucks included.
#[multiversion(targets("x86_64+popcnt+lzcnt+bmi1+bmi2+avx2"))]
pub(super) fn measure_all(view: &View) -> Vec<(Placement, BaseFeatures)> {
    let mut all = Vec::with_capacity(40);
    let (rules, board) = (view.rules(), view.board());
    for hand in view.game().hands(rules) {
        for placement in unblocking_placements(rules, board, hand) {
            if let Some(base) = base_features(board, placement, rules.overflow) {
                all.push((placement.with_hold(hand.hold), base));
            }
        }
    }
    all
}

/// The base features of the piece's best straight drop, unless all lose.
#[multiversion(targets("x86_64+popcnt+lzcnt+bmi1+bmi2+avx2"))]
fn best_reply(
    rules: &Rules,
    board: &Board,
    piece: Piece,
    weights: &BaseFeatures,
) -> Option<BaseFeatures> {
    let (mut best, mut highest) = (None, f32::NEG_INFINITY);
    for shape in Shape::of(piece) {
        for x in 0..board.width() {
            let Some(drop) = board.drop(shape, x) else { break };
            let Some(base) = base_features(board, drop, rules.overflow) else { continue };
            let score = dot(weights, &base);
            if score > highest {
                (best, highest) = (Some(base), score);
            }
        }
    }
    best
}

impl Prefilter {
    /// The most promising placements. `chosen`, if it is legal and does not lose, comes first.
    /// `prior_share` is the prior's share in the judgement.
    pub(super) fn shortlist(
        &self,
        view: &View,
        chosen: Option<Placement>,
        prior_share: f32,
    ) -> Vec<Candidate> {
        let (own, prior) = (self.weights, prior::base_weights());
        let weights = std::array::from_fn(|i| own[i] + prior_share * (prior[i] - own[i]));
        let all = measure_all(view);
        let score = |(placement, base): &(Placement, BaseFeatures)| {
            if Some(*placement) == chosen { f32::INFINITY } else { dot(&weights, base) }
        };
        let mut order: Vec<_> = all.iter().map(score).zip(&all).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        order.truncate(SHORTLIST * view.game().hands(view.rules()).count());
        order
            .iter()
            .map(|(_, (placement, base))| self.candidate(view, *placement, base, &weights))
            .collect()
    }

    fn candidate(
        &self,
        view: &View,
        placement: Placement,
        own: &BaseFeatures,
        weights: &BaseFeatures,
    ) -> Candidate {
        let (rules, board) = (view.rules(), view.board());
        let mut after = *board;
        let cleared = after.lock(placement, rules.overflow).count_ones() as usize;
        let mut inputs = [0.0; INPUTS];
        inputs[..BASE].copy_from_slice(own);
        let mut next = None;
        if self.reads_preview {
            next = view.game().hand(placement.hold()).and_then(|hand| hand.next);
            // Without a preview, the mean over the pieces that may come.
            let pieces = || rules.pieces.iter().filter(|it| next.is_none_or(|next| next == *it));
            let share = 1.0 / pieces().count().max(1) as f32;
            for reply in pieces().map(|piece| best_reply(rules, &after, piece, weights)) {
                inputs[Input::NextPieceLoses] += if reply.is_none() { share } else { 0.0 };
                for (sum, value) in inputs[REPLY..].iter_mut().zip(reply.as_ref().unwrap_or(own)) {
                    *sum += share * value;
                }
            }
        }
        measure_paper(rules, board, next, placement, &mut inputs);
        measure_context(board, placement, &after, &mut inputs);
        Candidate { placement, inputs, indicators: indicators(view, placement, cleared) }
    }
}
