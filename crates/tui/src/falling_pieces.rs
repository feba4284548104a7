//! Showing other players' pieces as they move, and showing them one's own.

use std::time::{Duration, Instant};

use stackbout_engine::{Falling, Game, Rules, SeatCount};
use stackbout_input::LocalPlayer;
use stackbout_protocol::{FallingPiece, Request, Table, Turn};

use crate::draw::Sprite;

/// The protocol asks for at most 20 reports a second.
const REPORT_INTERVAL: Duration = Duration::from_millis(50);

/// Each seat's latest report.
#[derive(Debug, Default)]
pub(crate) struct FallingPieces([Option<FallingPiece>; SeatCount::MAX]);

impl FallingPieces {
    pub(crate) fn handle(&mut self, piece: FallingPiece) {
        if let Some(latest) = self.0.get_mut(piece.seat) {
            *latest = Some(piece);
        }
    }

    /// Every seat's piece in match `number`: where it was reported, or else where it appears.
    pub(crate) fn sprites(&self, number: u64, rules: &Rules, table: &Table) -> Vec<Option<Sprite>> {
        let sprite = |(seat, game): (usize, &Game)| {
            let piece = game.piece().filter(|_| game.is_in() && table.seats()[seat].thinking)?;
            let is_current = |it: &FallingPiece| {
                let is_inside = it.position.cells().iter().all(|(x, _)| *x < game.board.width());
                (it.number, it.pieces) == (number, game.tally.pieces) && is_inside
            };
            Some(match self.0.get(seat)?.filter(is_current) {
                Some(reported) => Sprite::falling_at(reported.position),
                None => Falling::spawn(rules, &game.board, piece).into(),
            })
        };
        table.games().iter().enumerate().map(sprite).collect()
    }
}

/// Tells the server where the person's piece is, whenever it has moved.
#[derive(Debug, Default)]
pub(crate) struct PieceReporter {
    /// The number of the match's first turn.
    first_turn: u64,
    last: Option<(Request, Instant)>,
    /// When a move that came too soon after the last report is reported.
    pub(crate) due: Option<Instant>,
}

impl PieceReporter {
    pub(crate) fn handle_turn(&mut self, turn: &Turn) {
        let pieces = turn.table.games().get(turn.seat).map_or(0, |game| game.tally.pieces);
        self.first_turn = turn.turn.saturating_sub(pieces);
    }

    pub(crate) fn report(&mut self, player: Option<&LocalPlayer>, now: Instant) -> Option<Request> {
        self.due = None;
        let player = player?;
        let report = Request::Falling {
            turn: self.first_turn.saturating_add(player.game().tally.pieces),
            cells: player.falling()?.cells().map(|(x, y)| [x as i64, y as i64]),
        };
        match &self.last {
            Some((last, _)) if *last == report => None,
            Some((_, at)) if now < *at + REPORT_INTERVAL => {
                self.due = Some(*at + REPORT_INTERVAL);
                None
            }
            _ => {
                self.last = Some((report.clone(), now));
                Some(report)
            }
        }
    }
}
