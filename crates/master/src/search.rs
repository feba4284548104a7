//! A beam search through the pieces that are shown, and then through samples of what is not known.

mod samples;

use std::time::{Duration, Instant};

use stackbout_engine::{Garbage, Placement, View};

use crate::beam::{Beam, WIDEST};
use crate::budget::{Budget, Meter};
use crate::inputs;
use crate::model::Model;
use crate::network::{DISCOUNT, Value};
use crate::opponent::Outlook;
use crate::pieces::Pieces;
use crate::ply::{Candidate, Line, Ply};
use crate::state::{State, Turn};

/// A smaller budget is better spent on the shown pieces alone.
const GUESS_FROM: usize = 3500;
/// The share of the budget that goes to scenarios, if there are any.
const SCENARIO_SHARE: f32 = 0.85;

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
        let spare = run.nodes_for_samples();
        if run.through_shown(spare, true) && spare > 0 && !run.is_decided() {
            match search.outlook.has_scenarios() {
                true => run.through_scenarios(),
                false => run.through_guesses(),
            }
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
        Self { search, beam, meter, pieces, incoming, choices }
    }

    fn nodes_for_samples(&self) -> usize {
        let (settings, nodes) = (self.search.settings, self.meter.nodes_left());
        // A few pieces have only so many lines.
        let plies = self.pieces.known.len() - 1;
        let most_shown = (plies * WIDEST).min(30usize.saturating_pow(plies as u32 + 1));
        let share = match nodes {
            _ if self.search.outlook.has_scenarios() => SCENARIO_SHARE,
            ..GUESS_FROM => 0.0,
            _ => settings.guess_share,
        };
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
        let placed = game.tally.pieces.saturating_add(depth as u64);
        Ply {
            model: self.model,
            settings: self.settings,
            turn: Turn {
                rules,
                incoming,
                cancellable: self.outlook.cancellable(rules, incoming, placed),
                placed,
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
