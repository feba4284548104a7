//! The search as a player.

use std::sync::Arc;
use std::time::Instant;

use stackbout_bots::{Bot, BotError, BotFactory, SearchStats, Seating};
use stackbout_engine::{Game, Placement, View};

use crate::budget::Budget;
use crate::model::Model;
use crate::opponent::Outlook;
use crate::search::{Outcome, Search, Searcher, Settings};

/// Makes `master`s.
#[derive(Clone)]
pub struct Master {
    pub budget: Budget,
    pub settings: Settings,
    /// In place of the shipped ones.
    pub model: Option<Arc<Model>>,
    /// Who plays under rules that no shipped model suits.
    substitute: Arc<dyn BotFactory>,
}

impl Master {
    pub fn new(budget: Budget, substitute: Arc<dyn BotFactory>) -> Self {
        Self { budget, settings: Settings::PLAY, model: None, substitute }
    }
}

impl BotFactory for Master {
    fn build(&self) -> Box<dyn Bot> {
        Box::new(Player {
            substitute: self.substitute.build(),
            master: self.clone(),
            searcher: Searcher::default(),
            plan: Vec::new(),
            stats: SearchStats::default(),
        })
    }
}

struct Player {
    master: Master,
    substitute: Box<dyn Bot>,
    searcher: Searcher,
    /// The rest of the last move's best line.
    plan: Vec<Placement>,
    stats: SearchStats,
}

impl Player {
    /// Nothing if the substitute has to play.
    fn search(&mut self, view: &View) -> Option<Outcome> {
        let Master { budget, settings, model, .. } = &self.master;
        let shipped = Model::shipped(view.rules())?;
        let model = model.as_ref().unwrap_or(&shipped);
        let (began, outlook) = (Instant::now(), Outlook::NONE);
        let search = Search { model, settings, budget: *budget, view, plan: &self.plan, outlook };
        let outlook = Outlook::of(&search, &mut self.searcher);
        let budget = budget.less(outlook.nodes, began.elapsed());
        let search = Search { budget, outlook: &outlook, ..search };
        let outcome = self.searcher.choose(&search);
        let depth = outcome.choices.first()?.depth;
        self.stats =
            self.stats + SearchStats::new(1, (outlook.nodes + outcome.nodes) as u64, depth as u64);
        self.plan.clone_from(&outcome.plan);
        Some(outcome)
    }
}

impl Bot for Player {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        (self.plan, self.stats) = Default::default();
        self.substitute.start(seating)
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        match self.search(view) {
            Some(outcome) => Ok(outcome.choices[0].placement),
            None => self.substitute.choose(view),
        }
    }

    fn rank(&mut self, view: &View) -> Option<Vec<Placement>> {
        match self.search(view) {
            Some(outcome) => Some(outcome.choices.iter().map(|it| it.placement).collect()),
            None => self.substitute.rank(view),
        }
    }

    fn search_stats(&self) -> SearchStats {
        self.stats
    }

    fn finish(&mut self, games: &[Game]) {
        // A server's bot may wait long for its next match.
        self.searcher = Searcher::default();
        self.substitute.finish(games);
    }
}
