//! From a position to its shortlist, with all the inputs of each placement on it.

use arrayvec::ArrayVec;
use multiversion::multiversion;
use stackbout_engine::{Board, Game, Piece, Placement, Rules, Shape, Size};

use super::base::{BASE, BURNED, BaseFeatures, QUAD, base, dot};
use super::prior;
use crate::paper;

/// A placement's base, the paper's features and some more, and the base of the best reply.
pub(super) const INPUTS: usize = 3 * BASE;
/// Where the reply's base begins.
pub(super) const REPLY: usize = 2 * BASE;
/// The input that says that the next piece must lose.
pub(super) const DOOMED: usize = REPLY - 1;
pub(super) type Inputs = [f32; INPUTS];

/// For each of the 19 shapes: each of nine windows with each pattern, and each column. Then, where
/// there is a hold, each piece placed with each left in it; and each spin with each size of clear.
pub(super) const INDICATORS: usize = SPIN_INDICATORS + 2 * 5;
const INDICATORS_PER_SHAPE: usize = 9 * 1024 + Size::MAX_WIDTH;
const HOLD_INDICATORS: usize = 19 * INDICATORS_PER_SHAPE;
const SPIN_INDICATORS: usize = HOLD_INDICATORS + 7 * 8;

/// For each piece at hand.
const SHORTLIST: usize = 8;
pub(super) const LONGEST_SHORTLIST: usize = 2 * SHORTLIST;

#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) rules: &'a Rules,
    pub(super) game: &'a Game,
}

impl Context<'_> {
    pub(super) fn next(&self, placement: Placement) -> Option<Piece> {
        self.game.hand(placement.hold())?.next
    }

    /// The indicators for the choice to hold, and for a spin.
    fn indicators(&self, placement: Placement, cleared: usize) -> impl Iterator<Item = usize> {
        let held = if placement.hold() { self.game.piece() } else { self.game.hold };
        let hold = HOLD_INDICATORS + 8 * placement.piece().index() + held.map_or(7, Piece::index);
        let spin = (placement.spin() as usize)
            .checked_sub(1)
            .map(|it| SPIN_INDICATORS + 5 * it + cleared.min(4));
        Some(hold).filter(|_| self.rules.hold).into_iter().chain(spin)
    }
}

/// A placement as the SVMs and the trees see it.
#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub(super) placement: Placement,
    pub(super) inputs: Inputs,
    /// The inputs that are 1 of those that are mostly 0: its patterns where they lie, and its column.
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
pub(super) fn measure_all(position: &Context) -> Vec<(Placement, BaseFeatures)> {
    let mut measure_all = Vec::with_capacity(40);
    let Context { rules, game } = *position;
    for hand in game.hands(rules) {
        for placement in rules.placements(&game.board, hand.piece) {
            if let Some(base) = base(&game.board, placement, rules.overflow) {
                measure_all.push((placement.with_hold(hand.hold), base));
            }
        }
    }
    measure_all
}

/// The base of the piece's best straight drop, unless all lose.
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
            let Some(base) = base(board, drop, rules.overflow) else { continue };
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
        position: &Context,
        chosen: Option<Placement>,
        prior_share: f32,
    ) -> Vec<Candidate> {
        let weights = std::array::from_fn(|i| {
            self.weights[i] + prior_share * (prior::base_weights()[i] - self.weights[i])
        });
        let all = measure_all(position);
        let score = |(placement, base): &(Placement, BaseFeatures)| {
            if Some(*placement) == chosen { f32::INFINITY } else { dot(&weights, base) }
        };
        let mut order: Vec<_> = all.iter().map(score).zip(&all).collect();
        order.sort_by(|a, b| b.0.total_cmp(&a.0));
        order
            .iter()
            .take(SHORTLIST * position.game.hands(position.rules).count())
            .map(|(_, (placement, base))| self.row(position, *placement, base, &weights))
            .collect()
    }

    fn row(
        &self,
        position: &Context,
        placement: Placement,
        own: &BaseFeatures,
        weights: &BaseFeatures,
    ) -> Candidate {
        let (rules, board) = (position.rules, &position.game.board);
        let (next, mut after) = (position.next(placement).filter(|_| self.reads_preview), *board);
        let cleared = after.lock(placement, rules.overflow).count_ones();

        let mut inputs = [0.0; INPUTS];
        inputs[..BASE].copy_from_slice(own);
        if self.reads_preview {
            // Without a preview, the mean over the pieces that may come.
            let pieces =
                || rules.pieces.iter().filter(|piece| next.is_none_or(|next| next == *piece));
            let share = 1.0 / pieces().count().max(1) as f32;
            for reply in pieces().map(|piece| best_reply(rules, &after, piece, weights)) {
                inputs[DOOMED] += if reply.is_none() { share } else { 0.0 };
                inputs[REPLY..]
                    .iter_mut()
                    .zip(reply.as_ref().unwrap_or(own))
                    .for_each(|(sum, value)| *sum += share * value);
            }
        }

        // How full the board is, as if it were 20 high, and whether it is being dug out.
        let (fullness, holes) = ((board.pile_height() * 20 / board.height()) as f32, board.holes());
        let (pressed, digging) = ((fullness - 8.0).max(0.0), f32::from(holes > 0));
        let context = [
            f32::from(!board.is_drop(placement)),
            f32::from(cleared == 1),
            f32::from(cleared == 2),
            f32::from(after.holes() > holes),
            own[BURNED] * pressed,
            own[BURNED] * digging,
            own[0] * pressed,
            own[QUAD + 2] * digging,
            placement.x().abs_diff((board.width() - placement.shape().width()) / 2) as f32
                * pressed,
            // The same for all placements, and so only for the trees.
            fullness,
            holes as f32,
            placement.piece().index() as f32,
        ];
        let nineteen = paper::raw_features(rules, board, next, placement).map(|value| value as f32);
        inputs[BASE..DOOMED]
            .iter_mut()
            .zip(nineteen.iter().chain(&context))
            .for_each(|(slot, value)| *slot = *value);

        let windows = paper::windows(board, placement)
            .enumerate()
            .map(|(at, pattern)| at * 1024 + usize::from(pattern.code()));
        let indicators = windows
            .chain([9 * 1024 + placement.x()])
            .map(|indicator| placement.shape().index() * INDICATORS_PER_SHAPE + indicator)
            .chain(position.indicators(placement, cleared as usize))
            .map(|indicator| indicator as u32);
        Candidate { placement, inputs, indicators: indicators.collect() }
    }
}
