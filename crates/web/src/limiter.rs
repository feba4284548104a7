//! The server's limits for each address, for HTTP's connections and requests.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use stackbout_protocol::Refusal;
use stackbout_server::{ConnectionLimiter, Limits};

#[derive(Clone)]
pub(crate) struct Limiter {
    counts: Arc<Mutex<ConnectionLimiter>>,
    limits: Limits,
}

/// Counts against an address until it is dropped.
pub(crate) struct Permit {
    counts: Arc<Mutex<ConnectionLimiter>>,
    peer: Option<IpAddr>,
}

impl Limiter {
    pub(crate) fn new(limits: Limits) -> Self {
        Self { counts: Arc::default(), limits }
    }

    /// Without a `peer`, only the limit for everyone together applies.
    pub(crate) fn enter(&self, peer: Option<IpAddr>) -> Result<Permit, Refusal> {
        let mut counts = self.counts.lock().unwrap_or_else(PoisonError::into_inner);
        counts.enter(Instant::now(), peer, &self.limits)?;
        Ok(Permit { counts: Arc::clone(&self.counts), peer })
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner).leave(self.peer);
    }
}
