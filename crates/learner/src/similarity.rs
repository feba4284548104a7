use std::iter::Sum;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use stackbout_bots::{Bot, BotError, BotFactory, Seating};
use stackbout_engine::View;

use crate::lesson::Example;
use crate::progress::Meter;
use crate::{Lesson, Progress, Stage};

/// How often a bot put the piece where the recorded player did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Agreement {
    pub decisions: usize,
    pub agreed: usize,
}

impl Agreement {
    /// The share of the decisions that agreed, unless there were none.
    pub fn similarity(self) -> Option<f64> {
        (self.decisions > 0).then(|| self.agreed as f64 / self.decisions as f64)
    }
}

impl Sum for Agreement {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |all, part| Self {
            decisions: all.decisions + part.decisions,
            agreed: all.agreed + part.agreed,
        })
    }
}

/// How many decisions pass between two reports of progress.
pub(crate) const BATCH: usize = 64;

/// Shows a bot every recorded position and counts how often it picks the recorded cells. A
/// placement that the bot cannot make, such as a tuck, is a miss.
///
/// Each lesson has a bot of its own, on rayon's current pool. Progress counts decisions.
///
/// # Errors
/// The bot's own, from the first lesson that it refuses or fails in.
pub fn similarity(
    bot: &dyn BotFactory,
    lessons: &[Lesson],
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Agreement, BotError> {
    let decisions = lessons.iter().map(|lesson| lesson.decisions.len()).sum();
    let (meter, agreed) = (Meter::new(decisions as u64, progress), AtomicUsize::new(0));
    let sit = |lesson: &Lesson| {
        let mut bot = bot.build();
        bot.start(&Seating::solo(lesson.rules, lesson.deal.0))?;
        for batch in lesson.decisions.chunks(BATCH) {
            for decision in batch {
                let agrees = agrees(bot.as_mut(), Example { rules: &lesson.rules, decision })?;
                agreed.fetch_add(agrees.into(), Ordering::Relaxed);
            }
            meter.advance(Stage::Comparing, batch.len() as u64);
        }
        Ok(())
    };
    match lessons.par_iter().find_map_first(|lesson| sit(lesson).err()) {
        Some(error) => Err(error),
        None => Ok(Agreement { decisions, agreed: agreed.into_inner() }),
    }
}

pub(crate) fn agrees(bot: &mut dyn Bot, example: Example) -> Result<bool, BotError> {
    let Some(view) = View::solo(example.rules, &example.decision.game) else { return Ok(false) };
    Ok(bot.choose(&view)?.cells() == example.decision.placement.cells())
}
