//! The numbers by which a fitted model is brought to its teacher's figures.
//!
//! Maximum likelihood takes what the model cannot explain for chance, so its samples are worse than
//! its teacher. These make it surer of itself, and lean it towards what the teacher achieves.

use std::ops::{Index, IndexMut};

use stackbout_engine::{Locked, Piece, Placement, Rules, Spin};

use crate::choices::{Candidate, Choices};
use crate::inputs::Measure::*;
use crate::inputs::{Move, UNIT};
use crate::measures::Measures;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Adjustment {
    // These seven add to a placement's score, each times one of its `Directions`.
    AvoidHoles,
    AvoidOverhangs,
    KeepFlat,
    KeepLow,
    BuildQuads,
    BuildSpins,
    Hold,
    /// The logarithm of the factor for all scores: one over the temperature.
    Sharpness,
    /// More of that on a high stack.
    SharpnessInDanger,
    /// Added to the log odds of each slip.
    Slips,
    SlipsInDanger,
}

/// How far a placement goes in each of the first adjustments, in quarters.
pub(crate) type Directions = [i8; 7];

/// One for each [`Adjustment`], and then a weight for each input of a placement. All 0 leave the
/// model as it was fitted.
#[derive(Clone, Copy, Debug, PartialEq, bincode::Encode, bincode::Decode)]
pub(crate) struct Adjustments(pub(crate) [f32; Adjustments::COUNT]);

impl Default for Adjustments {
    fn default() -> Self {
        Self([0.0; Self::COUNT])
    }
}

impl Adjustments {
    pub(crate) const NAMED: usize = Adjustment::SlipsInDanger as usize + 1;
    pub(crate) const COUNT: usize = Self::NAMED + Move::END;

    /// The adjustments that add to a placement's score, each with what it is multiplied by.
    #[inline]
    pub(crate) fn terms(choices: &Choices, it: &Candidate) -> impl Iterator<Item = (usize, f32)> {
        let inputs = choices.inputs(it).iter();
        let inputs = inputs.map(|&(number, value)| (Self::NAMED + usize::from(number), value));
        let all = it.directions.into_iter().enumerate().chain(inputs);
        all.map(|(index, quarters)| (index, UNIT * f32::from(quarters)))
    }

    pub(crate) fn bonus(&self, choices: &Choices, candidate: &Candidate) -> f32 {
        Self::terms(choices, candidate).map(|(index, value)| self.0[index] * value).sum()
    }

    /// The factor for all scores in a position.
    pub(crate) fn sharpness(&self, choices: &Choices) -> f32 {
        libm::expf(
            self[Adjustment::Sharpness] + choices.danger * self[Adjustment::SharpnessInDanger],
        )
    }
}

impl Index<Adjustment> for Adjustments {
    type Output = f32;

    fn index(&self, adjustment: Adjustment) -> &f32 {
        &self.0[adjustment as usize]
    }
}

impl IndexMut<Adjustment> for Adjustments {
    fn index_mut(&mut self, adjustment: Adjustment) -> &mut f32 {
        &mut self.0[adjustment as usize]
    }
}

/// `next_bumpiness` is what the next piece will add to the bumpiness.
#[inline(always)]
pub(crate) fn directions(
    rules: &Rules,
    [before, after]: [&Measures; 2],
    placement: Placement,
    locked: &Locked,
    next_bumpiness: i32,
) -> Directions {
    let change = |measure| after[measure] - before[measure];
    let rows = locked.clear.rows as i32;
    let is_spin = placement.spin() == Spin::Full;
    let is_low = 2 * before[Height] < rules.size.height() as i32 + 4;
    let is_clean = before[Holes] == 0 || before[WellDepth] >= 3;

    let holes = -4 * (change(Holes) - change(OpenHoles)).clamp(-2, 3);
    let overhangs = -4 * change(OpenHoles).clamp(-2, 3);
    let flat = -change(StackBumpiness) - next_bumpiness / 2 - 2 * change(DeepWells);
    let low = 4 * rows * i32::from(!is_low) + rows - change(Height).max(0) - change(Danger);
    let quads = match rows {
        4.. => 16,
        _ if is_spin || !is_low => 0,
        1.. if placement.piece() == Piece::I => -4 * rows,
        _ if !is_clean => 0,
        _ => 2 * change(ReadyRows) + 2 * change(QuadReady) - change(QuadMissing) / 2 - 4 * rows,
    };
    let spins = match is_spin && rows > 0 {
        _ if !rules.spins => 0,
        true => 16,
        false => {
            let towards = 4 * change(Slot) + 2 * change(SlotRows) + change(SlotFullness) / 2;
            towards + change(Notch) - 2 * i32::from(placement.piece() == Piece::T)
        }
    };
    let mut directions = Directions::default();
    for (adjustment, quarters) in [
        (Adjustment::AvoidHoles, holes),
        (Adjustment::AvoidOverhangs, overhangs),
        (Adjustment::KeepFlat, flat),
        (Adjustment::KeepLow, low),
        (Adjustment::BuildQuads, quads),
        (Adjustment::BuildSpins, spins),
        (Adjustment::Hold, 4 * i32::from(placement.hold())),
    ] {
        directions[adjustment as usize] = quarters.clamp(-32, 32) as i8;
    }
    directions
}
