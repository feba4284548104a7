//! A beam search through the pieces that are shown, and then through guesses at the next ones.

use std::time::{Duration, Instant};

use stackbout_engine::{
    Game, Garbage, Piece, PieceSet, Placement, Randomizer, Rules, Stream, View,
};

use crate::beam::{Beam, WIDEST};
use crate::budget::{Budget, Meter, has_passed};
use crate::inputs;
use crate::model::Model;
use crate::network::{DISCOUNT, Value};
use crate::opponent::Outlook;
use crate::ply::{Candidate, Line, Ply};
use crate::state::{State, Turn};

/// Previews beyond so many pieces would only make the beam narrow.
const MOST_SHOWN: usize = 12;
/// A smaller budget is better spent on the shown pieces alone.
const GUESS_FROM: usize = 3500;

/// How many guesses are made with so many nodes, and how many pieces each has.
fn guesses_for(nodes: usize) -> (usize, usize) {
    let depth = match nodes {
        ..7000 => 2,
        7000..100_000 => 3,
        _ => 4,
    };
    let rounds = (nodes / 12_000).isqrt().max(1);
    ((Piece::ALL.len() * rounds).max(nodes / (depth * WIDEST)), depth)
}

/// What the search makes of the model's numbers.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The attack rows that a top-out costs.
    pub top_out: f32,
    /// For how many placements the opponent's attacks are forecast.
    pub foresight: usize,
    /// The chance that a line is followed for one more placement.
    pub trust: f32,
    /// The attack rows by which a placement is put back for each unit of the policy's log-odds.
    pub policy_weight: f32,
    /// How many placements are evaluated for each line that is lengthened.
    pub nodes_per_line: usize,
    /// The share of the budget that goes to guesses at the pieces that are not shown.
    pub guess_share: f32,
}

impl Settings {
    pub(crate) const PLAY: Self = Self {
        top_out: 25.0,
        foresight: 3,
        trust: 0.97,
        policy_weight: 1.2,
        nodes_per_line: 6,
        guess_share: 0.65,
    };

    /// In attack rows, as seen one placement earlier.
    #[inline(always)]
    pub(crate) fn worth(&self, value: Value) -> f32 {
        DISCOUNT * (value.attack - self.top_out * value.risk)
    }
}

/// One of the root's placements, and how it fared.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    /// As the game takes it.
    pub(crate) placement: Placement,
    /// The line of only this placement.
    pub(crate) line: Line,
    /// The length of its longest line in the beam, and the best score at that length.
    pub(crate) depth: usize,
    pub(crate) score: f32,
}

#[derive(Default)]
pub(crate) struct Outcome {
    /// The placements that do not lose at once, best first.
    pub(crate) choices: Vec<Choice>,
    /// The placements that are to follow the best.
    pub(crate) plan: Vec<Placement>,
    pub(crate) nodes: usize,
}

/// The pieces to come, and those from which the one after them is drawn.
#[derive(Clone)]
pub(crate) struct Pieces {
    pub(crate) known: Vec<Piece>,
    pub(crate) bag: PieceSet,
}

impl Pieces {
    /// `queue` is the end of the game's own.
    pub(crate) fn new(rules: &Rules, game: &Game, queue: &[Piece]) -> Self {
        let bag = game.left_in_bag(rules).unwrap_or(rules.pieces);
        let mut pieces = Self { known: queue.to_vec(), bag };
        pieces.truncate(rules, MOST_SHOWN);
        pieces
    }

    /// Puts the last pieces back into their bag.
    pub(crate) fn truncate(&mut self, rules: &Rules, length: usize) {
        for piece in self.known.drain(length.min(self.known.len())..).rev() {
            let others = self.bag.iter().filter(|_| self.bag != rules.pieces);
            if rules.randomizer == Randomizer::Bag {
                self.bag = PieceSet::new(others.chain([piece])).unwrap_or(rules.pieces);
            }
        }
    }

    /// Draws the bag's piece of this number, counted round and round.
    fn draw(&mut self, rules: &Rules, number: usize) {
        let Some(piece) = self.bag.iter().nth(number % self.bag.iter().count()) else { return };
        self.known.push(piece);
        if rules.randomizer == Randomizer::Bag {
            let others = self.bag.iter().filter(|it| *it != piece);
            self.bag = PieceSet::new(others).unwrap_or(rules.pieces);
        }
    }
}

