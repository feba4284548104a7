//! A falling piece as KBlocks moves it: inside the field from the start, and without kicks.

use std::collections::{HashSet, VecDeque};

use stackbout_engine::{Board, Piece, Placement};
use stackbout_record::kblocks::{Pose, TYPES};

/// The keys, as the digits that a player sends.
pub(crate) mod key {
    pub(crate) const LEFT: u8 = b'1';
    pub(crate) const RIGHT: u8 = b'2';
    pub(crate) const DOWN: u8 = b'3';
    pub(crate) const DROP: u8 = b'4';
    pub(crate) const ANTICLOCKWISE: u8 = b'5';
    pub(crate) const CLOCKWISE: u8 = b'6';
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ActivePiece {
    /// An index into [`TYPES`].
    kind: u8,
    pose: Pose,
}

impl ActivePiece {
    pub(crate) fn spawn(piece: Piece) -> Self {
        let kind = TYPES.iter().position(|it| *it == piece).unwrap_or(0);
        Self { kind: kind as u8, pose: Pose::SPAWN }
    }

    /// From the type, x, y and rotation in a state.
    pub(crate) fn from_bytes([kind, x, y, turns]: [u8; 4]) -> Option<Self> {
        let pose = Pose { x: x.into(), y: y.into(), turns: turns % 4 };
        (usize::from(kind) < TYPES.len() && x < 10 && y < 20).then_some(Self { kind, pose })
    }

    pub(crate) fn bytes(self) -> [u8; 4] {
        [self.kind, self.pose.x as u8, self.pose.y as u8, self.pose.turns]
    }

    pub(crate) fn piece(self) -> Piece {
        TYPES[usize::from(self.kind)]
    }

    /// Where the key takes the piece, unless it is blocked or no move.
    pub(crate) fn moved(self, board: &Board, key: u8) -> Option<Self> {
        let Pose { x, y, turns } = self.pose;
        let pose = match key {
            key::LEFT => Pose { x: x - 1, ..self.pose },
            key::RIGHT => Pose { x: x + 1, ..self.pose },
            key::DOWN => Pose { y: y + 1, ..self.pose },
            key::ANTICLOCKWISE => Pose { turns: (turns + 1) % 4, ..self.pose },
            key::CLOCKWISE => Pose { turns: (turns + 3) % 4, ..self.pose },
            _ => return None,
        };
        pose.fits(board, 4 * self.kind).then_some(Self { pose, ..self })
    }

    /// The cells in which a drop locks the piece.
    pub(crate) fn landing(self, board: &Board) -> Option<Placement> {
        let rest = std::iter::successors(Some(self), |it| it.moved(board, key::DOWN)).last()?;
        Placement::from_cells(&rest.pose.cells(4 * self.kind)).ok()
    }

    /// Follows one message's keys, and then gravity. Returns whether the piece has locked.
    pub(crate) fn follow(&mut self, board: &Board, keys: &[u8]) -> bool {
        for &key in keys.iter().take_while(|key| **key != key::DROP) {
            *self = self.moved(board, key).unwrap_or(*self);
        }
        let lower = self.moved(board, key::DOWN).filter(|_| !keys.contains(&key::DROP));
        *self = lower.unwrap_or(*self);
        lower.is_none()
    }

    /// Each placement that the piece can still make, with the fewest keys that make it.
    pub(crate) fn routes(self, board: &Board) -> Vec<(Placement, Vec<u8>)> {
        use key::*;
        let (mut open, mut seen) = (VecDeque::from([(self, Vec::new())]), HashSet::from([self]));
        let mut routes: Vec<(Placement, Vec<u8>)> = Vec::new();
        while let Some((at, keys)) = open.pop_front() {
            let is_new = |landing: &Placement| routes.iter().all(|(other, _)| other != landing);
            if let Some(landing) = at.landing(board).filter(is_new) {
                routes.push((landing, [&keys[..], &[DROP]].concat()));
            }
            for key in [ANTICLOCKWISE, CLOCKWISE, LEFT, RIGHT, DOWN] {
                let next = at.moved(board, key).filter(|next| seen.insert(*next));
                open.extend(next.map(|next| (next, [&keys[..], &[key]].concat())));
            }
        }
        routes
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::Size;

    use super::*;

    #[test]
    fn every_straight_drop_has_keys_that_make_it() {
        let board = Board::from_rows(Size::STANDARD, &["#.........", "##..###..#"]).unwrap();
        for piece in Piece::ALL {
            let routes = ActivePiece::spawn(piece).routes(&board);
            for drop in board.drops(piece) {
                let (_, keys) = routes.iter().find(|(landing, _)| *landing == drop).unwrap();
                let mut active = ActivePiece::spawn(piece);
                assert!(active.follow(&board, keys));
                assert_eq!(active.landing(&board), Some(drop));
            }
        }
    }

    #[test]
    fn a_blocked_key_is_skipped_and_gravity_locks_a_piece_that_has_landed() {
        let (board, mut o) = (Board::empty(Size::STANDARD), ActivePiece::spawn(Piece::O));
        assert!(!o.follow(&board, b"11111111x2"));
        assert_eq!(o.bytes(), [4, 2, 1, 0]);
        assert!(o.follow(&board, &[key::DOWN; 30]));
        assert_eq!(o.landing(&board).unwrap().cells(), [(1, 0), (2, 0), (1, 1), (2, 1)]);
    }
}
