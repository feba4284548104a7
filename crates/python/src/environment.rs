//! One environment: a match after another, with one or more agents in each.

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use stackbout_engine::{
    Ending, Game, Placement, SeatCount, Tally, View, match_seed, round, winner, word_enum,
};

use crate::actions::LegalActions;
use crate::arrays::Rows;
use crate::encoder::Encoder;
use crate::errors::value_error;
use crate::match_state::{Colours, MatchState};
use crate::players::{Bots, Lineup};
use crate::reward::Reward;
use crate::state::{Run, State};

word_enum! {
    /// What an action does that the mask rules out.
    pub(crate) enum OnIllegal {
        Forfeit = "forfeit",
        Drop = "drop",
        Raise = "raise",
    }
}

/// What all environments of a batch share.
pub(crate) struct Config {
    pub(crate) encoder: Encoder,
    pub(crate) lineup: Lineup,
    pub(crate) seats: SeatCount,
    pub(crate) reward: Reward,
    pub(crate) on_illegal: OnIllegal,
    pub(crate) max_steps: u64,
}

/// What the last call left for an agent.
#[derive(Default)]
pub(crate) struct Agent {
    pub(crate) legal: LegalActions,
    /// Before the step, if it was in.
    before: Option<Tally>,
    pub(crate) reward: f64,
    pub(crate) was_illegal: bool,
    pub(crate) terminated: bool,
    pub(crate) truncated: bool,
}

pub(crate) struct Environment {
    /// None before the first reset, and after a bot has failed.
    state: Option<State>,
    run: Run,
    pub(crate) agents: Vec<Agent>,
    bots: Bots,
    colours: Option<Box<Colours>>,
}

fn needs_reset(why: &str) -> PyErr {
    PyRuntimeError::new_err(format!("{why}; call reset()"))
}

impl Environment {
    pub(crate) fn new(agents: usize, run_seed: u64) -> Self {
        let agents = std::iter::repeat_with(Agent::default).take(agents).collect();
        Self { state: None, run: (run_seed, 0), agents, bots: Bots::default(), colours: None }
    }

    pub(crate) fn state(&self) -> Option<&State> {
        self.state.as_ref()
    }

    pub(crate) fn episode(&self) -> PyResult<&MatchState> {
        let episode = self.state.as_ref().map(|state| &state.episode);
        episode.ok_or_else(|| needs_reset("no episode is running"))
    }

    #[inline]
    pub(crate) fn is_done(&self) -> bool {
        self.agents.iter().all(|agent| agent.terminated || agent.truncated)
    }

    /// Begins the run's next game, or the first of a new run, or the game with its own seed.
    pub(crate) fn reset(
        &mut self,
        config: &Config,
        run_seed: Option<u64>,
        game_seed: Option<u64>,
    ) -> PyResult<()> {
        let (run_seed, index) = run_seed.map_or(self.run, |seed| (seed, 0));
        let seed = game_seed.unwrap_or_else(|| match_seed(run_seed, index));
        let episode = MatchState::new(config.encoder.rules, config.seats, seed);
        self.restore(config, State { episode, run: (run_seed, index.wrapping_add(1)) })
    }

    pub(crate) fn restore(&mut self, config: &Config, state: State) -> PyResult<()> {
        self.end_episode();
        self.bots.start(&config.lineup, &state.episode)?;
        for agent in &mut self.agents {
            (agent.reward, agent.was_illegal) = (0.0, false);
        }
        (self.run, self.state) = (state.run, Some(state));
        Ok(())
    }

    pub(crate) fn end_episode(&mut self) {
        self.colours = None;
        if let Some(state) = self.state.take() {
            self.bots.finish(&state.episode);
        }
    }

    /// Also ends the bots' programs.
    pub(crate) fn close(&mut self) {
        self.end_episode();
        self.bots = Bots::default();
    }

