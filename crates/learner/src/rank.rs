//! The ranking learners, `rank` and `boost`.
//!
//! A cheap linear **prefilter** draws up a shortlist of placements and finds the next piece's best reply
//! to each. Ranking SVMs, and for `boost` trees on top of them, then order the shortlist.

mod attack_bias;

mod forest;
mod learn;
mod prior;
mod shortlist;
mod stored;
mod svm;

use stackbout_bots::{Bot, BotError, best_placement};
use stackbout_engine::{Placement, View};

use self::forest::Forest;
pub(crate) use self::learn::{learn, work};
use self::shortlist::{Candidate, Prefilter};
pub(crate) use self::stored::RankerFrame;
use self::svm::Svms;

/// What `rank` or `boost` has learned.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Ranker {
    prefilter: Prefilter,
    svms: Svms,
    pub(crate) forest: Option<Forest>,
    /// The share of the board's height above which the prior takes over.
    safe_fullness: f32,
    /// How much large clears are favoured over small ones, beyond what was learned.
    attack_bias: f32,
}

impl Ranker {
    /// The shortlist, each placement with its score. It is empty if all placements lose.
    pub(crate) fn scores(&self, view: &View) -> Vec<(Placement, f32)> {
        let prior_share = prior::prior_share(view.board(), self.safe_fullness);
        let score = |row: Candidate| {
            let linear =
                self.svms.score(&row) + self.attack_bias * attack_bias::size_of_clear(&row.inputs);
            let learned =
                linear + self.forest.as_ref().map_or(0.0, |forest| forest.score(&row.inputs));
            (row.placement, learned + prior_share * (prior::score(&row.inputs) - learned))
        };
        self.prefilter.shortlist(view, None, prior_share).into_iter().map(score).collect()
    }
}

impl Bot for Ranker {
    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        Ok(best_placement(view, self.scores(view)))
    }
}

#[cfg(test)]
mod tests {
    use stackbout_bots::Fahey;
    use stackbout_engine::Game;

    use crate::testing::{drawn, episodes, episodes_of, rules};
    use crate::{Episode, Method, Model, Options, Share, Style, Trained, similarity, train};

    use super::*;

    fn learned(episodes: &[Episode], method: Method, held_out: Share) -> Trained {
        train(episodes, &Options { method, held_out, ..Options::default() }, &|_| ()).unwrap()
    }

    #[test]
    fn both_methods_follow_a_teacher_who_looks_ahead_and_survive_their_file() {
        let games = episodes_of(Fahey, "max_pieces=2000", 1, 1);
        for method in [Method::Rank, Method::Boost] {
            let trained = learned(&games, method, Share::FIFTH);
            // No one-piece player gets beyond 0.68 with this teacher.
            assert!(trained.similarity > Some(0.75), "{method}: {:?}", trained.similarity);
            assert_eq!(
                (trained.model.method(), Model::from_bytes(&trained.model.to_bytes())),
                (method, Ok(trained.model))
            );
        }
    }

    #[test]
    fn the_similarity_is_that_of_a_model_which_never_saw_the_held_out_play() {
        let whole = episodes_of(Fahey, "max_pieces=500", 1, 1);
        let (mut start, mut end) = (whole.clone(), whole.clone());
        end[0].decisions = start[0].decisions.split_off(400);
        let blind =
            similarity(&learned(&start, Method::Rank, Share::NONE).model.imitator(), &end, &|_| ())
                .unwrap();
        assert_eq!(learned(&whole, Method::Rank, Share::FIFTH).similarity, blind.similarity());
    }

    #[test]
    fn any_number_of_threads_gives_the_same_model_and_progress_ends_at_its_total() {
        let (games, last) = (episodes("max_pieces=400", 1, 1), std::sync::Mutex::new(None));
        let on_threads = |threads| {
            let (pool, options) = (
                rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap(),
                Options { method: Method::Boost, ..Options::default() },
            );
            pool.install(|| {
                train(&games, &options, &|it| *last.lock().unwrap() = Some(it.done == it.total))
            })
            .unwrap()
        };
        assert_eq!(on_threads(1), on_threads(4));
        assert_eq!(*last.lock().unwrap(), Some(true));
    }

    #[test]
    fn a_handful_of_placements_gives_a_bot_that_survives_with_or_without_a_preview() {
        for (taught, played) in [
            ("max_pieces=1", ""),
            ("max_pieces=40", "previews=0"),
            ("max_pieces=40 previews=0", "height=14"),
        ] {
            let imitator =
                learned(&episodes(taught, 1, 1), Method::Rank, Share::FIFTH).model.imitator();
            let style =
                Style::of_bot(&imitator, rules(&format!("max_pieces=400 {played}")), 2, 1).unwrap();
            assert_eq!(style.pieces, 800, "taught {taught}");
        }
    }

    #[test]
    fn it_tucks() {
        let (board, tuck) =
            drawn(&["#######...", "#####oo...", "#####oo...", "#########.", "#########."]);
        let mut imitator =
            learned(&episodes("max_pieces=40", 1, 1), Method::Rank, Share::NONE).model.imitator();
        let game = Game::on(board, [tuck.piece(), stackbout_engine::Piece::I]);
        assert_eq!(imitator.choose(&View::solo(&rules(""), &game).unwrap()), Ok(tuck));
    }
}
