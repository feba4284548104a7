use std::time::Duration;

use stackbout_engine::{Ending, Game, Name, Placement, Rules, View};

/// A player that is a program. It sees what a client sees and no more.
pub trait Bot: Send {
    /// Called before each match. A bot that cannot play by these rules says so here.
    fn start(&mut self, _seating: &Seating) -> Result<(), BotError> {
        Ok(())
    }

    /// Picks a placement for the current piece.
    fn choose(&mut self, view: &View) -> Result<Placement, BotError>;

    /// The placements that it weighs, best first, if it can say. Only measurements ask.
    fn rank(&mut self, _view: &View) -> Option<Vec<Placement>> {
        None
    }

    /// The placements that it weighs, in any order, with what each is worth on its own scale, if
    /// it can say. More is better. Only measurements ask.
    fn placement_scores(&mut self, _view: &View) -> Option<Vec<(Placement, f64)>> {
        None
    }

    /// Each placement that it may choose, with its chance, if it chooses by chance. Only
    /// measurements ask.
    fn chances(&mut self, _view: &View) -> Option<Vec<(Placement, f64)>> {
        None
    }

    /// How long its last choice is to take, if it has a pace of its own. In free pace a client
    /// waits that long, and a match without a server orders the placements by it.
    fn thinking_time(&self) -> Option<Duration> {
        None
    }

    /// How many of its placements in this match were not its own choice but stood in for one, as
    /// when an adapter's program suggests nothing that the rules allow.
    fn fallbacks(&self) -> u64 {
        0
    }

    /// Called after each match, with every seat's game as it ended.
    fn finish(&mut self, _games: &[Game]) {}
}

/// What a bot is told before a match.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Seating {
    pub rules: Rules,
    pub seat: usize,
    /// Everyone's name, by seat.
    pub names: Vec<Name>,
    /// For the bot's own random choices, so that a match can be repeated.
    pub seed: u64,
}

impl Seating {
    pub fn new(rules: Rules, seat: usize, names: Vec<Name>, seed: u64) -> Self {
        Self { rules, seat, names, seed }
    }

    /// The seating of a game without opponents.
    pub fn solo(rules: Rules, seed: u64) -> Self {
        Self::new(rules, 0, vec![Name::lossy("solo")], seed)
    }
}

/// Why a bot gives no placement. It forfeits the match.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BotError {
    /// It does not play by these rules.
    #[error("{0}")]
    Unsuited(String),
    #[error("{0}")]
    TimedOut(String),
    #[error("{0}")]
    Illegal(String),
    #[error("{0}")]
    Failed(String),
}

impl BotError {
    /// How the bot's game ends.
    pub fn ending(&self) -> Ending {
        match self {
            Self::TimedOut(_) => Ending::TimedOut,
            Self::Illegal(_) => Ending::Illegal,
            Self::Unsuited(_) | Self::Failed(_) => Ending::Left,
        }
    }
}

/// Makes as many copies of a bot as there are games to play at once.
pub trait BotFactory: Send + Sync {
    fn build(&self) -> Box<dyn Bot>;
}

impl<B: Bot + Clone + Sync + 'static> BotFactory for B {
    fn build(&self) -> Box<dyn Bot> {
        Box::new(self.clone())
    }
}

/// The candidate with the highest score. A tie goes to the first, as in published controllers.
#[inline(always)]
pub fn best_by<T: Copy, S: PartialOrd>(
    candidates: impl IntoIterator<Item = T>,
    mut score: impl FnMut(T) -> S,
) -> Option<T> {
    let mut best: Option<(T, S)> = None;
    for candidate in candidates {
        let score = score(candidate);
        if best.as_ref().is_none_or(|(_, highest)| score > *highest) {
            best = Some((candidate, score));
        }
    }
    best.map(|(candidate, _)| candidate)
}

/// The first of the placements with the highest score, or else the piece dropped as it is.
#[inline(always)]
pub fn best_placement<S: Copy + PartialOrd>(
    view: &View,
    scored: impl IntoIterator<Item = (Placement, S)>,
) -> Placement {
    best_by(scored, |(_, score)| score).map_or_else(|| view.untouched(), |(best, _)| best)
}

/// The candidates from the highest score down, in the order in which [`best_by`] would pick them.
pub fn ranked<T, S: PartialOrd>(scored: impl IntoIterator<Item = (T, S)>) -> Vec<T> {
    let mut scored: Vec<_> =
        scored.into_iter().filter(|(_, score)| score.partial_cmp(score).is_some()).collect();
    scored.sort_by(|a, b| b.1.partial_cmp(&a.1).unwrap_or(std::cmp::Ordering::Equal));
    scored.into_iter().map(|(candidate, _)| candidate).collect()
}
