use stackbout_engine::{Placement, Stream, View};

use crate::{Bot, BotError, Seating, usual_placements};

/// Makes any straight drop, each as likely as the others.
#[derive(Clone, Debug)]
pub struct Random(Stream);

impl Default for Random {
    fn default() -> Self {
        Self(Stream::new(0, 0))
    }
}

impl Bot for Random {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.0 = Stream::new(seating.seed, 0);
        Ok(())
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let Some(hand) = view.game().hand(false) else { return Ok(view.untouched()) };
        let mut drops = usual_placements(view.rules(), view.board(), hand);
        let pick = self.0.below(drops.clone().count());
        Ok(drops.nth(pick).unwrap_or_else(|| view.untouched()))
    }
}
