//! The threads of one vector environment.

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// The calling thread, and a pool for the rest.
pub(crate) struct Workers {
    count: usize,
    /// With the process that started it.
    pool: Option<(ThreadPool, u32)>,
}

impl Workers {
    pub(crate) fn new(count: usize) -> Self {
        Self { count, pool: None }
    }

    pub(crate) fn count(&self) -> usize {
        self.count
    }

    /// Runs one job on each thread, and returns the first job's error among those that fail.
    pub(crate) fn run<J: Send>(
        &mut self,
        mut jobs: impl Iterator<Item = J>,
        work: impl Fn(J) -> PyResult<()> + Sync,
    ) -> PyResult<()> {
        if self.count == 1 {
            return jobs.try_for_each(work);
        }
        let mut results: Vec<_> = std::iter::repeat_with(|| Ok(())).take(self.count).collect();
        self.pool()?.in_place_scope(|scope| {
            let (mut jobs, work) = (jobs.zip(&mut results), &work);
            let own = jobs.next();
            for (job, result) in jobs {
                scope.spawn(move |_| *result = work(job));
            }
            if let Some((job, result)) = own {
                *result = work(job);
            }
        });
        results.into_iter().collect()
    }

    fn pool(&mut self) -> PyResult<&ThreadPool> {
        self.forget_parents_pool();
        let pool = match self.pool.take() {
            Some(pool) => pool,
            None => {
                let built = ThreadPoolBuilder::new().num_threads(self.count - 1).build();
                let failed = |error| PyOSError::new_err(format!("cannot start threads: {error}"));
                (built.map_err(failed)?, std::process::id())
            }
        };
        Ok(&self.pool.insert(pool).0)
    }

    /// A fork copies the pool without its threads, and whatever locks they held.
    fn forget_parents_pool(&mut self) {
        std::mem::forget(self.pool.take_if(|(_, process)| *process != std::process::id()));
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.forget_parents_pool();
    }
}
