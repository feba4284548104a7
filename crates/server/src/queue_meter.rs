//! Counts the bytes that wait for each connection against `queue_size` and `total_queue_size`.
//!
//! Half of the total is shared out equally, so that a client that keeps up is never dropped because
//! of others. The other half is a pool for whoever needs more than a share.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use stackbout_protocol::Refusal;

use crate::Limits;
use crate::outbox::refusal;

pub(crate) struct QueueMeter {
    pub(crate) limits: Limits,
    /// The bytes that all connections have taken from the pool.
    pool: Arc<AtomicUsize>,
    /// This connection's part of them.
    taken: usize,
}

impl QueueMeter {
    pub(crate) fn new(limits: Limits, pool: Arc<AtomicUsize>) -> Self {
        Self { limits, pool, taken: 0 }
    }

    /// Notes the queue's length, and refuses one that is too long.
    pub(crate) fn set(&mut self, length: usize) -> Result<(), Refusal> {
        let Limits { queue_size, total_queue_size: total, connections, .. } = self.limits;
        let wanted = length.saturating_sub((total / 2 / connections).max(Limits::MIN_QUEUE));
        let before = std::mem::replace(&mut self.taken, wanted);
        if wanted != before {
            self.pool.fetch_add(wanted.wrapping_sub(before), Relaxed);
        }
        let limit = if length > queue_size {
            format!("the `queue_size` of {queue_size} bytes")
        } else if wanted > before && self.pool.load(Relaxed) > total / 2 {
            format!("your share of the `total_queue_size` of {total} bytes")
        } else {
            return Ok(());
        };
        Err(refusal!(TooSlow, "more than {limit} waited unread; read every message"))
    }
}

impl Drop for QueueMeter {
    fn drop(&mut self) {
        self.pool.fetch_sub(self.taken, Relaxed);
    }
}
