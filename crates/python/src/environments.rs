//! A batch of environments, which step together without the GIL. The plain, vector and PettingZoo
//! environments are each one of these.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use stackbout_engine::{Name, Rules, SeatCount, bot_seed};
use stackbout_registry::seed_or_random;

use crate::arrays::{Arrays, array};
use crate::encoder::Encoder;
use crate::environment::{Config, Environment};
use crate::errors::{BotError, parse, value_error};
use crate::players::Lineup;
use crate::position::Position;
use crate::reward::Reward;
use crate::state::State;
use crate::workers::Workers;

/// Each takes a few kilobytes, and a failed allocation would end the interpreter.
const MOST_ENVIRONMENTS: usize = 1 << 17;
const MOST_THREADS: usize = 256;
/// Pieces, lines, score, attack, place, and whether the action was illegal.
const COUNTS: usize = 6;

/// With a row for each agent: observations, masks, rewards, terminations, truncations and counts.
type Stepped<'py> = (
    Bound<'py, PyDict>,
    Bound<'py, PyAny>,
    Bound<'py, PyArray1<f64>>,
    Bound<'py, PyArray1<bool>>,
    Bound<'py, PyArray1<bool>>,
    Bound<'py, PyAny>,
);

#[pyclass(module = "stackbout._native")]
pub(crate) struct Environments {
    config: Config,
    /// The lock is never taken. It only lets a class hold bots, which are not `Sync`.
    all: Mutex<Vec<Environment>>,
    workers: Workers,
}

fn unlocked(all: &mut Mutex<Vec<Environment>>) -> &mut [Environment] {
    all.get_mut().unwrap_or_else(PoisonError::into_inner)
}

fn within(argument: &str, value: i64, most: usize) -> PyResult<usize> {
    let count = usize::try_from(value).ok().filter(|count| (1..=most).contains(count));
    count.ok_or_else(|| value_error(format!("`{argument}` is from 1 to {most}, not {value}")))
}

impl Environments {
    fn one(&mut self, index: usize) -> PyResult<&mut Environment> {
        let all = unlocked(&mut self.all);
        let outside = format!("there is no environment {index} among {}", all.len());
        all.get_mut(index).ok_or_else(|| pyo3::exceptions::PyIndexError::new_err(outside))
    }

    fn require_each(&mut self, what: &str, given: usize, each: usize) -> PyResult<()> {
        match unlocked(&mut self.all).len() * each {
            wanted if wanted == given => Ok(()),
            wanted => Err(value_error(format!("{wanted} {what} are needed, not {given}"))),
        }
    }

    /// Changes and observes each environment. After an error they all need a reset.
    fn change<'py>(
        &mut self,
        py: Python<'py>,
        change: impl Fn(&Config, usize, &mut Environment) -> PyResult<()> + Sync,
    ) -> PyResult<Stepped<'py>> {
        let (config, all, workers) = (&self.config, unlocked(&mut self.all), &mut self.workers);
        let (shapes, agents) = (&config.encoder.shapes, config.lineup.agents());
        let count = all.len() * agents;
        let arrays = py.detach(|| {
            let mut arrays = Arrays::zeros(shapes, count);
            let (mut rows, each) = (arrays.rows(shapes), all.len().div_ceil(workers.count()));
            let jobs = (0..).step_by(each).zip(all.chunks_mut(each));
            let jobs = jobs.map(|(first, some)| (first, rows.take(some.len() * agents), some));
            let changed = workers.run(jobs, |(first, mut rows, some)| {
                for (index, environment) in (first..).zip(some) {
                    change(config, index, environment)?;
                    environment.observe(config, &mut rows)?;
                }
                Ok(())
            });
            if changed.is_err() {
                all.iter_mut().for_each(Environment::end_episode);
            }
            changed.map(|()| arrays)
        })?;

        let mut counts = Vec::with_capacity(count * COUNTS);
        for environment in &*all {
            for (agent, game) in environment.agents.iter().zip(environment.episode()?.games()) {
                let (tally, place) = (game.tally, game.finish.map_or(0, |it| it.place as u64));
                let illegal = agent.was_illegal.into();
                let own: [u64; COUNTS] =
                    [tally.pieces, tally.lines, tally.score, tally.attack, place, illegal];
                counts.extend(own.map(|count| count as i64));
            }
        }
        let agents = || all.iter().flat_map(|environment| &environment.agents);
        let (observations, masks) = arrays.into_python(py, shapes, Some(count))?;
        Ok((
            observations,
            masks,
            Vec::from_iter(agents().map(|agent| agent.reward)).into_pyarray(py),
            Vec::from_iter(agents().map(|agent| agent.terminated)).into_pyarray(py),
            Vec::from_iter(agents().map(|agent| agent.truncated)).into_pyarray(py),
            array(py, counts, Some(count), &[COUNTS])?,
        ))
    }
}

