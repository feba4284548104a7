//! Recorded decisions as batches of arrays. A thread reads one batch ahead.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Mutex, PoisonError};

use numpy::IntoPyArray;
use pyo3::prelude::*;
use stackbout_engine::{Name, Piece, suggestion};
use stackbout_record::{Decision, Games, Loaded, Reading, source_name};

use crate::actions::{LegalActions, rotation};
use crate::arrays::{Arrays, Observed, array};
use crate::encoder::Encoder;
use crate::errors::{load_error, value_error, warn};
use crate::measure::SIGNAL_WAIT;

/// The games behind some paths, with the seats of the chosen players.
pub(crate) struct ChosenGames {
    games: Games,
    /// Everyone, if there are none.
    wanted: Vec<Name>,
    found: BTreeSet<Name>,
}

impl ChosenGames {
    pub(crate) fn open(paths: &[PathBuf], players: Vec<String>) -> PyResult<Self> {
        let wanted = players.iter().map(|name| Name::lossy(name)).collect();
        let games = Games::open(paths).map_err(|error| load_error(&error, paths))?;
        Ok(Self { games, wanted, found: BTreeSet::new() })
    }

    /// At the end, it fails if one of the chosen players was in no game.
    pub(crate) fn next(
        &mut self,
        warnings: &mut Vec<String>,
    ) -> PyResult<Option<(Box<Loaded>, Vec<usize>)>> {
        for reading in &mut self.games {
            match reading.map_err(value_error)? {
                Reading::Game { file, loaded } => {
                    let source = source_name(&file);
                    warnings.extend(loaded.warnings.iter().map(|it| format!("{source}: {it}")));
                    let names = loaded.recording.header().players.iter().map(|it| &it.name);
                    self.found.extend(names.clone().cloned());
                    let is_wanted = |name: &Name| {
                        self.wanted.is_empty()
                            || self.wanted.iter().any(|it| it.eq_ignore_case(name))
                    };
                    let seats = names.enumerate().filter(|it| is_wanted(it.1)).map(|it| it.0);
                    let seats = seats.collect();
                    return Ok(Some((loaded, seats)));
                }
                Reading::Damaged(error) => warnings.push(format!("skipped {error}")),
                Reading::Duplicate { .. } | Reading::Summary { .. } => {}
            }
        }
        let is_missing = |name: &&Name| !self.found.iter().any(|it| it.eq_ignore_case(name));
        let Some(missing) = self.wanted.iter().find(is_missing) else { return Ok(None) };
        let remedy = suggestion(missing.as_str(), self.found.iter().take(50).map(Name::as_str));
        Err(value_error(format!("nobody called `{missing}` plays in these games; {remedy}")))
    }
}

