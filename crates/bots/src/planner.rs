//! Bandit-based Monte-Carlo planning.
//!
//! Each promising placement is an **arm**. A **playout** tries an arm in a copy of the match whose
//! unseen pieces and holes are guessed, and plays some more rounds for everyone. Sequential halving
//! (Karnin, Koren and Somekh, 2013) shares out the playouts: all arms face the same guesses, and
//! the worse half drops out until one is left.

use std::sync::Arc;
use std::time::{Duration, Instant};

use stackbout_engine::{Game, Match, Placement, View, match_seed};

use crate::linear::Line;
use crate::memo::Memo;
use crate::{Bot, BotError, BotFactory, Linear, Search, Seating, Weights, place};

/// How much a planner may think about each move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    /// The same moves on every machine.
    Playouts(u32),
    Time(Duration),
}

const ARMS: usize = 6;
/// The pieces of a playout that come after the arm's own line.
const HORIZON: usize = 3;
/// In a playout a linear player looks only at its best few first placements.
const PLAYOUT_BREADTH: usize = 2;
/// A loss or a win, in multiples of the sum of the weights' sizes.
const TERMINAL_VALUE: f32 = 3.0;

/// Whose placements are tried.
#[derive(Clone)]
enum BasePolicy {
    Linear(Search),
    Other(Arc<dyn BotFactory>),
}

/// Makes planners. Their base policy proposes the arms and plays in the playouts. Their weights evaluate
/// how a playout went, and stand in for the opponents.
#[derive(Clone)]
pub struct Planning {
    base_policy: BasePolicy,
    weights: Weights,
    budget: Budget,
}

impl Planning {
    pub(crate) fn of_weights(weights: Weights, search: Search, budget: Budget) -> Self {
        Self { base_policy: BasePolicy::Linear(search), weights, budget }
    }

    /// Plans over any bot that [ranks](Bot::rank) its placements.
    pub fn over(base_policy: Arc<dyn BotFactory>, weights: Weights, budget: Budget) -> Self {
        Self { base_policy: BasePolicy::Other(base_policy), weights, budget }
    }
}

impl BotFactory for Planning {
    fn build(&self) -> Box<dyn Bot> {
        let Self { weights, budget, .. } = *self;
        let (lines, player): (_, Box<dyn Bot>) = match &self.base_policy {
            &BasePolicy::Linear(search) => {
                let breadth = search.breadth.min(PLAYOUT_BREADTH);
                let quick = Search { pieces: search.pieces.min(2), breadth, ..search };
                // With fewer lines than arms there would be little to choose from.
                let wide = Search { breadth: search.breadth.max(2 * ARMS), ..search };
                (Some(Linear::new(weights, wide)), Box::new(Linear::new(weights, quick)))
            }
            BasePolicy::Other(factory) => (None, factory.build()),
        };
        let terminal_value =
            TERMINAL_VALUE * weights.iter().map(|(_, weight)| weight.abs()).sum::<f32>();
        let (own_choices, replies) = Default::default();
        Box::new(Planner {
            lines,
            player,
            own_choices,
            replies,
            weights,
            terminal_value,
            budget,
            seed: 0,
        })
    }
}

struct Planner {
    lines: Option<Linear>,
    player: Box<dyn Bot>,
    /// The playouts of one move pass through the same few positions again and again.
    own_choices: Memo,
    replies: Memo,
    weights: Weights,
    terminal_value: f32,
    budget: Budget,
    seed: u64,
}

impl Planner {
    fn choose_in_playout(&mut self, view: &View) -> Result<Placement, BotError> {
        match self.lines {
            Some(_) => self.own_choices.get_or(view, || self.player.choose(view)),
            // Any other base policy may choose by chance.
            None => self.player.choose(view),
        }
    }

