//! Which bot judges under which rules, and what it takes for a mistake.

use rayon::prelude::*;
use stackbout_bots::{BotSpec, BotSpecError, Feature, Weights, ranked};
use stackbout_engine::{
    Board, Ending, Game, Movement, Piece, Placement, Rotation, Rules, Scoring, Size, match_seed,
};
use stackbout_master::Analyst;
use stackbout_models as shipped;
use stackbout_record::Decision;

use crate::search::{Line, Search, own_line};
use crate::{Mistake, Reason, pieces};

/// A placement that costs less is as good as the best, as far as a judge can tell.
const LEAST_COST: f32 = 0.6;
/// One that costs less at a first look, over two pieces, is not looked at again.
const LEAST_COST_AT_FIRST: f32 = 0.3;
/// What a top-out costs that could have been avoided. Nothing else costs as much.
const TOP_OUT: f32 = 20.0;
const MOST_COST_ALIVE: f32 = 15.0;
/// The attack rows that count as one hole. `master` has no one weight for it, but a careless drop
/// that makes two or three costs it about 2.7.
const MASTERS_HOLE: f32 = 1.7;
/// How many placements get the first look, and how many of those the second.
const FIRST_CANDIDATES: usize = 8;
const CANDIDATES: usize = 3;
/// The pieces of the second look, and its breadth, where so many are shown.
const SHOWN_LOOK: (usize, usize) = (5, 10);
/// The same where some must be guessed, and how often they are.
const GUESSED_LOOK: (usize, usize) = (4, 3);
const GUESSES: u64 = 10;
/// A game to no more lines than this is a race, in which quads and spins count for nothing.
const SPRINT_LINES: u64 = 100;

/// Whether only the rows that clear count.
fn is_race(rules: &Rules) -> bool {
    let is_sprint = rules.max_lines.is_some_and(|lines| lines.get() <= SPRINT_LINES);
    is_sprint || rules.dig.is_some() || rules.scoring == Scoring::Lines
}

/// The name and the weights file of the bot that judges games under these rules, alone or beside `master`.
fn bot_for(rules: &Rules) -> (&'static str, &'static str) {
    if is_race(rules) {
        ("tortoise", shipped::TORTOISE)
    } else if rules.spins {
        ("champion-modern", shipped::CHAMPION_MODERN)
    } else if rules.rotation == Rotation::Nes {
        ("hare", shipped::HARE)
    } else {
        ("champion", shipped::CHAMPION)
    }
}

/// A strong bot for one set of rules. It gives the same verdicts on every run.
#[derive(Clone, Debug)]
pub struct Judge {
    name: &'static str,
    rules: Rules,
    recorded_rules: Rules,
    weights: Weights,
    /// Without their liking for a well on the right.
    even_weights: Weights,
    /// `master`'s search, which chooses the better move where it can play.
    master: Option<Analyst>,
    /// What one hole weighs by the weights. A hole is the unit of cost.
    hole: f32,
}

impl Judge {
    pub fn for_rules(rules: &Rules) -> Result<Self, BotSpecError> {
        let (name, file) = bot_for(rules);
        let weights = file.parse::<BotSpec>()?.weights;
        let even_weights = weights.iter().filter(|it| it.0 != Feature::LastColumn).collect();
        // Another game's kicks may have reached what ours cannot.
        let mut recorded_rules = *rules;
        recorded_rules.movement = Movement::Anywhere;
        let master = if is_race(rules) { None } else { Analyst::for_rules(rules) };
        let (name, hole) =
            (if master.is_some() { "master" } else { name }, weight_of_a_hole(&weights));
        Ok(Self { name, rules: *rules, recorded_rules, weights, even_weights, master, hole })
    }

    /// The built-in bot whose evaluation it uses.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The mistakes among one seat's decisions in one game, in the order of play. It works on
    /// rayon's current pool. `go_on` is asked before each placement, so it can count them or stop.
    pub fn review(&self, decisions: &[Decision], go_on: impl Fn() -> bool + Sync) -> Vec<Mistake> {
        let judge = |index| if go_on() { self.mistake(decisions, index) } else { None };
        (0..decisions.len()).into_par_iter().filter_map(judge).collect()
    }

