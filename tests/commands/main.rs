//! The real binary, used as its users would: on files, pipes and loopback sockets.

#![cfg(test)]

mod browser;
#[cfg(unix)]
mod browser_play;
mod contests;
mod documents;
mod files;
mod guests;
mod handling;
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
#[cfg(unix)]
#[path = "../terminal/harness/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the terminal's own tests use the rest")]
mod terminal;
mod tournaments;
mod transports;
mod tuning;
mod usage;
