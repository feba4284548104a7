//! One KBlocks player in our match, without sockets or clocks.
//!
//! The player answers every state with keys, and nothing tells which state an answer is for. So
//! only one state is ever outstanding.

use std::time::Duration;

use stackbout_engine::{Placement, Rules};
use stackbout_protocol::{Place, Turn};

use crate::piece::ActivePiece;
use crate::wire::State;

/// KBlocks never sends again by itself. It answers within 100 ms, unless a datagram is lost.
const RESEND: Duration = Duration::from_secs(1);
/// If a state was sent twice and the player was only slow, its second answer comes within this.
const ECHO: Duration = Duration::from_millis(400);

/// The turn that the player is being asked about.
struct Open {
    turn: Turn,
    rules: Rules,
    state: State,
    /// How often the state has been sent as it is now.
    sent: u32,
}

#[derive(Default)]
pub(crate) struct Seat {
    open: Option<Open>,
    /// When the state is next sent.
    due: Duration,
}

impl Seat {
    pub(crate) fn handle_turn(&mut self, turn: Turn, rules: Rules, now: Duration) {
        // The last turn ran out of time, and its answer may be on its way.
        if self.open.is_some() {
            self.due = now + ECHO;
        }
        let state = turn.table.games().get(turn.seat).map(|game| State::of(turn.seat, game));
        self.open = state.map(|state| Open { turn, rules, state, sent: 0 });
    }

    /// Returns the placement, once the keys have made one.
    pub(crate) fn handle_keys(&mut self, keys: &[u8], now: Duration) -> Option<Place> {
        let open = self.open.as_mut().filter(|open| open.sent > 0)?;
        self.due = if std::mem::take(&mut open.sent) > 1 { now + ECHO } else { now };
        let State { falling, board, .. } = &mut open.state;
        if !falling.follow(board, keys) {
            return None;
        }
        let Open { turn, rules, state, .. } = self.open.take()?;
        Some(Place::new(turn.turn, placement(&turn, &rules, state.falling)?))
    }

    pub(crate) fn next_wake(&self) -> Option<Duration> {
        self.open.as_ref().map(|_| self.due)
    }

    /// The state to send, if it is time.
    pub(crate) fn poll_state(&mut self, now: Duration) -> Option<&State> {
        let open = self.open.as_mut().filter(|_| now >= self.due)?;
        (open.sent, self.due) = (open.sent + 1, now + RESEND);
        Some(&open.state)
    }
}

/// Where the piece locks if our rules allow that, or else the straight drop of it as it stands.
/// KBlocks' pieces begin inside the field, and so perhaps inside the stack. Under block-out a high
/// stack can rule out that drop too, and the piece then falls from where it appears.
fn placement(turn: &Turn, rules: &Rules, falling: ActivePiece) -> Option<Placement> {
    let view = turn.view(rules)?;
    let Some(landing) = falling.landing(view.board()) else { return Some(view.untouched()) };
    let choices = [Some(landing), view.board().drop(landing.shape(), landing.x())];
    let legal = choices.into_iter().flatten().find(|it| view.game().check(rules, *it).is_ok());
    Some(legal.unwrap_or_else(|| view.untouched()))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use stackbout_engine::{Board, Game, Name, Piece, Size};
    use stackbout_protocol::Table;

    use super::*;

    fn turn(number: u64, rows: &[&str]) -> Turn {
        let game = Game::on(Board::from_rows(Size::STANDARD, rows).unwrap(), [Piece::O, Piece::I]);
        Turn::new(1, number, 0, None, Arc::new(Table::plain(&[Name::lossy("k")], &[game])))
    }

    #[test]
    fn a_second_answer_to_a_repeated_state_does_not_place_the_next_piece() {
        let (mut seat, rules, at) = (Seat::default(), Rules::default(), Duration::from_millis);
        seat.handle_turn(turn(0, &[]), rules, at(0));
        assert_eq!([0, 999, 1000].map(|ms| seat.poll_state(at(ms)).is_some()), [true, false, true]);
        assert_eq!(seat.handle_keys(b"14", at(1010)).unwrap().cells[0], [3, 0]);
        seat.handle_turn(turn(1, &[]), rules, at(1011));
        assert!(seat.poll_state(at(1011)).is_none());
        assert_eq!(seat.handle_keys(b"14", at(1110)), None);
        assert!(seat.poll_state(seat.next_wake().unwrap()).is_some());
        assert_eq!(seat.handle_keys(b"24", at(1500)).unwrap().cells[0], [5, 0]);
    }

    #[test]
    fn a_piece_that_begins_inside_the_stack_lands_on_top_of_it() {
        let (mut seat, now) = (Seat::default(), Duration::ZERO);
        seat.handle_turn(turn(0, &["...####..."; 20]), Rules::default(), now);
        seat.poll_state(now);
        assert_eq!(seat.handle_keys(b"4", now).unwrap().cells[0], [4, 20]);
    }

    #[test]
    fn a_placement_that_block_out_forbids_becomes_one_that_it_allows() {
        let rules = stackbout_engine::Preset::Nes.rules();
        let turn = turn(0, &["..#......."; 20]);
        let behind_the_wall = ActivePiece::from_bytes([4, 1, 10, 0]).unwrap();
        assert_eq!(behind_the_wall.landing(&turn.table.games()[0].board).unwrap().x(), 0);
        assert_eq!(placement(&turn, &rules, behind_the_wall).unwrap().x(), 4);
    }
}
