use std::iter::Sum;

use rayon::prelude::*;
use stackbout_bots::{Bot, BotError, BotFactory, Seating};
use stackbout_engine::{Piece, Placement, View, bot_seed};

use crate::episode::Example;
use crate::progress::ProgressCounter;
use crate::{Episode, Imitator, Progress, Stage};

/// How often a bot put the piece where the recorded player did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Agreement {
    pub decisions: usize,
    pub agreed: usize,
    /// The decisions in which the bot ranked its placements, and how often the recorded one was
    /// among its first three.
    top_three: (usize, usize),
    /// The decisions in which the bot gave chances, and the sum of their bits in millionths.
    bits: (usize, u64),
}

/// What a placement counts as to which a bot gives next to no chance.
const MOST_BITS: f64 = 20.0;

impl Agreement {
    /// The share of the decisions that agreed, unless there were none.
    pub fn similarity(self) -> Option<f64> {
        (self.decisions > 0).then(|| self.agreed as f64 / self.decisions as f64)
    }

    /// The share in which the recorded placement was among the bot's best three, if it ranks them.
    pub fn top_three(self) -> Option<f64> {
        let (ranked, hits) = self.top_three;
        (ranked > 0).then(|| hits as f64 / self.decisions as f64)
    }

    /// The mean of -log2 of the chance that the bot gave to the recorded cells, if it gives chances.
    pub fn bits(self) -> Option<f64> {
        let (decisions, millionths) = self.bits;
        (decisions > 0).then(|| millionths as f64 / 1e6 / decisions as f64)
    }

    pub fn interval(self) -> Option<[f64; 2]> {
        wilson(self.agreed as f64, self.decisions as f64)
    }
}

/// Wilson's 95% interval for a share, unless there were no trials.
pub fn wilson(hits: f64, trials: f64) -> Option<[f64; 2]> {
    const Z: f64 = 1.959_964;
    let spread = Z * (hits * (trials - hits) / trials + Z * Z / 4.0).sqrt();
    let end = |side: f64| ((hits + Z * Z / 2.0 + side) / (trials + Z * Z)).clamp(0.0, 1.0);
    (trials > 0.0).then(|| [-spread, spread].map(end))
}

impl Sum for Agreement {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |all, part| Self {
            decisions: all.decisions + part.decisions,
            agreed: all.agreed + part.agreed,
            top_three: (all.top_three.0 + part.top_three.0, all.top_three.1 + part.top_three.1),
            bits: (all.bits.0 + part.bits.0, all.bits.1 + part.bits.1),
        })
    }
}

/// How many decisions pass between two reports of progress.
const BATCH: usize = 64;

