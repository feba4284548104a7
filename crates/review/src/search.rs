//! What a placement is worth once the next pieces are placed as well as they can be.
//!
//! A bot's own search only drops pieces and only names its best move. This one tries tucks and
//! spins too, as people do, and can be held to any first move.

use stackbout_bots::{Score, Weights};
use stackbout_engine::{Game, MoveList, Placement, Position, Rules};
use stackbout_record::Decision;

/// The parts of a line's worth that are its first board, and the mean over its boards. The rest is
/// its last board. A hole that perfect play would soon clear away has still cost something, but
/// where spins count, a good plan often begins with an overhang.
fn shares(rules: &Rules) -> (f32, f32) {
    if rules.spins { (0.0, 0.5) } else { (0.3, 0.35) }
}

/// Some placements in a row, and where they lead.
#[derive(Clone)]
pub(crate) struct Line {
    game: Game,
    worth: Worth,
}

#[derive(Clone, Copy, Default)]
struct Worth {
    placements: f32,
    /// For what the placements did.
    earned: f32,
    /// `earned` with the last board.
    last: f32,
    /// `last` after each placement, summed.
    sum: f32,
    /// `last` after the first placement.
    first: f32,
}

impl Worth {
    fn after(self, score: Score) -> Self {
        let last = self.earned + score.total;
        let earned = self.earned + score.placement;
        let first = if self.placements == 0.0 { last } else { self.first };
        Self { placements: self.placements + 1.0, earned, last, sum: self.sum + last, first }
    }

    fn total(self, rules: &Rules) -> f32 {
        let (first_share, mean_share) = shares(rules);
        let mean = self.sum / self.placements;
        first_share * self.first + mean_share * mean + (1.0 - first_share - mean_share) * self.last
    }
}

impl Line {
    pub(crate) fn start(game: Game) -> Self {
        Self { game, worth: Worth::default() }
    }
}

pub(crate) struct Search<'a> {
    pub(crate) rules: &'a Rules,
    /// The same, but lenient about how a piece got to its place, for a recorded move.
    pub(crate) recorded_rules: &'a Rules,
    pub(crate) weights: &'a Weights,
}

impl Search<'_> {
    /// Gives `take` each legal placement that does not lose at once.
    pub(crate) fn for_each_move(&self, game: &Game, mut take: impl FnMut(Placement, Score)) {
        let mut moves = MoveList::default();
        for hand in game.hands(self.rules) {
            moves.generate(self.rules, &game.board, hand.piece);
            for placement in moves.iter() {
                let score = self.weights.evaluate(self.rules, game, placement);
                if score.total.is_finite() {
                    take(placement.with_hold(hand.hold), score);
                }
            }
        }
    }

    /// The line with one more placement, unless that is illegal or loses.
    fn lengthen(&self, line: &Line, placement: Placement) -> Option<Line> {
        let mut game = line.game.clone();
        game.place(self.recorded_rules, placement).ok()?;
        game.rise_under(self.rules);
        let score = self.weights.evaluate(self.rules, &line.game, placement);
        let survives = score.total.is_finite() && !game.board.overflows();
        survives.then(|| Line { game, worth: line.worth.after(score) })
    }

    /// The best `breadth` lines that are one placement longer, best first.
    fn deepen(&self, beam: &[Line], breadth: usize) -> Vec<Line> {
        let mut children = Vec::new();
        for line in beam {
            self.for_each_move(&line.game, |placement, score| {
                children.push((line.worth.after(score).total(self.rules), line, placement));
            });
        }
        children.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut next = Vec::<Line>::new();
        for line in children.into_iter().filter_map(|(_, line, it)| self.lengthen(line, it)) {
            // Other orders of the same placements would crowd the beam.
            if next.iter().all(|better| Position::of(&better.game) != Position::of(&line.game)) {
                next.push(line);
            }
            if next.len() == breadth {
                break;
            }
        }
        next
    }

    /// The worth of the best line of `depth` placements that begins with `first`, unless all lose.
    /// What the player did `later` is among the lines, as far as it fits, so that a plan which the
    /// search would not find still counts.
    pub(crate) fn worth(
        &self,
        start: &Line,
        first: Placement,
        later: &[Decision],
        (depth, breadth): (usize, usize),
    ) -> Option<f32> {
        let mut beam = vec![self.lengthen(start, first)?];
        let mut players = beam.first().cloned();
        for step in 1..depth {
            beam = self.deepen(&beam, if step + 1 == depth { 1 } else { breadth });
            players =
                players.zip(later.get(step - 1)).and_then(|(it, next)| self.follow(&it, next));
            beam.extend(players.clone());
        }
        beam.iter().map(|line| line.worth.total(self.rules)).reduce(f32::max)
    }

    /// The line with the player's next placement.
    fn follow(&self, line: &Line, next: &Decision) -> Option<Line> {
        self.lengthen(line, lowered(&line.game, next)?)
    }
}

/// The player's placement as it would lie in this game, without the garbage that came unannounced.
fn lowered(game: &Game, decision: &Decision) -> Option<Placement> {
    let (risen, placed) = (decision.game.board.risen_since(&game.board)?, decision.placement);
    let lowered = Placement::new(placed.shape(), placed.x(), placed.y().checked_sub(risen)?)?;
    Some(lowered.with_hold(placed.hold()).with_spin(placed.spin()))
}

/// The player's placements from this one on, for as long as their pieces were shown and they fit.
pub(crate) fn own_line(rules: &Rules, first: &Decision, later: &[Decision]) -> Vec<Placement> {
    let mut game = first.game.clone();
    let follow = |decision| {
        let placement = lowered(&game, decision)?;
        game.place(rules, placement).ok()?;
        game.rise_under(rules);
        Some(placement)
    };
    std::iter::once(first).chain(later).map_while(follow).collect()
}
