//! A position as the network sees it: the situation, and every legal placement.

use multiversion::multiversion;
use stackbout_engine::{
    Game, MoveList, Piece, Placement, Position, Randomizer, Rules, Shape, Size, Spin,
};

use crate::adjustments::{Directions, directions};
use crate::inputs::{Context, Input, Measure, Move, Sparse};
use crate::look_ahead::{Nearness, nearness};
use crate::measures::{Measures, SHAPES};
use crate::openers::{self, OPENING};

/// A shape at each column.
pub(crate) const COLUMNS: usize = SHAPES * Size::MAX_WIDTH;
/// A shape with each height, or a wall, to its left and to its right.
pub(crate) const SURROUNDINGS: usize = SHAPES * 8 * 8;

#[derive(Clone, Debug, Default)]
pub(crate) struct Choices {
    pub(crate) context: Vec<(u8, i8)>,
    pub(crate) candidates: Vec<Candidate>,
    /// The inputs of all candidates, one after the other.
    inputs: Vec<(u8, i8)>,
    /// From 0 for a stack up to a third of the board's height, to 1 at two thirds.
    pub(crate) danger: f32,
    pub(crate) width: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate {
    pub(crate) placement: Placement,
    pub(crate) is_drop: bool,
    /// Below [`COLUMNS`] and [`SURROUNDINGS`].
    pub(crate) column: u16,
    pub(crate) surroundings: u16,
    /// The key of the board that it leaves, during the opening.
    pub(crate) opener: Option<openers::Key>,
    pub(crate) directions: Directions,
    inputs_from: u32,
    input_count: u8,
}

impl Choices {
    pub(crate) fn of(rules: &Rules, game: &Game) -> Self {
        let mut choices = Self { width: game.board.width(), ..Self::default() };
        list(&mut choices, rules, game);
        choices
    }

    /// The same in as little memory as it takes.
    pub(crate) fn compact(mut self) -> Self {
        self.inputs.shrink_to_fit();
        self.candidates.shrink_to_fit();
        self
    }

    /// Sets some inputs of all placements to 0.
    pub(crate) fn blank(&mut self, is_chosen: fn(usize) -> bool) {
        for (_, value) in self.inputs.iter_mut().filter(|it| is_chosen(it.0.into())) {
            *value = 0;
        }
    }

    #[inline]
    pub(crate) fn inputs(&self, candidate: &Candidate) -> &Sparse {
        &self.inputs[candidate.inputs_from as usize..][..candidate.input_count.into()]
    }

    /// The candidate with a recorded placement's cells, and its hold if there is such a one.
    pub(crate) fn position_of(&self, placement: Placement) -> Option<usize> {
        let has_cells = |candidate: &Candidate| candidate.placement.bare() == placement.bare();
        let has_hold = |candidate: &Candidate| candidate.placement.hold() == placement.hold();
        let exact = self.candidates.iter().position(|it| has_cells(it) && has_hold(it));
        exact.or_else(|| self.candidates.iter().position(has_cells))
    }
}

/// Gathers the inputs that are not 0.
struct Writer {
    inputs: [(u8, i8); 128],
    len: usize,
}

impl Writer {
    fn new() -> Self {
        const { assert!(Move::END <= 128 && Context::END <= 128) };
        Self { inputs: [(0, 0); 128], len: 0 }
    }

    fn written(&self) -> &Sparse {
        &self.inputs[..self.len]
    }

    #[inline(always)]
    fn put(&mut self, input: impl Input, value: impl Into<i32>) {
        let (number, scaled) = input.scaled(value.into());
        self.put_scaled(number, scaled);
    }

