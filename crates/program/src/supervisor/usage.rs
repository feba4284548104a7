//! What the processes in a sandbox use, as `/proc` tells it.

use std::time::Duration;
use std::{fs, io, process};

use super::sys;
use crate::sandbox::{Limit, Limits, SCRATCH};

/// The lines of a `status` that count memory which is in use, and is no copy of a file.
const MEMORY: [&str; 3] = ["RssAnon:", "RssShmem:", "VmSwap:"];
/// What the system keeps for a file, even an empty one, is counted as so many bytes of it.
const BYTES_FOR_A_FILE: u64 = 1024;
/// Bytes a millisecond: more than a few cores can get from the system.
const FASTEST_GROWTH: u64 = 8 << 20;

#[derive(Debug, Default)]
pub(super) struct Usage {
    memory: u64,
    /// Threads count too, as they do for the system.
    processes: u64,
    scratch: u64,
}

impl Usage {
    pub(super) fn measure(limits: Limits) -> io::Result<Self> {
        let (bytes, files) = sys::used_space(SCRATCH)?;
        let mut usage = Self { scratch: bytes + files * BYTES_FOR_A_FILE, ..Self::default() };
        let mut each = Vec::new();
        for process in other_processes()? {
            // It may have ended just now.
            let Some((folder, status)) = status(process) else { continue };
            let memory = bytes_of(&status, &MEMORY);
            usage.processes += sum_of(&status, &["Threads:"]);
            usage.memory += memory + bytes_of(&status, &["VmPTE:"]);
            let parent = sum_of(&status, &["PPid:"]) as i32;
            each.push((process, parent, folder, memory));
        }
        // Pages that forked processes share were counted for each. Sharing them out is slow.
        if usage.memory > limits.memory && each.len() > 1 {
            for (process, parent, folder, memory) in each {
                let share = match sys::share_memory(process, parent) {
                    true => Some(0),
                    false => read(&format!("{folder}/smaps_rollup"))
                        .map(|text| bytes_of(&text, &["Pss_Anon:", "Pss_Shmem:", "SwapPss:"])),
                };
                // One that has ended since has none, and one that hides its map has all.
                let unshared =
                    || status(process).map_or(0, |(_, status)| bytes_of(&status, &MEMORY));
                usage.memory = usage.memory - memory + share.unwrap_or_else(unshared);
            }
        }
        Ok(usage)
    }

    pub(super) fn exceeded(&self, limits: Limits) -> Option<Limit> {
        if self.processes > limits.processes {
            Some(Limit::Processes)
        } else if self.scratch >= limits.scratch {
            Some(Limit::Scratch)
        } else if self.memory > limits.memory {
            Some(Limit::Memory)
        } else {
            None
        }
    }

    /// The nearer the memory is to its limit, the sooner. The system itself holds the other two.
    pub(super) fn time_to_next_look(&self, limits: Limits) -> Duration {
        let room = limits.memory.saturating_sub(self.memory);
        Duration::from_millis((room / FASTEST_GROWTH).clamp(4, 100))
    }
}

/// A process may have any bytes in its name.
fn read(path: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned())
}

/// A folder of `/proc` that tells of the process's memory, and the `status` in it.
fn status(process: i32) -> Option<(String, String)> {
    let status_in = |folder: String| Some((read(&format!("{folder}/status"))?, folder));
    let has_memory = |(status, _): &(String, String)| status.contains("\nRssAnon:");
    let mut found = status_in(format!("/proc/{process}"))?;
    if !has_memory(&found) {
        // Its first thread has ended, and others may run on.
        let threads = fs::read_dir(format!("/proc/{process}/task")).ok()?.flatten();
        let mut others = threads.filter_map(|it| status_in(it.path().display().to_string()));
        found = others.find(has_memory).unwrap_or(found);
    }
    Some((found.1, found.0))
}

/// The sum of the numbers in the lines that start with one of `keys`.
fn sum_of(text: &str, keys: &[&str]) -> u64 {
    let number = |line: &str| {
        let value = keys.iter().find_map(|key| line.strip_prefix(key))?;
        value.split_ascii_whitespace().next()?.parse::<u64>().ok()
    };
    text.lines().filter_map(number).sum()
}

fn bytes_of(text: &str, keys: &[&str]) -> u64 {
    sum_of(text, keys) * 1024
}

/// All that we can see but ourselves.
pub(super) fn other_processes() -> io::Result<Vec<i32>> {
    let number = |entry: fs::DirEntry| entry.file_name().to_str()?.parse::<i32>().ok();
    let processes = fs::read_dir("/proc")?.flatten().filter_map(number);
    Ok(processes.filter(|it| *it as u32 != process::id()).collect())
}

pub(super) fn children() -> io::Result<Vec<i32>> {
    let mut processes = other_processes()?;
    processes.retain(|it| {
        let status = read(&format!("/proc/{it}/status")).unwrap_or_default();
        sum_of(&status, &["PPid:"]) == u64::from(process::id())
    });
    Ok(processes)
}
