use std::fmt::Write;
use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::output::note;

/// Where standard error is a file or a pipe, a line stands in for the bar this often.
const LINE_INTERVAL: Duration = Duration::from_secs(5);

/// A progress bar on standard error, which clears itself when dropped.
pub(crate) struct Progress {
    bar: ProgressBar,
    /// Work that an earlier run did.
    skipped: Arc<AtomicU64>,
    last_line: Option<Mutex<Instant>>,
}

/// By the mean speed so far. indicatif's own estimate follows the last seconds, and so says "years"
/// during one long step.
fn time_left(elapsed: Duration, done: u64, total: Option<u64>, skipped: &AtomicU64) -> String {
    let steps_left = total.unwrap_or(0).saturating_sub(done) as f64;
    let steps_timed = done.saturating_sub(skipped.load(Ordering::Relaxed)) as f64;
    let left = Duration::try_from_secs_f64(elapsed.as_secs_f64() * steps_left / steps_timed);
    left.map_or(String::new(), |left| format!(", {} left", HumanDuration(left)))
}

impl Progress {
    pub(crate) fn new(what: &'static str, total: u64) -> Self {
        let template = ProgressStyle::with_template(
            "{prefix} [{bar:30}] {percent:>3}%  {elapsed}{left}  {wide_msg}",
        );
        let style = template.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
        let skipped = Arc::<AtomicU64>::default();
        let shared = Arc::clone(&skipped);
        let left = move |state: &ProgressState, out: &mut dyn Write| {
            let _ = out.write_str(&time_left(state.elapsed(), state.pos(), state.len(), &shared));
        };
        let bar = ProgressBar::new(total)
            .with_style(style.with_key("left", left))
            .with_prefix(what)
            .with_finish(ProgressFinish::AndClear);
        // Some steps are long, such as the fit of one SVM.
        bar.enable_steady_tick(Duration::from_millis(200));
        Self {
            bar,
            skipped,
            last_line: (!io::stderr().is_terminal()).then(|| Mutex::new(Instant::now())),
        }
    }

    pub(crate) fn add(&self, done: u64) {
        self.bar.inc(done);
        let Some(last_line) = &self.last_line else { return };
        let mut last_line = last_line.lock().unwrap_or_else(PoisonError::into_inner);
        if last_line.elapsed() >= LINE_INTERVAL {
            *last_line = Instant::now();
            let (done, total) = (self.bar.position(), self.bar.length());
            let percent = 100 * done / total.unwrap_or(1).max(1);
            let left = time_left(self.bar.elapsed(), done, total, &self.skipped);
            note(
                format!("{} {percent}%{left}  {}", self.bar.prefix(), self.bar.message())
                    .trim_end(),
            );
        }
    }

    /// Counts one piece of work that an earlier run did, and which says nothing of the time left.
    pub(crate) fn skip(&self) {
        self.skipped.fetch_add(1, Ordering::Relaxed);
        self.bar.inc(1);
    }

    pub(crate) fn describe(&self, message: String) {
        self.bar.set_message(message);
    }

    /// Follows the learner, which knows its total only once it has begun.
    pub(crate) fn follow(&self, progress: stackbout_learner::Progress) {
        self.bar.set_message(progress.stage.word());
        self.set(progress.done, progress.total);
    }

    pub(crate) fn set(&self, done: u64, total: u64) {
        self.bar.set_length(total);
        self.bar.set_position(done);
        self.add(0);
    }

    /// Moves on to so much done in all.
    pub(crate) fn reach(&self, done: u64) {
        self.add(done.saturating_sub(self.bar.position()));
    }

    /// Clears the bar before it is dropped.
    pub(crate) fn finish(&self) {
        self.bar.finish_and_clear();
    }

    /// Prints a remark above the bar.
    pub(crate) fn note(&self, text: impl std::fmt::Display) {
        self.suspend(|| note(text));
    }

    /// Hides the bar while `print` runs.
    pub(crate) fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_follows_the_mean_speed_of_this_run() {
        let left = |done, skipped: u64| {
            time_left(Duration::from_secs(120), done, Some(20), &skipped.into())
        };
        assert_eq!([left(5, 0), left(10, 8)], [", 6 minutes left", ", 10 minutes left"]);
        assert_eq!([left(0, 0), left(8, 8), left(20, 20)], [""; 3]);
    }
}