    #[inline(always)]
    fn put_scaled(&mut self, number: u8, scaled: i32) {
        // Without a branch, which could not be predicted.
        self.inputs[self.len % 128] = (number, scaled.clamp(-24, 24) as i8);
        self.len += usize::from(scaled != 0);
    }
}

#[multiversion(targets("x86_64+popcnt+lzcnt+bmi1+bmi2+avx2"))]
fn list(choices: &mut Choices, rules: &Rules, game: &Game) {
    let before = Measures::of(&game.board);
    let third = game.board.height() as f32 / 3.0;
    choices.danger = (before[Measure::Height] as f32 / third - 1.0).clamp(0.0, 1.0);
    let mut context = Writer::new();
    describe_situation(&mut context, rules, game, &before);
    choices.context = context.written().to_vec();
    choices.inputs.reserve(4096);
    choices.candidates.reserve(80);

    // Holding a piece of the same kind changes nothing, unless the hold is empty.
    let holds = game.alternative(rules).is_some() && game.hold != game.piece();
    let hands = [game.hand(false), game.hand(true).filter(|_| holds)];
    let (mut moves, mut placements) = (MoveList::default(), Vec::with_capacity(80));
    for hand in hands.into_iter().flatten() {
        moves.generate(rules, &game.board, hand.piece);
        placements.extend(moves.iter().map(|placement| placement.with_hold(hand.hold)));
    }
    let [safe, builds] = nearness(rules, game, &placements);
    for (placement, nearness) in placements.into_iter().zip(safe.into_iter().zip(builds)) {
        let candidate = describe(choices, rules, game, &before, placement, nearness);
        choices.candidates.push(candidate);
    }
}

fn describe_situation(inputs: &mut Writer, rules: &Rules, game: &Game, board: &Measures) {
    use Context::*;
    for (number, (value, factor)) in board.values.iter().zip(Measure::FACTORS).enumerate() {
        // Whole boards differ far more than one placement changes them.
        inputs.put_scaled(number as u8, value.signum() * (4 * value.abs() * factor).isqrt());
    }
    let capped = |count: usize| count.min(24) as i32;
    let next_piece = game.tally.pieces.saturating_add(1);
    inputs.put(Incoming, capped(game.incoming.len()));
    inputs.put(Rising, capped(game.incoming.iter().take_while(|it| it.due <= next_piece).count()));
    inputs.put(Combo, game.streak.combo.min(3));
    inputs.put(BackToBack, game.streak.back_to_back);
    inputs.put(BackToBacks, game.counters.back_to_backs.min(8));
    inputs.put(Opening, 14u64.saturating_sub(game.tally.pieces) as i32 / 2);
    inputs.put(FirstPiece, game.tally.pieces == 0);
    let fall_time = rules.fall_time(game.tally.lines);
    inputs.put(Gravity, fall_time.map_or(0, |time| 250 / time.as_millis().max(1)) as i32);
    inputs.put(RulesHaveSpins, rules.spins);
    inputs.put(RulesHaveHold, rules.hold);
    inputs.put(RulesHaveBag, rules.randomizer == Randomizer::Bag);
    inputs.put(PlacesT, game.piece() == Some(Piece::T));
    inputs.put(PlacesI, game.piece() == Some(Piece::I));
    inputs.put(PlacesO, game.piece() == Some(Piece::O));
    inputs.put(PlacesSOrZ, matches!(game.piece(), Some(Piece::S | Piece::Z)));
    inputs.put(HoldIsEmpty, rules.hold && game.hold.is_none());
    inputs.put(HoldsT, game.hold == Some(Piece::T));
    inputs.put(HoldsI, game.hold == Some(Piece::I));
    for (input, piece) in [(TIsNear, Piece::T), (IIsNear, Piece::I)] {
        let distance = game.queue.iter().skip(1).take(6).position(|it| *it == piece);
        inputs.put(input, distance.map_or(0, |distance| 6 - distance as i32));
    }
}

#[inline(always)]
fn describe(
    choices: &mut Choices,
    rules: &Rules,
    game: &Game,
    before: &Measures,
    placement: Placement,
    (safe, builds): (Nearness, Nearness),
) -> Candidate {
    use Move::*;
    let (piece, shape) = (placement.piece(), placement.shape());
    let mut position = Position::of(game);
    let locked = position.play(rules, game.piece().unwrap_or(piece), placement);
    let after = Measures::of(&position.board);
    let used = 1 + usize::from(placement.hold() && game.hold.is_none());
    let (next, second) = (game.queue.get(used).copied(), game.queue.get(used + 1).copied());

    let mut inputs = Writer::new();
    for (number, factor) in Measure::FACTORS.iter().enumerate() {
        inputs.put_scaled(number as u8, (after.values[number] - before.values[number]) * factor);
    }

    let rows = locked.clear.rows;
    let is_blocked = |next| rules.is_blocked_out(&position.board, next, rows > 0);
    let loses = position.board.overflows() || next.is_some_and(is_blocked);
    let mean_height = before.heights.iter().sum::<i32>() / before.width as i32;
    let (x, y) = (placement.x(), placement.y() as i32);
    inputs.put(Loses, loses);
    inputs.put(AboveLowest, y - before.heights[before.well]);
    inputs.put(AboveMean, y - mean_height);

    let is_full_spin = placement.spin() == Spin::Full;
    if rows > 0 {
        let spins = [SpinSingle, SpinDouble, SpinTriple, SpinTriple];
        let kinds = if is_full_spin { spins } else { [Single, Double, Triple, Quad] };
        let own_cells = placement.columns().map(|(_, cells)| (cells & locked.cleared).count_ones());
        inputs.put(kinds[rows.min(4) - 1], true);
        inputs.put(OwnCellsCleared, own_cells.sum::<u32>() as i32);
        inputs.put(GarbageCleared, locked.clear.garbage);
        inputs.put(PerfectClear, locked.clear.perfect);
        inputs.put(MiniClear, placement.spin() == Spin::Mini);
        inputs.put(Attack, locked.attack as i32);
        inputs.put(Cancels, rules.cancel as i32 * locked.attack.min(game.incoming.len()) as i32);
        inputs.put(BreaksBackToBack, game.streak.back_to_back && !position.streak.back_to_back);
        inputs.put(ContinuesCombo, game.streak.combo > 0);
    }
    let wastes_t = rules.spins && piece == Piece::T && !is_full_spin;
    inputs.put(SpinWithoutRows, rows == 0 && placement.spin() != Spin::None);
    inputs.put(TWithoutSpin, wastes_t);
    inputs.put(IWithoutQuad, piece == Piece::I && rows < 4);
    inputs.put(Hold, placement.hold());
    inputs.put(KeepsT, position.hold == Some(Piece::T));
    inputs.put(KeepsI, position.hold == Some(Piece::I));
    inputs.put(KeepsO, position.hold == Some(Piece::O));
    inputs.put(KeepsSOrZ, matches!(position.hold, Some(Piece::S | Piece::Z)));

    let is_drop = game.board.is_drop(placement);
    let right = x + shape.width();
    let is_upright = shape.height() > shape.width();
    inputs.put(Tuck, !is_drop);
    inputs.put(Shifts, (x + right).abs_diff(before.width) as i32 / 2);
    inputs.put(Rotates, is_upright);
    inputs.put(RotatesTwice, !is_upright && is_flipped(shape, rules));
    inputs.put(AtWall, x == 0 || right == before.width);

    let filled = |x: usize| game.board.columns().get(x).copied().unwrap_or(u64::MAX);
    let (mut contact, mut gaps, mut covers) = (0, 0, 0u32);
    for (x, cells) in placement.columns() {
        let around = [filled(x.wrapping_sub(1)), filled(x + 1), filled(x) << 1 | 1, filled(x) >> 1];
        for side in around {
            contact += (side & cells).count_ones();
        }
        gaps += (cells.trailing_zeros() as i32 - before.heights[x]).clamp(0, 2);
        covers |= u32::from(cells & !locked.cleared != 0) << x;
    }
    let covers_well = before[Measure::WellDepth] >= 2 && covers >> before.well & 1 == 1;
    inputs.put(Contact, contact as i32 - 5);
    inputs.put(GapsBelow, gaps);
    inputs.put(CoversWell, covers_well);
    inputs.put(CoversTopHole, before.top_hole.is_some_and(|x| covers >> x & 1 == 1));

    let smoothest = next.map_or(Some(0), |next| after.smoothest_drop(next));
    let next_bumpiness = smoothest.unwrap_or(4);
    if let Some(next) = next {
        let change = after[Measure::StackBumpiness] - before[Measure::StackBumpiness];
        inputs.put(NextFits, after.fits(next).min(8));
        inputs.put(NextMisfit, smoothest.is_none());
        inputs.put(NextBumpiness, change + next_bumpiness);
    }
    inputs.put(SecondMisfit, second.is_some_and(|second| after.fits(second) == 0));
    inputs.put(HeldMisfit, position.hold.is_some_and(|held| after.fits(held) == 0));
    let is_at_hand = |piece| [position.hold, next].contains(&Some(piece));
    if rules.spins && is_at_hand(Piece::T) {
        inputs.put(SlotWithT, after[Measure::SlotRows]);
        inputs.put(NotchWithT, after[Measure::Notch]);
    }
    inputs.put(QuadWithI, is_at_hand(Piece::I) && after[Measure::QuadReady] == 1);
    inputs.put(Safe, safe.now);
    inputs.put(SafeWithNext, safe.with_next);
    inputs.put(Builds, builds.now);
    inputs.put(BuildsWithNext, builds.with_next);

    let beside = |x: usize| match before.heights[..before.width].get(x) {
        Some(height) => ((height - y).clamp(-2, 4) + 2) as usize,
        None => 7,
    };
    let inputs_from = choices.inputs.len();
    choices.inputs.extend_from_slice(inputs.written());
    let is_opening = game.tally.pieces < OPENING;
    Candidate {
        placement,
        is_drop,
        column: (shape.index() * Size::MAX_WIDTH + x) as u16,
        surroundings: ((shape.index() * 8 + beside(x.wrapping_sub(1))) * 8 + beside(right)) as u16,
        opener: is_opening.then(|| openers::key(&position, game.tally.pieces)),
        directions: directions(rules, [before, &after], placement, &locked, next_bumpiness),
        inputs_from: inputs_from as u32,
        input_count: inputs.len as u8,
    }
}

/// Whether a lying shape is upside down from how it starts.
#[inline]
fn is_flipped(shape: Shape, rules: &Rules) -> bool {
    let has_four_shapes = matches!(shape.piece(), Piece::T | Piece::J | Piece::L);
    let is_flat_side_down = shape.columns().iter().all(|column| column & 1 == 1);
    has_four_shapes && is_flat_side_down == (rules.rotation == stackbout_engine::Rotation::Nes)
}