    /// Refuses what [`Self::step`] must not be given, and changes nothing.
    #[inline]
    pub(crate) fn check(&self, config: &Config, actions: &[i64], resets: bool) -> PyResult<()> {
        let games = self.episode()?.games();
        if self.is_done() {
            return if resets { Ok(()) } else { Err(needs_reset("the episode has ended")) };
        }
        let count = config.encoder.space.len();
        let acting = self.agents.iter().zip(actions).zip(games).filter(|it| it.1.is_in());
        for ((agent, &action), _) in acting {
            if !(0..count as i64).contains(&action) {
                return Err(value_error(format!("action {action} is not in Discrete({count})")));
            }
            if config.on_illegal == OnIllegal::Raise
                && agent.legal.placement(action as usize).is_none()
            {
                let why = format!("action {action} is illegal here; see info[\"action_mask\"]");
                return Err(value_error(why));
            }
        }
        Ok(())
    }

    /// Plays each agent's action, and the bots' turns up to the agents' next.
    #[inline]
    pub(crate) fn step(&mut self, config: &Config, actions: &[i64]) -> PyResult<()> {
        let Some(State { episode, .. }) = &mut self.state else { return Ok(()) };
        let mut chosen = [None::<Placement>; SeatCount::MAX];
        let mut forfeits = 0;
        for (seat, (agent, &action)) in self.agents.iter_mut().zip(actions).enumerate() {
            let game = &episode.games()[seat];
            agent.before = game.is_in().then_some(game.tally);
            chosen[seat] = agent.legal.placement(action as usize);
            agent.was_illegal = game.is_in() && chosen[seat].is_none();
            if agent.was_illegal && config.on_illegal == OnIllegal::Drop {
                let view = View::new(episode.rules(), episode.games(), seat);
                let dropped = view.map(|view| view.untouched());
                chosen[seat] = dropped.filter(|it| game.check(episode.rules(), *it).is_ok());
            }
            forfeits |= u8::from(game.is_in() && chosen[seat].is_none()) << seat;
        }
        if forfeits != 0 {
            episode.forfeit(forfeits, &mut |_| ()).map_err(value_error)?;
        }
        let agents = self.agents.len();
        while episode.games()[..agents].iter().any(Game::is_in)
            && let Some(seat) = episode.next().map(|view| view.seat())
        {
            if seat >= agents {
                self.bots.take_turn(&config.lineup, episode)?;
            } else if let Some(placement) = chosen[seat].take() {
                episode.choose(placement, None, &mut |_| ()).map_err(value_error)?;
            } else {
                break;
            }
        }
        for (seat, agent) in self.agents.iter_mut().enumerate() {
            let reward = |before| config.reward.of(before, episode.games(), seat);
            agent.reward = agent.before.map_or(0.0, reward);
        }
        Ok(())
    }

    /// Fills a row for each agent. Every change is followed by this.
    #[inline]
    pub(crate) fn observe(&mut self, config: &Config, rows: &mut Rows) -> PyResult<()> {
        let Some(State { episode, .. }) = &self.state else { return self.episode().map(drop) };
        let (rules, games) = (episode.rules(), episode.games());
        for (seat, agent) in self.agents.iter_mut().enumerate() {
            config.encoder.write_seat((rules, games, seat), &mut agent.legal, rows.take(1));
            let is_cut = games[seat].finish.is_some_and(|it| it.ending == Ending::Survived)
                && winner(games).is_none()
                && rules.max_pieces.is_some_and(|it| round(games) >= it.get());
            agent.terminated = !games[seat].is_in() && !is_cut;
            agent.truncated = is_cut || games[seat].tally.pieces >= config.max_steps;
        }
        Ok(())
    }

    /// Each seat's rows from the top, with the letter of the piece that each cell came from.
    pub(crate) fn coloured_rows(&mut self) -> PyResult<Vec<Vec<String>>> {
        let Some(State { episode, .. }) = &self.state else {
            return self.episode().map(|_| Vec::new());
        };
        self.colours.get_or_insert_with(|| Colours::new(episode).into()).rows(episode)
    }
}
