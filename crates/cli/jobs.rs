use anyhow::anyhow;

use crate::config::Config;
use crate::sections::MAX_JOBS;

#[derive(clap::Args, Default)]
pub(crate) struct Jobs {
    /// Threads to use [default: one on each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(0..=MAX_JOBS as i64))]
    jobs: Option<u16>,
}

impl Config {
    /// Sizes the pool on which games and training run.
    pub(crate) fn start_jobs(&self, flag: &Jobs) -> anyhow::Result<()> {
        let jobs = flag.jobs.map_or(self.general().jobs, usize::from);
        let started = rayon::ThreadPoolBuilder::new().num_threads(jobs).build_global();
        started.map_err(|error| anyhow!("cannot start {jobs} threads: {error}; give fewer --jobs"))
    }
}