/// One move's question.
pub(crate) struct Search<'a> {
    pub(crate) model: &'a Model,
    pub(crate) settings: &'a Settings,
    pub(crate) budget: Budget,
    pub(crate) view: &'a View<'a>,
    /// Placements from the root on that are tried however they look.
    pub(crate) plan: &'a [Placement],
    pub(crate) outlook: &'a Outlook,
}

/// What is kept from move to move.
pub(crate) struct Searcher {
    beam: Beam,
    speed: f64,
}

impl Default for Searcher {
    fn default() -> Self {
        Self { beam: Beam::default(), speed: Meter::FIRST_SPEED }
    }
}

impl Searcher {
    /// Ranks the game's legal placements.
    pub(crate) fn choose(&mut self, search: &Search) -> Outcome {
        let (rules, game) = (search.view.rules(), search.view.game());
        let hands = game.hands(rules).map(|hand| rules.placements(&game.board, hand.piece));
        let firsts: Vec<_> = hands.flatten().collect();
        let mut run = Run::begin(search, self, &firsts, search.view.time_left());
        let guess_nodes = run.nodes_for_guesses();
        if run.through_shown(guess_nodes, true) && guess_nodes > 0 {
            run.through_guesses();
        }
        let (outcome, speed) = run.finish();
        self.speed = speed;
        outcome
    }

    /// The score of the best line through the shown pieces that begins with `first`, unless all lose.
    pub(crate) fn worth(&mut self, search: &Search, first: Placement) -> Option<f32> {
        let mut run = Run::begin(search, self, &[first], None);
        run.through_shown(0, false).then(|| run.choices[0].score)
    }
}

/// A search under way.
struct Run<'a> {
    search: &'a Search<'a>,
    beam: &'a mut Beam,
    meter: Meter,
    pieces: Pieces,
    /// The announced garbage, and then what is forecast.
    incoming: Vec<Garbage>,
    /// In the order of the lines' `first`.
    choices: Vec<Choice>,
    /// The lines through the shown pieces, once the beam has gone on to guesses.
    shown_lines: Vec<Line>,
}

impl<'a> Run<'a> {
    fn begin(
        search: &'a Search<'a>,
        searcher: &'a mut Searcher,
        firsts: &[Placement],
        time_left: Option<Duration>,
    ) -> Self {
        let (rules, game) = (search.view.rules(), search.view.game());
        let mut meter = Meter::start(search.budget.limit, time_left, searcher.speed);
        let (state, queue) = State::of(rules, game);
        let pieces = Pieces::new(rules, game, queue);
        let incoming = [&game.incoming[..], &search.outlook.attacks].concat();
        let candidates: Vec<_> =
            firsts.iter().map(|&placement| Candidate { rank: 0, placement }).collect();
        // However late it is, a move is needed.
        let ply = search.ply(&pieces, 0, &incoming, None);
        let beam = &mut searcher.beam;
        beam.begin(&ply, Line::root(state), &candidates);
        meter.nodes += candidates.len();
        let choice = |line: &Line| {
            let placement = line.placements[0]?;
            let placement = placement.with_hold(placement.piece() != search.view.piece());
            Some(Choice { placement, line: *line, depth: 1, score: line.score })
        };
        let choices = beam.lines.iter().filter_map(choice).collect();
        Self { search, beam, meter, pieces, incoming, choices, shown_lines: Vec::new() }
    }

    fn nodes_for_guesses(&self) -> usize {
        let (settings, nodes) = (self.search.settings, self.meter.nodes_left());
        // A few pieces have only so many lines.
        let plies = self.pieces.known.len() - 1;
        let most_shown = (plies * WIDEST).min(30usize.saturating_pow(plies as u32 + 1));
        let share = if nodes < GUESS_FROM { 0.0 } else { settings.guess_share };
        ((share * nodes as f32) as usize).max(nodes.saturating_sub(most_shown))
    }

    /// Whether the beam could be lengthened.
    fn deepen(&mut self, pieces: &Pieces, depth: usize, nodes: usize) -> bool {
        let ply = self.search.ply(pieces, depth, &self.incoming, self.meter.deadline);
        let result = self.beam.deepen(&ply, nodes, self.search.budget.threads);
        self.meter.nodes += result.unwrap_or_else(|evaluated| evaluated);
        result.is_ok()
    }

