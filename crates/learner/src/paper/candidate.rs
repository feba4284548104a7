use stackbout_engine::{Board, Piece, Placement, Rules};

use super::patterns::{SelectedPatterns, SmallField};
use super::{PackedInputs, PatternSet};
use crate::features::{INPUTS, measure_paper, paper_levels};

/// All that a choice depends on, besides the piece to place.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub(super) rules: &'a Rules,
    pub(super) board: &'a Board,
    pub(super) next: Option<Piece>,
}

/// A placement under consideration, with the patterns that it activates.
pub(super) struct Candidate {
    pub(super) placement: Placement,
    pub(super) field: SmallField,
}

impl Context<'_> {
    pub(super) fn survives(&self, placement: Placement) -> bool {
        let mut after = *self.board;
        after.lock(placement, self.rules.overflow);
        !after.overflows()
    }

    pub(super) fn candidate(&self, placement: Placement) -> Candidate {
        Candidate { placement, field: SmallField::around(placement, self.board) }
    }

    /// The placements that do not lose and pass the filter. A filter that passes none is ignored.
    pub(super) fn candidates(
        &self,
        placements: impl IntoIterator<Item = Placement>,
        filter: Option<&PatternSet>,
    ) -> Vec<Candidate> {
        let surviving = placements.into_iter().filter(|placement| self.survives(*placement));
        let mut candidates: Vec<_> = surviving.map(|placement| self.candidate(placement)).collect();
        if let Some(allowed) = filter {
            let passes = |it: &Candidate| it.field.patterns().all(|it| allowed.contains(it));
            if candidates.iter().any(passes) {
                candidates.retain(passes);
            }
        }
        candidates
    }
}

impl Candidate {
    pub(super) fn inputs(&self, context: &Context, patterns: &SelectedPatterns) -> PackedInputs {
        let active: PatternSet = self.field.patterns().collect();
        let mut values = [0.0; INPUTS];
        measure_paper(context.rules, context.board, context.next, self.placement, &mut values);
        PackedInputs::new(paper_levels(&values), patterns.map(|pattern| active.contains(pattern)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::drawn;

    #[test]
    fn the_filter_drops_what_was_never_made_unless_that_is_everything() {
        let (board, made) = drawn(&["oo........", "oo........"]);
        let context = Context { rules: &Rules::default(), board: &board, next: None };
        let passing = |allowed: PatternSet| -> Vec<_> {
            let candidates = context.candidates(board.drops(Piece::O), Some(&allowed));
            candidates.iter().map(|it| it.placement).collect()
        };
        assert_eq!(passing(context.candidate(made).field.patterns().collect()), [made]);
        assert_eq!(passing(PatternSet::default()).len(), 9);
    }
}
