use std::time::Duration;

use stackbout_engine::{Game, Placement, View};

use crate::{Bot, BotError, Schedule, Seating};

/// Gives a bot without a pace of its own that of [`Schedule::UNPACED`].
pub struct Paced(pub Box<dyn Bot>);

impl Bot for Paced {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.0.start(seating)
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        self.0.choose(view)
    }

    fn thinking_time(&self) -> Option<Duration> {
        Some(self.0.thinking_time().unwrap_or(Schedule::UNPACED))
    }

    fn finish(&mut self, games: &[Game]) {
        self.0.finish(games);
    }
}
