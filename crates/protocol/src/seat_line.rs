//! One seat's game in a JSON message, written by the server and read by the Python package.

use serde::{Deserialize, Serialize};
use stackbout_engine::{
    Board, BoardError, Ending, Finish, Game, Garbage, GarbageRow, Piece, Rules, Size,
};

use crate::Seat;

#[derive(Serialize, Deserialize)]
pub struct SeatLine {
    pub seat: usize,
    name: String,
    board: Vec<String>,
    piece: Option<char>,
    next: Vec<char>,
    hold: Option<char>,
    incoming: Vec<Incoming>,
    combo: u16,
    back_to_back: bool,
    back_to_backs: u16,
    garbage_rows: u8,
    opener_sent: u8,
    #[serde(flatten)]
    counts: Counts,
    place: Option<usize>,
    thinking: bool,
    away: bool,
}

#[derive(Serialize, Deserialize)]
struct Incoming {
    /// It rises after this many more placements.
    after: u64,
    holes: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Counts {
    pieces: u64,
    lines: u64,
    score: u64,
    attack: u64,
}

impl Counts {
    pub(crate) fn of(Game { tally, .. }: &Game) -> Self {
        Self { pieces: tally.pieces, lines: tally.lines, score: tally.score, attack: tally.attack }
    }
}

impl SeatLine {
    pub(crate) fn new(number: usize, seat: &Seat, game: &Game) -> Self {
        let incoming = game.incoming.iter().map(|garbage| Incoming {
            after: garbage.due.saturating_sub(game.tally.pieces),
            holes: (0..Size::MAX_WIDTH).filter(|&x| garbage.row.has_hole(x)).collect(),
        });
        Self {
            seat: number,
            name: seat.name.as_str().into(),
            board: seat.picture.rows(),
            piece: game.piece().map(Piece::letter),
            next: game.queue.iter().skip(1).map(|piece| piece.letter()).collect(),
            hold: game.hold.map(Piece::letter),
            incoming: incoming.collect(),
            combo: game.streak.combo,
            back_to_back: game.streak.back_to_back,
            back_to_backs: game.counters.back_to_backs,
            garbage_rows: game.counters.garbage_rows,
            opener_sent: game.counters.opener_sent,
            counts: Counts::of(game),
            place: game.finish.map(|finish| finish.place),
            thinking: seat.thinking,
            away: seat.away,
        }
    }

    /// The message does not say how a seat went out, so here it has left.
    pub fn game(&self, rules: &Rules) -> Result<Game, BoardError> {
        let Counts { pieces, lines, score, attack } = self.counts;
        // The stack of a seat that is out may be higher than the rules allow.
        let above = self.board.len().saturating_sub(rules.overflow.ceiling(rules.size));
        let board = Board::from_rows_under(rules.size, rules.overflow, &self.board[above..])?;
        let queue = self.piece.iter().chain(&self.next).filter_map(|it| Piece::from_letter(*it));
        let mut game = Game::on(board, queue);
        game.hold = self.hold.and_then(Piece::from_letter);
        let garbage = |it: &Incoming| {
            let holes = (0..Size::MAX_WIDTH).filter(|x| it.holes.contains(x)).map(|x| 1 << x);
            let row = GarbageRow::from_holes(rules.size, holes.sum())?;
            Some(Garbage { due: pieces.saturating_add(it.after), row })
        };
        game.incoming = self.incoming.iter().filter_map(garbage).collect();
        (game.streak.combo, game.streak.back_to_back) = (self.combo, self.back_to_back);
        let (counters, tally) = (&mut game.counters, &mut game.tally);
        (counters.back_to_backs, counters.garbage_rows) = (self.back_to_backs, self.garbage_rows);
        counters.opener_sent = self.opener_sent;
        (tally.pieces, tally.lines, tally.score, tally.attack) = (pieces, lines, score, attack);
        game.finish = self.place.map(|place| Finish { place, ending: Ending::Left });
        Ok(game)
    }
}
