//! A sound player to lean on where the teacher has shown too little: BCTS, over two pieces.
//!
//! Learning starts from it, so that a few examples change only what they speak of. And it takes
//! over in play as the stack rises beyond what the teacher was seen to handle.

use stackbout_bots::{Feature, Weights};
use stackbout_engine::Board;

use crate::features::{BASE, BaseFeatures, INPUTS, Input, Inputs, REPLY, dot};

/// Brings BCTS's scores to the SVMs' scale, on which a margin is 1.
const SCALE: f32 = 0.005;
/// Whatever the teacher showed, the prior begins to take over between these shares of the height.
const SAFE_FULLNESS: (f32, f32) = (0.5, 0.65);
/// It has taken over when the stack has risen by this share more.
const HANDOVER: f32 = 0.2;

pub(super) fn base_weights() -> BaseFeatures {
    let mut weights = [0.0; BASE];
    for (feature, weight) in Weights::BCTS.iter() {
        weights[feature as usize] = SCALE * weight;
    }
    weights
}

/// Both placements count, but only the last board. Without replies, their inputs are all 0.
pub(super) fn weights(reads_preview: bool) -> Inputs {
    let (mut weights, own) = ([0.0; INPUTS], base_weights());
    weights[..BASE].copy_from_slice(&own);
    if reads_preview {
        weights[REPLY..].copy_from_slice(&own);
        for weight in &mut weights[Feature::RowTransitions as usize..BASE] {
            *weight *= 0.25;
        }
        weights[Input::NextPieceLoses] = -10.0;
    }
    weights
}

pub(super) fn score(inputs: &Inputs) -> f32 {
    dot(&weights(inputs[REPLY..].iter().any(|input| *input != 0.0)), inputs)
}

/// How full the board is, from 0 to 1.
fn fullness(board: &Board) -> f32 {
    board.stack_height() as f32 / board.height() as f32
}

/// The fullness up to which a teacher has been seen enough: that of all but a fiftieth of the boards.
pub(super) fn safe_fullness<'a>(boards: impl Iterator<Item = &'a Board>) -> f32 {
    let mut seen: Vec<_> = boards.map(fullness).collect();
    seen.sort_by(f32::total_cmp);
    seen.get(seen.len() * 49 / 50).copied().unwrap_or(0.0).clamp(SAFE_FULLNESS.0, SAFE_FULLNESS.1)
}

/// The prior's share in a choice, from 0 to 1.
pub(super) fn prior_share(board: &Board, safe_fullness: f32) -> f32 {
    ((fullness(board) - safe_fullness) / HANDOVER).clamp(0.0, 1.0)
}
