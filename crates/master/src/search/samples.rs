//! The last stage of a search: each first placement's mean score over samples of what is not known.
//!
//! A **guess** draws the pieces after the shown ones, and lengthens the lines that were found.
//! A **scenario** also draws the opponent's garbage, so it has to search from the first placement again.

use stackbout_engine::{Garbage, Piece, Stream};

use super::{Run, Search};
use crate::beam::{Beam, NEARLY_EQUAL, WIDEST, in_parallel};
use crate::budget::has_passed;
use crate::pieces::Pieces;
use crate::ply::Line;

/// So many samples have each piece of a full bag first in one of them.
const ROUND: usize = Piece::ALL.len();
/// Fewer samples say less than the network does.
const FEWEST_SAMPLES: usize = 3;
/// How many scenarios the search through the shown pieces counts for.
const WEIGHT_OF_SHOWN: usize = 2;

/// How many guesses are made with so many nodes, and how many pieces each has.
fn guesses_for(nodes: usize) -> (usize, usize) {
    let depth = match nodes {
        ..7000 => 2,
        7000..100_000 => 3,
        _ => 4,
    };
    let rounds = (nodes / 12_000).isqrt().max(1);
    ((ROUND * rounds).max(nodes / (depth * WIDEST)), depth)
}

/// The rounds of scenarios for so many nodes, and how many pieces each guesses.
fn scenarios_for(nodes: usize) -> (usize, usize) {
    ((nodes / 20_000).isqrt().max(2), if nodes < 60_000 { 2 } else { 3 })
}

/// The sum of each first placement's scores.
struct Sums {
    sums: Vec<f32>,
    samples: usize,
}

impl Sums {
    fn add(&mut self, scores: &[f32]) {
        for (sum, score) in self.sums.iter_mut().zip(scores) {
            *sum += score;
        }
        self.samples += 1;
    }
}

/// The score of each first placement's best line.
fn best_scores(lines: &[Line], firsts: usize) -> Vec<f32> {
    // A placement whose lines were all pruned is no better than the worst that is left.
    let worst = lines.iter().map(|it| it.score).fold(f32::MAX, f32::min);
    let mut best = vec![worst; firsts];
    for line in lines {
        let best = &mut best[usize::from(line.first)];
        *best = best.max(line.score);
    }
    best
}

/// One way in which the match may go on, and what came of searching it.
struct Scenario {
    pieces: Pieces,
    incoming: Vec<Garbage>,
    nodes: usize,
    /// For each first placement, unless all lose or the time ran out.
    scores: Option<Vec<f32>>,
}

impl Run<'_> {
    pub(super) fn through_guesses(&mut self) {
        let (rules, shown) = (self.search.view.rules(), self.pieces.known.len());
        let (guesses, depth) = guesses_for(self.meter.nodes_left());
        let mut stream = Stream::new(self.beam.lines[0].key, 0);
        let mut sums = Sums { sums: vec![0.0; self.choices.len()], samples: 0 };
        let shown_lines = self.beam.lines.clone();
        for guess in 0..guesses {
            let pieces = self.pieces.with_guess(rules, guess, depth, &mut stream);
            let nodes = self.meter.nodes_left() / (guesses - guess) / depth;
            self.beam.lines.clone_from(&shown_lines);
            let survives = (shown..shown + depth).all(|depth| self.deepen(&pieces, depth, nodes));
            if has_passed(self.meter.deadline) {
                break;
            }
            if survives {
                sums.add(&best_scores(&self.beam.lines, self.choices.len()));
            }
        }
        self.beam.lines = shown_lines;
        self.take_means(&sums, depth, 0);
    }

    pub(super) fn through_scenarios(&mut self) {
        let (search, shown) = (self.search, self.pieces.known.len());
        let (rounds, depth) = scenarios_for(self.meter.nodes_left());
        let mut stream = Stream::new(self.beam.lines[0].key, 0);
        let mut sums = Sums { sums: vec![0.0; self.choices.len()], samples: 0 };
        // Only the first placements that are still in the beam.
        let left = self.choices.iter().filter(|it| it.depth == shown);
        let firsts: Vec<_> = left.map(|it| Line { is_planned: false, ..it.line }).collect();
        let threads = search.budget.threads.min(ROUND);
        for round in 0..rounds {
            let nodes = self.meter.nodes_left() / (rounds - round) / ROUND;
            let mut scenarios: [_; ROUND] = std::array::from_fn(|number| {
                let number = round * ROUND + number;
                let pieces =
                    self.pieces.with_guess(search.view.rules(), number, depth, &mut stream);
                let incoming = search.outlook.draw(search.view, shown + depth, &mut stream);
                Scenario { pieces, incoming, nodes: 0, scores: None }
            });
            let mut shares: Vec<_> = scenarios.chunks_mut(ROUND.div_ceil(threads)).collect();
            in_parallel(&mut shares, |_, share| {
                let mut beam = Beam::default();
                for scenario in &mut **share {
                    beam.lines.clone_from(&firsts);
                    self.play_out(scenario, &mut beam, nodes);
                }
            });
            for Scenario { nodes, scores, .. } in scenarios {
                self.meter.nodes += nodes;
                scores.inspect(|scores| sums.add(scores));
            }
            if has_passed(self.meter.deadline) {
                break;
            }
        }
        self.take_means(&sums, depth, WEIGHT_OF_SHOWN);
    }

    /// Lengthens the beam's first placements through all of the scenario's pieces.
    fn play_out(&self, scenario: &mut Scenario, beam: &mut Beam, nodes: usize) {
        let Search { budget, .. } = self.search;
        let plies = scenario.pieces.known.len();
        for depth in 1..plies {
            let ply =
                self.search.ply(&scenario.pieces, depth, &scenario.incoming, self.meter.deadline);
            let share = nodes.saturating_sub(scenario.nodes) / (plies - depth);
            let result = beam.deepen(&ply, share, budget.threads / ROUND);
            scenario.nodes += result.unwrap_or_else(|evaluated| evaluated);
            if result.is_err() {
                return;
            }
        }
        let mut scores = best_scores(&beam.lines, self.choices.len());
        // Among equal lines, a placement that leaves more of them open is the better one.
        for line in &beam.lines {
            for first in line.other_firsts.iter() {
                scores[first] = scores[first].max(line.score - NEARLY_EQUAL / 4.0);
            }
        }
        scenario.scores = Some(scores);
    }

    /// The score so far counts as `weight` samples.
    fn take_means(&mut self, Sums { sums, samples }: &Sums, guessed: usize, weight: usize) {
        let shown = self.pieces.known.len();
        for (choice, sum) in self.choices.iter_mut().zip(sums) {
            if *samples >= FEWEST_SAMPLES && choice.depth == shown {
                choice.depth += guessed;
                choice.score = (sum + weight as f32 * choice.score) / (samples + weight) as f32;
            }
        }
    }
}
