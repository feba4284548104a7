//! A program's time for one answer. It does not run while the host is stopped.

use std::time::{Duration, Instant};

/// Waits are cut into slices, so that a stop shows as a slice that took far too long.
const SLICE: Duration = Duration::from_millis(50);
/// A wait that ends later than planned by so much means that we were not running.
const STALL: Duration = Duration::from_millis(40);

#[derive(Debug)]
pub(crate) struct TurnClock {
    allowed: Duration,
    used: Duration,
    last_tick: Instant,
}

impl TurnClock {
    pub(crate) fn start(allowed: Duration) -> Self {
        Self { allowed, used: Duration::ZERO, last_tick: Instant::now() }
    }

    pub(crate) fn allowed(&self) -> Duration {
        self.allowed
    }

    pub(crate) fn used(&self) -> Duration {
        self.used
    }

    /// How long to wait next, unless `limit` is used up.
    pub(crate) fn next_wait(&self, limit: Duration) -> Option<Duration> {
        let left = limit.saturating_sub(self.used);
        (!left.is_zero()).then(|| left.min(SLICE))
    }

    /// Counts the time since the last tick, in which we meant to wait for `planned` at most.
    pub(crate) fn tick(&mut self, planned: Duration, now: Instant) {
        let passed = now.saturating_duration_since(self.last_tick);
        self.last_tick = now;
        if passed <= planned + STALL {
            self.used += passed;
        } else {
            // The thread that reads the answer was stopped too, and needs a moment.
            self.used = self.used.min(self.allowed.saturating_sub(SLICE));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_of_the_host_uses_none_of_the_time() {
        let second = Duration::from_secs(1);
        let mut clock = TurnClock::start(second);
        let mut now = clock.last_tick;
        let mut slices = 0;
        while let Some(wait) = clock.next_wait(second) {
            slices += 1;
            now += if slices == 20 { 60 * second } else { wait };
            clock.tick(wait, now);
        }
        assert_eq!((slices, clock.used()), (21, second));
    }
}
