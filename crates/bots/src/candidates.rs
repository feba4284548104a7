//! The placements that a linear player weighs in one position.

use stackbout_engine::{Game, Hand, Piece, Placement, Rules};

use crate::kernel::{self, Job, Score};
use crate::{Feature, FeatureSet, Weights};

impl Weights {
    /// The score of any one placement in a game.
    pub(crate) fn evaluate(&self, rules: &Rules, game: &Game, placement: Placement) -> Score {
        let score = kernel::score(self, &game.board, placement, rules.overflow);
        if !self.features().meets(FeatureSet::STREAK) {
            return score;
        }
        let rows = game.board.with(placement).full_rows().count_ones() as usize;
        score.plus(self.bonus(rules, game, placement.piece(), rows, placement.spin()))
    }

    /// Shows `take` each drop and T-spin that scores above the bar. `take` returns the new bar.
    #[inline]
    pub(crate) fn candidates(
        &self,
        rules: &Rules,
        game: &Game,
        mut bar: f32,
        mut take: impl FnMut(Placement, Score) -> f32,
    ) {
        for hand in game.hands(rules) {
            let streak = self.features().meets(FeatureSet::STREAK);
            let folded = streak.then(|| self.for_drops(rules, game, hand.piece));
            let (weights, shared) = folded.as_ref().map_or((self, 0.0), |it| (&it.0, it.1));
            let job = Job::new(weights, &game.board, hand.piece, rules.overflow);
            for (index, score) in job.scores().map(|score| score.plus(shared)).enumerate() {
                if score.total > bar
                    && let Some(drop) = job.placement(index)
                {
                    bar = take(drop.with_hold(hand.hold), score);
                }
            }
            if hand.piece == Piece::T && self.features().has(Feature::Attack) {
                for spin in rules.clearing_spins(&game.board) {
                    let score = self.evaluate(rules, game, spin);
                    if score.total > bar {
                        bar = take(spin.with_hold(hand.hold), score);
                    }
                }
            }
        }
    }

    /// The first of the best candidates, and its score. If all lose, that is minus infinity.
    #[inline(always)]
    pub(crate) fn best_candidate(&self, rules: &Rules, game: &Game) -> Option<(Placement, f32)> {
        if rules.hold || self.features().meets(FeatureSet::STREAK) {
            return self.best_of_many(rules, game);
        }
        let job = Job::new(self, &game.board, game.piece()?, rules.overflow);
        let (score, index) = job.best();
        Some((job.placement(index)?, score))
    }

    fn best_of_many(&self, rules: &Rules, game: &Game) -> Option<(Placement, f32)> {
        let Hand { piece, .. } = game.hand(false)?;
        let mut best = (game.board.drops(piece).next()?, f32::NEG_INFINITY);
        self.candidates(rules, game, best.1, |placement, score| {
            best = (placement, score.total);
            score.total
        });
        Some(best)
    }

    /// Every candidate that does not lose, with its score.
    pub(crate) fn scored_candidates(&self, rules: &Rules, game: &Game) -> Vec<(Placement, f32)> {
        let mut all = Vec::new();
        self.candidates(rules, game, f32::NEG_INFINITY, |placement, score| {
            all.push((placement, score.total));
            f32::NEG_INFINITY
        });
        all
    }
}
