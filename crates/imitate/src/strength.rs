//! The same style at another strength, and the shipped opponents.

use std::sync::Arc;

use crate::adjustments::Adjustment::{self, *};
use crate::think_time::ThinkTime;
use crate::{Model, ModelError};

/// The most that [`Model::stronger`] takes, up or down.
pub const MAX_ELO: i32 = 1000;

/// What 400 Elo add to the adjustments, and to the logarithm of the speed.
const PER_400_ELO: [(Adjustment, f32); 5] =
    [(Sharpness, 0.3), (Slips, -0.7), (AvoidHoles, 0.2), (KeepFlat, 0.1), (KeepLow, 0.1)];
const SPEED_PER_400_ELO: f32 = 0.2;

impl Model {
    /// A player in the same style who is meant to be so many Elo stronger, or weaker: surer of
    /// their own best move, tidier, with fewer slips, and a little faster.
    #[must_use]
    pub fn stronger(&self, elo: i32) -> Self {
        let steps = elo.clamp(-MAX_ELO, MAX_ELO) as f32 / 400.0;
        let mut model = self.clone();
        for (adjustment, step) in PER_400_ELO {
            model.adjustments[adjustment] += steps * step;
        }
        if let Some(think_time) = &mut model.think_time {
            Arc::make_mut(think_time).stretch(libm::expf(-steps * SPEED_PER_400_ELO));
        }
        model
    }

    /// What every imitator starts from.
    pub(crate) fn prior() -> Result<Self, ModelError> {
        Self::from_bytes(stackbout_models::PRIOR)
    }
}

/// The prior as a player, with slips and a pace. It plays under any rules.
pub struct Opponent {
    pub name: &'static str,
    pub about: &'static str,
    sharpness: f32,
    /// Its leaning to quads and T-spins.
    attack: f32,
    /// The chance of each kind of slip is about e to this power.
    log_slips: f32,
    pieces_a_second: f32,
}

/// From the weakest to the strongest.
pub const OPPONENTS: [Opponent; 5] = [
    Opponent {
        name: "beginner",
        about: "slow, and often slips or leaves a hole",
        sharpness: -0.25,
        attack: -0.1,
        log_slips: -3.6,
        pieces_a_second: 0.5,
    },
    Opponent {
        name: "improver",
        about: "stacks fairly flat, and slips now and then",
        sharpness: -0.05,
        attack: 0.0,
        log_slips: -4.2,
        pieces_a_second: 0.8,
    },
    Opponent {
        name: "intermediate",
        about: "a steady player of about a piece a second",
        sharpness: 0.15,
        attack: 0.15,
        log_slips: -4.8,
        pieces_a_second: 1.1,
    },
    Opponent {
        name: "advanced",
        about: "quick and tidy, and seldom slips",
        sharpness: 0.45,
        attack: 0.35,
        log_slips: -5.6,
        pieces_a_second: 1.6,
    },
    Opponent {
        name: "expert",
        about: "fast, attacks well, and hardly slips",
        sharpness: 1.0,
        attack: 0.6,
        log_slips: -7.0,
        pieces_a_second: 2.3,
    },
];

impl Opponent {
    pub fn model(&self) -> Result<Model, ModelError> {
        let mut model = Model::prior()?;
        model.adjustments[Sharpness] = self.sharpness;
        model.adjustments[BuildQuads] = self.attack;
        model.adjustments[BuildSpins] = self.attack;
        model.adjustments[KeepFlat] = self.attack;
        model.adjustments[Slips] = self.log_slips - model.policy.network.slip_log_odds(0.0)[0];
        model.think_time = Some(ThinkTime::typical(self.pieces_a_second).into());
        Ok(model)
    }
}
