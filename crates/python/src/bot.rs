//! `stackbout.Bot`.

use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use stackbout_bots::{Bot, Seating};
use stackbout_engine::{Name, Placement, Rules, View};
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;

use crate::errors::{BotError, value_error};
use crate::placement::PyPlacement;
use crate::position::Position;
use crate::rules::PyRules;

/// Any `BOT` of the command line, as a function from a position to a placement: `Bot("bcts")`.
#[pyclass(name = "Bot", module = "stackbout", frozen)]
pub(crate) struct PyBot {
    /// What it was found by.
    #[pyo3(get)]
    name: String,
    pub(crate) named: NamedBot,
    playing: Mutex<Option<Playing>>,
}

/// A copy that has been told of a match.
struct Playing {
    bot: Box<dyn Bot>,
    /// The rules, seats, seat and seed.
    of_match: (Rules, usize, usize, u64),
    pieces: u64,
}

impl PyBot {
    /// Starts the bot anew when the position is from another match, or an earlier turn.
    fn ask<T: Send>(
        &self,
        py: Python,
        position: &Position,
        ask: impl FnOnce(&mut dyn Bot, &View) -> Result<T, stackbout_bots::BotError> + Send,
    ) -> PyResult<T> {
        let view = position.view()?;
        let (rules, seats, seat) = (position.rules, position.games.len(), position.seat);
        let (of_match, pieces) = ((rules, seats, seat, position.seed), view.game().tally.pieces);
        let asked = py.detach(|| {
            let mut playing = self.playing.lock().unwrap_or_else(PoisonError::into_inner);
            let (mut bot, goes_on) = match playing.take() {
                Some(it) => (it.bot, it.of_match == of_match && it.pieces <= pieces),
                None => (self.named.factory().build(), false),
            };
            if !goes_on {
                let names = vec![Name::lossy("player"); seats];
                bot.start(&Seating::new(rules, seat, names, position.seed))?;
            }
            let answer = ask(&mut *bot, &view)?;
            *playing = Some(Playing { bot, of_match, pieces });
            Ok(answer)
        });
        asked.map_err(|cause| BotError::new_err(self.named.cannot_play(&cause).to_string()))
    }
}

fn by_placement(
    py: Python<'_>,
    values: Option<Vec<(Placement, f64)>>,
) -> PyResult<Option<Bound<'_, PyDict>>> {
    let entry = |(placement, value)| (PyPlacement(placement), value);
    values.map(|values| values.into_iter().map(entry).into_py_dict(py)).transpose()
}

#[pymethods]
impl PyBot {
    #[new]
    pub(crate) fn new(name: std::path::PathBuf) -> PyResult<Self> {
        let name = name.to_string_lossy().into_owned();
        let named = NamedBot::find(&name, Stderr::Show).map_err(value_error)?;
        Ok(Self { name, named, playing: Mutex::default() })
    }

    /// The rules that its teacher played by, if `imitate` made it.
    #[getter]
    fn rules(&self) -> Option<PyRules> {
        self.named.rules().map(PyRules)
    }

    fn __call__(&self, py: Python, position: &Position) -> PyResult<PyPlacement> {
        self.ask(py, position, |bot, view| bot.choose(view)).map(PyPlacement)
    }

    /// The chance of each placement that it may choose, if it chooses by chance.
    fn chances<'py>(
        &self,
        py: Python<'py>,
        position: &Position,
    ) -> PyResult<Option<Bound<'py, PyDict>>> {
        by_placement(py, self.ask(py, position, |bot, view| Ok(bot.chances(view)))?)
    }

    /// What each placement that it weighs is worth on its own scale, if it can say.
    fn scores<'py>(
        &self,
        py: Python<'py>,
        position: &Position,
    ) -> PyResult<Option<Bound<'py, PyDict>>> {
        by_placement(py, self.ask(py, position, |bot, view| Ok(bot.placement_scores(view)))?)
    }

    fn __repr__(&self) -> String {
        format!("Bot({:?})", self.name)
    }

    fn __getnewargs__(&self) -> (&str,) {
        (&self.name,)
    }
}
