//! Bots with styles, slips and speeds of their own, for imitators to be tested on.

use std::time::Duration;

use stackbout_bots::{Bot, BotError, Noisy, Seating, Weights, normal};
use stackbout_engine::{Placement, Preset, Rules, Stream, View};

use super::scripts::{happens, hasty, spinner, well_keeper};

#[derive(Clone, Debug)]
enum Script {
    Hasty,
    WellKeeper { panics: bool },
    Spinner,
    Noisy(Box<Noisy>),
}

impl Script {
    fn noisy(deviation: f64) -> Self {
        Self::Noisy(Box::new(Noisy::new(Weights::DELLACHERIE, deviation)))
    }
}

#[derive(Clone, Debug)]
pub struct Teacher {
    pub name: &'static str,
    pub rules: Rules,
    script: Script,
    /// Its usual time for a placement, and the share of them before which it pauses.
    seconds: f64,
    pause_percent: usize,
    stream: Stream,
    last_time: Duration,
}

impl Teacher {
    pub fn all() -> [Self; 4] {
        [
            ("hasty", Preset::Versus, Script::Hasty, 0.4, 2),
            ("well-keeper", Preset::Versus, Script::WellKeeper { panics: false }, 0.9, 4),
            ("spinner", Preset::League, Script::Spinner, 0.5, 3),
            ("novice", Preset::Versus, Script::noisy(5.0), 1.3, 6),
        ]
        .map(|(name, preset, script, seconds, pause_percent)| Self {
            name,
            rules: super::games::limited(preset),
            script,
            seconds,
            pause_percent,
            stream: Stream::new(0, 1),
            last_time: Duration::ZERO,
        })
    }

    /// Whether its own games are duels against itself. Alone it would last too long.
    pub(super) fn duels(&self) -> bool {
        matches!(self.script, Script::Spinner)
    }

    /// Dellacherie's player with so much noise, at this teacher's pace.
    pub(super) fn rival(&self, deviation: f64) -> Self {
        Self { name: "rival", script: Script::noisy(deviation), ..self.clone() }
    }
}

impl Bot for Teacher {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.stream = Stream::new(seating.seed, 1);
        match &mut self.script {
            Script::WellKeeper { panics } => *panics = false,
            Script::Noisy(bot) => bot.start(seating)?,
            Script::Hasty | Script::Spinner => {}
        }
        Ok(())
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let stream = &mut self.stream;
        let (placement, effort) = match &mut self.script {
            Script::Hasty => hasty(view, stream),
            Script::WellKeeper { panics } => well_keeper(view, panics, stream),
            Script::Spinner => spinner(view, stream),
            Script::Noisy(bot) => (bot.choose(view)?, 1.0),
        };
        let pause = if happens(self.pause_percent, stream) { 2 + stream.below(5) } else { 0 };
        let usual = effort * (1.0 + 0.15 * normal(stream));
        self.last_time = Duration::from_secs_f64(self.seconds * (usual + pause as f64));
        Ok(placement)
    }

    fn thinking_time(&self) -> Option<Duration> {
        Some(self.last_time)
    }
}
