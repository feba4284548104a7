//! From a teacher's decisions to a classifier for each piece.

use std::collections::HashSet;

use rayon::prelude::*;
use stackbout_engine::{Piece, Placement, Stream};
use stackbout_record::Decision;

use super::candidate::{Candidate, Context};
use super::patterns::{PatternCounts, SelectedPatterns};
use super::svm::Sample;
use super::{Classifier, Paper, PatternSet, Svm};
use crate::episode::Example;
use crate::progress::ProgressCounter;
use crate::{Options, Stage, TrainError};

/// With fewer examples, a piece has not been seen in enough places to learn anything of it.
const MIN_EXAMPLES: usize = 10;
/// linfa holds the kernel of every pair of rows, which for so many is 64 MB.
const MAX_ROWS: usize = 4000;
/// Bounds the memory on a machine with many cores.
const FITS_AT_ONCE: usize = 6;
/// How many of the placements that the teacher passed over are set against each choice.
const NEGATIVES: usize = 2;

/// The examples that the method can learn from, by the piece that was placed.
pub(crate) struct Dataset<'a> {
    reads_preview: bool,
    by_piece: [Vec<Example<'a>>; Piece::ALL.len()],
}

impl<'a> Dataset<'a> {
    /// Leaves out tucks and losing placements, which are never candidates.
    pub(crate) fn new(examples: impl Iterator<Item = Example<'a>>) -> Self {
        let mut dataset = Self { reads_preview: false, by_piece: Default::default() };
        for example in examples {
            let (context, chosen) = (context(example), chosen(example));
            if context.board.is_drop(chosen) && context.survives(chosen) {
                dataset.reads_preview |= context.next.is_some();
                dataset.by_piece[chosen.piece().index()].push(example);
            }
        }
        dataset
    }

    /// Names the scarcest of the pieces if it has too few examples.
    pub(crate) fn require(&self, pieces: impl Iterator<Item = Piece>) -> Result<(), TrainError> {
        match pieces.map(|piece| (self.by_piece[piece.index()].len(), piece)).min() {
            Some((found, piece)) if found < MIN_EXAMPLES => {
                Err(TrainError::TooFewExamples { piece, found, needed: MIN_EXAMPLES })
            }
            _ => Ok(()),
        }
    }

    /// For each current piece and each other at hand, whether the other was placed more often.
    fn holds(&self) -> [[bool; 7]; 7] {
        let mut votes = [[0; 7]; 7];
        for Example { rules, decision } in self.by_piece.iter().flatten() {
            let Decision { game, placement, .. } = decision;
            if let Some((current, other)) = game.piece().zip(game.alternative(rules)) {
                votes[current.index()][other.index()] += if placement.hold() { 1 } else { -1 };
            }
        }
        votes.map(|by_other| by_other.map(|votes: i64| votes > 0))
    }

    fn pieces(&self) -> impl Iterator<Item = PieceExamples<'_>> {
        let pieces = Piece::ALL.into_iter().zip(&self.by_piece);
        pieces
            .filter(|(_, it)| !it.is_empty())
            .map(|(piece, examples)| PieceExamples { piece, examples })
    }

    /// What [`learn`] will report for this dataset: roughly microseconds on one core.
    pub(crate) fn work(&self) -> u64 {
        self.pieces().map(|examples| examples.counting_work() + examples.fitting_work()).sum()
    }
}

/// Learns from each dataset apart. They come together so that their fits can share the threads.
pub(crate) fn learn(
    datasets: [&Dataset; 2],
    options: &Options,
    counter: &ProgressCounter,
) -> Result<[Paper; 2], TrainError> {
    counter.advance(Stage::Counting, 0);
    let mut papers = datasets.map(|it| Paper {
        reads_preview: it.reads_preview,
        holds: it.holds(),
        classifiers: Default::default(),
    });
    let jobs: Vec<_> =
        (0..2).flat_map(|at| datasets[at].pieces().map(move |it| (at, it))).collect();
    for batch in jobs.chunks(FITS_AT_ONCE) {
        let fitted: Vec<_> = batch.par_iter().map(|(_, it)| it.fit(options, counter)).collect();
        for ((at, examples), classifier) in batch.iter().zip(fitted) {
            papers[*at].classifiers[examples.piece.index()] = Some(classifier?);
        }
    }
    Ok(papers)
}

/// The examples of one piece: at least one.
#[derive(Clone, Copy)]
struct PieceExamples<'a> {
    piece: Piece,
    examples: &'a [Example<'a>],
}

