//! The placements that a linear player weighs in one position.

use stackbout_engine::{Game, Piece, Placement, Position, Rules, View};

use crate::kernel::{self, Job, Score};
use crate::spawn::{is_near_spawn, usual_placements};
use crate::{Feature, FeatureSet, Weights};

impl Weights {
    /// The score of any one placement in a game.
    pub fn evaluate(&self, rules: &Rules, game: &Game, placement: Placement) -> Score {
        let score = kernel::score(self, &game.board, placement, rules.overflow);
        if !self.features().meets(FeatureSet::STREAK) {
            return score;
        }
        let clear = Position::of(game).play(rules, placement.piece(), placement).clear;
        score.plus(self.bonus(rules, game, placement.piece(), clear))
    }

    /// Shows `take` each drop and clearing spin that scores above the bar. `take` returns the new bar.
    #[inline]
    pub(crate) fn candidates(
        &self,
        rules: &Rules,
        game: &Game,
        mut bar: f32,
        mut take: impl FnMut(Placement, Score) -> f32,
    ) {
        let streak = self.features().meets(FeatureSet::STREAK);
        for hand in game.hands(rules) {
            let near_spawn = is_near_spawn(rules, &game.board);
            // The kernel does not know which rows are garbage, for which a quad may earn more.
            let may_dig = streak && hand.piece == Piece::I && game.counters.garbage_rows > 0;
            let mut others = Vec::new();
            if near_spawn || may_dig {
                others.extend(usual_placements(rules, &game.board, hand));
            } else {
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
            }
            if !near_spawn && self.features().has(Feature::Attack) {
                others.extend(rules.clearing_spins_of(&game.board, hand.piece));
            }
            for placement in others {
                let score = self.evaluate(rules, game, placement);
                if score.total > bar {
                    bar = take(placement.with_hold(hand.hold), score);
                }
            }
        }
    }

    /// The first of the best candidates, and its score. If all lose, that is minus infinity.
    #[inline(always)]
    pub fn best_candidate(&self, rules: &Rules, game: &Game) -> Option<(Placement, f32)> {
        if rules.hold
            || self.features().meets(FeatureSet::STREAK)
            || is_near_spawn(rules, &game.board)
        {
            return self.best_of_many(rules, game);
        }
        let job = Job::new(self, &game.board, game.piece()?, rules.overflow);
        let (score, index) = job.best();
        Some((job.placement(index)?, score))
    }

    fn best_of_many(&self, rules: &Rules, game: &Game) -> Option<(Placement, f32)> {
        let first = match is_near_spawn(rules, &game.board) {
            true => View::solo(rules, game)?.untouched(),
            false => game.board.drops(game.piece()?).next()?,
        };
        let mut best = (first, f32::NEG_INFINITY);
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

#[cfg(test)]
mod tests {
    use stackbout_engine::{Board, Preset, Size, Spin};

    use super::*;

    /// Each candidate, with the attack that it is thought to earn and that which it does.
    fn attacks(game: &Game) -> Vec<(Placement, f32, usize)> {
        let rules = Preset::League.rules();
        let scored = Weights::from_iter([(Feature::Attack, 1.0)]).scored_candidates(&rules, game);
        let earned = |placement| game.clone().place(&rules, placement).unwrap().attack;
        scored.into_iter().map(|(placement, score)| (placement, score, earned(placement))).collect()
    }

    #[test]
    fn attack_is_weighed_as_the_engine_counts_it_in_a_league_game() {
        let rows =
            ["####......", "#########.", "#########.", "#########.", "#########.", "#.########"];
        for (combo, back_to_backs, garbage_rows) in [(0, 0, 0), (3, 0, 0), (0, 6, 0), (2, 5, 3)] {
            for piece in [Piece::I, Piece::J] {
                let mut game = Game::on(Board::from_rows(Size::STANDARD, &rows).unwrap(), [piece]);
                (game.streak.combo, game.streak.back_to_back) = (combo, back_to_backs > 0);
                game.counters.back_to_backs = back_to_backs;
                game.counters.garbage_rows = garbage_rows;
                for (placement, weighed, earned) in attacks(&game) {
                    assert_eq!(weighed, earned as f32, "{placement} in {game:?}");
                }
            }
        }
    }

    #[test]
    fn spins_of_other_pieces_are_candidates_where_they_count() {
        let rows = ["###..#####", "##..######", "#.########"];
        let game = Game::on(Board::from_rows(Size::STANDARD, &rows).unwrap(), [Piece::S]);
        let is_spin = |it: &(Placement, f32, usize)| it.0.spin() == Spin::Mini && it.2 == 1;
        assert!(attacks(&game).iter().any(is_spin));
    }
}
