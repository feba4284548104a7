//! How near each placement comes to the best by two released sets of weights, with and without the
//! next piece. These are inputs like any other: what they count for is learned from the teacher.

use std::sync::LazyLock;

use stackbout_bots::{BotSpec, Weights};
use stackbout_engine::{Game, Placement, Rules};

/// So many of the best placements are tried with the next piece.
const SHORTLIST: usize = 8;

struct Evaluator {
    weights: Weights,
    /// About what a new hole costs by these weights.
    hole: f32,
}

/// One that survives, one that builds quads, and one that builds T-spins.
static EVALUATORS: LazyLock<[Evaluator; 3]> = LazyLock::new(|| {
    let shipped = |text: &str| text.parse().map_or(Weights::BCTS, |spec: BotSpec| spec.weights);
    [
        Evaluator { weights: Weights::BCTS, hole: 80.0 },
        Evaluator { weights: shipped(stackbout_models::HARE), hole: 300.0 },
        Evaluator { weights: shipped(stackbout_models::CHAMPION_MODERN), hole: 25.0 },
    ]
});

/// From 16 for the best placement down to 0 for one that is two holes worse.
#[derive(Clone, Copy)]
pub(crate) struct Nearness {
    pub(crate) now: i32,
    pub(crate) with_next: i32,
}

/// For each placement, its nearness to the safest and to the one that builds the best attack.
pub(crate) fn nearness(rules: &Rules, game: &Game, placements: &[Placement]) -> [Vec<Nearness>; 2] {
    [0, 1 + usize::from(rules.spins)].map(|it| EVALUATORS[it].nearness(rules, game, placements))
}

impl Evaluator {
    fn nearness(&self, rules: &Rules, game: &Game, placements: &[Placement]) -> Vec<Nearness> {
        let scores: Vec<_> =
            placements.iter().map(|it| self.weights.evaluate(rules, game, *it)).collect();
        let mut order: Vec<_> = (0..placements.len()).collect();
        order.sort_by(|a, b| scores[*b].total.total_cmp(&scores[*a].total));
        let mut with_next = vec![f32::NEG_INFINITY; placements.len()];
        let mut after = game.clone();
        for &index in order.iter().take(SHORTLIST) {
            after.clone_from(game);
            if after.place(rules, placements[index]).is_ok() && !after.board.overflows() {
                let next = self.weights.best_candidate(rules, &after);
                with_next[index] =
                    next.map_or(scores[index].total, |it| scores[index].placement + it.1);
            }
        }
        let now: Vec<_> = scores.iter().map(|score| score.total).collect();
        let both = self.scaled(&now).zip(self.scaled(&with_next));
        both.map(|(now, with_next)| Nearness { now, with_next }).collect()
    }

    fn scaled(&self, scores: &[f32]) -> impl Iterator<Item = i32> {
        let best = scores.iter().copied().fold(f32::MIN, f32::max);
        scores
            .iter()
            .map(move |score| (16.0 - 12.0 * ((best - score) / self.hole).sqrt()).max(0.0) as i32)
    }
}
