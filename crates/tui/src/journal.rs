//! The person's own placements, for a record of games whose server keeps its own.

use std::time::{Duration, Instant};

use stackbout_engine::{Game, Placement, Rules};
use stackbout_protocol::{Place, Reply, Turn};

/// One of the person's placements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    /// The match's number on its server.
    pub number: u64,
    pub rules: Rules,
    /// The game before the placement.
    pub seen: Game,
    pub placement: Placement,
    /// Since the match began.
    pub at: Duration,
}

/// Pairs each turn with its answer, which in free pace may come first.
#[derive(Default)]
pub(crate) struct Journal {
    /// The match's number, its rules, and when it began.
    current: Option<(u64, Rules, Instant)>,
    turn: Option<Turn>,
    place: Option<(Place, Instant)>,
    /// A turn that is repeated after a lost connection is not kept twice.
    kept: Option<(u64, u64)>,
}

impl Journal {
    pub(crate) fn heard(&mut self, reply: &Reply, now: Instant) -> Option<Move> {
        match reply {
            Reply::Start(start)
                if self.current.is_none_or(|(number, ..)| number != start.number) =>
            {
                *self = Self {
                    current: Some((start.number, start.rules.rules().ok()?, now)),
                    ..Self::default()
                };
            }
            Reply::Turn(turn) => self.turn = Some(turn.clone()),
            _ => {}
        }
        self.pair()
    }

    pub(crate) fn placed(&mut self, place: &Place, now: Instant) -> Option<Move> {
        self.place = Some((place.clone(), now));
        self.pair()
    }

    fn pair(&mut self) -> Option<Move> {
        let ((number, rules, began), turn) = (self.current?, self.turn.as_ref()?);
        let (place, at) = self.place.take_if(|(place, _)| place.turn == turn.turn)?;
        let view = turn.view(&rules).filter(|_| self.kept != Some((number, turn.turn)))?;
        let placement = place.judge(&view).ok()?;
        self.kept = Some((number, turn.turn));
        Some(Move {
            number,
            rules,
            seen: view.game().clone(),
            placement,
            at: at.duration_since(began),
        })
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Board, Piece, Size};
    use stackbout_protocol::Start;

    use super::*;
    use crate::testing::table;

    #[test]
    fn each_placement_is_kept_once_whether_it_or_its_turn_comes_first() {
        let (mut journal, now, rules) = (Journal::default(), Instant::now(), Rules::default());
        let game = Game::on(Board::empty(Size::STANDARD), [Piece::O]);
        let turn =
            |number| Reply::Turn(Turn::new(1, number, 0, None, table(std::slice::from_ref(&game))));
        let place = |number| Place::new(number, game.board.drops(Piece::O).next().unwrap());
        let start = Start {
            number: 1,
            seat: Some(0),
            players: Vec::new(),
            rules: rules.settings().into(),
            seed: 0,
        };
        let kept = [
            journal.heard(&Reply::Start(start), now),
            journal.heard(&turn(0), now),
            journal.placed(&place(0), now),
            journal.placed(&place(1), now),
            journal.heard(&turn(1), now),
            journal.heard(&turn(1), now),
            journal.placed(&place(1), now),
        ];
        assert_eq!(kept.map(|it| it.is_some()), [false, false, true, false, true, false, false]);
    }
}
