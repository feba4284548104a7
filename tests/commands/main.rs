//! The real binary, used as its users would: on files, pipes and loopback sockets.

#![cfg(test)]

mod browser;
mod contests;
mod documents;
mod files;
mod harness;
mod http;
mod imitating;
mod imports;
mod kblocks;
mod ladder;
mod learning;
mod limits;
mod mistakes;
mod overwriting;
mod programs;
mod report;
mod research;
mod reviewing;
#[cfg(target_os = "linux")]
mod sandbox;
mod serving;
mod site;
mod stored;
#[cfg(target_os = "linux")]
mod supervision;
#[cfg(unix)]
mod tbp;
mod tournaments;
mod transports;
mod tuning;
mod usage;
