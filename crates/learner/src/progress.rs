use std::sync::{Mutex, PoisonError};

use stackbout_engine::word_enum;

word_enum! {
    /// What the learner is busy with.
    #[non_exhaustive]
    pub enum Stage {
        Counting = "counting patterns",
        Measuring = "measuring placements",
        Choosing = "choosing settings",
        Fitting = "fitting",
        Calibrating = "matching the attack",
        Comparing = "comparing",
Duelling = "duelling",
    }
}

/// How far one fit or one set of duels has come, across its stages. Reports arrive one at a time and in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub stage: Stage,
    /// Never falls, and ends at `total`.
    pub done: u64,
    /// The same in every report of a job.
    pub total: u64,
}

/// Adds up the work that many threads finish.
pub(crate) struct ProgressCounter<'a> {
    done: Mutex<u64>,
    total: u64,
    report: &'a (dyn Fn(Progress) + Sync),
}

impl<'a> ProgressCounter<'a> {
    pub(crate) fn new(total: u64, report: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { done: Mutex::new(0), total, report }
    }

    pub(crate) fn advance(&self, stage: Stage, work: u64) {
        // Reporting under the lock keeps a slow thread from moving the bar backwards.
        let mut done = self.done.lock().unwrap_or_else(PoisonError::into_inner);
        *done += work;
        (self.report)(Progress { stage, done: *done, total: self.total });
    }
}
