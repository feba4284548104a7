use std::io::{self, IsTerminal};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use crate::output::note;

/// Where standard error is a file or a pipe, a line stands in for the bar this often.
const LINE_INTERVAL: Duration = Duration::from_secs(5);

/// A progress bar on standard error, which clears itself when dropped.
pub(crate) struct Progress {
    bar: ProgressBar,
    last_line: Option<Mutex<Instant>>,
}

impl Progress {
    pub(crate) fn new(what: &'static str, total: u64) -> Self {
        let template = ProgressStyle::with_template(
            "{prefix} [{bar:30}] {percent:>3}%  {elapsed}, {eta} left  {wide_msg}",
        );
        let style = template.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
        let bar = ProgressBar::new(total)
            .with_style(style)
            .with_prefix(what)
            .with_finish(ProgressFinish::AndClear);
        // Some steps are long, such as the fit of one SVM.
        bar.enable_steady_tick(Duration::from_millis(200));
        Self { bar, last_line: (!io::stderr().is_terminal()).then(|| Mutex::new(Instant::now())) }
    }

    pub(crate) fn add(&self, done: u64) {
        self.bar.inc(done);
        let Some(last_line) = &self.last_line else { return };
        let mut last_line = last_line.lock().unwrap_or_else(PoisonError::into_inner);
        if last_line.elapsed() >= LINE_INTERVAL {
            *last_line = Instant::now();
            let percent = 100 * self.bar.position() / self.bar.length().unwrap_or(1).max(1);
            let left = if percent > 0 {
                format!(", {} left", HumanDuration(self.bar.eta()))
            } else {
                String::new()
            };
            note(
                format!("{} {percent}%{left}  {}", self.bar.prefix(), self.bar.message())
                    .trim_end(),
            );
        }
    }

    /// Counts one piece of work that an earlier run did, and which says nothing of the time left.
    pub(crate) fn skip(&self) {
        self.bar.inc(1);
        self.bar.reset_eta();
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
