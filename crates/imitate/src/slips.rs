//! Slips: the player meant one placement, and the keys gave another.

use std::sync::LazyLock;

use stackbout_engine::{Placement, Shape, Size};

use crate::choices::{COLUMNS, Choices};

/// One column off, the wrong rotation, and a missed tuck.
pub(crate) const KINDS: usize = 3;

/// Each way to slip, as its kind and its share of that kind: left, right, three rotations, a drop.
const WAYS: [(usize, f32); 6] = [(0, 0.5), (0, 0.5), (1, 0.4), (1, 0.2), (1, 0.4), (2, 1.0)];

/// For each shape and each of three rotations: the new shape, and how far its left side moves.
static ROTATED: LazyLock<Vec<[(Shape, isize); 3]>> = LazyLock::new(|| {
    let placed = (0..).map_while(Shape::from_index).filter_map(|shape| Placement::new(shape, 5, 5));
    let rotations = |placement: Placement| {
        let (facing, pivot) = placement.pivot();
        [1, 2, 3].map(|quarters| {
            let rotated = Placement::from_pivot(placement.piece(), facing + quarters, pivot);
            // A piece with fewer than four shapes is in the same place when it has the same shape.
            let rotated = rotated.ok().filter(|it| it.shape() != placement.shape());
            let rotated = rotated.unwrap_or(placement);
            (rotated.shape(), rotated.x() as isize - 5)
        })
    };
    placed.map(rotations).collect()
});

/// The chance of each kind of slip.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SlipRates(pub(crate) [f32; KINDS]);

impl SlipRates {
    pub(crate) fn from_log_odds(log_odds: [f32; KINDS]) -> Self {
        let odds = log_odds.map(|it| libm::expf(it.min(2.0)));
        let total = 1.0 + odds.iter().sum::<f32>();
        Self(odds.map(|odds| odds / total))
    }

    pub(crate) fn no_slip(self) -> f32 {
        1.0 - self.0.iter().sum::<f32>()
    }
}

/// One way in which a placement can go wrong.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slip {
    pub(crate) meant: u16,
    /// The candidate that results: the same one, where this slip cannot happen.
    pub(crate) placed: u16,
    pub(crate) kind: u8,
    pub(crate) share: f32,
}

impl Slip {
    pub(crate) fn chance(self, rates: SlipRates) -> f32 {
        self.share * rates.0[usize::from(self.kind)]
    }
}

/// The ways in which a position's placements can go wrong. The piece then drops straight down.
pub(crate) struct Slips<'a> {
    choices: &'a Choices,
    /// Without and with hold, the candidate that is the drop of each shape at each column.
    drops: [[Option<u16>; COLUMNS]; 2],
}

impl<'a> Slips<'a> {
    pub(crate) fn new(choices: &'a Choices) -> Self {
        let mut drops = [[None; COLUMNS]; 2];
        for (index, candidate) in choices.candidates.iter().enumerate().filter(|it| it.1.is_drop) {
            let hold = usize::from(candidate.placement.hold());
            drops[hold][usize::from(candidate.column)] = Some(index as u16);
        }
        Self { choices, drops }
    }

    pub(crate) fn of(&self, meant: usize) -> [Slip; 6] {
        let placement = self.choices.candidates[meant].placement;
        let (shape, drops) = (placement.shape(), &self.drops[usize::from(placement.hold())]);
        let [clockwise, flipped, anticlockwise] = ROTATED[shape.index()];
        let moves = [(shape, -1), (shape, 1), clockwise, flipped, anticlockwise, (shape, 0)];
        std::array::from_fn(|way| {
            let ((shape, dx), (kind, share)) = (moves[way], WAYS[way]);
            let x = placement.x().saturating_add_signed(dx).min(self.choices.width - shape.width());
            let placed = drops[shape.index() * Size::MAX_WIDTH + x].unwrap_or(meant as u16);
            Slip { meant: meant as u16, placed, kind: kind as u8, share }
        })
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = Slip> {
        (0..self.choices.candidates.len()).flat_map(|meant| self.of(meant))
    }
}
