//! A Python function as a client. The connection has a thread of its own, and the function is
//! called on the caller's, where Ctrl-C and a debugger reach it.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use pyo3::exceptions::PyConnectionError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use stackbout_bots::{Bot, BotError, Seating};
use stackbout_client::{AccountKey, Address, Client, Join, JoinOptions};
use stackbout_engine::{Placement, View};
use stackbout_protocol::Outcome;
use tokio::sync::oneshot;

use crate::answer::Answer;
use crate::errors::parse;
use crate::measure::{SIGNAL_WAIT, standings};
use crate::position::Position;
use crate::rules::settings_of;

/// How long a client that was stopped has to say `leave`, which spares the others the grace period.
const LEAVING: Duration = Duration::from_millis(100);

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Wishes<'py> {
    name: String,
    room: Option<String>,
    password: Option<String>,
    quick: bool,
    create: Option<Bound<'py, PyAny>>,
    matches: Option<u64>,
    token: Option<String>,
    key: Option<String>,
    rated: bool,
    challenge: Option<String>,
    key_in_clear: bool,
}

impl Wishes<'_> {
    fn request(self) -> PyResult<(Join, JoinOptions)> {
        let Self { room, password, quick, matches, token, .. } = self;
        let create = self.create.as_ref().map(settings_of).transpose()?.map(Into::into);
        let mut options = JoinOptions::current();
        options.key = self.key.map(AccountKey::new);
        options.rated = self.rated || self.challenge.is_some();
        (options.challenge, options.key_in_clear) = (self.challenge, self.key_in_clear);
        let join = Join { room, password, quick, create, matches, token, ..Join::named(self.name) };
        Ok((join, options))
    }
}

enum Event {
    Turn(Box<Position>, Sender<Placement>),
    Finished(Outcome),
    Failed(String),
}

/// Passes each turn to the caller's thread.
struct Relay {
    events: Sender<Event>,
    seed: u64,
}

impl Bot for Relay {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.seed = seating.seed;
        Ok(())
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let (answer, answered) = mpsc::channel();
        let _ = self.events.send(Event::Turn(Position::of(view, self.seed).into(), answer));
        answered.recv().map_err(|_| BotError::Failed("it was stopped".to_owned()))
    }
}

async fn play(address: Address, (join, options): (Join, JoinOptions), events: Sender<Event>) {
    let played = async {
        let client = Client::join_with(&address, join, options).await?;
        let relay = Box::new(Relay { events: events.clone(), seed: 0 });
        let report = |outcome: &Outcome| drop(events.send(Event::Finished(outcome.clone())));
        stackbout_client::play(client, relay, report).await
    };
    if let Err(error) = played.await {
        let _ = events.send(Event::Failed(error.to_string()));
    }
}

#[pyfunction]
pub(crate) fn connect(
    function: &Bound<PyAny>,
    address: &str,
    wishes: Wishes,
    on_result: &Bound<PyAny>,
) -> PyResult<()> {
    let (address, request) = (parse("address", address)?, wishes.request()?);
    let ((events, received), (stop, stopped)) = (mpsc::channel(), oneshot::channel::<()>());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let network = std::thread::Builder::new().spawn(move || {
        runtime.block_on(async {
            tokio::select! {
                () = play(address, request, events) => {}
                _ = stopped => tokio::time::sleep(LEAVING).await,
            }
        });
        runtime.shutdown_background();
    })?;
    let served = serve(function, received, on_result);
    drop(stop);
    let _ = function.py().detach(|| network.join());
    served
}

fn serve(
    function: &Bound<PyAny>,
    mut events: Receiver<Event>,
    on_result: &Bound<PyAny>,
) -> PyResult<()> {
    let py = function.py();
    loop {
        py.check_signals()?;
        let events = &mut events;
        match py.detach(move || events.recv_timeout(SIGNAL_WAIT)) {
            Ok(Event::Turn(position, answer)) => {
                let _ = answer.send(Answer::ask(function, &position)?.placement);
            }
            Ok(Event::Finished(outcome)) => drop(on_result.call1((result(py, &outcome)?,))?),
            Ok(Event::Failed(cause)) => return Err(PyConnectionError::new_err(cause)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}

fn result<'py>(py: Python<'py>, outcome: &Outcome) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let table = &outcome.table;
    let standings = standings(py, table.games(), |seat| &table.seats()[seat].name)?;
    for (standing, seat) in standings.iter().zip(table.ranking()) {
        if let Some(rating) = outcome.rated.as_ref().and_then(|rated| rated.seats.get(seat)) {
            standing.set_item("rating", rating.rating)?;
        }
    }
    Ok(standings)
}
