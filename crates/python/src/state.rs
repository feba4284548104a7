//! `stackbout.State`: an episode, and the seeds of those after it.

use std::time::Duration;

use pyo3::prelude::*;
use pyo3::types::PyBytes;
use stackbout_engine::{Placement, SeatCount, Shape, Spin};

use crate::errors::value_error;
use crate::match_state::{Entry, Log, MatchState};
use crate::rules::PyRules;

/// The seed of a run, and how many of its games have begun.
pub(crate) type Run = (u64, u64);

/// A copy of an environment's episode, from `get_state`. It never changes, and can be pickled.
#[pyclass(module = "stackbout", frozen)]
#[derive(Clone)]
pub(crate) struct State {
    pub(crate) episode: MatchState,
    pub(crate) run: Run,
}

type Pickled<'py> = (PyRules, usize, u64, Run, Bound<'py, PyBytes>, Vec<(u64, u32)>);

const FORFEIT: u8 = u8::MAX;

fn encode(entry: &Entry) -> [u8; 4] {
    match *entry {
        Entry::Chose { placement: it, timed } => {
            let flags = u8::from(it.hold()) | u8::from(timed) << 1 | (it.spin() as u8) << 2;
            [it.shape().index() as u8, it.x() as u8, it.y() as u8, flags]
        }
        Entry::Forfeit(seats) => [FORFEIT, seats, 0, 0],
    }
}

fn decode(bytes: &[u8]) -> Option<Entry> {
    let [shape, x, y, flags] = bytes.try_into().ok()?;
    if shape == FORFEIT {
        return Some(Entry::Forfeit(x));
    }
    let placement = Placement::new(Shape::from_index(shape.into())?, x.into(), y.into())?;
    let spin = *Spin::ALL.get(usize::from(flags >> 2))?;
    let placement = placement.with_hold(flags & 1 != 0).with_spin(spin);
    Some(Entry::Chose { placement, timed: flags & 2 != 0 })
}

#[pymethods]
impl State {
    /// Only for `pickle`. The match is played again, so a damaged state is refused.
    #[new]
    fn new(
        rules: &PyRules,
        seats: usize,
        seed: u64,
        run: Run,
        entries: &[u8],
        times: Vec<(u64, u32)>,
    ) -> PyResult<Self> {
        let damaged = || value_error("the state is damaged");
        let time = |(seconds, nanos): (u64, u32)| {
            Duration::from_secs(seconds).saturating_add(Duration::from_nanos(nanos.into()))
        };
        let log = Log {
            entries: entries.chunks(4).map(decode).collect::<Option<_>>().ok_or_else(damaged)?,
            times: times.into_iter().map(time).collect(),
        };
        let mut episode =
            MatchState::new(rules.0, SeatCount::new(seats).ok_or_else(damaged)?, seed);
        episode.follow(&log, |_| ()).map_err(|_| damaged())?;
        Ok(Self { episode, run })
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> Pickled<'py> {
        let (episode, log) = (&self.episode, self.episode.log());
        let entries = PyBytes::new(py, &Vec::from_iter(log.entries.iter().flat_map(encode)));
        let times = log.times.iter().map(|time| (time.as_secs(), time.subsec_nanos())).collect();
        (PyRules(*episode.rules()), episode.games().len(), episode.seed(), self.run, entries, times)
    }

    fn __deepcopy__<'py>(this: Bound<'py, Self>, _memo: &Bound<PyAny>) -> Bound<'py, Self> {
        this
    }
}
