//! The search as a judge of other players' placements.

use std::sync::Arc;

use stackbout_engine::{Board, Game, Piece, Placement, Position, Rules, View};

use crate::budget::Budget;
use crate::inputs;
use crate::model::Model;
use crate::opponent::Outlook;
use crate::search::{Search, Searcher, Settings};
use crate::state::WIDTH;

const BUDGET: Budget = Budget::nodes(1500);
/// A hole that perfect play would soon clear away has still cost something, so the first boards of
/// a line count for more than in play.
const SETTINGS: Settings = Settings { trust: 0.75, ..Settings::PLAY };

/// It sees no opponents, and gives the same answers on every run.
#[derive(Clone, Debug)]
pub struct Analyst {
    rules: Rules,
    model: Arc<Model>,
}

impl Analyst {
    /// Nothing under rules by which `master` does not play itself.
    pub fn for_rules(rules: &Rules) -> Option<Self> {
        Some(Self { rules: *rules, model: Model::shipped(rules)? })
    }

    fn search<'a>(&'a self, view: &'a View, plan: &'a [Placement]) -> Search<'a> {
        Search {
            model: &self.model,
            settings: &SETTINGS,
            budget: BUDGET,
            view,
            plan,
            outlook: Outlook::NONE,
        }
    }

    /// The placement that it would choose, unless all lose.
    pub fn best(&self, game: &Game) -> Option<Placement> {
        let view = View::solo(&self.rules, game)?;
        let outcome = Searcher::default().choose(&self.search(&view, &[]));
        outcome.choices.first().map(|best| best.placement)
    }

    /// In attack rows, what the best line that begins with the first of these placements is worth,
    /// unless all lose. The others are among the lines. The first must fit on the board.
    pub fn worth(&self, game: &Game, placements: &[Placement]) -> Option<f32> {
        let view = View::solo(&self.rules, game)?;
        Searcher::default().worth(&self.search(&view, placements), *placements.first()?)
    }

    /// How much less a tidy stack of four rows is worth with a cell missing under its top row.
    pub fn worth_of_a_hole(&self) -> f32 {
        let (rules, network) = (&self.rules, &self.model.network);
        let context = network.context(&inputs::of_queue(rules, &[], rules.pieces));
        let worth = |holed: usize| {
            let column = |x| if x == holed { 0b1011 } else { 0b1111 };
            let mut position =
                Position::new(Board::from_columns(rules.size, (0..WIDTH - 1).map(column)));
            position.hold = Some(Piece::O);
            SETTINGS.worth(network.evaluate(&context, &inputs::of_state(&position, 0)))
        };
        let holed: f32 = (0..WIDTH - 2).map(worth).sum();
        worth(WIDTH) - holed / (WIDTH - 2) as f32
    }
}