/// Shows a bot every recorded position and counts how often it picks the recorded cells. A
/// placement that the bot cannot make, such as a tuck, is a miss.
///
/// Each episode has a bot of its own, on rayon's current pool. Progress counts decisions.
///
/// # Errors
/// The bot's own, from the first episode that it refuses or fails in.
pub fn similarity(
    bot: &dyn BotFactory,
    episodes: &[Episode],
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Agreement, BotError> {
    Ok(similarity_by_piece(bot, episodes, progress)?.into_iter().sum())
}

/// [`similarity`] for each piece that was placed, by [`Piece::index`].
pub fn similarity_by_piece(
    bot: &dyn BotFactory,
    episodes: &[Episode],
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<[Agreement; 7], BotError> {
    let counter = ProgressCounter::new(
        episodes.iter().map(|episode| episode.decisions.len() as u64).sum(),
        progress,
    );
    let measure = |episode: &Episode| {
        let (mut bot, mut by_piece) = (bot.build(), [Agreement::default(); 7]);
        bot.start(&Seating::solo(episode.rules, bot_seed(episode.deal.0, 0)))?;
        for batch in episode.decisions.chunks(BATCH) {
            for decision in batch {
                let one = compare(bot.as_mut(), Example { rules: &episode.rules, decision })?;
                let so_far = &mut by_piece[decision.placement.piece().index()];
                *so_far = [*so_far, one].into_iter().sum();
            }
            counter.advance(Stage::Comparing, batch.len() as u64);
        }
        Ok(by_piece)
    };
    let measured: Vec<_> = episodes.par_iter().map(measure).collect();
    let measured = measured.into_iter().collect::<Result<Vec<_>, BotError>>()?;
    Ok(Piece::ALL.map(|piece| measured.iter().map(|by_piece| by_piece[piece.index()]).sum()))
}

/// An imitator remembers nothing between turns, so even one game can be shared among threads.
pub(crate) fn agreement(
    imitator: &Imitator,
    examples: &[Example],
    compared: &(dyn Fn(u64) + Sync),
) -> Agreement {
    let compare_batch = |batch: &[Example]| {
        let mut imitator = imitator.clone();
        compared(batch.len() as u64);
        // A piece that only the held-out games have is a miss, not a failure.
        batch.iter().map(|it| compare(&mut imitator, *it).unwrap_or(MISS)).sum::<Agreement>()
    };
    examples.par_chunks(BATCH).map(compare_batch).sum()
}

const MISS: Agreement = Agreement { decisions: 1, agreed: 0, top_three: (0, 0), bits: (0, 0) };

/// The agreement in one decision.
fn compare(bot: &mut dyn Bot, example: Example) -> Result<Agreement, BotError> {
    let Some(view) = View::solo(example.rules, &example.decision.game) else { return Ok(MISS) };
    let is_recorded =
        |placement: &Placement| placement.cells() == example.decision.placement.cells();
    let bits = bot.chances(&view).map_or((0, 0), |chances| {
        let chance: f64 = chances.iter().filter(|it| is_recorded(&it.0)).map(|it| it.1).sum();
        (1, (1e6 * (-chance.log2()).min(MOST_BITS)).round() as u64)
    });
    Ok(match bot.rank(&view).filter(|ranked| !ranked.is_empty()) {
        Some(ranked) => {
            let hits = |best: usize| usize::from(ranked.iter().take(best).any(is_recorded));
            Agreement { agreed: hits(1), top_three: (1, hits(3)), bits, ..MISS }
        }
        None => Agreement { agreed: is_recorded(&bot.choose(&view)?).into(), bits, ..MISS },
    })
}

#[cfg(test)]
mod tests {
    use stackbout_bots::{Random, Weights};
    use stackbout_engine::Game;

    use super::*;
    use crate::testing::{drawn, episodes, trained};

    #[test]
    fn wilsons_interval_has_its_textbook_values() {
        let rounded =
            |hits, trials| wilson(hits, trials).map(|ends| ends.map(|end| (end * 1e4).round()));
        assert_eq!(
            [rounded(50.0, 100.0), rounded(0.0, 10.0), rounded(0.0, 0.0)],
            [Some([4038.0, 5962.0]), Some([0.0, 2775.0]), None]
        );
    }

    #[test]
    fn a_teacher_agrees_with_itself_and_chance_does_not() {
        let games = [episodes("max_pieces=200", 1, 1), episodes("max_pieces=100", 1, 2)].concat();
        let own = similarity(&Weights::DELLACHERIE, &games, &|_| ());
        assert_eq!(
            own,
            Ok(Agreement { decisions: 300, agreed: 300, top_three: (300, 300), ..MISS })
        );
        assert!(similarity(&Random::default(), &games, &|_| ()).unwrap().agreed < 40);
        assert_eq!(similarity(&Random::default(), &[], &|_| ()).unwrap().similarity(), None);
    }

    #[test]
    fn a_tuck_is_a_miss_for_a_bot_that_only_drops() {
        let mut games = episodes("max_pieces=10", 1, 1);
        let (board, tuck) = drawn(&["##........", "oooo......"]);
        games[0].decisions[4].game = Game::on(board, [Piece::I]);
        games[0].decisions[4].placement = tuck;
        let agreement = similarity(&Weights::DELLACHERIE, &games, &|_| ());
        assert_eq!(
            agreement,
            Ok(Agreement { decisions: 10, agreed: 9, top_three: (10, 9), ..MISS })
        );
    }

    /// Gives one placement an eighth with a hold and an eighth without.
    #[derive(Clone)]
    struct Guessing(Placement);

    impl Bot for Guessing {
        fn choose(&mut self, _: &View) -> Result<Placement, BotError> {
            Ok(self.0)
        }

        fn chances(&mut self, _: &View) -> Option<Vec<(Placement, f64)>> {
            Some([false, true].map(|hold| (self.0.with_hold(hold), 0.125)).into())
        }
    }

    #[test]
    fn bits_sum_the_chances_of_the_recorded_cells_and_are_bounded() {
        let games = episodes("max_pieces=2", 1, 1);
        let bits = |bot: &dyn BotFactory| similarity(bot, &games, &|_| ()).unwrap().bits();
        assert_eq!(bits(&Guessing(games[0].decisions[0].placement)), Some((2.0 + 20.0) / 2.0));
        assert_eq!(bits(&Weights::BCTS), None);
    }

    #[test]
    fn the_first_refusal_is_passed_on() {
        let imitator = trained("max_pieces=200", false).model.imitator();
        let games = [10, 8, 6].map(|it| episodes(&format!("width={it} max_pieces=5"), 1, 1));
        let refusal = similarity(&imitator, &games.concat(), &|_| ()).unwrap_err();
        assert!(refusal.to_string().contains("10 wide, not 8"), "{refusal}");
    }
}
