use std::sync::Arc;

use stackbout_bots::{Bot, BotError, Features, Seating, Weights, best_placement, ranked};
use stackbout_engine::{Piece, PieceSet, Placement, View};

use crate::Method;
use crate::paper::Paper;
use crate::rank::Ranker;

/// The bot that a [`Model`](crate::Model) describes. Its clones share what was learned.
#[derive(Clone, Debug, PartialEq)]
pub struct Imitator {
    pub(crate) width: usize,
    pub(crate) policy: Arc<Policy>,
    /// What tuning adds to each score.
    pub(crate) adjustment: Option<Weights>,
}

/// What a [`Method`] has learned.
#[derive(Debug, PartialEq)]
pub(crate) enum Policy {
    Paper(Box<Paper>),
    Ranker(Box<Ranker>),
}

impl Policy {
    pub(crate) fn method(&self) -> Method {
        match self {
            Self::Paper(_) => Method::Paper,
            Self::Ranker(ranker) if ranker.forest.is_some() => Method::Boost,
            Self::Ranker(_) => Method::Rank,
        }
    }

    pub(crate) fn knows(&self, piece: Piece) -> bool {
        match self {
            Self::Paper(paper) => paper.knows(piece),
            // The pieces share most of their weights.
            Self::Ranker(_) => true,
        }
    }

    fn scores(&self, view: &View) -> Vec<(Placement, f32)> {
        match self {
            Self::Paper(paper) => paper.scores(view),
            Self::Ranker(ranker) => ranker.scores(view),
        }
    }
}

impl Imitator {
    pub(crate) fn scores(&self, view: &View) -> Vec<(Placement, f32)> {
        let mut scores = self.policy.scores(view);
        let Some(adjustment) = &self.adjustment else { return scores };
        for (placement, score) in &mut scores {
            let features = Features::of(
                adjustment.features(),
                view.board(),
                *placement,
                view.rules().overflow,
            );
            *score = features
                .map_or(f32::NEG_INFINITY, |features| *score + features.weighted(adjustment));
        }
        scores
    }

    fn never_saw(&self, piece: Piece) -> BotError {
        let known = PieceSet::new(Piece::ALL.into_iter().filter(|it| self.policy.knows(*it)));
        let known = known.map(|pieces| pieces.to_string()).unwrap_or_default();
        BotError::Unsuited(format!(
            "this model never saw the piece {piece}; play with --pieces {known}, or train on games \
             that have it"
        ))
    }
}

impl Bot for Imitator {
    /// Any height will do.
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        let (learned, asked) = (self.width, seating.rules.size.width());
        if learned != asked {
            return Err(BotError::Unsuited(format!(
                "this model learned on boards {learned} wide, not {asked}; play with --width \
                 {learned}, or train on games {asked} wide"
            )));
        }
        match seating.rules.pieces.iter().find(|piece| !self.policy.knows(*piece)) {
            Some(piece) => Err(self.never_saw(piece)),
            None => Ok(()),
        }
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        if !self.policy.knows(view.piece()) {
            return Err(self.never_saw(view.piece()));
        }
        Ok(best_placement(view, self.scores(view)))
    }

    fn rank(&mut self, view: &View) -> Option<Vec<Placement>> {
        Some(ranked(self.scores(view)))
    }

    fn placement_scores(&mut self, view: &View) -> Option<Vec<(Placement, f64)>> {
        let scored = self.scores(view).into_iter();
        Some(scored.map(|(placement, score)| (placement, score.into())).collect())
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Board, Game, Stream};

    use super::*;
    use crate::testing::{episodes, rules, trained};

    #[test]
    fn another_width_or_piece_is_refused_with_the_remedy() {
        let mut imitator = trained("width=8 pieces=IOT max_pieces=90", false).model.imitator();
        let mut start = |changes| imitator.start(&Seating::solo(rules(changes), 0));
        let unsuited = |why: &str| Err(BotError::Unsuited(why.to_owned()));
        assert_eq!(start("width=8 pieces=IT height=7 previews=0"), Ok(()));
        assert_eq!(
            start("pieces=IOT"),
            unsuited(
                "this model learned on boards 8 wide, not 10; play with --width 8, or train on \
                 games 10 wide"
            )
        );
        assert_eq!(
            start("width=8 pieces=IZ"),
            unsuited(
                "this model never saw the piece Z; play with --pieces IOT, or train on games that \
                 have it"
            )
        );
    }

    #[test]
    fn it_plays_legally_and_loses_only_when_every_placement_does() {
        let mut stream = Stream::new(5, 0);
        let (mut lost, mut tucked) = (0, 0);
        for filter in [false, true] {
            let mut imitator = trained("max_pieces=300", filter).model.imitator();
            for changes in ["height=4", "height=4 overflow=lenient", "height=3 previews=0"] {
                let rules = rules(changes);
                for _ in 0..600 {
                    let board = Board::from_columns(rules.size, (0..10).map(|_| stream.next_u64()));
                    let game = Game::on(board, [Piece::ALL[stream.below(7)]]);
                    let loses = |placement| {
                        let mut game = game.clone();
                        game.place(&rules, placement).unwrap();
                        game.board.overflows()
                    };
                    let view = View::solo(&rules, &game).unwrap();
                    let choice = imitator.choose(&view).unwrap();
                    assert_eq!(
                        loses(choice),
                        view.placements().into_iter().all(loses),
                        "{board:?}"
                    );
                    lost += usize::from(loses(choice));
                    tucked += usize::from(!board.is_drop(choice));
                }
            }
        }
        assert!(lost > 100 && tucked > 0, "{lost} lost and {tucked} tucked");
    }

    #[test]
    fn the_preview_counts_only_if_the_teacher_had_one() {
        let positions = episodes("max_pieces=200", 1, 2).remove(0);
        let swayed = |changes| {
            let mut imitator = trained(changes, false).model.imitator();
            let is_swayed = |game: &Game| {
                let [one, other] = [Piece::O, Piece::S].map(|next| {
                    let game = Game::on(game.board, [game.queue[0], next]);
                    imitator.choose(&View::solo(&positions.rules, &game).unwrap())
                });
                one != other
            };
            positions.decisions.iter().map(|it| &it.game).any(is_swayed)
        };
        assert!(swayed("max_pieces=300"));
        assert!(!swayed("max_pieces=300 previews=0"));
    }
}
