//! Ways to keep something from happening too often.

use std::time::{Duration, Instant};

/// Allows a steady rate and a burst. It remembers only when its debt will have been paid off.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RateLimiter {
    pub(crate) clear_at: Instant,
}

impl RateLimiter {
    /// Takes `cost` units, if `burst` units that come back at `rate` a second cover it.
    pub(crate) fn spend(&mut self, now: Instant, cost: u32, rate: u32, burst: u32) -> bool {
        let unit = Duration::from_secs(1) / rate.max(1);
        let clear_at = self.clear_at.max(now) + unit * cost;
        let allowed = clear_at <= now + unit * burst;
        if allowed {
            self.clear_at = clear_at;
        }
        allowed
    }
}

/// Merges changes into announcements that are some time apart. The first goes out at once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Throttle {
    interval: Duration,
    open_at: Instant,
    changed: bool,
}

impl Throttle {
    pub(crate) fn new(now: Instant, interval: Duration) -> Self {
        Self { interval, open_at: now, changed: false }
    }

    pub(crate) fn touch(&mut self) {
        self.changed = true;
    }

    /// Whether to announce now.
    pub(crate) fn fire(&mut self, now: Instant) -> bool {
        let due = self.changed && now >= self.open_at;
        if due {
            (self.changed, self.open_at) = (false, now + self.interval);
        }
        due
    }

    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.changed.then_some(self.open_at)
    }
}

/// Logs an error that keeps recurring at most twice a minute.
#[derive(Default)]
pub(crate) struct ThrottledLog(Option<Instant>);

impl ThrottledLog {
    pub(crate) fn error(&mut self, message: std::fmt::Arguments) {
        if self.0.is_none_or(|last| last.elapsed() >= Duration::from_secs(30)) {
            tracing::error!("{message}");
            self.0 = Some(Instant::now());
        }
    }
}
