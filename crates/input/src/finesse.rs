//! How many keys a piece took, and how many would have done.

use std::collections::{HashSet, VecDeque};
use std::iter::successors;
use std::time::Duration;

use stackbout_engine::{Board, Falling, Placement, Twist};

use crate::control::Control;

/// No finger taps this fast, and no system repeats a held key more slowly.
const SYSTEM_REPEAT: Duration = Duration::from_millis(70);

/// A key on its way to a piece.
#[derive(Clone, Copy, Debug)]
pub(crate) struct KeyPress {
    pub(crate) control: Control,
    pub(crate) at: Duration,
    /// Where no releases are reported, a held key looks like many presses.
    pub(crate) may_be_repeat: bool,
}

/// The key presses for one piece.
#[derive(Clone, Debug, Default)]
pub(crate) struct KeyCount {
    /// Without those that turned out to be a held key's repeats.
    presses: Vec<Control>,
    last: Option<KeyPress>,
    is_repeating: bool,
}

impl KeyCount {
    pub(crate) fn add(&mut self, key: KeyPress) {
        let follows = |last: KeyPress| {
            last.control == key.control && key.at.saturating_sub(last.at) < SYSTEM_REPEAT
        };
        let is_repeat = key.may_be_repeat && self.last.is_some_and(follows);
        if !is_repeat {
            self.presses.push(key.control);
        } else if !self.is_repeating && self.presses.ends_with(&[key.control; 2]) {
            // The first repeat comes after a long delay, and was taken for a second press.
            self.presses.pop();
        }
        (self.last, self.is_repeating) = (Some(key), is_repeat);
    }

    pub(crate) fn keys(&self) -> u64 {
        self.presses.len() as u64
    }

    /// The shifts and rotations beyond the fewest that bring `start` to `placement`. A tuck or a
    /// spin has none, since no straight drop gets there.
    pub(crate) fn faults(&self, board: &Board, start: Falling, placement: Placement) -> u64 {
        let since_hold = self.presses.rsplit(|control| *control == Control::Hold).next();
        let is_move = |it: &&Control| !matches!(it, Control::SoftDrop | Control::HardDrop);
        let moves = since_hold.unwrap_or_default().iter().filter(is_move).count() as u64;
        fewest_moves(board, start, placement).map_or(0, |fewest| moves.saturating_sub(fewest))
    }
}

/// The fewest taps, shifts to the wall and rotations by 90 degrees before a hard drop. As in the
/// usual finesse charts, nobody is expected to use the 180.
fn fewest_moves(board: &Board, start: Falling, placement: Placement) -> Option<u64> {
    let (mut seen, mut queue) = (HashSet::from([start]), VecDeque::from([(start, 0)]));
    while let Some((piece, moves)) = queue.pop_front() {
        if piece.landing(board).bare() == placement.bare() {
            return Some(moves);
        }
        let next = [
            piece.left(board),
            piece.right(board),
            successors(Some(piece), |it| it.left(board)).last(),
            successors(Some(piece), |it| it.right(board)).last(),
            piece.turn(board, Twist::Clockwise),
            piece.turn(board, Twist::Anticlockwise),
        ];
        let unseen = next.into_iter().flatten().filter(|it| seen.insert(*it));
        queue.extend(unseen.map(|it| (it, moves + 1)));
    }
    None
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Piece, Preset, Shape};

    use super::*;

    /// The fewest moves for the flat piece in each column, from the left.
    fn chart(piece: Piece) -> Vec<u64> {
        let rules = Preset::League.rules();
        let board = Board::empty(rules.size);
        let start = Falling::spawn(&rules, &board, piece);
        let drops = (0..).map_while(|x| board.drop(Shape::flat(piece), x));
        drops.map(|placement| fewest_moves(&board, start, placement).unwrap()).collect()
    }

    #[test]
    fn the_fewest_moves_are_those_of_two_step_finesse() {
        assert_eq!(chart(Piece::O), [1, 2, 2, 1, 0, 1, 2, 2, 1]);
        assert_eq!(chart(Piece::I), [1, 2, 1, 0, 1, 2, 1]);
        assert_eq!(chart(Piece::T), [1, 2, 1, 0, 1, 2, 2, 1]);
    }

    #[test]
    fn a_key_that_the_system_repeats_counts_once_and_slow_taps_count_each() {
        let keys = |may_be_repeat, times: &[u64]| {
            let mut count = KeyCount::default();
            for at in times.iter().map(|millis| Duration::from_millis(*millis)) {
                count.add(KeyPress { control: Control::Left, at, may_be_repeat });
            }
            count.keys()
        };
        assert_eq!(keys(true, &[0, 400, 433, 466, 500]), 1);
        assert_eq!(keys(true, &[0, 150, 300]), 3);
        assert_eq!(keys(false, &[0, 50, 100]), 3);
    }
}
