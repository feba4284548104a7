//! From a teacher's decisions to a judge for each piece.

use std::collections::HashSet;

use rayon::prelude::*;
use stackbout_engine::{Piece, Placement, Stream};
use stackbout_record::Decision;

use super::candidate::{Candidate, Position};
use super::patterns::{Census, Telling};
use super::svm::Row;
use super::{Judge, Paper, PatternSet, Svm};
use crate::lesson::Example;
use crate::progress::Meter;
use crate::{Options, Stage, TrainError};

/// With fewer examples, a piece has not been seen in enough places to learn anything of it.
const MIN_EXAMPLES: usize = 10;
/// linfa holds the kernel of every pair of rows, which for so many is 64 MB.
const MAX_ROWS: usize = 4000;
/// Bounds the memory on a machine with many cores.
const FITS_AT_ONCE: usize = 6;
/// How many of the placements that the teacher passed over are set against each choice.
const RIVALS: usize = 2;

/// The examples that the method can learn from, by the piece that was placed.
pub(crate) struct Course<'a> {
    reads_preview: bool,
    by_piece: [Vec<Example<'a>>; Piece::ALL.len()],
}

impl<'a> Course<'a> {
    /// Leaves out tucks and losing placements, which are never candidates.
    pub(crate) fn new(examples: impl Iterator<Item = Example<'a>>) -> Self {
        let mut course = Self { reads_preview: false, by_piece: Default::default() };
        for example in examples {
            let (position, chosen) = (position(example), chosen(example));
            if position.board.is_drop(chosen) && position.survives(chosen) {
                course.reads_preview |= position.next.is_some();
                course.by_piece[chosen.piece().index()].push(example);
            }
        }
        course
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
            if let Some((current, other)) =
                decision.game.piece().zip(decision.game.alternative(rules))
            {
                votes[current.index()][other.index()] +=
                    if decision.placement.hold() { 1 } else { -1 };
            }
        }
        votes.map(|by_other| by_other.map(|votes: i64| votes > 0))
    }

    fn topics(&self) -> impl Iterator<Item = Topic<'_>> {
        let topics = Piece::ALL.into_iter().zip(&self.by_piece);
        topics.filter(|(_, it)| !it.is_empty()).map(|(piece, examples)| Topic { piece, examples })
    }

    /// What [`learn`] will report for this course: roughly microseconds on one core.
    pub(crate) fn work(&self) -> u64 {
        self.topics().map(|topic| topic.counting_work() + topic.fitting_work()).sum()
    }
}

/// Learns from each course apart. They come together so that their fits can share the threads.
pub(crate) fn learn<const N: usize>(
    courses: [&Course; N],
    options: &Options,
    meter: &Meter,
) -> Result<[Paper; N], TrainError> {
    meter.advance(Stage::Counting, 0);
    let topics = (0..N).flat_map(|course| courses[course].topics().map(move |it| (course, it)));
    let prepare = |(course, topic): (usize, Topic<'_>)| {
        let worksheet = topic.worksheet(options);
        meter.advance(Stage::Counting, topic.counting_work());
        (course, worksheet)
    };
    let worksheets: Vec<_> = topics.collect::<Vec<_>>().into_par_iter().map(prepare).collect();

    meter.advance(Stage::Fitting, 0);
    let mut papers = courses.map(|it| Paper {
        reads_preview: it.reads_preview,
        holds: it.holds(),
        judges: Default::default(),
    });
    for batch in worksheets.chunks(FITS_AT_ONCE) {
        let judges: Vec<_> = batch.par_iter().map(|(_, sheet)| sheet.judge(meter)).collect();
        for ((course, worksheet), judge) in batch.iter().zip(judges) {
            papers[*course].judges[worksheet.piece.index()] = Some(judge?);
        }
    }
    Ok(papers)
}

/// The examples of one piece: at least one.
#[derive(Clone, Copy)]
struct Topic<'a> {
    piece: Piece,
    examples: &'a [Example<'a>],
}

/// All that is learned by counting, and the rows that the SVM is to be fitted to.
struct Worksheet {
    piece: Piece,
    filter: Option<PatternSet>,
    patterns: Telling,
    rows: Vec<Row>,
    work: u64,
}

