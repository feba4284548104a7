//! What the search knows of the opponent: the attacks that it has coming, forecast or drawn.
//! Of several, the one with the highest stack is looked at.

use stackbout_engine::{Game, Garbage, GarbageRow, Pace, Rules, Stream, View};

use crate::budget::Budget;
use crate::pieces::MOST_SHOWN;
use crate::search::{Search, Searcher};

/// With fewer nodes a forecast is too often wrong.
const FEWEST_NODES: usize = 150;
/// Beyond the forecast, an attack in a scenario has from one row to so many.
const LARGEST_ATTACK: usize = 6;
/// The share of the opponent's attack that it does not spend on cancelling.
const SENT_SHARE: f32 = 0.72;

/// With fewer nodes, each scenario's search would be too narrow.
fn least_for_scenarios(own: &Game) -> usize {
    5000 * own.queue.len().clamp(6, MOST_SHOWN)
}

/// A fifth of a small budget, and a tenth of a large one.
fn nodes_for_forecast(budget: Budget) -> usize {
    let all = budget.rough_nodes();
    (all / 5).min(1000).max(all / 10)
}

#[derive(Default)]
pub(crate) struct Outlook {
    /// The garbage that the opponent would send if it played as we do.
    pub(crate) attacks: Vec<Garbage>,
    pub(crate) nodes: usize,
    /// Only if the budget is enough for scenarios.
    later: Option<Later>,
}

/// The opponent's attacks beyond the forecast.
#[derive(Clone, Copy)]
struct Later {
    /// The placements that the forecast covers.
    from: usize,
    /// The chance of an attack with each of ours.
    chance: f32,
}

impl Outlook {
    pub(crate) const NONE: &Self = &Self { attacks: Vec::new(), nodes: 0, later: None };

    pub(crate) fn of(search: &Search, searcher: &mut Searcher) -> Self {
        let (rules, games) = (search.view.rules(), search.view.games());
        let others = (0..games.len()).filter(|seat| *seat != search.view.seat());
        let opponent = others
            .filter_map(|seat| View::new(rules, games, seat))
            .max_by_key(|view| view.board().stack_height() + view.game().incoming.len());
        let Some(opponent) = opponent else { return Self::default() };
        let mut outlook = Self::default();
        let has_scenarios = search.budget.rough_nodes() >= least_for_scenarios(search.view.game());
        // A forecast from so many nodes holds a little longer.
        let foresight = search.settings.foresight + usize::from(has_scenarios);
        let nodes = nodes_for_forecast(search.budget);
        if nodes >= FEWEST_NODES && search.settings.foresight > 0 {
            let budget = Budget::nodes(nodes);
            let outcome =
                searcher.choose(&Search { budget, view: &opponent, plan: &[], ..*search });
            let line =
                outcome.choices.first().map(|it| it.placement).into_iter().chain(outcome.plan);
            let mut game = opponent.game().clone();
            for (before, placement) in (0..).zip(line.take(foresight)) {
                let placement = placement.with_hold(Some(placement.piece()) != game.piece());
                let Ok(locked) = game.place(rules, placement) else { break };
                game.rise_under(rules);
                let garbage = garbage(rules, search.view.game(), before);
                outlook.attacks.extend(std::iter::repeat_n(garbage, locked.sent).flatten());
            }
            outlook.nodes = outcome.nodes;
            let chance = chance_of_attack(search.view.game(), opponent.game());
            outlook.later = has_scenarios.then_some(Later { from: foresight, chance });
        }
        outlook
    }

    pub(crate) fn has_scenarios(&self) -> bool {
        self.later.is_some()
    }

    /// A scenario's garbage for so many placements: what is announced, the forecast with its holes
    /// drawn, and then attacks that are drawn whole.
    pub(crate) fn draw(&self, view: &View, placements: usize, stream: &mut Stream) -> Vec<Garbage> {
        let (rules, own) = (view.rules(), view.game());
        let forecast = self.attacks.chunk_by(|a, b| a.due == b.due);
        let mut attacks: Vec<_> = forecast.map(|rows| (rows[0].due, rows.len())).collect();
        if let Some(Later { from, chance }) = self.later {
            for before in from..placements {
                if (stream.below(1000) as f32) < 1000.0 * chance {
                    let due = due(rules, own.tally.pieces, before as u64);
                    attacks.push((due, 1 + stream.below(LARGEST_ATTACK)));
                }
            }
        }
        let mut incoming = own.incoming.clone();
        for (due, rows) in attacks {
            let row = GarbageRow::from_holes(rules.size, 1 << stream.below(rules.size.width()));
            incoming
                .extend(std::iter::repeat_n(row.map(|row| Garbage { due, row }), rows).flatten());
        }
        incoming
    }

