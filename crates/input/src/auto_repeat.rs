use std::time::Duration;

use crate::control::Control;

/// How fast held keys act.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handling {
    /// Delayed auto shift: from the press to the first repeat.
    pub das: Duration,
    /// Auto repeat rate: from one repeat to the next.
    pub arr: Duration,
    /// For one row of a soft drop.
    pub soft_drop: Duration,
}

impl Default for Handling {
    fn default() -> Self {
        let [das, arr, soft_drop] = [167, 33, 33].map(Duration::from_millis);
        Self { das, arr, soft_drop }
    }
}

/// The keys that are held down, and when they act next. They outlast pieces and matches.
#[derive(Debug)]
pub struct AutoRepeat {
    handling: Handling,
    /// Each direction with the time of its next repeat. The one pressed last rules, and the other
    /// keeps its charge.
    shifts: Vec<(Control, Duration)>,
    soft_drop: bool,
}

impl AutoRepeat {
    pub fn new(handling: Handling) -> Self {
        Self { handling, shifts: Vec::new(), soft_drop: false }
    }

    pub fn press(&mut self, control: Control, now: Duration) {
        self.release(control);
        match control {
            Control::Left | Control::Right => self.shifts.push((control, now + self.handling.das)),
            Control::SoftDrop => self.soft_drop = true,
            _ => {}
        }
    }

    pub fn release(&mut self, control: Control) {
        self.shifts.retain(|shift| shift.0 != control);
        self.soft_drop &= control != Control::SoftDrop;
    }

    pub fn release_all(&mut self) {
        *self = Self::new(self.handling);
    }

    /// Whether the key is known to be down, which it never is where no releases are reported.
    pub(crate) fn is_held(&self, control: Control) -> bool {
        self.shifts.iter().any(|shift| shift.0 == control)
            || (self.soft_drop && control == Control::SoftDrop)
    }

    /// The direction that repeats, and from when on.
    pub(crate) fn next_shift(&self) -> Option<(Control, Duration)> {
        self.shifts.last().copied()
    }

    /// The piece has made the [`AutoRepeat::next_shift`].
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
