//! Whole matches between bots, and their agreement with recordings.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use pyo3::prelude::*;
use pyo3::types::PyDict;
use stackbout_bots::{Bot, BotError, BotFactory, Seating};
use stackbout_engine::{Game, Name, Placement, SeatCount, View, match_seed, ranking};
use stackbout_learner::{Agreement, Episode, similarity};
use stackbout_registry::seed_or_random;

use crate::decisions::ChosenGames;
use crate::errors::{value_error, warn};
use crate::match_state::MatchState;
use crate::players::{Bots, Lineup, Player};
use crate::rules::PyRules;

/// How long Ctrl-C may have to wait.
pub(crate) const SIGNAL_WAIT: Duration = Duration::from_millis(50);

/// From first place to last, with the keys of the protocol's `result`.
pub(crate) fn standings<'py, 'a>(
    py: Python<'py>,
    games: &[Game],
    name: impl Fn(usize) -> &'a Name,
) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let standing = |seat: usize| {
        let (game, standing) = (&games[seat], PyDict::new(py));
        standing.set_item("name", name(seat).as_str())?;
        standing.set_item("seat", seat)?;
        standing.set_item("place", game.finish.map(|finish| finish.place))?;
        standing.set_item("ending", game.finish.map(|finish| finish.ending.word()))?;
        standing.set_item("pieces", game.tally.pieces)?;
        standing.set_item("lines", game.tally.lines)?;
        standing.set_item("score", game.tally.score)?;
        standing.set_item("attack", game.tally.attack)?;
        Ok(standing)
    };
    ranking(games).into_iter().map(standing).collect()
}

#[pyfunction]
pub(crate) fn play<'py>(
    py: Python<'py>,
    bots: Vec<Bound<PyAny>>,
    rules: &PyRules,
    seed: Option<u64>,
    record: Option<PathBuf>,
) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let lineup = Lineup::new(Vec::new(), &bots)?;
    let seats = SeatCount::new(bots.len());
    let seats = seats.ok_or_else(|| value_error("a match has one to eight players"))?;
    let seed = match_seed(seed_or_random(seed).map_err(value_error)?, 0);
    let (mut state, mut bots) = (MatchState::new(rules.0, seats, seed), Bots::default());
    py.detach(|| {
        bots.start(&lineup, &state)?;
        let mut looked = Instant::now();
        while bots.take_turn(&lineup, &mut state)? {
            if looked.elapsed() > SIGNAL_WAIT {
                Python::attach(|py| py.check_signals())?;
                looked = Instant::now();
                if record.is_none() {
                    state.clear_log();
                }
            }
        }
        bots.finish(&state);
        drop(bots);
        record.map_or(Ok(()), |path| state.save(&lineup.names, &path, false))
    })?;
    standings(py, state.games(), |seat| &lineup.names[seat])
}

/// The decisions, the similarity, the top three and the bits.
type Figures = (usize, Option<f64>, Option<f64>, Option<f64>);

#[pyfunction]
pub(crate) fn evaluate(
    py: Python,
    bot: &Bound<PyAny>,
    paths: Vec<PathBuf>,
    players: Vec<String>,
) -> PyResult<Figures> {
    let player = Player::of(bot)?;
    let mut total = Agreement::default();
    let mut games = ChosenGames::open(&paths, players)?;
    let mut warnings = Vec::new();
    while let Some((game, seats)) = py.detach(|| games.next(&mut warnings))? {
        warn(py, &mut warnings)?;
        let names = &game.recording.header().players;
        for episode in Episode::from_recording(&game.name, &game.recording) {
            if !seats.iter().any(|seat| names[*seat].name == episode.player) {
                continue;
            }
            let agreement = py.detach(|| compare(&player, episode))?;
            total = [total, agreement].into_iter().sum();
        }
    }
    warn(py, &mut warnings)?;
    Ok((total.decisions, total.similarity(), total.top_three(), total.bits()))
}

/// One episode is compared on the calling thread, where a signal can be noticed.
fn compare(player: &Player, episode: Episode) -> PyResult<Agreement> {
    let factory = InterruptibleFactory { inner: player.factory(), interrupt: Arc::default() };
    let agreement = similarity(&factory, &[episode], &|_| ());
    match factory.interrupt.get() {
        Some(interrupt) => Err(Python::attach(|py| interrupt.clone_ref(py))),
        None => agreement.map_err(|cause| player.failure(&cause)),
    }
}

struct InterruptibleFactory {
    inner: Arc<dyn BotFactory>,
    interrupt: Arc<OnceLock<PyErr>>,
}

/// A bot that gives no ranking after Ctrl-C and then fails to choose, which ends a comparison.
struct Interruptible(Box<dyn Bot>, Arc<OnceLock<PyErr>>);

impl BotFactory for InterruptibleFactory {
    fn build(&self) -> Box<dyn Bot> {
        Box::new(Interruptible(self.inner.build(), Arc::clone(&self.interrupt)))
    }
}

impl Bot for Interruptible {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.0.start(seating)
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        match self.1.get() {
            Some(_) => Err(BotError::Failed("it was interrupted".to_owned())),
            None => self.0.choose(view),
        }
    }

    fn rank(&mut self, view: &View) -> Option<Vec<Placement>> {
        if let Err(interrupt) = Python::attach(|py| py.check_signals()) {
            let _ = self.1.set(interrupt);
            return None;
        }
        self.0.rank(view)
    }

    fn chances(&mut self, view: &View) -> Option<Vec<(Placement, f64)>> {
        self.0.chances(view)
    }
}