    /// The mistake that this one of a seat's decisions is, if it is one.
    pub fn mistake(&self, decisions: &[Decision], index: usize) -> Option<Mistake> {
        let (decision, later) = decisions.get(index..)?.split_first()?;
        let Decision { game, placement: played, number, .. } = decision;
        if later.len() < SHOWN_LOOK.0 && self.has_reached_goal(decisions) {
            return None;
        }
        let (better, cost) = match &self.master {
            Some(master) => self.best_by_master(master, decision, later)?,
            None => self.best_by_weights(decision, later)?,
        };
        if cost < LEAST_COST {
            return None;
        }
        let reason = match Reason::of(&self.recorded_rules, game, *played, better)? {
            Reason::TopsOut => Reason::TopsOut,
            _ if cost >= TOP_OUT => Reason::LeadsToTopOut,
            reason => reason,
        };
        Some(Mistake { number: *number, cost, reason, game: game.clone(), played: *played, better })
    }

    /// `master`'s own placement if it is another, and what the player's costs against it.
    fn best_by_master(
        &self,
        master: &Analyst,
        decision: &Decision,
        later: &[Decision],
    ) -> Option<(Placement, f32)> {
        let Decision { game, placement: played, .. } = decision;
        game.check(&self.recorded_rules, *played).ok()?;
        let best = master.best(game).filter(|best| best != played)?;
        let own = master.worth(game, &own_line(&self.recorded_rules, decision, later));
        let cost = cost(master.worth(game, &[best]), own, MASTERS_HOLE);
        if cost <= 0.0 || cost >= TOP_OUT {
            return Some((best, cost));
        }
        // Alone it takes other good styles for mistakes, and forgives holes that only it could dig out.
        let (_, second_opinion) = self.compare(decision, later, [best])?;
        Some((best, cost.midpoint(second_opinion.min(MOST_COST_ALIVE))))
    }

    /// The best other placement, and what the player's costs against it.
    fn best_by_weights(&self, decision: &Decision, later: &[Decision]) -> Option<(Placement, f32)> {
        let Decision { game, placement: played, .. } = decision;
        let search = self.search(game);
        let (start, look) = first_look(&self.rules, game);
        let own = search.worth(&start, *played, later, look);
        let mut rivals = candidates(&search, game);
        rivals.retain(|(_, worth)| cost(Some(*worth), own, self.hole) >= LEAST_COST_AT_FIRST);
        if rivals.is_empty() {
            return None;
        }
        self.compare(decision, later, rivals.into_iter().map(|(rival, _)| rival))
    }

    /// The best of these placements by the weights, and what the player's costs against it.
    fn compare(
        &self,
        Decision { game, placement: played, .. }: &Decision,
        later: &[Decision],
        rivals: impl IntoIterator<Item = Placement>,
    ) -> Option<(Placement, f32)> {
        let (search, (starts, look)) = (self.search(game), self.second_look(game));
        let worths = |first, later| -> Vec<_> {
            starts.iter().map(|start| search.worth(start, first, later, look)).collect()
        };
        let own = worths(*played, later);
        let costs = rivals.into_iter().map(|rival| {
            let each = worths(rival, &[]).into_iter().zip(&own);
            let sum: f32 = each.map(|(rivals, own)| cost(rivals, *own, self.hole)).sum();
            (rival, sum / own.len() as f32)
        });
        stackbout_bots::best_by(costs, |(_, cost)| cost)
    }

    /// The placement that it would choose, unless all lose.
    pub fn best(&self, game: &Game) -> Option<Placement> {
        if let Some(master) = &self.master {
            return master.best(game);
        }
        let (search, (starts, look)) = (self.search(game), self.second_look(game));
        let total = |(first, _): (Placement, f32)| {
            let worths = starts.iter().filter_map(|start| search.worth(start, first, &[], look));
            worths.fold((0, 0.0), |(survived, sum), worth| (survived + 1, sum + worth))
        };
        stackbout_bots::best_by(candidates(&search, game), total).map(|(best, _)| best)
    }