#[pymethods]
impl Environments {
    #[new]
    #[expect(clippy::too_many_arguments)]
    fn new(
        encoder: &Encoder,
        agents: Vec<String>,
        bots: Vec<Bound<PyAny>>,
        reward: Vec<(String, f64)>,
        illegal: &str,
        max_steps: Option<i64>,
        count: i64,
        threads: i64,
    ) -> PyResult<Self> {
        let lineup = Lineup::new(agents.iter().map(|name| Name::lossy(name)).collect(), &bots)?;
        let seats = SeatCount::new(lineup.names.len()).filter(|_| !agents.is_empty());
        let seats = seats.ok_or_else(|| value_error("a match has one to eight players"))?;
        for named in lineup.players.iter().filter_map(|player| player.named()) {
            named.require_suited(encoder.rules).map_err(|it| BotError::new_err(it.to_string()))?;
        }
        let count = within("num_envs", count, MOST_ENVIRONMENTS)?;
        encoder.shapes.require_room("num_envs", count * agents.len())?;
        let workers = Workers::new(within("threads", threads, MOST_THREADS)?.min(count));
        let max_steps = max_steps.map(|it| within("max_episode_steps", it, i64::MAX as usize));
        let config = Config {
            encoder: encoder.clone(),
            reward: Reward::parse(reward, seats.get())?,
            on_illegal: parse("illegal", illegal)?,
            max_steps: max_steps.transpose()?.map_or(u64::MAX, |steps| steps as u64),
            lineup,
            seats,
        };
        let seed = seed_or_random(None).map_err(value_error)?;
        let all = (seed..).take(count).map(|seed| Environment::new(agents.len(), seed));
        Ok(Self { config, all: Mutex::new(all.collect()), workers })
    }

    #[getter]
    fn threads(&self) -> usize {
        self.workers.count()
    }

    #[getter]
    fn names(&self) -> Vec<&str> {
        self.config.lineup.names.iter().map(Name::as_str).collect()
    }

    /// Resets those that are `chosen`, or all.
    fn reset<'py>(
        &mut self,
        py: Python<'py>,
        seeds: Option<Vec<Option<u64>>>,
        game_seed: Option<u64>,
        chosen: Option<PyReadonlyArray1<bool>>,
    ) -> PyResult<Stepped<'py>> {
        let chosen = chosen.map(|chosen| chosen.as_array().to_vec());
        if let Some(seeds) = &seeds {
            self.require_each("seeds", seeds.len(), 1)?;
        }
        if let Some(chosen) = &chosen {
            self.require_each("entries of `reset_mask`", chosen.len(), 1)?;
        }
        self.change(py, |config, index, environment| {
            if chosen.as_ref().is_some_and(|chosen| !chosen[index]) {
                return Ok(());
            }
            environment.reset(config, seeds.as_ref().and_then(|seeds| seeds[index]), game_seed)
        })
    }

    /// With `resets`, one whose episode has ended begins the next instead.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<i64>,
        resets: bool,
    ) -> PyResult<Stepped<'py>> {
        let (actions, agents) = (actions.as_array().to_vec(), self.config.lineup.agents());
        self.require_each("actions", actions.len(), agents)?;
        for (environment, own) in unlocked(&mut self.all).iter().zip(actions.chunks(agents)) {
            environment.check(&self.config, own, resets)?;
        }
        self.change(py, |config, index, environment| match environment.is_done() {
            true => environment.reset(config, None, None),
            false => environment.step(config, &actions[index * agents..][..agents]),
        })
    }

    fn masks<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (all, actions) = (unlocked(&mut self.all), self.config.encoder.space.len());
        all.iter().try_for_each(|environment| environment.episode().map(drop))?;
        let rows = all.len() * self.config.lineup.agents();
        let mut masks = vec![false; rows * actions];
        for (mask, agent) in masks.chunks_mut(actions).zip(all.iter().flat_map(|it| &it.agents)) {
            agent.legal.mark(mask);
        }
        array(py, masks, Some(rows), &[actions])
    }

    /// None before the first reset.
    fn states(&mut self) -> Option<Vec<State>> {
        unlocked(&mut self.all).iter().map(|environment| environment.state().cloned()).collect()
    }

    fn restore<'py>(
        &mut self,
        py: Python<'py>,
        states: Vec<Bound<State>>,
    ) -> PyResult<Stepped<'py>> {
        self.require_each("states", states.len(), 1)?;
        let states: Vec<_> = states.iter().map(Bound::get).collect();
        let mut rules: Rules = self.config.encoder.rules;
        rules.max_time = None;
        let own = (&rules, self.config.seats.get());
        for State { episode, .. } in &states {
            let theirs = (episode.rules(), episode.games().len());
            if theirs != own {
                return Err(value_error(format!(
                    "the state is of {} for {}, and this environment of {} for {}",
                    theirs.0, theirs.1, own.0, own.1
                )));
            }
        }
        self.change(py, |config, index, it| it.restore(config, states[index].clone()))
    }

    fn position(&mut self, index: usize, seat: usize) -> PyResult<Position> {
        let episode = self.one(index)?.episode()?;
        if seat >= episode.games().len() {
            return Err(value_error(format!("there is no seat {seat}")));
        }
        let (rules, games) = (*episode.rules(), episode.games().into());
        Ok(Position { rules, games, seat, seed: bot_seed(episode.seed(), seat), time_left: None })
    }

    fn coloured_rows(&mut self, index: usize) -> PyResult<Vec<Vec<String>>> {
        self.one(index)?.coloured_rows()
    }

    fn save(&mut self, index: usize, path: PathBuf, overwrite: bool) -> PyResult<()> {
        let names = self.config.lineup.names.clone();
        self.one(index)?.episode()?.save(&names, &path, overwrite)
    }

    fn close(&mut self, py: Python) {
        let all = unlocked(&mut self.all);
        py.detach(|| all.iter_mut().for_each(Environment::close));
    }
}
