use std::time::Duration;

use stackbout_engine::{Ending, Game, Name, Placement, Rules, View};

use crate::Weights;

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

    /// Every legal placement, best first, for a front end that may refuse some. Those that the bot
    /// does not weigh come last.
    fn suggestions(&mut self, view: &View) -> Result<Vec<Placement>, BotError> {
        let own = match self.rank(view) {
            Some(ranked) if !ranked.is_empty() => ranked,
            _ => vec![self.choose(view)?],
        };
        Ok(with_all_others(view, own))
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

    /// How long its last choice really took, if it keeps a clock that leaves out the time in which
    /// the host was stopped or its program was starting.
    fn time_used(&self) -> Option<Duration> {
        None
    }

    /// What it has reported of its search in this match.
    fn search_stats(&self) -> SearchStats {
        SearchStats::default()
    }

    /// What its program has written on standard error since the last call, safe to print.
    fn take_error_output(&mut self) -> String {
        String::new()
    }

    /// Called just before [`Bot::finish`] by a host that discloses the match's seed.
    fn reveal_seed(&mut self, _seed: u64) {}

    /// Called after each match, with every seat's game as it ended.
    fn finish(&mut self, _games: &[Game]) {}
}

/// `own`, and then all other legal placements in the order of Dellacherie's weights.
pub(crate) fn with_all_others(view: &View, mut own: Vec<Placement>) -> Vec<Placement> {
    let (rules, game) = (view.rules(), view.game());
    let mut others = game.placements(rules);
    others.retain(|other| !own.contains(other));
    let score = |other| Weights::DELLACHERIE.evaluate(rules, game, other).total;
    own.extend(ranked(others.into_iter().map(|other| (other, score(other)))));
    own
}

/// Sums over the moves for which a bot reported on its search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SearchStats {
    pub moves: u64,
    pub nodes: u64,
    pub depth: u64,
}

impl SearchStats {
    pub fn new(moves: u64, nodes: u64, depth: u64) -> Self {
        Self { moves, nodes, depth }
    }

    /// The nodes for each move, if any were reported.
    pub fn mean_nodes(&self) -> Option<f64> {
        (self.nodes > 0).then(|| self.nodes as f64 / self.moves.max(1) as f64)
    }

    /// The depth for each move, if any was reported.
    pub fn mean_depth(&self) -> Option<f64> {
        (self.depth > 0).then(|| self.depth as f64 / self.moves.max(1) as f64)
    }
}

impl std::ops::Add for SearchStats {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            moves: self.moves.saturating_add(other.moves),
            nodes: self.nodes.saturating_add(other.nodes),
            depth: self.depth.saturating_add(other.depth),
        }
    }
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

/// Why a bot gives no placement. It forfeits the match, unless the host is at fault.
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
    /// The host could not run it, for want of files, memory or processes. The match must not count.
    #[error("{0}")]
    Host(String),
}

impl BotError {
    /// How the bot's game ends.
    pub fn ending(&self) -> Ending {
        match self {
            Self::TimedOut(_) => Ending::TimedOut,
            Self::Illegal(_) => Ending::Illegal,
            Self::Unsuited(_) | Self::Failed(_) | Self::Host(_) => Ending::Left,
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
