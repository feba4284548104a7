//! `stackbout.Position`.

use std::sync::Arc;
use std::time::Duration;

use pyo3::prelude::*;
use stackbout_engine::{Board, Game, Piece, Placement, Rules, Stream, View};

use crate::answer::chances_of;
use crate::arrays::array;
use crate::encoder::write_board;
use crate::errors::{parse, value_error};
use crate::features::{FeatureList, Words};
use crate::placement::PyPlacement;
use crate::rules::{PyRules, settings_of};

/// What a player sees on their turn.
///
/// To set one up, give the board's rows from the top with `.` for an empty cell, and the current
/// piece followed by the previews: `Position(["######...."], "IT")`.
#[pyclass(module = "stackbout", frozen)]
#[derive(Clone)]
pub(crate) struct Position {
    pub(crate) rules: Rules,
    pub(crate) games: Arc<[Game]>,
    /// From 0.
    #[pyo3(get)]
    pub(crate) seat: usize,
    /// For a bot's own random choices. It is the same throughout a match.
    #[pyo3(get)]
    pub(crate) seed: u64,
    pub(crate) time_left: Option<Duration>,
}

impl Position {
    pub(crate) fn of(view: &View, seed: u64) -> Self {
        let (rules, games) = (*view.rules(), view.games().into());
        Self { rules, games, seat: view.seat(), seed, time_left: view.time_left() }
    }

    pub(crate) fn game(&self) -> &Game {
        &self.games[self.seat]
    }

    pub(crate) fn view(&self) -> PyResult<View<'_>> {
        let view = View::new(&self.rules, &self.games, self.seat).filter(|_| !self.lost());
        let view = view.ok_or_else(|| value_error("this position has no piece to place"))?;
        Ok(view.with_time_left(self.time_left))
    }

    pub(crate) fn legal(&self) -> Vec<Placement> {
        if self.lost() { Vec::new() } else { self.game().placements(&self.rules) }
    }

    pub(crate) fn require_legal(&self, placement: Placement) -> PyResult<()> {
        let judged = self.game().check(&self.rules, placement);
        judged.map_err(|why| value_error(format!("{placement} is illegal: {why}")))
    }
}

#[pymethods]
impl Position {
    #[new]
    #[pyo3(signature = (rows, queue, *, hold = None, rules = None))]
    fn new(
        rows: Vec<String>,
        queue: &str,
        hold: Option<&str>,
        rules: Option<&Bound<PyAny>>,
    ) -> PyResult<Self> {
        let rules = rules.map(settings_of).transpose()?.unwrap_or_default();
        let rules = rules.rules().map_err(value_error)?;
        let board = Board::from_rows_under(rules.size, rules.overflow, &rows);
        let queue = queue.chars().map(|letter| parse::<Piece>("queue", &letter.to_string()));
        let mut game = Game::on(board.map_err(value_error)?, queue.collect::<PyResult<Vec<_>>>()?);
        game.hold = hold.map(|letter| parse("hold", letter)).transpose()?;
        Ok(Self { rules, games: [game].into(), seat: 0, seed: 0, time_left: None })
    }

    #[getter]
    fn rules(&self) -> PyRules {
        PyRules(self.rules)
    }

