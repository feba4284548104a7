//! The learner of Zhang, Cai and Nebel, "Playing Tetris using learning by imitation" (2010): for
//! each piece a filter, twenty patterns and an SVM.

mod candidate;
mod dataset;

mod inputs;
mod patterns;

mod svm;

use stackbout_bots::{unblocking_placements, usual_placements};
use stackbout_engine::{Board, Hand, Piece, Placement, View};

use self::candidate::{Candidate, Context};
pub(crate) use self::dataset::{Dataset, learn};
pub(crate) use self::inputs::PackedInputs;
pub(crate) use self::patterns::{Pattern, PatternSet};
use self::patterns::{SelectedPatterns, SmallField};
pub(crate) use self::svm::Svm;

/// What the paper's method has learned.
#[derive(Debug, PartialEq)]
pub(crate) struct Paper {
    /// Whether the teacher had a preview. If not, one would give inputs unlike any learned from.
    pub(crate) reads_preview: bool,
    /// By the current piece and then the other at hand: whether the teacher mostly held.
    pub(crate) holds: [[bool; 7]; 7],
    /// By [`Piece::index`].
    pub(crate) classifiers: [Option<Classifier>; Piece::ALL.len()],
}

/// Says how much a placement of one piece looks like the teacher's.
#[derive(Debug, PartialEq)]
pub(crate) struct Classifier {
    /// The patterns that the teacher made, if all others are banned.
    pub(crate) filter: Option<PatternSet>,
    pub(crate) patterns: SelectedPatterns,
    pub(crate) svm: Svm,
}

/// The pattern in each window of a placement's small field: five to nine.
pub(crate) fn windows(
    board: &Board,
    placement: Placement,
) -> impl Iterator<Item = Pattern> + use<> {
    SmallField::around(placement, board).patterns()
}

impl Paper {
    pub(crate) fn knows(&self, piece: Piece) -> bool {
        self.classifiers[piece.index()].is_some()
    }

    /// The placements that it would consider, each with its score; none for a piece that it does
    /// not know.
    pub(crate) fn scores(&self, view: &View) -> Vec<(Placement, f32)> {
        // The pieces' SVMs have no common scale, so the hold is decided first.
        let is_wanted =
            |hand: &Hand| !hand.hold || self.holds[view.piece().index()][hand.piece.index()];
        let hands = view.game().hands(view.rules());
        let Some(hand) = hands.filter(|it| is_wanted(it) && self.knows(it.piece)).last() else {
            return Vec::new();
        };
        let Some(classifier) = &self.classifiers[hand.piece.index()] else { return Vec::new() };
        let (rules, board) = (view.rules(), view.board());
        let next = if self.reads_preview { hand.next } else { None };
        let context = Context { rules, board, next };
        let filter = classifier.filter.as_ref();
        let mut candidates = context.candidates(usual_placements(rules, board, hand), filter);
        if candidates.is_empty() {
            // The paper knows only straight drops, but a tuck is better than losing.
            candidates = context.candidates(unblocking_placements(rules, board, hand), filter);
        }
        let score =
            |it: &Candidate| classifier.svm.score(it.inputs(&context, &classifier.patterns));
        candidates.iter().map(|it| (it.placement.with_hold(hand.hold), score(it))).collect()
    }
}
