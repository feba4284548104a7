//! A game as an observation and a mask. Environments, recordings and bots all go through this, so a
//! policy sees the same everywhere.

use pyo3::prelude::*;
use stackbout_engine::{Board, Game, Piece, Rules, SeatCount, word_enum};

use crate::actions::{ActionSpace, LegalActions};
use crate::arrays::{Arrays, Observed, Rows, Shapes};
use crate::errors::{parse, value_error};
use crate::features::{FeatureList, Words};
use crate::placement::PyPlacement;
use crate::position::Position;
use crate::rules::PyRules;

word_enum! {
    /// What an observation can hold besides the pieces and the context.
    enum Part {
        Board = "board",
        Features = "features",
        Afterstates = "afterstates",
        Placements = "placements",
    }
}

const CONTEXT: usize = 4;

/// What is observed, whatever the rules.
#[derive(Clone)]
struct Contents {
    parts: Vec<Part>,
    features: FeatureList,
    opponents: usize,
}

#[pyclass(module = "stackbout._native", frozen)]
#[derive(Clone)]
pub(crate) struct Encoder {
    pub(crate) rules: Rules,
    pub(crate) space: ActionSpace,
    pub(crate) shapes: Shapes,
    contents: Contents,
    /// The cells of one board's array.
    cells: usize,
}

impl Encoder {
    fn of(rules: Rules, contents: Contents) -> Self {
        let space = ActionSpace::of(&rules);
        let (rows, width) = (rules.overflow.ceiling(rules.size), rules.size.width());
        let (actions, kinds) = (space.len(), Piece::ALL.len());
        let has = |part| contents.parts.contains(&part);
        let shapes = Shapes::new(actions, |key| match key {
            "board" if has(Part::Board) => Some(vec![rows, width]),
            "queue" => Some(vec![1 + usize::from(rules.previews), kinds]),
            "hold" => Some(vec![kinds]),
            "context" => Some(vec![CONTEXT]),
            "opponents" if contents.opponents > 0 => Some(vec![contents.opponents, rows, width]),
            "features" if has(Part::Features) => Some(vec![actions, contents.features.len()]),
            "afterstates" if has(Part::Afterstates) => Some(vec![actions, rows, width]),
            "cells" if has(Part::Placements) => Some(vec![actions, 4, 2]),
            "spins" if has(Part::Placements) => Some(vec![actions]),
            _ => None,
        });
        Self { rules, space, shapes, contents, cells: rows * width }
    }

    /// The same contents, in the shapes that other rules give them.
    pub(crate) fn under(&self, rules: Rules) -> Self {
        Self::of(rules, self.contents.clone())
    }

    /// Games under other rules are cut or padded to its shapes, but a column is never left out.
    pub(crate) fn require_width(&self, rules: &Rules) -> Result<(), String> {
        match (self.rules.size.width(), rules.size.width()) {
            (own, other) if own == other => Ok(()),
            (own, other) => {
                Err(format!("the board is {other} columns wide, and the encoder's {own}"))
            }
        }
    }

    /// Fills one row of zeros, and lists the legal actions.
    pub(crate) fn write(
        &self,
        (rules, game): (&Rules, &Game),
        opponents: impl Iterator<Item = Board>,
        legal: &mut LegalActions,
        row: Rows,
    ) {
        let [board, queue, hold, others, afterstates, cells, spins] = row.bytes;
        let [context, features] = row.reals;
        self.space.list(rules, game, legal);
        legal.mark(row.mask);

        write_board(&game.board, board);
        for (one_hot, piece) in queue.chunks_exact_mut(Piece::ALL.len()).zip(game.queue.iter()) {
            one_hot[piece.index()] = 1;
        }
        if let Some(piece) = game.hold {
            hold[piece.index()] = 1;
        }
        let next = game.incoming.iter().filter(|it| it.due <= game.tally.pieces + 1).count();
        let values: [f32; CONTEXT] = [
            game.incoming.len() as f32,
            next as f32,
            game.streak.combo.into(),
            game.streak.back_to_back.into(),
        ];
        context.copy_from_slice(&values);
        for (out, board) in others.chunks_exact_mut(self.cells).zip(opponents) {
            write_board(&board, out);
        }

        if !features.is_empty() {
            let list = &self.contents.features;
            for (action, placement) in legal.iter() {
                list.write(rules, game, placement, &mut features[action * list.len()..]);
            }
        }
        if !afterstates.is_empty() {
            for (action, placement) in legal.iter() {
                let mut after = game.board;
                after.lock(placement, rules.overflow);
                write_board(&after, &mut afterstates[action * self.cells..][..self.cells]);
            }
        }
        if !cells.is_empty() {
            for (action, placement) in legal.iter() {
                let own = placement.cells().map(|(x, y)| [x as u8, y as u8]);
                cells[8 * action..][..8].copy_from_slice(own.as_flattened());
                spins[action] = placement.spin() as u8;
            }
        }
    }

