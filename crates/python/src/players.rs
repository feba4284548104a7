//! The bots in a match that runs in this process: named ones, and Python functions.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use stackbout_bots::{Bot, BotError, BotFactory, Seating, ranked};
use stackbout_engine::{Game, Name, Placement, View, bot_seed};
use stackbout_registry::NamedBot;

use crate::answer::Answer;
use crate::bot::PyBot;
use crate::errors;
use crate::match_state::MatchState;
use crate::position::Position;

/// What a program gets for a turn, as in a tournament.
const TURN_TIME: Duration = Duration::from_secs(10);

/// Makes copies of one bot.
pub(crate) struct Player {
    pub(crate) name: Name,
    kind: Kind,
}

enum Kind {
    Named(Box<NamedBot>),
    Function(Box<FunctionBot>),
}

impl Player {
    pub(crate) fn of(given: &Bound<PyAny>) -> PyResult<Self> {
        if let Ok(bot) = given.cast::<PyBot>() {
            let named = bot.get().named.clone();
            return Ok(Self { name: named.name.clone(), kind: Kind::Named(named.into()) });
        }
        if !given.is_callable() {
            let kind = given.get_type().name()?;
            return Err(PyTypeError::new_err(format!("a bot is a name or a function, not {kind}")));
        }
        let name = given.getattr("__name__").and_then(|name| name.extract::<String>()).ok();
        let name = name.filter(|name| name != "<lambda>");
        let shared = Shared { function: given.clone().unbind(), raised: Mutex::default() };
        let bot = FunctionBot { shared: shared.into(), seed: 0, measured: None };
        Ok(Self {
            name: Name::lossy(name.as_deref().unwrap_or("python")),
            kind: Kind::Function(bot.into()),
        })
    }

    pub(crate) fn factory(&self) -> Arc<dyn BotFactory> {
        match &self.kind {
            Kind::Named(named) => named.factory(),
            Kind::Function(bot) => Arc::new(FunctionBot::clone(bot)),
        }
    }

    pub(crate) fn named(&self) -> Option<&NamedBot> {
        match &self.kind {
            Kind::Named(named) => Some(named),
            Kind::Function(_) => None,
        }
    }

    /// The function's own exception, or else a `BotError`.
    pub(crate) fn failure(&self, cause: &BotError) -> PyErr {
        let raised = match &self.kind {
            Kind::Named(_) => None,
            Kind::Function(bot) => bot.shared.raised().take(),
        };
        let label = self.named().map_or(self.name.as_str(), |named| &named.label);
        raised.unwrap_or_else(|| errors::BotError::new_err(format!("{label} cannot play: {cause}")))
    }

    fn is_program(&self) -> bool {
        self.named().is_some_and(|named| named.program().is_some())
    }

    /// Whether its choices can depend on its earlier turns, and seeing those again restores it.
    fn needs_replay(&self) -> bool {
        // Weights and their planners choose by the view and the seed alone.
        self.named().is_some_and(|named| named.program().is_none() && named.specs().is_none())
    }
}

struct Shared {
    function: Py<PyAny>,
    /// The `Bot` trait carries only text, so the exception waits here.
    raised: Mutex<Option<PyErr>>,
}

impl Shared {
    fn raised(&self) -> std::sync::MutexGuard<'_, Option<PyErr>> {
        self.raised.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Clone)]
struct FunctionBot {
    shared: Arc<Shared>,
    seed: u64,
    /// A measurement asks for chances, a ranking and a choice, and the function is called once.
    measured: Option<(Game, Result<Answer, BotError>)>,
}

impl FunctionBot {
    fn ask(&self, view: &View) -> Result<Answer, BotError> {
        let position = Position::of(view, self.seed);
        let answer = Python::attach(|py| Answer::ask(self.shared.function.bind(py), &position));
        answer.map_err(|error| {
            self.shared.raised().get_or_insert(error);
            BotError::Failed("its function raised an exception".to_owned())
        })
    }
}

