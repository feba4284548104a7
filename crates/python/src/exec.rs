//! The program's side of `exec:`: a line from stackbout in, the lines of the answer out.

use std::time::Duration;

use pyo3::prelude::*;
use serde::Deserialize;
use serde_json::{Value, json};
use stackbout_engine::{Placement, Rules};
use stackbout_protocol::{Pairs, Place, SeatLine, VERSION};

use crate::answer::Answer;
use crate::errors::value_error;
use crate::position::Position;

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Line {
    Start {
        rules: Pairs,
        seed: u64,
    },
    Turn {
        turn: u64,
        time_left_ms: Option<u64>,
        #[serde(flatten)]
        own: Box<SeatLine>,
        opponents: Vec<SeatLine>,
    },
    Error {
        message: String,
    },
    #[serde(other)]
    Other,
}

fn keys_of(placement: Placement) -> Value {
    let Place { cells, hold, spin, .. } = Place::new(0, placement);
    json!({"cells": cells, "hold": hold, "spin": spin})
}

#[pyclass(module = "stackbout._native")]
pub(crate) struct ExecSession {
    function: Py<PyAny>,
    /// The rules of the current match, and the bot's seed.
    current: Option<(Rules, u64)>,
}

#[pymethods]
impl ExecSession {
    #[new]
    fn new(function: Py<PyAny>) -> Self {
        Self { function, current: None }
    }

    /// The first line to send.
    #[staticmethod]
    fn join(name: &str) -> String {
        let revision = Rules::REVISION;
        json!({"type": "join", "name": name, "version": VERSION, "rules_revision": revision})
            .to_string()
            + "\n"
    }

    fn answer(&mut self, py: Python, line: &[u8]) -> PyResult<String> {
        let malformed = |why| value_error(format!("this is no message from stackbout: {why}"));
        match serde_json::from_slice(line).map_err(malformed)? {
            Line::Start { rules, seed } => {
                self.current = Some((rules.rules().map_err(value_error)?, seed));
            }
            Line::Turn { turn, time_left_ms, own, opponents: mut seats } => {
                let early = || value_error("a `turn` came before any `start`");
                let (rules, seed) = self.current.ok_or_else(early)?;
                let seat = seats.iter().filter(|other| other.seat < own.seat).count();
                seats.insert(seat, *own);
                let games = seats.iter().map(|it| it.game(&rules)).collect::<Result<_, _>>();
                let games = games.map_err(value_error)?;
                let time_left = time_left_ms.map(Duration::from_millis);
                let position = Position { rules, games, seat, seed, time_left };
                return Ok(lines(turn, &Answer::ask(self.function.bind(py), &position)?));
            }
            Line::Error { message } => eprintln!("stackbout says: {message}"),
            Line::Other => {}
        }
        Ok(String::new())
    }
}

fn lines(turn: u64, answer: &Answer) -> String {
    let mut place = keys_of(answer.placement);
    (place["type"], place["turn"]) = ("place".into(), turn.into());
    if answer.chances.is_empty() {
        return format!("{place}\n");
    }
    let entry = |&(placement, chance): &(Placement, f64)| {
        let mut entry = keys_of(placement);
        entry["chance"] = chance.into();
        entry
    };
    let placements: Vec<_> = answer.chances.iter().map(entry).collect();
    format!("{}\n{place}\n", json!({"type": "chances", "turn": turn, "placements": placements}))
}
