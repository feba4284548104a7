//! Stores results on a thread of its own. Those that the disk does not take are kept, and tried
//! again until it does.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use crate::{MatchInfo, MatchResult, Store};

const RETRY: Duration = Duration::from_secs(1);
/// Results that share a transaction, and so one wait for the disk.
const BATCH: usize = 64;

pub(crate) enum Job {
    /// With what to do once it is stored.
    Store(Box<MatchResult>, Box<dyn FnOnce(MatchInfo) + Send>),
    Stop,
}

/// Works until it is stopped. `report` is told whenever the disk stops or starts taking results.
/// Returns how many are left unstored.
pub(crate) fn run(store: &Store, inbox: &Receiver<Job>, report: impl Fn(bool)) -> usize {
    let (mut results, mut callbacks) = (Vec::new(), Vec::new());
    let (mut is_failing, mut is_stopping) = (false, false);
    while !is_stopping {
        let first = match inbox.recv_timeout(RETRY) {
            Err(RecvTimeoutError::Disconnected) => Some(Job::Stop),
            received => received.ok(),
        };
        for job in first.into_iter().chain(inbox.try_iter()) {
            match job {
                Job::Store(result, callback) => {
                    results.push(*result);
                    callbacks.push(callback);
                }
                Job::Stop => is_stopping = true,
            }
        }
        while !results.is_empty() {
            let count = results.len().min(BATCH);
            let stored = store.record(&results[..count]);
            if is_failing != stored.is_err() {
                is_failing = stored.is_err();
                report(!is_failing);
                match &stored {
                    Err(error) => {
                        tracing::error!("rated play stops until results can be stored: {error}")
                    }
                    Ok(_) => tracing::warn!("results are stored again, and rated play resumes"),
                }
            }
            let Ok(stored) = stored else { break };
            results.drain(..count);
            for (callback, info) in callbacks.drain(..count).zip(stored) {
                callback(info);
            }
        }
    }
    results.len()
}