impl PieceExamples<'_> {
    fn counting_work(self) -> u64 {
        10 * self.examples.len() as u64
    }

    fn fitting_work(self) -> u64 {
        let rows = (self.examples.len() * (1 + NEGATIVES)).min(MAX_ROWS) as u64;
        rows * rows / 25
    }

    fn fit(self, options: &Options, counter: &ProgressCounter) -> Result<Classifier, TrainError> {
        let filter = options.filter.then(|| self.patterns_made());
        let patterns = self.select_patterns(filter.as_ref());
        let samples = self.sample(filter.as_ref(), &patterns, options.seed);
        counter.advance(Stage::Counting, self.counting_work());
        let svm =
            Svm::fit(&samples).map_err(|cause| TrainError::Fit { piece: self.piece, cause })?;
        counter.advance(Stage::Fitting, self.fitting_work());
        Ok(Classifier { filter, patterns, svm })
    }

    fn select_patterns(self, filter: Option<&PatternSet>) -> SelectedPatterns {
        let mut counts = PatternCounts::new();
        for &example in self.examples {
            counts.add(choice(example).field.patterns(), true);
            for negative in negatives(example, filter) {
                counts.add(negative.field.patterns(), false);
            }
        }
        counts.most_informative()
    }

    fn patterns_made(self) -> PatternSet {
        self.examples.iter().flat_map(|example| choice(*example).field.patterns()).collect()
    }

    /// Choices drawn at random, each with a few of its negatives, until no more rows fit.
    fn sample(
        self,
        filter: Option<&PatternSet>,
        patterns: &SelectedPatterns,
        seed: u64,
    ) -> Vec<Sample> {
        // Stream 0 is the split's.
        let mut stream = Stream::new(seed, 1 + self.piece.index() as u64);
        let mut examples = self.examples.to_vec();
        stream.shuffle(&mut examples);
        let rows = examples.into_iter().flat_map(|example| {
            let mut negatives = negatives(example, filter);
            stream.shuffle(&mut negatives);
            let negatives = negatives.into_iter().take(NEGATIVES).map(|negative| (negative, false));
            std::iter::once((choice(example), true)).chain(negatives).map(move |(it, chosen)| {
                Sample { inputs: it.inputs(&context(example), patterns), chosen }
            })
        });
        // Rows are costly, and common placements would fill them with copies of each other.
        let mut seen = HashSet::new();
        rows.filter(|row| seen.insert(*row)).take(MAX_ROWS).collect()
    }
}

fn context(Example { rules, decision }: Example<'_>) -> Context<'_> {
    let Decision { game, placement, .. } = decision;
    Context { rules, board: &game.board, next: game.hand(placement.hold()).and_then(|it| it.next) }
}

fn chosen(example: Example) -> Placement {
    example.decision.placement.bare()
}

fn choice(example: Example) -> Candidate {
    context(example).candidate(chosen(example))
}

/// The candidates that the teacher passed over.
fn negatives(example: Example, filter: Option<&PatternSet>) -> Vec<Candidate> {
    let (context, chosen) = (context(example), chosen(example));
    let mut candidates = context.candidates(context.board.drops(chosen.piece()), filter);
    candidates.retain(|candidate| candidate.placement != chosen);
    candidates
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Game, Rules};

    use super::*;
    use crate::testing::{board, drawn, episodes};

    fn decision(rows: &[&str], queue: &[Piece]) -> Decision {
        let (board, placement) = drawn(rows);
        Decision::new(0, Game::on(board, queue.iter().copied()), placement)
    }

    #[test]
    fn tucks_and_losing_placements_teach_nothing() {
        let board = board(&["#...."; 20]);
        let mut losing = decision(&["oooo."], &[Piece::I]);
        (losing.game.board, losing.placement) =
            (board, board.drop(losing.placement.shape(), 0).unwrap());
        let tuck = decision(&["#....", "oooo."], &[Piece::I]);
        let sound = decision(&["oooo.", "#...."], &[Piece::I]);
        let rules = &Rules::default();
        let dataset = Dataset::new(
            [&losing, &tuck, &sound].map(|decision| Example { rules, decision }).into_iter(),
        );
        let kept: Vec<_> = dataset.by_piece.iter().flatten().map(|it| it.decision).collect();
        assert_eq!(kept, [&sound]);
    }

    #[test]
    fn a_hold_is_an_example_of_the_piece_that_was_placed() {
        let rules = &Rules::default();
        let mut held = decision(&["oooo."], &[Piece::T, Piece::I, Piece::S]);
        held.placement = held.placement.with_hold(true);
        let example = Example { rules, decision: &held };
        assert_eq!(Dataset::new([example].into_iter()).by_piece[Piece::I.index()].len(), 1);
        assert_eq!((context(example).next, negatives(example, None).len()), (Some(Piece::S), 6));

        held.game = Game::on(held.game.board, [Piece::T, Piece::Z]);
        held.game.hold = Some(Piece::I);
        assert_eq!(context(Example { rules, decision: &held }).next, Some(Piece::Z));
    }

    #[test]
    fn much_play_gives_no_more_rows_than_memory_allows_and_none_twice() {
        let episodes = episodes("max_pieces=40000", 1, 1);
        let dataset = Dataset::new(episodes[0].examples());
        let examples = dataset.pieces().find(|examples| examples.piece == Piece::L).unwrap();
        let rows = examples.sample(None, &examples.select_patterns(None), 0);
        assert_eq!((rows.len(), rows.iter().collect::<HashSet<_>>().len()), (MAX_ROWS, MAX_ROWS));
    }
}
