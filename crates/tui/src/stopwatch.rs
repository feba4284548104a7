use std::time::{Duration, Instant};

/// Playing time: it stands still in a pause, and so does everything that is timed by it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stopwatch {
    before: Duration,
    running_since: Option<Instant>,
}

impl Stopwatch {
    pub(crate) fn start(now: Instant) -> Self {
        Self { before: Duration::ZERO, running_since: Some(now) }
    }

    pub(crate) fn read(&self, now: Instant) -> Duration {
        let run = self.running_since.map(|since| now.saturating_duration_since(since));
        self.before + run.unwrap_or_default()
    }

    pub(crate) fn is_running(&self) -> bool {
        self.running_since.is_some()
    }

    pub(crate) fn set_running(&mut self, running: bool, now: Instant) {
        *self = Self { before: self.read(now), running_since: running.then_some(now) };
    }

    /// When it will show `time`, if it runs.
    pub(crate) fn when(&self, time: Duration) -> Option<Instant> {
        self.running_since?.checked_add(time.saturating_sub(self.before))
    }
}
