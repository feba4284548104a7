//! How much one move may take.

use std::str::FromStr;
use std::time::{Duration, Instant};

use stackbout_engine::parse;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// Positions that are evaluated. It gives the same moves on every machine.
    Nodes(usize),
    Time(Duration),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget {
    pub limit: Limit,
    pub threads: usize,
}

impl Budget {
    pub const fn nodes(nodes: usize) -> Self {
        Self { limit: Limit::Nodes(nodes), threads: 1 }
    }

    /// What is left once so much has been spent.
    pub(crate) fn less(self, nodes: usize, time: Duration) -> Self {
        let limit = match self.limit {
            Limit::Nodes(all) => Limit::Nodes(all.saturating_sub(nodes)),
            Limit::Time(all) => Limit::Time(all.saturating_sub(time)),
        };
        Self { limit, ..self }
    }

    /// About as many nodes as one thread gets through.
    pub(crate) fn rough_nodes(self) -> usize {
        match self.limit {
            Limit::Nodes(nodes) => nodes,
            Limit::Time(time) => (time.as_secs_f64() * Meter::FIRST_SPEED) as usize,
        }
    }
}

impl Default for Budget {
    fn default() -> Self {
        Self::nodes(10_000)
    }
}

/// Reads `20ms` or `50000`, with `:THREADS` after it or not.
impl FromStr for Budget {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_ascii_lowercase();
        let (limit, threads) = text.split_once(':').unwrap_or((&text, "1"));
        let limit = match limit.ends_with('s') {
            true => parse::seconds(limit).map(Limit::Time),
            false => parse::number(limit, 100..=1_000_000_000).map(Limit::Nodes),
        };
        Ok(Self {
            limit: limit.map_err(
                |_| "give a time, as in master:50ms, or from 100 to a billion nodes, as in master:100000",
            )?,
            threads: parse::number(threads, 1..=64)
                .map_err(|_| "give from 1 to 64 threads, as in master:50ms:4")?,
        })
    }
}

/// What is left of one move's budget.
pub(crate) struct Meter {
    limit: Limit,
    began: Instant,
    /// When the search must stop, wherever it is.
    pub(crate) deadline: Option<Instant>,
    pub(crate) nodes: usize,
    earlier_speed: f64,
}

impl Meter {
    /// Nodes a second, until some have been timed.
    pub(crate) const FIRST_SPEED: f64 = 1e6;
    /// A ply that runs into the deadline is wasted, so the plan leaves some time over.
    const PLANNED: f64 = 0.95;

    /// `speed` is that of the last move. A late move forfeits, so half of `time_left` is the most.
    pub(crate) fn start(limit: Limit, time_left: Option<Duration>, speed: f64) -> Self {
        let own = match limit {
            Limit::Time(time) => Some(time),
            Limit::Nodes(_) => None,
        };
        let time = own.into_iter().chain(time_left.map(|left| left / 2)).min();
        let began = Instant::now();
        let deadline = time.and_then(|time| began.checked_add(time));
        Self { limit, began, deadline, nodes: 0, earlier_speed: speed }
    }

    /// Nodes a second. The last move's speed weighs as much as a thousand nodes of this one.
    pub(crate) fn speed(&self) -> f64 {
        let seconds = self.began.elapsed().as_secs_f64() + 1000.0 / self.earlier_speed;
        (self.nodes as f64 + 1000.0) / seconds
    }

    pub(crate) fn nodes_left(&self) -> usize {
        match (self.limit, self.deadline) {
            (Limit::Nodes(nodes), _) => nodes.saturating_sub(self.nodes),
            (Limit::Time(_), Some(deadline)) => {
                let planned = Self::PLANNED * (deadline - self.began).as_secs_f64();
                ((planned - self.began.elapsed().as_secs_f64()) * self.speed()) as usize
            }
            (Limit::Time(_), None) => usize::MAX,
        }
    }
}

pub(crate) fn has_passed(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}