impl Bot for FunctionBot {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        (self.seed, self.measured) = (seating.seed, None);
        Ok(())
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let measured = self.measured.take().filter(|(game, _)| game == view.game());
        measured.map_or_else(|| self.ask(view), |it| it.1).map(|answer| answer.placement)
    }

    fn rank(&mut self, view: &View) -> Option<Vec<Placement>> {
        self.chances(view).map(ranked)
    }

    fn chances(&mut self, view: &View) -> Option<Vec<(Placement, f64)>> {
        if self.measured.as_ref().is_none_or(|(game, _)| game != view.game()) {
            self.measured = Some((view.game().clone(), self.ask(view)));
        }
        let chances = &self.measured.as_ref()?.1.as_ref().ok()?.chances;
        (!chances.is_empty()).then(|| chances.clone())
    }
}

/// Who has which seat: first the agents, whose placements the caller gives, and then the bots.
pub(crate) struct Lineup {
    pub(crate) players: Vec<Player>,
    /// Of all seats.
    pub(crate) names: Vec<Name>,
}

impl Lineup {
    pub(crate) fn new(agents: Vec<Name>, bots: &[Bound<PyAny>]) -> PyResult<Self> {
        let players = bots.iter().map(Player::of).collect::<PyResult<Vec<_>>>()?;
        let mut names = agents;
        for player in &players {
            names.push(player.name.distinct(|name| names.contains(name)));
        }
        Ok(Self { players, names })
    }

    pub(crate) fn agents(&self) -> usize {
        self.names.len() - self.players.len()
    }
}

/// One match's copies of a lineup's bots.
#[derive(Default)]
pub(crate) struct Bots(Vec<Box<dyn Bot>>);

impl Bots {
    /// Tells them of a match, and brings them to where it stands.
    pub(crate) fn start(&mut self, lineup: &Lineup, state: &MatchState) -> PyResult<()> {
        if self.0.is_empty() {
            self.0 = lineup.players.iter().map(|player| player.factory().build()).collect();
        }
        for (seat, (bot, player)) in (lineup.agents()..).zip(self.0.iter_mut().zip(&lineup.players))
        {
            let seed = bot_seed(state.seed(), seat);
            let seating = Seating::new(*state.rules(), seat, lineup.names.clone(), seed);
            bot.start(&seating).map_err(|cause| player.failure(&cause))?;
        }
        if state.log().is_empty() || !lineup.players.iter().any(Player::needs_replay) {
            return Ok(());
        }
        let mut again = state.beginning();
        while !again.has_followed(state.log()) {
            if let Some(view) = again.next_choice(state.log())
                && let Some(index) = view.seat().checked_sub(lineup.agents())
                && lineup.players[index].needs_replay()
            {
                self.0[index].choose(&view).map_err(|it| lineup.players[index].failure(&it))?;
                Python::attach(|py| py.check_signals())?;
            }
            again.follow_one(state.log(), &mut |_| ()).map_err(errors::value_error)?;
        }
        Ok(())
    }

    /// Plays the next turn if it is a bot's, and returns whether it was.
    #[inline]
    pub(crate) fn take_turn(&mut self, lineup: &Lineup, state: &mut MatchState) -> PyResult<bool> {
        let Some(view) = state.next() else { return Ok(false) };
        let Some(index) = view.seat().checked_sub(lineup.agents()) else { return Ok(false) };
        let (bot, player) = (&mut self.0[index], &lineup.players[index]);
        let chosen = bot.choose(&view.with_time_left(player.is_program().then_some(TURN_TIME)));
        let played = chosen.and_then(|it| state.choose(it, bot.thinking_time(), &mut |_| ()));
        played.map(|()| true).map_err(|cause| player.failure(&cause))
    }

    /// Tells them that the match is over, even if it was only given up.
    pub(crate) fn finish(&mut self, state: &MatchState) {
        if self.0.is_empty() {
            return;
        }
        let ended = state.ended();
        for bot in &mut self.0 {
            bot.reveal_seed(state.seed());
            bot.finish(ended.games());
        }
    }
}
