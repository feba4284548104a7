//! Who in some games is stronger than a bot. The bot is put in each player's place: it gets the
//! same pieces, and the same garbage after them.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use rayon::prelude::*;
use stackbout_bots::{BotError, BotFactory, Seating};
use stackbout_engine::{Board, Game, GarbageRow, Name, View};

use crate::Episode;

/// A player's games against the bot in their place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PlayerRecord {
    pub player: Name,
    pub better: usize,
    pub worse: usize,
}

impl PlayerRecord {
    pub fn is_stronger(&self) -> bool {
        self.better > self.worse
    }
}

/// Compares the bot with each player, by name. Whoever lasts longer has the better game; if both
/// last, whoever earns more attack rows.
pub(super) fn compare_players(
    bot: &dyn BotFactory,
    episodes: &[Episode],
) -> Result<Vec<PlayerRecord>, BotError> {
    let results: Vec<_> =
        episodes.par_iter().map(|episode| contest(bot, episode)).collect::<Result<_, _>>()?;
    let mut players = BTreeMap::new();
    for (Episode { player, .. }, result) in episodes.iter().zip(results) {
        let blank = PlayerRecord { player: player.clone(), better: 0, worse: 0 };
        let record = players.entry(player).or_insert(blank);
        record.better += usize::from(result.is_gt());
        record.worse += usize::from(result.is_lt());
    }
    Ok(players.into_values().collect())
}

/// Greater if the recorded player did better than the bot.
fn contest(bot: &dyn BotFactory, episode: &Episode) -> Result<Ordering, BotError> {
    let (mut rules, decisions) = (episode.rules, &episode.decisions);
    rules.hold = false;
    let mut bot = bot.build();
    bot.start(&Seating::solo(rules, 0))?;
    let Some(first) = decisions.first() else { return Ok(Ordering::Equal) };
    let mut own = Game::on(first.game.board, []);
    for (turn, decision) in decisions.iter().enumerate() {
        if rules.is_blocked_out(&own.board, decision.placement.piece(), own.streak.combo > 0) {
            return Ok(Ordering::Greater);
        }
        let mut theirs = decision.game.clone();
        if theirs.place(&episode.rules, decision.placement).is_err() {
            break;
        }
        let previews = decision.game.queue.iter().skip(1).copied();
        own.queue = [decision.placement.piece()].into_iter().chain(previews).collect();
        let Some(view) = View::solo(&rules, &own) else { break };
        own.place(&rules, bot.choose(&view)?).map_err(|why| BotError::Illegal(why.to_string()))?;
        let Some(next) = decisions.get(turn + 1) else {
            let recorded = (!theirs.board.overflows(), episode.style().attack_rows);
            return Ok(recorded.cmp(&(!own.board.overflows(), own.tally.attack)));
        };
        for row in garbage_between(&theirs.board, &next.game.board) {
            own.board.raise_under(row, rules.overflow);
            if rules.attack_table.garbage_clear > 0 {
                own.counters.garbage_rows = own.counters.garbage_rows.saturating_add(1);
            }
        }
        if own.board.overflows() {
            return Ok(Ordering::Greater);
        }
    }
    Ok(Ordering::Equal)
}

/// The rows that rose to make `after` of `before`, in order. None if it came about otherwise.
fn garbage_between(before: &Board, after: &Board) -> Vec<GarbageRow> {
    let risen = after.risen_since(before).unwrap_or(0);
    let holes = |y| (0..after.width()).filter(|&x| !after.is_filled(x, y)).map(|x| 1 << x).sum();
    (0..risen).rev().filter_map(|y| GarbageRow::from_holes(after.size(), holes(y))).collect()
}

#[cfg(test)]
mod tests {
    use stackbout_bots::{Random, Weights};

    use super::*;
    use crate::testing::{episodes, episodes_of};

    #[test]
    fn a_bot_equals_itself_until_it_is_blocked_out() {
        for preset in ["league", "nes"] {
            let games = episodes(&format!("preset={preset} hold=false sudden_death=5"), 2, 1);
            for record in compare_players(&Weights::DELLACHERIE, &games).unwrap() {
                assert_eq!((record.better, record.worse), (0, 0), "{preset}");
            }
        }
    }

    #[test]
    fn a_bot_equals_itself_under_garbage_and_knows_its_betters() {
        let games = episodes("sudden_death=10 max_pieces=150", 2, 1);
        let record = |bot: &dyn BotFactory, games: &[Episode]| {
            compare_players(bot, games)
                .unwrap()
                .iter()
                .map(|it| (it.better, it.worse))
                .collect::<Vec<_>>()
        };
        assert_eq!(record(&Weights::DELLACHERIE, &games), [(0, 0); 2]);
        assert_eq!(record(&Random::default(), &games), [(1, 0); 2]);
        assert_eq!(
            record(&Weights::DELLACHERIE, &episodes_of(Random::default(), "", 1, 1)),
            [(0, 1)]
        );
    }
}