impl Topic<'_> {
    fn counting_work(self) -> u64 {
        10 * self.examples.len() as u64
    }

    fn fitting_work(self) -> u64 {
        let rows = (self.examples.len() * (1 + RIVALS)).min(MAX_ROWS) as u64;
        rows * rows / 25
    }

    fn worksheet(self, options: &Options) -> Worksheet {
        let filter = options.filter.then(|| self.patterns_made());
        let mut census = Census::new();
        for &example in self.examples {
            census.add(choice(example).field.patterns(), true);
            for rival in rivals(example, filter.as_ref()) {
                census.add(rival.field.patterns(), false);
            }
        }
        let patterns = census.most_telling();
        let rows = self.sample(filter.as_ref(), &patterns, options.seed);
        Worksheet { piece: self.piece, filter, patterns, rows, work: self.fitting_work() }
    }

    fn patterns_made(self) -> PatternSet {
        self.examples.iter().flat_map(|example| choice(*example).field.patterns()).collect()
    }

    /// Choices drawn at random, each with a few of its rivals, until no more rows fit.
    fn sample(self, filter: Option<&PatternSet>, patterns: &Telling, seed: u64) -> Vec<Row> {
        // Stream 0 is the split's.
        let mut stream = Stream::new(seed, 1 + self.piece.index() as u64);
        let mut examples = self.examples.to_vec();
        stream.shuffle(&mut examples);
        let rows = examples.into_iter().flat_map(|example| {
            let mut rivals = rivals(example, filter);
            stream.shuffle(&mut rivals);
            let rivals = rivals.into_iter().take(RIVALS).map(|rival| (rival, false));
            std::iter::once((choice(example), true)).chain(rivals).map(move |(it, chosen)| Row {
                inputs: it.inputs(&position(example), patterns),
                chosen,
            })
        });
        // Rows are dear, and common placements would fill them with copies of each other.
        let mut seen = HashSet::new();
        rows.filter(|row| seen.insert(*row)).take(MAX_ROWS).collect()
    }
}

impl Worksheet {
    fn judge(&self, meter: &Meter) -> Result<Judge, TrainError> {
        let svm =
            Svm::fit(&self.rows).map_err(|cause| TrainError::Fit { piece: self.piece, cause })?;
        meter.advance(Stage::Fitting, self.work);
        Ok(Judge { filter: self.filter, patterns: self.patterns, svm })
    }
}

fn position(Example { rules, decision }: Example<'_>) -> Position<'_> {
    let Decision { game, placement, .. } = decision;
    Position { rules, board: &game.board, next: game.hand(placement.hold()).and_then(|it| it.next) }
}

fn chosen(example: Example) -> Placement {
    example.decision.placement.bare()
}

fn choice(example: Example) -> Candidate {
    position(example).candidate(chosen(example))
}

/// The candidates that the teacher passed over.
fn rivals(example: Example, filter: Option<&PatternSet>) -> Vec<Candidate> {
    let (position, chosen) = (position(example), chosen(example));
    let mut candidates = position.candidates(position.board.drops(chosen.piece()), filter);
    candidates.retain(|candidate| candidate.placement != chosen);
    candidates
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Game, Rules};

    use super::*;
    use crate::testing::{board, drawn, lessons};

    fn decision(rows: &[&str], queue: &[Piece]) -> Decision {
        let (board, placement) = drawn(rows);
        Decision { seat: 0, game: Game::on(board, queue.iter().copied()), placement }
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
        let course = Course::new(
            [&losing, &tuck, &sound].map(|decision| Example { rules, decision }).into_iter(),
        );
        let kept: Vec<_> = course.by_piece.iter().flatten().map(|it| it.decision).collect();
        assert_eq!(kept, [&sound]);
    }

    #[test]
    fn a_hold_is_an_example_of_the_piece_that_was_placed() {
        let rules = &Rules::default();
        let mut held = decision(&["oooo."], &[Piece::T, Piece::I, Piece::S]);
        held.placement = held.placement.with_hold(true);
        let example = Example { rules, decision: &held };
        assert_eq!(Course::new([example].into_iter()).by_piece[Piece::I.index()].len(), 1);
        assert_eq!((position(example).next, rivals(example, None).len()), (Some(Piece::S), 6));

        held.game = Game::on(held.game.board, [Piece::T, Piece::Z]);
        held.game.hold = Some(Piece::I);
        assert_eq!(position(Example { rules, decision: &held }).next, Some(Piece::Z));
    }

    #[test]
    fn much_play_gives_no_more_rows_than_memory_allows_and_none_twice() {
        let lessons = lessons("max_pieces=40000", 1, 1);
        let course = Course::new(lessons[0].examples());
        let topic = course.topics().find(|topic| topic.piece == Piece::L).unwrap();
        let rows = topic.worksheet(&Options::default()).rows;
        assert_eq!((rows.len(), rows.iter().collect::<HashSet<_>>().len()), (MAX_ROWS, MAX_ROWS));
    }
}
