use std::sync::Arc;
use std::time::Duration;

use stackbout_engine::{Name, Rules};
use stackbout_record::Decision;

use crate::Imitator;
use crate::adjustments::Adjustments;
use crate::choices::Choices;
use crate::corpus::fingerprint;
use crate::policy::Policy;
use crate::think_time::{Causes, ThinkTime};

/// All that has been learned of a player.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub(crate) players: Vec<Name>,
    pub(crate) rules: Rules,
    pub(crate) decisions: u64,
    pub(crate) fingerprints: Vec<u64>,
    pub(crate) policy: Arc<Policy>,
    pub(crate) adjustments: Adjustments,
    pub(crate) think_time: Option<Arc<ThinkTime>>,
}

impl Model {
    pub fn imitator(&self) -> Imitator {
        Imitator::new(self)
    }

    /// Its teacher's names.
    pub fn players(&self) -> &[Name] {
        &self.players
    }

    /// The rules that it learned under, without their limits on pieces and lines.
    pub fn rules(&self) -> Rules {
        self.rules
    }

    pub fn decisions(&self) -> u64 {
        self.decisions
    }

    /// Whether it has learned from the game of these decisions, which are one seat's from the start.
    pub fn has_seen(&self, decisions: &[Decision]) -> bool {
        self.fingerprints
            .contains(&fingerprint(decisions.iter().map(|it| (&it.game, it.placement))))
    }

    /// How long it expects its teacher to have taken over a recorded placement.
    pub fn expected_time(&self, rules: &Rules, decision: &Decision) -> Option<Duration> {
        let choices = Choices::of(rules, &decision.game);
        let placed = choices.position_of(decision.placement)?;
        let intentions = self.policy.intentions(&choices, &Adjustments::default());
        Some(self.think_time.as_ref()?.predict(&Causes::new(&choices, &intentions, placed)))
    }

    /// The model as maximum likelihood left it. It predicts its teacher better, and plays less
    /// like them.
    #[must_use]
    pub fn uncalibrated(&self) -> Self {
        Self { adjustments: Adjustments::default(), ..self.clone() }
    }
}
