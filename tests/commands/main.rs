//! The real binary, used as its users would: on files, pipes and loopback sockets.

#![cfg(test)]

mod documents;
mod files;
mod harness;
mod kblocks;
mod learning;
mod programs;
mod research;
mod serving;
#[cfg(unix)]
mod stored;
mod tbp;
mod tournaments;
mod tuning;
mod usage;
