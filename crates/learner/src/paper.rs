//! The learner of Zhang, Cai and Nebel, "Playing Tetris using learning by imitation" (2010): for
//! each piece a filter, twenty patterns and an SVM.

mod candidate;
mod course;
mod features;
mod inputs;
mod patterns;
mod surface;
mod svm;

use stackbout_bots::best_by;
use stackbout_engine::{Piece, Placement, View};

use self::candidate::{Candidate, Position};
pub(crate) use self::course::{Course, learn};
pub(crate) use self::inputs::Inputs;
use self::patterns::Telling;
pub(crate) use self::patterns::{Pattern, PatternSet};
pub(crate) use self::svm::Svm;

/// What the paper's method has learned.
#[derive(Debug, PartialEq)]
pub(crate) struct Paper {
    /// Whether the teacher had a preview. If not, one would give inputs unlike any learned from.
    pub(crate) reads_preview: bool,
    /// By [`Piece::index`].
    pub(crate) judges: [Option<Judge>; Piece::ALL.len()],
}

/// Says how much a placement of one piece looks like the teacher's.
#[derive(Debug, PartialEq)]
pub(crate) struct Judge {
    /// The patterns that the teacher made, if all others are banned.
    pub(crate) filter: Option<PatternSet>,
    pub(crate) patterns: Telling,
    pub(crate) svm: Svm,
}

impl Paper {
    pub(crate) fn knows(&self, piece: Piece) -> bool {
        self.judges[piece.index()].is_some()
    }

    /// `None` for a piece that it does not know.
    pub(crate) fn choose(&self, view: &View) -> Option<Placement> {
        let judge = self.judges[view.piece().index()].as_ref()?;
        let next = view.next().first().copied().filter(|_| self.reads_preview);
        let position = Position { rules: view.rules(), board: view.board(), next };
        let best = |candidates: Vec<Candidate>| {
            let score = |it: &Candidate| judge.svm.score(it.inputs(&position, &judge.patterns));
            best_by(&candidates, score).map(|candidate| candidate.placement)
        };
        let filter = judge.filter.as_ref();
        let choice = best(position.candidates(view.board().drops(view.piece()), filter))
            // The paper knows only straight drops, but a tuck is better than losing.
            .or_else(|| best(position.candidates(view.placements(), filter)));
        Some(choice.unwrap_or_else(|| view.untouched()))
    }
}
