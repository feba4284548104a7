//! What a confined program may use.

use serde::{Deserialize, Serialize};

use super::SandboxConfig;

const MEGABYTE: u64 = 1 << 20;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Limits {
    /// In bytes.
    pub(crate) memory: u64,
    pub(crate) processes: u64,
    /// In bytes.
    pub(crate) scratch: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Limit {
    Memory,
    Processes,
    Scratch,
}

impl Limits {
    pub(super) fn of(config: &SandboxConfig) -> Self {
        Self {
            memory: config.sandbox_memory.saturating_mul(MEGABYTE),
            processes: config.sandbox_processes,
            scratch: config.sandbox_scratch.saturating_mul(MEGABYTE),
        }
    }

    /// The reason for a forfeit.
    pub(crate) fn describe(&self, limit: Limit) -> String {
        let (amount, flag) = match limit {
            Limit::Memory => (format!("{} MB of memory", self.memory / MEGABYTE), "memory"),
            Limit::Processes => (format!("{} processes and threads", self.processes), "processes"),
            Limit::Scratch => {
                (format!("{} MB of scratch space", self.scratch / MEGABYTE), "scratch")
            }
        };
        format!("it hit the sandbox's limit of {amount} (--sandbox-{flag})")
    }
}

impl Limit {
    /// The limit that a failed program complains of. Its threads and temporary files can be gone
    /// before anyone has counted them.
    pub(crate) fn named_in(error_output: &str) -> Option<Self> {
        const COMPLAINTS: [(&str, Limit); 9] = [
            ("No space left on device", Limit::Scratch),
            ("MemoryError", Limit::Memory),
            ("Cannot allocate memory", Limit::Memory),
            ("bad_alloc", Limit::Memory),
            ("memory allocation of", Limit::Memory),
            ("can't start new thread", Limit::Processes),
            ("unable to create native thread", Limit::Processes),
            ("Cannot fork", Limit::Processes),
            ("Resource temporarily unavailable", Limit::Processes),
        ];
        COMPLAINTS.iter().find(|(words, _)| error_output.contains(words)).map(|(_, limit)| *limit)
    }
}
