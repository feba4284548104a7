use std::time::Duration;

use crate::keys::Action;
use crate::preferences::Handling;

/// The keys that are held down, and when they act next. They outlast pieces and matches.
#[derive(Debug)]
pub(crate) struct Held {
    handling: Handling,
    /// Each direction with the time of its next repeat. The one pressed last rules, and the other
    /// keeps its charge.
    shifts: Vec<(Action, Duration)>,
    soft_drop: bool,
}

impl Held {
    pub(crate) fn new(handling: Handling) -> Self {
        Self { handling, shifts: Vec::new(), soft_drop: false }
    }

    pub(crate) fn press(&mut self, action: Action, now: Duration) {
        self.release(action);
        match action {
            Action::Left | Action::Right => self.shifts.push((action, now + self.handling.das)),
            Action::SoftDrop => self.soft_drop = true,
            _ => {}
        }
    }

    pub(crate) fn release(&mut self, action: Action) {
        self.shifts.retain(|shift| shift.0 != action);
        self.soft_drop &= action != Action::SoftDrop;
    }

    pub(crate) fn release_all(&mut self) {
        *self = Self::new(self.handling);
    }

    /// The direction that repeats, and from when on.
    pub(crate) fn next_shift(&self) -> Option<(Action, Duration)> {
        self.shifts.last().copied()
    }

    /// The piece has made the [`Held::next_shift`].
    pub(crate) fn shifted(&mut self, now: Duration) {
        if let Some((_, due)) = self.shifts.last_mut() {
            *due = now + self.handling.arr;
        }
    }

    /// The time for one row: gravity's, unless a soft drop is held and faster.
    pub(crate) fn fall_time(&self, gravity: Option<Duration>) -> Option<Duration> {
        gravity.into_iter().chain(self.soft_drop.then_some(self.handling.soft_drop)).min()
    }

    pub(crate) fn soft_drop_is_instant(&self) -> bool {
        self.handling.soft_drop.is_zero()
    }
}
