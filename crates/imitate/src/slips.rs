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

/// Every way in which each candidate can go wrong. The piece then drops straight down.
pub(crate) fn slips(choices: &Choices) -> impl Iterator<Item = Slip> {
    let mut drops = [[None; COLUMNS]; 2];
    for (index, candidate) in choices.candidates.iter().enumerate().filter(|it| it.1.is_drop) {
        drops[usize::from(candidate.placement.hold())][usize::from(candidate.column)] =
            Some(index as u16);
    }
    choices.candidates.iter().enumerate().flat_map(move |(meant, candidate)| {
        let (placement, meant) = (candidate.placement, meant as u16);
        let shape = placement.shape();
        let [clockwise, flipped, anticlockwise] = ROTATED[shape.index()];
        let moves = [(shape, -1), (shape, 1), clockwise, flipped, anticlockwise, (shape, 0)];
        let slips: [Slip; 6] = std::array::from_fn(|way| {
            let ((shape, dx), (kind, share)) = (moves[way], WAYS[way]);
            let x = placement.x().saturating_add_signed(dx).min(choices.width - shape.width());
            let drop = drops[usize::from(placement.hold())][shape.index() * Size::MAX_WIDTH + x];
            Slip { meant, placed: drop.unwrap_or(meant), kind: kind as u8, share }
        });
        slips
    })
}
