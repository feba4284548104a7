//! The search as a judge of other players' placements.

use std::sync::Arc;

use stackbout_engine::{Game, Placement, Rules, View};

use crate::budget::Budget;
use crate::model::Model;
use crate::opponent::Outlook;
use crate::search::{Search, Searcher, Settings};

const BUDGET: Budget = Budget::nodes(1500);
/// A hole that perfect play would soon clear away has still cost something, so the first boards of
/// a line count for more than in play.
const SETTINGS: Settings = Settings { trust: 0.55, ..Settings::PLAY };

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
}
