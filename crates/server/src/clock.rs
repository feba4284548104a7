//! One seat's turns and time. Times count from the start of the match, and stand still in a pause.

use std::time::Duration;

use stackbout_engine::Placement;

use crate::RoomSettings;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    pub(crate) turn: TurnState,
    /// What is left, if the room has a bank.
    bank: Option<Duration>,
    /// How long the last turn took.
    pub(crate) thought: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TurnState {
    /// It has placed, or is out.
    Closed,
    Open {
        since: Duration,
        until: Option<Duration>,
        mistakes: u8,
    },
    /// Its placement is legal, and waits for the cap on speed or the end of a pause.
    Held {
        placement: Placement,
        until: Duration,
    },
}

impl Clock {
    pub(crate) fn new(settings: &RoomSettings) -> Self {
        let bank = Some(settings.bank).filter(|bank| !bank.is_zero());
        Self { turn: TurnState::Closed, bank, thought: Duration::ZERO }
    }

    pub(crate) fn open(&mut self, at: Duration, settings: &RoomSettings) {
        let allowed = settings.turn_limit().into_iter().chain(self.bank).min();
        self.turn =
            TurnState::Open { since: at, until: allowed.map(|time| at + time), mistakes: 0 };
    }

    /// Stops the clock. The placement is played once the turn has lasted `at_least`.
    pub(crate) fn hold(
        &mut self,
        at: Duration,
        placement: Placement,
        at_least: Duration,
        settings: &RoomSettings,
    ) {
        if let TurnState::Open { since, .. } = self.turn {
            self.thought = at.saturating_sub(since);
            self.bank =
                self.bank.map(|bank| bank.saturating_sub(self.thought) + settings.increment);
            self.turn = TurnState::Held { placement, until: since + at_least };
        }
    }

    /// Counts an illegal placement, and returns how many more tries there are.
    pub(crate) fn count_mistake(&mut self, settings: &RoomSettings) -> u8 {
        let TurnState::Open { mistakes, .. } = &mut self.turn else { return 0 };
        let tries_left = settings.retries.saturating_sub(*mistakes);
        *mistakes = mistakes.saturating_add(1);
        tries_left
    }

    pub(crate) fn is_open(&self) -> bool {
        matches!(self.turn, TurnState::Open { .. })
    }

    /// When the turn runs out, or the held placement is played.
    pub(crate) fn deadline(&self) -> Option<Duration> {
        match self.turn {
            TurnState::Closed => None,
            TurnState::Open { until, .. } => until,
            TurnState::Held { until, .. } => Some(until),
        }
    }
}
