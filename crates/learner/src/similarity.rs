use std::iter::Sum;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use stackbout_bots::{Bot, BotError, BotFactory, Seating};
use stackbout_engine::{View, bot_seed};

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
        bot.start(&Seating::solo(lesson.rules, bot_seed(lesson.deal.0, 0)))?;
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

#[cfg(test)]
mod tests {
    use stackbout_bots::{Random, Weights};
    use stackbout_engine::{Game, Piece};

    use super::*;
    use crate::testing::{drawn, lessons, trained};

    #[test]
    fn a_teacher_agrees_with_itself_and_chance_does_not() {
        let games = [lessons("max_pieces=200", 1, 1), lessons("max_pieces=100", 1, 2)].concat();
        let own = similarity(&Weights::DELLACHERIE, &games, &|_| ());
        assert_eq!(own, Ok(Agreement { decisions: 300, agreed: 300 }));
        assert!(similarity(&Random::default(), &games, &|_| ()).unwrap().agreed < 40);
        assert_eq!(similarity(&Random::default(), &[], &|_| ()).unwrap().similarity(), None);
    }

    #[test]
    fn a_tuck_is_a_miss_for_a_bot_that_only_drops() {
        let mut games = lessons("max_pieces=10", 1, 1);
        let (board, tuck) = drawn(&["##........", "oooo......"]);
        games[0].decisions[4].game = Game::on(board, [Piece::I]);
        games[0].decisions[4].placement = tuck;
        let agreement = similarity(&Weights::DELLACHERIE, &games, &|_| ());
        assert_eq!(agreement, Ok(Agreement { decisions: 10, agreed: 9 }));
    }

    #[test]
    fn the_first_refusal_is_passed_on() {
        let imitator = trained("max_pieces=200", false).model.imitator();
        let games = [10, 8, 6].map(|it| lessons(&format!("width={it} max_pieces=5"), 1, 1));
        let refusal = similarity(&imitator, &games.concat(), &|_| ()).unwrap_err();
        assert!(refusal.to_string().contains("10 wide, not 8"), "{refusal}");
    }
}
