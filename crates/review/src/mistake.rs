use stackbout_engine::{Game, Placement, Rules};

use crate::Reason;
use crate::reason::clear_name;

/// How many mistakes a review shows.
pub const SHOWN: usize = 5;

/// A placement that was clearly worse than another.
#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    /// Which of the seat's placements it is, from 1.
    pub number: u64,
    /// In holes: 1 is what the judge would give to be rid of one hole in a tidy stack.
    pub cost: f32,
    pub reason: Reason,
    /// As the player saw it.
    pub game: Game,
    pub played: Placement,
    pub better: Placement,
}

impl Mistake {
    /// The better move in words, such as `hold, and put the I in column 10 for a quad`. Columns
    /// count from 1, as players count them.
    pub fn advice(&self, rules: &Rules) -> String {
        let better = self.better;
        let hold = if better.hold() { "hold, and " } else { "" };
        let is_drop = self.game.board.is_drop(better.bare());
        let verb = if is_drop { "put" } else { "slide or spin" };
        let place = if is_drop { "in" } else { "into" };
        let columns = match (better.x() + 1, better.shape().width()) {
            (first, 1) => format!("column {first}"),
            (first, width) => format!("columns {first}-{}", first + width - 1),
        };
        let clear = self.game.clone().place(rules, better).ok().map(|locked| locked.clear);
        let gain = match clear.and_then(|clear| clear_name(clear, better.piece())) {
            Some(name) => format!(" for {name}"),
            None => String::new(),
        };
        format!("{hold}{verb} the {} {place} {columns}{gain}", better.piece())
    }
}

/// Keeps the `count` that cost most, worst first. Of equals, the earlier comes first.
pub fn worst_first<T>(items: &mut Vec<T>, count: usize, mistake: impl Fn(&T) -> &Mistake) {
    items.sort_by(|a, b| mistake(b).cost.total_cmp(&mistake(a).cost));
    items.truncate(count);
}
