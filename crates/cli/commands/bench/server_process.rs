use std::io::{BufRead, BufReader, Lines};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::Context;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// `stackbout serve` in a process of its own, so that its memory is its alone. Dropping this kills
/// it, as `kill -9` does.
pub(super) struct ServerProcess {
    process: Child,
    output: Option<Lines<BufReader<ChildStdout>>>,
    pub(super) address: SocketAddr,
}

impl ServerProcess {
    /// It runs in `folder`, on loopback, and takes many connections from there.
    pub(super) fn start(folder: &Path, flags: &str) -> anyhow::Result<Self> {
        // An empty file, so that none of the user's settings applies.
        std::fs::write(folder.join("none.toml"), "")?;
        let usual = "serve --listen 127.0.0.1:0 --record games --config none.toml --log warn \
            --connections 9000 --connections-per-address 9000 --connection-rate 1000000";
        let mut command = Command::new(std::env::current_exe()?);
        command.args(usual.split_whitespace()).args(flags.split_whitespace());
        let mut process = command.current_dir(folder).stdout(Stdio::piped()).spawn()?;
        let output = process.stdout.take().map(|out| BufReader::new(out).lines());
        let mut server = Self { process, output, address: ([0; 4], 0).into() };
        server.address = server.printed_address("listening on ")?;
        Ok(server)
    }

    /// The address in its next line of output.
    pub(super) fn printed_address(&mut self, prefix: &str) -> anyhow::Result<SocketAddr> {
        let line = self.output.as_mut().and_then(|lines| lines.next()?.ok());
        let address = line.and_then(|line| line.strip_prefix(prefix)?.parse().ok());
        address.context("the server did not start")
    }

    /// Its resident megabytes, and its seconds of CPU so far.
    pub(super) fn usage(&self) -> anyhow::Result<(f64, f64)> {
        let (mut system, pid) = (System::new(), Pid::from_u32(self.process.id()));
        let wanted = ProcessRefreshKind::nothing().with_memory().with_cpu();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
        let process = system.process(pid).context("the server has gone")?;
        Ok((process.memory() as f64 / 1e6, process.accumulated_cpu_time() as f64 / 1e3))
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The median, the 99th percentile and the longest, in milliseconds.
pub(super) fn percentiles(mut waits: Vec<std::time::Duration>) -> [f64; 3] {
    waits.sort();
    [50, 99, 100].map(|percent| {
        let wait = waits.get(waits.len().saturating_sub(1) * percent / 100);
        wait.map_or(f64::INFINITY, |wait| wait.as_secs_f64() * 1e3)
    })
}
