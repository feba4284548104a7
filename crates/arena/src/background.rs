//! Storing results on a thread of its own, so that no game waits for the disk.

use std::sync::mpsc::{self, TryRecvError, TrySendError};
use std::thread;
use std::time::Duration;

use crate::ArenaError;

/// Beyond so many items, whoever hands over another waits.
const BACKLOG: usize = 64;
/// Waking the thread for each item would take a twentieth of a fast game's time.
const POLL: Duration = Duration::from_millis(2);

/// Runs `work`, and meanwhile gives `store` what it hands over, in order. When this returns, all of
/// it is stored, or else nothing after the first error is.
pub(crate) fn in_background<T: Send>(
    mut store: impl FnMut(T) -> Result<(), ArenaError> + Send,
    work: impl FnOnce(&(dyn Fn(T) + Sync)) -> Result<(), ArenaError>,
) -> Result<(), ArenaError> {
    let (sender, backlog) = mpsc::sync_channel(BACKLOG);
    let store_all = move || loop {
        match backlog.try_recv() {
            Ok(item) => store(item)?,
            Err(TryRecvError::Empty) => thread::park_timeout(POLL),
            Err(TryRecvError::Disconnected) => return Ok(()),
        }
    };
    thread::scope(|scope| {
        let storing = thread::Builder::new().name("results".into()).spawn_scoped(scope, store_all);
        let storing =
            storing.map_err(|error| ArenaError::Host(format!("cannot start a thread: {error}")))?;
        let worked = work(&|item| {
            if let Err(TrySendError::Full(item)) = sender.try_send(item) {
                storing.thread().unpark();
                let _ = sender.send(item);
            }
        });
        drop(sender);
        storing.thread().unpark();
        storing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(worked)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_are_stored_in_order_up_to_the_first_error() {
        for fails_at in [500, 1000] {
            let mut stored = Vec::new();
            let store = |item| {
                if item == fails_at {
                    return Err(ArenaError::Stopped);
                }
                stored.push(item);
                Ok(())
            };
            let ended = in_background(store, |hand_over| {
                (0..1000).for_each(hand_over);
                Ok(())
            });
            assert_eq!((ended.is_ok(), stored), (fails_at == 1000, Vec::from_iter(0..fails_at)));
        }
    }
}