    /// Whether it got through all shown pieces. It leaves `spare` nodes.
    fn through_shown(&mut self, spare: usize, stop_if_decided: bool) -> bool {
        let pieces = self.pieces.clone();
        let share = 1.0 - spare as f64 / self.meter.nodes_left().max(1) as f64;
        let plies = pieces.known.len();
        for depth in 1..plies {
            // As a share of what is left, since a time's worth of nodes is only an estimate.
            let one_ply = share / (plies - 1) as f64;
            let left = 1.0 - one_ply * (depth - 1) as f64;
            let nodes = (self.meter.nodes_left() as f64 * one_ply / left) as usize;
            if (stop_if_decided && self.is_decided()) || !self.deepen(&pieces, depth, nodes) {
                return false;
            }
            for line in &self.beam.lines {
                let choice = &mut self.choices[usize::from(line.first)];
                if choice.depth <= depth {
                    (choice.depth, choice.score) = (depth + 1, line.score);
                }
            }
        }
        !self.beam.lines.is_empty()
    }

    /// Whether all lines begin alike.
    fn is_decided(&self) -> bool {
        self.beam.lines.windows(2).all(|pair| pair[0].first == pair[1].first)
    }

    /// Scores each first placement by the mean, over the guesses, of its best line.
    fn through_guesses(&mut self) {
        if self.is_decided() {
            return;
        }
        let (rules, shown) = (self.search.view.rules(), self.pieces.known.len());
        let (guesses, depth) = guesses_for(self.meter.nodes_left());
        let mut stream = Stream::new(self.beam.lines[0].key, 0);
        let (mut sums, mut done) = (vec![0.0; self.choices.len()], 0);
        self.shown_lines.clone_from(&self.beam.lines);
        for guess in 0..guesses {
            // Each piece of the bag comes first in turn.
            let mut pieces = self.pieces.clone();
            pieces.draw(rules, guess);
            for _ in 1..depth {
                pieces.draw(rules, stream.next_u64() as u16 as usize);
            }
            let nodes = self.meter.nodes_left() / (guesses - guess) / depth;
            self.beam.lines.clone_from(&self.shown_lines);
            let survives = (shown..shown + depth).all(|depth| self.deepen(&pieces, depth, nodes));
            if has_passed(self.meter.deadline) {
                break;
            }
            if survives {
                // A placement whose lines were all pruned is no better than the worst that is left.
                let worst = self.beam.lines.iter().map(|it| it.score).fold(f32::MAX, f32::min);
                let mut best = vec![worst; sums.len()];
                for line in &self.beam.lines {
                    let best = &mut best[usize::from(line.first)];
                    *best = best.max(line.score);
                }
                for (sum, best) in sums.iter_mut().zip(best) {
                    *sum += best;
                }
                done += 1;
            }
        }
        std::mem::swap(&mut self.beam.lines, &mut self.shown_lines);
        // One or two guesses say less than the network does.
        if done >= 3 {
            for (choice, sum) in self.choices.iter_mut().zip(sums) {
                if choice.depth == shown {
                    (choice.depth, choice.score) = (shown + depth, sum / done as f32);
                }
            }
        }
    }

    fn finish(mut self) -> (Outcome, f64) {
        self.choices.sort_by(|a, b| b.depth.cmp(&a.depth).then(b.score.total_cmp(&a.score)));
        let first = self.choices.first().map(|best| best.line.first);
        let best = self.beam.lines.iter().find(|line| Some(line.first) == first);
        let plan = best.iter().flat_map(|line| line.placements[1..].iter().flatten().copied());
        let outcome =
            Outcome { plan: plan.collect(), choices: self.choices, nodes: self.meter.nodes };
        (outcome, self.meter.speed())
    }
}

impl Search<'_> {
    fn ply<'a>(
        &'a self,
        pieces: &Pieces,
        depth: usize,
        incoming: &'a [Garbage],
        deadline: Option<Instant>,
    ) -> Ply<'a> {
        let (rules, game, later) =
            (self.view.rules(), self.view.game(), &pieces.known[depth + 1..]);
        let power = |base: f32| (0..depth).fold(1.0, |power, _| power * base);
        Ply {
            model: self.model,
            settings: self.settings,
            turn: Turn {
                rules,
                incoming,
                placed: game.tally.pieces.saturating_add(depth as u64),
                current: pieces.known[depth],
                next: later.first().copied(),
            },
            depth,
            context: self.model.network.context(&inputs::of_queue(rules, later, pieces.bag)),
            planned: self.plan.get(depth).copied(),
            discount: power(DISCOUNT),
            trust: power(self.settings.trust),
            announced: game.incoming.len(),
            deadline,
        }
    }
}