    /// `board[y, x]` is 1 for a filled cell. Row 0 is the floor.
    #[getter]
    fn board<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let shape = [self.rules.overflow.ceiling(self.rules.size), self.rules.size.width()];
        let mut cells = vec![0; shape[0] * shape[1]];
        write_board(&self.game().board, &mut cells);
        array(py, cells, None, &shape)
    }

    /// The current piece's letter, unless the game is over or it is not known yet.
    #[getter]
    fn piece(&self) -> Option<char> {
        self.game().piece().map(Piece::letter)
    }

    /// The previews, as letters.
    #[getter]
    fn next(&self) -> String {
        self.game().queue.iter().skip(1).map(|piece| piece.letter()).collect()
    }

    #[getter]
    fn hold(&self) -> Option<char> {
        self.game().hold.map(Piece::letter)
    }

    /// For each garbage row on its way, the placements after which it can rise.
    #[getter]
    fn incoming(&self) -> Vec<u64> {
        let game = self.game();
        game.incoming.iter().map(|it| it.due.saturating_sub(game.tally.pieces)).collect()
    }

    /// Clears in a row so far.
    #[getter]
    fn combo(&self) -> u16 {
        self.game().streak.combo
    }

    /// Whether the last clear was a quad or a spin.
    #[getter]
    fn back_to_back(&self) -> bool {
        self.game().streak.back_to_back
    }

    #[getter]
    fn pieces(&self) -> u64 {
        self.game().tally.pieces
    }

    #[getter]
    fn lines(&self) -> u64 {
        self.game().tally.lines
    }

    #[getter]
    fn score(&self) -> u64 {
        self.game().tally.score
    }

    #[getter]
    fn attack(&self) -> u64 {
        self.game().tally.attack
    }

    /// Whether the stack has topped out.
    #[getter]
    fn lost(&self) -> bool {
        self.game().board.overflows()
    }

    /// The seconds that this turn may take, if there is a limit.
    #[getter]
    fn time_left(&self) -> Option<f64> {
        self.time_left.map(|left| left.as_secs_f64())
    }

    /// The positions of those who are still in, from the next seat on.
    #[getter]
    fn opponents(&self) -> Vec<Self> {
        let seats = (self.seat + 1..self.games.len()).chain(0..self.seat);
        let seats = seats.filter(|&seat| self.games[seat].is_in());
        seats.map(|seat| Self { seat, ..self.clone() }).collect()
    }

    /// Every legal placement, losing ones included: the current piece's, and then those that hold.
    #[getter]
    fn placements(&self) -> Vec<PyPlacement> {
        self.legal().into_iter().map(PyPlacement).collect()
    }

    /// A row for each of `placements`, with the columns of `feature_names(features)`.
    #[pyo3(signature = (features = Words::default()), text_signature = "($self, features='dt')")]
    fn features<'py>(&self, py: Python<'py>, features: Words) -> PyResult<Bound<'py, PyAny>> {
        let (list, legal) = (FeatureList::parse(features)?, self.legal());
        let mut values = vec![0.0; legal.len() * list.len()];
        for (row, placement) in values.chunks_exact_mut(list.len()).zip(&legal) {
            list.write(&self.rules, self.game(), *placement, row);
        }
        array(py, values, Some(legal.len()), &[list.len()])
    }

    /// The position once this is played. No piece is dealt, and no garbage rises.
    fn after(&self, placement: PyPlacement) -> PyResult<Self> {
        self.require_legal(placement.0)?;
        let mut games = self.games.to_vec();
        games[self.seat].place(&self.rules, placement.0).map_err(value_error)?;
        Ok(Self { games: games.into(), ..self.clone() })
    }

    /// Draws a placement by these chances. The same turn of the same match draws the same.
    fn sample(&self, chances: &Bound<PyAny>) -> PyResult<PyPlacement> {
        let chances = chances_of(self, chances)?;
        let mut left = Stream::new(self.seed, self.pieces()).next_u64() as f64 / u64::MAX as f64;
        let drawn = chances.iter().find(|(_, chance)| {
            left -= chance;
            left <= 0.0
        });
        let drawn = drawn.or(chances.last()).map(|it| PyPlacement(it.0));
        drawn.ok_or_else(|| value_error("there are no chances"))
    }

    fn __str__(&self) -> String {
        self.game().board.rows().join("\n")
    }

    fn __repr__(&self) -> String {
        let queue: String = self.game().queue.iter().map(|piece| piece.letter()).collect();
        format!("<Position after {} pieces of {}; queue {queue}>", self.pieces(), self.rules)
    }
}