/// What all decisions of one seat in one game share: the game, player, rules, whether a person, the
/// seat, and its place and ending.
type SeatInfo = (String, String, String, bool, usize, usize, &'static str);

/// A decision's whole numbers. `stackbout/_data.py` names them.
const NUMBERS: usize = 15;

struct Batch {
    encoder: Encoder,
    arrays: Arrays,
    seats: Vec<SeatInfo>,
    numbers: Vec<[i64; NUMBERS]>,
    think_ms: Vec<f64>,
    cells: Vec<u8>,
}

impl Batch {
    fn new(encoder: Encoder, size: usize) -> PyResult<Self> {
        encoder.shapes.require_room("batch_size", size)?;
        let (seats, numbers, think_ms, cells) = Default::default();
        let arrays = Arrays::zeros(&encoder.shapes, size);
        Ok(Self { encoder, arrays, seats, numbers, think_ms, cells })
    }

    /// Adds all but the observation.
    fn push(&mut self, decision: &Decision, seat_info: usize, action: Option<usize>) {
        let Decision { game, placement, .. } = decision;
        self.numbers.push([
            seat_info as i64,
            action.map_or(-1, |action| action as i64),
            decision.number as i64,
            decision.at.as_millis() as i64,
            Piece::index(placement.piece()) as i64,
            placement.hold().into(),
            placement.spin() as i64,
            rotation(*placement) as i64,
            placement.x() as i64,
            placement.y() as i64,
            game.incoming.len() as i64,
            game.streak.combo.into(),
            game.streak.back_to_back.into(),
            decision.lines as i64,
            decision.attack as i64,
        ]);
        self.think_ms.push(decision.think.as_micros() as f64 / 1000.0);
        self.cells.extend(placement.cells().into_iter().flat_map(|(x, y)| [x as u8, y as u8]));
    }
}

enum Message {
    Batch(Box<Batch>),
    Warnings(Vec<String>),
    Failed(PyErr),
}

struct Producer {
    encoder: Encoder,
    /// Whether each game is encoded by its own rules.
    follows_rules: bool,
    size: usize,
    batch: Option<Batch>,
    out: SyncSender<Message>,
}

impl Producer {
    /// Fails once nobody listens, which ends the thread.
    fn send(&self, message: Message) -> PyResult<()> {
        self.out.send(message).map_err(value_error)
    }

    fn flush(&mut self) -> PyResult<()> {
        self.batch.take().map_or(Ok(()), |batch| self.send(Message::Batch(batch.into())))
    }

    fn read(&mut self, mut games: ChosenGames) -> PyResult<()> {
        loop {
            let mut warnings = Vec::new();
            let next = games.next(&mut warnings);
            if !warnings.is_empty() {
                self.send(Message::Warnings(warnings))?;
            }
            match next? {
                Some((_, seats)) if seats.is_empty() => {}
                Some((game, seats)) => self.add(&game, &seats)?,
                None => return self.flush(),
            }
        }
    }

    fn add(&mut self, game: &Loaded, seats: &[usize]) -> PyResult<()> {
        let (header, mut decisions) = (game.recording.header(), game.recording.decisions());
        let (rules, players) = (&header.rules, header.players.len());
        if self.follows_rules {
            self.encoder = self.encoder.under(*rules);
        } else if let Err(why) = self.encoder.require_width(rules) {
            return self.send(Message::Warnings(vec![format!("skipped {}: {why}", game.name)]));
        }
        let differs =
            |it: &Encoder| (it.space, &it.shapes) != (self.encoder.space, &self.encoder.shapes);
        if self.batch.as_ref().is_some_and(|batch| differs(&batch.encoder)) {
            self.flush()?;
        }
        let seat_info = |seat: usize| {
            let (player, finish) = (&header.players[seat], game.recording.last()[seat].finish);
            let (place, ending) = finish.map_or((0, ""), |it| (it.place, it.ending.word()));
            let (game, name) = (game.name.to_string(), player.name.to_string());
            (game, name, rules.to_string(), player.person, seat, place, ending)
        };
        // Where this game's seats begin among the batch's.
        let (mut first_seat, mut legal) = (None, LegalActions::default());
        while let Some(decision) = decisions.next() {
            if !seats.contains(&decision.seat) {
                continue;
            }
            let batch = match &mut self.batch {
                Some(batch) => batch,
                none => none.insert(Batch::new(self.encoder.clone(), self.size)?),
            };
            let first = *first_seat.get_or_insert_with(|| {
                batch.seats.extend((0..players).map(seat_info));
                batch.seats.len() - players
            });
            let mut rows = batch.arrays.rows(&self.encoder.shapes);
            rows.take(batch.numbers.len());
            let others = (decision.seat + 1..players).chain(0..decision.seat);
            let others = others.map(|other| decisions.opponent_board(&decision, other));
            let others = others.filter(|board| !board.overflows());
            self.encoder.write((rules, &decision.game), others, &mut legal, rows.take(1));
            batch.push(&decision, first + decision.seat, legal.action(decision.placement));
            if batch.numbers.len() == self.size {
                first_seat = None;
                self.flush()?;
            }
        }
        Ok(())
    }
}

/// The observations and masks, the seats, the whole numbers, the thinking times and the cells.
type PyBatch<'py> =
    (Observed<'py>, Vec<SeatInfo>, Bound<'py, PyAny>, Bound<'py, PyAny>, Bound<'py, PyAny>);

#[pyclass(module = "stackbout._native", frozen)]
pub(crate) struct DecisionReader(Mutex<Receiver<Message>>);

#[pymethods]
impl DecisionReader {
    #[new]
    fn new(
        paths: Vec<PathBuf>,
        players: Vec<String>,
        encoder: &Encoder,
        follows_rules: bool,
        batch_size: i64,
    ) -> PyResult<Self> {
        let size = usize::try_from(batch_size).ok().filter(|size| *size > 0);
        let size = size.ok_or_else(|| value_error("`batch_size` is at least 1"))?;
        encoder.shapes.require_room("batch_size", size)?;
        let games = ChosenGames::open(&paths, players)?;
        let (out, messages) = mpsc::sync_channel(0);
        let encoder = encoder.clone();
        let mut producer = Producer { encoder, follows_rules, size, batch: None, out };
        std::thread::Builder::new().spawn(move || {
            if let Err(error) = producer.read(games) {
                let _ = producer.send(Message::Failed(error));
            }
        })?;
        Ok(Self(Mutex::new(messages)))
    }

    fn __iter__(this: Bound<Self>) -> Bound<Self> {
        this
    }

    fn __next__<'py>(&self, py: Python<'py>) -> PyResult<Option<PyBatch<'py>>> {
        let receive =
            || self.0.lock().unwrap_or_else(PoisonError::into_inner).recv_timeout(SIGNAL_WAIT);
        let batch = loop {
            match py.detach(receive) {
                Ok(Message::Batch(batch)) => break *batch,
                Ok(Message::Warnings(mut warnings)) => warn(py, &mut warnings)?,
                Ok(Message::Failed(error)) => return Err(error),
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
            }
        };
        let rows = Some(batch.numbers.len());
        Ok(Some((
            batch.arrays.into_python(py, &batch.encoder.shapes, rows)?,
            batch.seats,
            array(py, batch.numbers.into_flattened(), rows, &[NUMBERS])?,
            batch.think_ms.into_pyarray(py).into_any(),
            array(py, batch.cells, rows, &[4, 2])?,
        )))
    }
}
