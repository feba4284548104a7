//! What the search knows of the opponent: the attacks that it has coming.
//! Of several, the one with the highest stack is looked at.

use stackbout_engine::{Game, Garbage, GarbageRow, Pace, Rules, View};

use crate::budget::Budget;
use crate::search::{Search, Searcher};

/// With fewer nodes a forecast is too often wrong.
const FEWEST_NODES: usize = 150;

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
}

impl Outlook {
    pub(crate) const NONE: &Self = &Self { attacks: Vec::new(), nodes: 0 };

    pub(crate) fn of(search: &Search, searcher: &mut Searcher) -> Self {
        let (rules, games) = (search.view.rules(), search.view.games());
        let others = (0..games.len()).filter(|seat| *seat != search.view.seat());
        let opponent = others
            .filter_map(|seat| View::new(rules, games, seat))
            .max_by_key(|view| view.board().stack_height() + view.game().incoming.len());
        let Some(opponent) = opponent else { return Self::default() };
        let mut outlook = Self::default();
        let nodes = nodes_for_forecast(search.budget);
        if nodes >= FEWEST_NODES && search.settings.foresight > 0 {
            let budget = Budget::nodes(nodes);
            let outcome =
                searcher.choose(&Search { budget, view: &opponent, plan: &[], ..*search });
            let line =
                outcome.choices.first().map(|it| it.placement).into_iter().chain(outcome.plan);
            let mut game = opponent.game().clone();
            for (before, placement) in (0..).zip(line.take(search.settings.foresight)) {
                let placement = placement.with_hold(Some(placement.piece()) != game.piece());
                let Ok(locked) = game.place(rules, placement) else { break };
                game.rise_under(rules);
                let garbage = garbage(rules, search.view.game(), before);
                outlook.attacks.extend(std::iter::repeat_n(garbage, locked.sent).flatten());
            }
            outlook.nodes = outcome.nodes;
        }
        outlook
    }
}

/// A row that the opponent sends after so many other placements. Its hole is not known, so it is
/// put where no plan can use it: under the tallest column.
fn garbage(rules: &Rules, own: &Game, before: u64) -> Option<Garbage> {
    let (tallest, _) = own.board.heights().enumerate().max_by_key(|(_, height)| *height)?;
    let notice = 1 + u64::from(rules.pace == Pace::Free) + u64::from(rules.garbage_delay);
    let due = own.tally.pieces.saturating_add(before + notice);
    Some(Garbage { due, row: GarbageRow::from_holes(rules.size, 1 << tallest)? })
}