    /// Plays the line and then some more pieces. Returns what the placements earned, and what the
    /// last board is worth.
    fn play_out(
        &mut self,
        mut playing: Match,
        seat: usize,
        line: &Line,
        pieces: usize,
    ) -> Result<f32, BotError> {
        let (mut earned, mut worth, mut line) = (0.0, 0.0, line.iter());
        for piece in 0..pieces {
            let Some(view) = playing.view(seat) else { break };
            let placement = match line.next() {
                Some(&planned) if view.game().check(view.rules(), planned).is_ok() => planned,
                // Garbage has moved the board from under the line.
                _ => {
                    line = [].iter();
                    self.choose_in_playout(&view)?
                }
            };
            let score = self.weights.evaluate(view.rules(), view.game(), placement);
            if score.total == f32::NEG_INFINITY {
                return Ok(worth - self.terminal_value);
            }
            (worth, earned) = (earned + score.total, earned + score.placement);
            if piece + 1 == pieces {
                break;
            }
            place(&mut playing, seat, placement)?;
            for other in (0..playing.games().len()).filter(|other| *other != seat) {
                let Some(view) = playing.view(other) else { continue };
                let reply = self.replies.get_or(&view, || self.weights.choose(&view))?;
                place(&mut playing, other, reply)?;
            }
        }
        let games = playing.games();
        let topped_out = |other: &Game| other.board.overflows();
        Ok(match games[seat].finish {
            Some(_) if topped_out(&games[seat]) => worth - self.terminal_value,
            Some(_) if games.iter().any(topped_out) => worth + self.terminal_value,
            _ => worth,
        })
    }

    /// The arms, from the last one left to the first that dropped out, each with the mean of its
    /// playouts.
    fn halve(&mut self, view: &View) -> Result<Vec<(Placement, f64)>, BotError> {
        let began = Instant::now();
        self.own_choices.clear();
        self.replies.clear();
        let lines = match &mut self.lines {
            Some(linear) => linear.lines(view),
            None => {
                let ranked = self.player.rank(view).unwrap_or_default();
                ranked.into_iter().map(|first| Line::from_iter([first])).collect()
            }
        };
        let mut arms: Vec<_> = lines.into_iter().take(ARMS).map(|line| (line, 0.0, 0)).collect();
        let pieces = HORIZON + arms.first().map_or(0, |(line, ..)| line.len());
        let (playouts, time) = match self.budget {
            Budget::Playouts(playouts) => (playouts as usize, Duration::MAX),
            Budget::Time(time) => (usize::MAX, time),
        };
        // A late move forfeits, whatever the budget.
        let time = view.time_left().map_or(time, |left| time.min(left / 2));
        let seed = match_seed(self.seed, view.game().tally.pieces);

        let rounds = arms.len().next_power_of_two().ilog2();
        let (mut left, mut guesses) = (arms.len(), 0..);
        for round in 1..=rounds {
            for _ in 0..(playouts / rounds as usize / left).max(1) {
                if began.elapsed() >= time / rounds * round {
                    break;
                }
                let guess = seed.wrapping_add(guesses.next().unwrap_or(0));
                let guess = Match::guess(view, guess);
                for (line, sum, count) in &mut arms[..left] {
                    *sum += f64::from(self.play_out(guess.clone(), view.seat(), line, pieces)?);
                    *count += 1;
                }
            }
            arms[..left].sort_by(|a, b| b.1.total_cmp(&a.1));
            left = left.div_ceil(2);
        }
        Ok(arms
            .iter()
            .map(|(line, sum, count)| (line[0], sum / f64::from(*count).max(1.0)))
            .collect())
    }
}

