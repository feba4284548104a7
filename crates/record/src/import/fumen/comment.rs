//! The pieces that a fumen's comments name.

use stackbout_engine::{Board, Game, Piece, Placement};

/// The current piece, the previews and the hold, as far as the comments tell.
#[derive(Default)]
pub(super) struct KnownPieces {
    /// Missing if it is whichever piece the page places.
    current: Option<Piece>,
    /// The last to come is first.
    coming: Vec<Piece>,
    hold: Option<Piece>,
    /// A quiz moves on with each placement. Our own comments are written again when they change.
    is_quiz: bool,
}

fn pieces(letters: &str) -> Option<Vec<Piece>> {
    letters.trim().chars().rev().map(Piece::from_letter).collect()
}

impl KnownPieces {
    pub(super) fn of(comment: &str) -> Self {
        Self::of_quiz(comment).or_else(|| Self::of_export(comment)).unwrap_or_default()
    }

    /// Such as `#Q=[L](T)SZO`: the hold, the current piece and the previews.
    fn of_quiz(comment: &str) -> Option<Self> {
        let quiz = comment.split(';').next()?.replace(' ', "");
        let (hold, rest) = quiz.strip_prefix("#Q=[")?.split_once("](")?;
        let mut coming = pieces(&rest.replacen(')', "", 1))?;
        Some(Self { current: coming.pop(), coming, hold: pieces(hold)?.pop(), is_quiz: true })
    }

    /// Such as `instead of T, next SZO, hold L`.
    fn of_export(comment: &str) -> Option<Self> {
        let mut known = Self::default();
        for part in comment.split(',') {
            match part.trim().rsplit_once(' ')? {
                ("instead of", letter) => known.current = Some(letter.parse().ok()?),
                ("next", letters) => known.coming = pieces(letters)?,
                ("hold", letter) => known.hold = Some(letter.parse().ok()?),
                _ => return None,
            }
        }
        Some(known)
    }

    /// The position on a page that places nothing.
    pub(super) fn position(&self, board: Board) -> Game {
        self.game(board, self.current)
    }

    fn game(&self, board: Board, current: Option<Piece>) -> Game {
        let mut game =
            Game::on(board, current.into_iter().chain(self.coming.iter().rev().copied()));
        game.hold = self.hold;
        game
    }

    /// The position in which the piece was placed, and the placement with its use of the hold.
    pub(super) fn place(&mut self, board: Board, placement: Placement) -> (Game, Placement) {
        let piece = placement.piece();
        let seen = self.game(board, self.current.or(Some(piece)));
        let is_held = match self.current {
            Some(current) => !self.is_quiz || current != piece,
            None => false,
        };
        if seen.hand(is_held).is_none_or(|hand| hand.piece != piece) {
            // The comment is about something else.
            return (Game::on(board, [piece]), placement);
        }
        if self.is_quiz {
            if is_held && std::mem::replace(&mut self.hold, self.current).is_none() {
                self.coming.pop();
            }
            // The last piece of a quiz may be the one in the hold.
            self.current = self.coming.pop().or_else(|| self.hold.take());
        }
        (seen, placement.with_hold(is_held))
    }
}
