use std::sync::Arc;
use std::time::Duration;

use stackbout_engine::{Game, Placement, Rules, View};

use crate::{Bot, BotError, BotFactory, SearchStats, Seating};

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
}

impl BotFactory for ByRules<Arc<dyn BotFactory>> {
    fn build(&self) -> Box<dyn Bot> {
        let bots = [self.plain.build(), self.with_spins.build()];
        Box::new(Switching { bots, playing: 0 })
    }
}

struct Switching {
    bots: [Box<dyn Bot>; 2],
    /// The one that was last asked.
    playing: usize,
}

impl Switching {
    fn under(&mut self, rules: &Rules) -> &mut dyn Bot {
        self.playing = ByRules { plain: 0, with_spins: 1 }.under(rules);
        &mut *self.bots[self.playing]
    }
}

impl Bot for Switching {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.under(&seating.rules).start(seating)
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        self.under(view.rules()).choose(view)
    }

    fn rank(&mut self, view: &View) -> Option<Vec<Placement>> {
        self.under(view.rules()).rank(view)
    }

    fn placement_scores(&mut self, view: &View) -> Option<Vec<(Placement, f64)>> {
        self.under(view.rules()).placement_scores(view)
    }

    fn suggestions(&mut self, view: &View) -> Result<Vec<Placement>, BotError> {
        self.under(view.rules()).suggestions(view)
    }

    fn chances(&mut self, view: &View) -> Option<Vec<(Placement, f64)>> {
        self.under(view.rules()).chances(view)
    }

    fn thinking_time(&self) -> Option<Duration> {
        self.bots[self.playing].thinking_time()
    }

    fn fallbacks(&self) -> u64 {
        self.bots[self.playing].fallbacks()
    }

    fn time_used(&self) -> Option<Duration> {
        self.bots[self.playing].time_used()
    }

    fn search_stats(&self) -> SearchStats {
        self.bots[self.playing].search_stats()
    }

    fn take_error_output(&mut self) -> String {
        self.bots[self.playing].take_error_output()
    }

    fn reveal_seed(&mut self, seed: u64) {
        self.bots[self.playing].reveal_seed(seed);
    }

    fn finish(&mut self, games: &[Game]) {
        self.bots[self.playing].finish(games);
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::Preset;

    use super::*;
    use crate::{Budget, Planning, Weights, play};

    /// Once its match has finished, it reports as many fallbacks as it was made with.
    #[derive(Clone)]
    struct Reporting(u64, bool);

    impl Bot for Reporting {
        fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
            Ok(view.untouched())
        }

        fn fallbacks(&self) -> u64 {
            if self.1 { self.0 } else { 0 }
        }

        fn finish(&mut self, _: &[Game]) {
            self.1 = true;
        }
    }

    #[test]
    fn wrappers_pass_on_the_end_of_a_match_and_the_fallbacks() {
        let both = ByRules { plain: 3, with_spins: 7 };
        let both = both.map(|count| Arc::new(Reporting(count, false)) as Arc<dyn BotFactory>);
        let planning = Planning::over(Arc::new(both.clone()), Weights::BCTS, Budget::Playouts(1));
        for factory in [&both as &dyn BotFactory, &planning] {
            let reported = [Preset::Versus, Preset::Modern].map(|preset| {
                let mut bot = factory.build();
                play(preset.rules(), 1, &mut [&mut *bot], |_, _| ()).unwrap();
                bot.fallbacks()
            });
            assert_eq!(reported, [3, 7]);
        }
    }
}