impl Bot for Planner {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.seed = seating.seed;
        self.player.start(seating)
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        match self.halve(view)?.first() {
            Some((best, _)) => Ok(*best),
            None => self.player.choose(view),
        }
    }

    fn rank(&mut self, view: &View) -> Option<Vec<Placement>> {
        Some(self.halve(view).ok()?.into_iter().map(|(arm, _)| arm).collect())
    }

    fn placement_scores(&mut self, view: &View) -> Option<Vec<(Placement, f64)>> {
        self.halve(view).ok()
    }

    /// That of a position in the last playout, so that it keeps its player's speed.
    fn thinking_time(&self) -> Option<Duration> {
        self.player.thinking_time()
    }

    fn fallbacks(&self) -> u64 {
        self.player.fallbacks()
    }

    fn finish(&mut self, games: &[Game]) {
        self.player.finish(games);
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Board, Garbage, GarbageRow, Piece, Preset, Rules, Size};

    use super::*;
    use crate::{Feature, play};

    fn planner(weights: Weights, playouts: u32) -> Box<dyn Bot> {
        Planning::of_weights(weights, Search::ONE_PIECE, Budget::Playouts(playouts)).build()
    }

    fn lines(bot: &mut dyn Bot, rules: Rules) -> u64 {
        let game = |seed| play(rules, seed, &mut [bot], |_, _| ()).unwrap().games()[0].tally.lines;
        (0..24).map(game).sum()
    }

    #[test]
    fn planning_outlasts_its_base_policy_and_repeats_itself() {
        let mut rules = Preset::Research.rules();
        (rules.size, rules.max_pieces) = (Size::new(10, 6).unwrap(), 400.try_into().ok());
        let planned = lines(&mut *planner(Weights::DT_10, 120), rules);
        let unplanned = lines(&mut { Weights::DT_10 }, rules);
        assert!(planned > unplanned * 5 / 4, "{planned} against {unplanned}");
        assert_eq!(planned, lines(&mut *planner(Weights::DT_10, 120), rules));
    }

    /// Ranks an upright I in two columns, and plays soundly in the playouts.
    #[derive(Clone)]
    struct TwoColumns([usize; 2]);

    impl Bot for TwoColumns {
        fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
            { Weights::BCTS }.choose(view)
        }

        fn rank(&mut self, view: &View) -> Option<Vec<Placement>> {
            let upright = || view.board().drops(view.piece()).filter(|it| it.shape().width() == 1);
            Some(self.0.iter().filter_map(|x| upright().find(|it| it.x() == *x)).collect())
        }
    }

    #[test]
    fn it_overrules_a_bot_that_has_no_weights_but_only_with_what_that_ranks() {
        let board = Board::from_rows(narrow().size, &["####."; 4]).unwrap();
        let game = Game::on(board, [Piece::I, Piece::O]);
        let column = |ranked| {
            let base = Arc::new(TwoColumns(ranked));
            let mut bot = Planning::over(base, Weights::BCTS, Budget::Playouts(6)).build();
            bot.choose(&View::solo(&narrow(), &game).unwrap()).unwrap().x()
        };
        assert_eq!(column([2, 4]), 4, "the well is its second choice");
        assert!([0, 1].contains(&column([0, 1])));
    }

    /// So narrow that nearly every drop is an arm.
    fn narrow() -> Rules {
        let mut rules = Rules::default();
        rules.size = Size::new(5, 20).unwrap();
        rules
    }

    /// It would rather not clear, and has four rows ready for its I.
    fn reluctant() -> (Box<dyn Bot>, Game) {
        let board = Board::from_rows(narrow().size, &["####."; 4]).unwrap();
        let weights = [(Feature::Quad, -1.0), (Feature::Holes, -2.0), (Feature::Roughness, -0.01)];
        (planner(weights.into_iter().collect(), 60), Game::on(board, [Piece::I, Piece::O]))
    }

    #[test]
    fn it_attacks_an_opponent_whom_that_buries() {
        let ((mut bot, own), rules) = (reluctant(), narrow());
        let mut clears_against = |rows: usize| {
            let board = Board::from_rows(rules.size, &vec!["##..."; rows]).unwrap();
            let games = [own.clone(), Game::on(board, [Piece::I, Piece::O])];
            let chosen = bot.choose(&View::new(&rules, &games, 0).unwrap()).unwrap();
            own.board.with(chosen).full_rows() != 0
        };
        assert_eq!([clears_against(0), clears_against(18)], [false, true]);
    }

    #[test]
    fn it_makes_room_for_garbage_that_is_announced() {
        let ((mut bot, mut own), rules) = (reluctant(), narrow());
        let row = GarbageRow::from_holes(rules.size, 1).unwrap();
        own.incoming = vec![Garbage { due: 1, row }; 17];
        let chosen = bot.choose(&View::solo(&rules, &own).unwrap()).unwrap();
        assert_eq!(own.board.with(chosen).full_rows(), 0b1111);
    }
}
