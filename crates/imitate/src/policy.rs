//! From a position to the chance of each placement.

use crate::adjustments::{Adjustment, Adjustments};
use crate::choices::Choices;
use crate::network::{Network, Scores, softmax};
use crate::openers::{Key, Openers};
use crate::slips::{SlipRates, Slips};

/// What maximum likelihood fits.
#[derive(Clone, Debug, PartialEq, bincode::Encode, bincode::Decode)]
pub(crate) struct Policy {
    pub(crate) network: Network,
    pub(crate) openers: Openers,
}

pub(crate) fn familiarity(openers: &Openers, choices: &Choices, own: Option<Key>) -> Vec<f32> {
    choices.candidates.iter().map(|it| openers.familiarity(it.opener, own)).collect()
}

impl Policy {
    /// The chance that the player means each candidate.
    pub(crate) fn intentions(&self, choices: &Choices, adjustments: &Adjustments) -> Vec<f32> {
        let mut scored = Scores::default();
        self.network.score(choices, &familiarity(&self.openers, choices, None), &mut scored);
        let sharpness = adjustments.sharpness(choices);
        for (score, candidate) in scored.scores.iter_mut().zip(&choices.candidates) {
            *score = sharpness * (*score + adjustments.bonus(choices, candidate));
        }
        softmax(&mut scored.scores);
        scored.scores
    }

    pub(crate) fn slip_rates(&self, choices: &Choices, adjustments: &Adjustments) -> SlipRates {
        let log_odds = self.network.slip_log_odds(choices.danger);
        let more = adjustments[Adjustment::Slips]
            + choices.danger * adjustments[Adjustment::SlipsInDanger];
        SlipRates::from_log_odds(log_odds.map(|it| it + more))
    }

    /// The chance that each candidate is placed, whether meant or not.
    pub(crate) fn chances(&self, choices: &Choices, adjustments: &Adjustments) -> Vec<f32> {
        let (meant, rates) =
            (self.intentions(choices, adjustments), self.slip_rates(choices, adjustments));
        let mut chances: Vec<_> = meant.iter().map(|chance| chance * rates.no_slip()).collect();
        for slip in Slips::new(choices).all() {
            chances[usize::from(slip.placed)] +=
                meant[usize::from(slip.meant)] * slip.chance(rates);
        }
        chances
    }
}