    /// The same for a seat in a match. It sees those who are still in, from the next seat on.
    #[inline]
    pub(crate) fn write_seat(
        &self,
        (rules, games, seat): (&Rules, &[Game], usize),
        legal: &mut LegalActions,
        row: Rows,
    ) {
        let others = games[seat + 1..].iter().chain(&games[..seat]).filter(|game| game.is_in());
        self.write((rules, &games[seat]), others.map(|game| game.board), legal, row);
    }

    fn legal(&self, position: &Position) -> PyResult<LegalActions> {
        self.require_width(&position.rules).map_err(value_error)?;
        let mut legal = LegalActions::default();
        self.space.list(&position.rules, position.game(), &mut legal);
        Ok(legal)
    }
}

/// Fills zeros, row by row from the floor, with as many rows as there is room for.
#[inline]
pub(crate) fn write_board(board: &Board, out: &mut [u8]) {
    let columns = board.columns();
    for (y, row) in out.chunks_exact_mut(columns.len()).take(board.stack_height()).enumerate() {
        for (cell, column) in row.iter_mut().zip(columns) {
            *cell = (column >> y & 1) as u8;
        }
    }
}

#[pymethods]
impl Encoder {
    #[new]
    fn new(rules: &PyRules, observation: Words, features: Words, opponents: i64) -> PyResult<Self> {
        let parts = observation.into_vec().into_iter().map(|word| parse("observation", &word));
        let opponents = usize::try_from(opponents).ok().filter(|count| *count < SeatCount::MAX);
        let contents = Contents {
            parts: parts.collect::<PyResult<_>>()?,
            features: FeatureList::parse(features)?,
            opponents: opponents.ok_or_else(|| value_error("`opponents` is from 0 to 7"))?,
        };
        Ok(Self::of(rules.0, contents))
    }

    fn __getnewargs__(&self) -> (PyRules, Vec<&'static str>, Vec<&'static str>, usize) {
        let parts = self.contents.parts.iter().map(|part| part.word()).collect();
        (self.rules(), parts, self.feature_names(), self.contents.opponents)
    }

    #[getter]
    fn rules(&self) -> PyRules {
        PyRules(self.rules)
    }

    #[getter]
    fn shapes(&self) -> Vec<(&'static str, Vec<usize>)> {
        self.shapes.iter().map(|(key, shape)| (key, shape.to_vec())).collect()
    }

    #[getter]
    fn action_shape(&self) -> (usize, usize, usize, usize) {
        self.space.shape().into()
    }

    #[getter]
    fn feature_names(&self) -> Vec<&'static str> {
        self.contents.features.names()
    }

    fn observe<'py>(&self, py: Python<'py>, position: &Position) -> PyResult<Observed<'py>> {
        self.require_width(&position.rules).map_err(value_error)?;
        let mut arrays = Arrays::zeros(&self.shapes, 1);
        let seat = (&position.rules, &*position.games, position.seat);
        self.write_seat(seat, &mut LegalActions::default(), arrays.rows(&self.shapes));
        arrays.into_python(py, &self.shapes, None)
    }

    fn actions(&self, position: &Position) -> PyResult<Vec<(usize, PyPlacement)>> {
        Ok(self.legal(position)?.iter().map(|(action, it)| (action, PyPlacement(it))).collect())
    }

    fn action(&self, position: &Position, placement: PyPlacement) -> PyResult<usize> {
        position.require_legal(placement.0)?;
        let action = self.legal(position)?.action(placement.0);
        action.ok_or_else(|| value_error(format!("{} has no action in this space", placement.0)))
    }
}