    /// Whether the game ended with its last line or its last row of garbage. What the final
    /// placements leave behind then makes no difference.
    fn has_reached_goal(&self, decisions: &[Decision]) -> bool {
        let Some(last) = decisions.last() else { return false };
        let lines = last.game.tally.lines.saturating_add(last.lines);
        let has_survived = last.finish.is_some_and(|it| it.ending == Ending::Survived);
        self.rules.max_lines.is_some_and(|goal| lines >= goal.get())
            || (self.rules.dig.is_some() && has_survived)
    }

    /// Which side the well is on is the player's choice.
    fn search(&self, game: &Game) -> Search<'_> {
        let is_open_right = game.board.heights().last() < game.board.heights().next();
        let weights = if is_open_right { &self.weights } else { &self.even_weights };
        Search { rules: &self.rules, recorded_rules: &self.recorded_rules, weights }
    }

    /// The game with each guess at the pieces that are not shown, and how to search them. No
    /// verdict rests on a piece that the player could not see.
    fn second_look(&self, game: &Game) -> (Vec<Line>, (usize, usize)) {
        if shown(&self.rules, game) >= SHOWN_LOOK.0 {
            return (vec![Line::start(game.clone())], SHOWN_LOOK);
        }
        let guess = |number| {
            let (mut game, seed) = (game.clone(), match_seed(game.tally.pieces, number));
            game.queue = pieces::guessed(&self.rules, &game, GUESSED_LOOK.0 + 1, seed);
            Line::start(game)
        };
        ((0..GUESSES).map(guess).collect(), GUESSED_LOOK)
    }
}

/// How many holes worse the player's own line is. A line without a worth has lost.
fn cost(rivals: Option<f32>, own: Option<f32>, hole: f32) -> f32 {
    match (rivals, own) {
        (Some(rivals), Some(own)) => {
            ((rivals - own) / hole).clamp(-MOST_COST_ALIVE, MOST_COST_ALIVE)
        }
        (Some(_), None) => TOP_OUT,
        (None, Some(_)) => -TOP_OUT,
        (None, None) => 0.0,
    }
}

/// How many pieces can be placed from what is shown. The first hold of a game uses up a preview.
fn shown(rules: &Rules, game: &Game) -> usize {
    game.queue.len().saturating_sub(usize::from(rules.hold && game.hold.is_none()))
}

/// A search of this piece and, if it is shown, the next.
fn first_look(rules: &Rules, game: &Game) -> (Line, (usize, usize)) {
    (Line::start(game.clone()), (shown(rules, game).clamp(1, 2), 1))
}

/// The best few placements at a first look, with their worth, best first.
fn candidates(search: &Search<'_>, game: &Game) -> Vec<(Placement, f32)> {
    let mut scored = Vec::new();
    search.for_each_move(game, |placement, score| scored.push((placement, score.total)));
    let (start, look) = first_look(search.rules, game);
    let worths = ranked(scored).into_iter().filter_map(|placement| {
        let worth = search.worth(&start, placement, &[], look)?;
        Some(((placement, worth), worth))
    });
    let mut best = ranked(worths.take(FIRST_CANDIDATES));
    best.truncate(CANDIDATES);
    best
}

/// How much less a tidy stack of four rows is worth with a cell missing under its top row.
fn weight_of_a_hole(weights: &Weights) -> f32 {
    let worth = |middle: u64| {
        let columns = [15, 15, 15, 15, middle, 15, 15, 15, 15, 0];
        let game = Game::on(Board::from_columns(Size::STANDARD, columns), [Piece::O]);
        let drop = game.board.drops(Piece::O).next();
        drop.map_or(0.0, |drop| weights.evaluate(&Rules::default(), &game, drop).total)
    };
    worth(0b1111) - worth(0b1011)
}
