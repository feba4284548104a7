//! What the search knows of the opponent: the attacks that it has coming, and how near it is to
//! topping out. Of several, the one with the highest stack is looked at.

use stackbout_engine::{Game, Garbage, GarbageRow, Pace, Position, Rules, View};

use crate::budget::Budget;
use crate::inputs;
use crate::search::{Pieces, Search, Searcher};
use crate::state::WIDTH;

/// The most rows of an attack whose effect on the opponent is looked at.
const MOST_PRESSURE: usize = 16;
/// The forecast gets a fifth of the budget, within these limits.
const FORECAST_NODES: [usize; 2] = [150, 1000];

#[derive(Default)]
pub(crate) struct Outlook {
    /// The garbage that the opponent would send if it played as we do.
    pub(crate) attacks: Vec<Garbage>,
    /// By the rows that we send, what the opponent's risk is then worth.
    pub(crate) pressure: Vec<f32>,
    pub(crate) nodes: usize,
}

impl Outlook {
    pub(crate) const NONE: &Self = &Self { attacks: Vec::new(), pressure: Vec::new(), nodes: 0 };

    pub(crate) fn of(search: &Search, searcher: &mut Searcher) -> Self {
        let (rules, games) = (search.view.rules(), search.view.games());
        let others = (0..games.len()).filter(|seat| *seat != search.view.seat());
        let opponent = others
            .filter_map(|seat| View::new(rules, games, seat))
            .max_by_key(|view| view.board().stack_height() + view.game().incoming.len());
        let Some(opponent) = opponent else { return Self::default() };
        let mut outlook = Self { pressure: pressure(search, opponent.game()), ..Self::default() };
        let [least, most] = FORECAST_NODES;
        let nodes = (search.budget.rough_nodes() / 5).min(most);
        if nodes >= least && search.settings.foresight > 0 {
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

fn pressure(search: &Search, game: &Game) -> Vec<f32> {
    let (rules, network) = (search.view.rules(), &search.model.network);
    let pieces = Pieces::new(rules, game, &game.queue);
    let context = network.context(&inputs::of_queue(rules, &pieces.known, pieces.bag));
    let mut position = Position::of(game);
    let raise = |position: &mut Position, row| {
        if !position.board.overflows() {
            position.board.raise_under(row, rules.overflow);
        }
    };
    for garbage in &game.incoming {
        raise(&mut position, garbage.row);
    }
    let mut risk = 0.0f32;
    let worth = |row| {
        risk = match position.board.overflows() {
            true => 1.0,
            false => risk.max(network.evaluate(&context, &inputs::of_state(&position, 0)).risk),
        };
        raise(&mut position, row);
        search.settings.knock_out * risk
    };
    let row = GarbageRow::from_holes(rules.size, 1 << (WIDTH / 4));
    std::iter::repeat_n(row, MOST_PRESSURE + 1).flatten().map(worth).collect()
}