    /// How many of the rows an attack can meet after `placed` pieces. It also meets those that the
    /// opponent would send while the attack waits there, but none later, or a scenario's garbage
    /// would all be cancelled long before it was sent. A forecast alone is too short for that.
    pub(crate) fn cancellable(&self, rules: &Rules, incoming: &[Garbage], placed: u64) -> usize {
        // In synchronized pace, attacks of the same round cross.
        let waits = notice(rules) - u64::from(rules.pace == Pace::Synchronized);
        let latest = due(rules, placed, waits);
        incoming.iter().take_while(|it| it.due <= latest || !self.has_scenarios()).count()
    }
}

/// From its attack so far, as if both had begun with ten pieces and it with ten rows.
fn chance_of_attack(own: &Game, opponent: &Game) -> f32 {
    let rows = (opponent.tally.attack as f32 + 10.0) / (own.tally.pieces as f32 + 10.0);
    SENT_SHARE * rows / ((1 + LARGEST_ATTACK) as f32 / 2.0)
}

/// The placements that we still make after the opponent has sent a row, counting that of its round.
fn notice(rules: &Rules) -> u64 {
    1 + u64::from(rules.pace == Pace::Free) + u64::from(rules.garbage_delay)
}

/// When a row rises that the opponent sends after `before` other placements.
fn due(rules: &Rules, placed: u64, before: u64) -> u64 {
    placed.saturating_add(before + notice(rules))
}

/// A row that the opponent sends after so many other placements. Its hole is not known, so it is
/// put where no plan can use it: under the tallest column.
fn garbage(rules: &Rules, own: &Game, before: u64) -> Option<Garbage> {
    let (tallest, _) = own.board.heights().enumerate().max_by_key(|(_, height)| *height)?;
    let due = due(rules, own.tally.pieces, before);
    Some(Garbage { due, row: GarbageRow::from_holes(rules.size, 1 << tallest)? })
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Board, Piece, Preset};

    use super::*;

    fn rows(rules: &Rules, dues: &[u64]) -> Vec<Garbage> {
        let row = GarbageRow::from_holes(rules.size, 1).unwrap();
        dues.iter().map(|&due| Garbage { due, row }).collect()
    }

    #[test]
    fn a_scenario_has_the_announced_rows_then_the_forecast_then_attacks_at_the_opponents_rate() {
        let rules = Preset::Modern.rules();
        let mut own = Game::on(Board::empty(rules.size), [Piece::T]);
        let mut opponent = own.clone();
        (own.incoming, own.tally.pieces, opponent.tally.attack) = (rows(&rules, &[91]), 90, 140);
        let later = Some(Later { from: 4, chance: chance_of_attack(&own, &opponent) });
        let outlook = Outlook { attacks: rows(&rules, &[93, 93, 95]), nodes: 0, later };
        let view = View::solo(&rules, &own).unwrap();
        let drawn = outlook.draw(&view, 2004, &mut Stream::new(1, 0));
        assert!(drawn[0] == own.incoming[0] && drawn[1] == drawn[2]);
        assert!(drawn.is_sorted_by_key(|it| it.due) && drawn[3].due == 95 && drawn[4].due > 95);
        let sent = (drawn.len() - 4) as f32 / 2000.0;
        assert!((sent - 1.5 * SENT_SHARE).abs() < 0.1, "{sent}");
    }

    #[test]
    fn in_a_scenario_an_attack_does_not_cancel_rows_that_are_sent_after_it_has_risen() {
        let outlook = Outlook { later: Some(Later { from: 4, chance: 0.3 }), ..Outlook::default() };
        for (preset, met) in [(Preset::Modern, 3), (Preset::League, 4)] {
            let rules = preset.rules();
            let incoming = rows(&rules, &[11, 12, 13, 14, 15, 16]);
            assert_eq!(outlook.cancellable(&rules, &incoming, 10), met, "{preset}");
        }
    }
}
