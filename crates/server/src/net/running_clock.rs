//! The server's time, which stands still while its process does.
//!
//! A process that is stopped, swapped out or starved cannot read the answers that wait in its
//! sockets. Were that time counted, it would time out every player when it woke.

use std::time::{Duration, Instant};

/// While anything is timed, the clock is read at least this often.
const TICK: Duration = Duration::from_millis(40);
/// So a longer gap between two readings means that the process was not running.
const GAP: Duration = Duration::from_millis(100);

pub(super) struct RunningClock {
    /// The system's time at the last reading.
    read_at: Instant,
    /// Whether the server has chosen to sleep for as long as nothing happens.
    idle: bool,
    pub(super) stopped_for: Duration,
}

impl RunningClock {
    pub(super) fn new(system: Instant) -> Self {
        Self { read_at: system, idle: true, stopped_for: Duration::ZERO }
    }

    /// The server's time, given the system's.
    pub(super) fn read(&mut self, system: Instant) -> Instant {
        let gap = system.duration_since(self.read_at);
        if gap > GAP && !self.idle {
            self.stopped_for += gap - TICK;
        }
        self.read_at = system;
        self.idle = false;
        system - self.stopped_for
    }

    /// When to wake by the system's time, given the next deadline by the server's.
    pub(super) fn wake_time(&mut self, deadline: Option<Instant>) -> Option<Instant> {
        self.idle = deadline.is_none();
        Some((deadline? + self.stopped_for).min(self.read_at + TICK))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sleep_counts_in_full_and_a_stop_for_one_tick() {
        let start = Instant::now();
        let at = |millis| start + Duration::from_millis(millis);
        let mut clock = RunningClock::new(start);
        assert_eq!(clock.wake_time(None), None);
        assert_eq!(clock.read(at(5000)), at(5000));

        let deadline = Some(at(5100));
        assert_eq!(clock.wake_time(deadline), Some(at(5040)));
        assert_eq!(clock.read(at(5041)), at(5041));
        assert_eq!(clock.wake_time(deadline), Some(at(5081)));
        assert_eq!(clock.read(at(65_081)), at(5081));
        assert_eq!(clock.wake_time(deadline), Some(at(65_100)));
    }
}
