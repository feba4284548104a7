use std::sync::Arc;

use stackbout_engine::{Placement, Rules, View};

use crate::{Bot, BotError, BotFactory, Seating};

/// One thing for rules that count T-spins, and one for all others. They are different games.
#[derive(Clone, Copy, Debug)]
pub struct ByRules<T> {
    pub plain: T,
    pub with_spins: T,
}

impl<T> ByRules<T> {
    pub fn under(self, rules: &Rules) -> T {
        if rules.spins { self.with_spins } else { self.plain }
    }

    pub fn map<U>(self, change: impl Fn(T) -> U) -> ByRules<U> {
        ByRules { plain: change(self.plain), with_spins: change(self.with_spins) }
    }

    fn as_mut(&mut self) -> ByRules<&mut T> {
        ByRules { plain: &mut self.plain, with_spins: &mut self.with_spins }
    }
}

impl BotFactory for ByRules<Arc<dyn BotFactory>> {
    fn build(&self) -> Box<dyn Bot> {
        Box::new(self.clone().map(|factory| factory.build()))
    }
}

impl Bot for ByRules<Box<dyn Bot>> {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.as_mut().under(&seating.rules).start(seating)
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        self.as_mut().under(view.rules()).choose(view)
    }

    fn rank(&mut self, view: &View) -> Option<Vec<Placement>> {
        self.as_mut().under(view.rules()).rank(view)
    }
}
