//! A game as the search plays it: small, `Copy`, and with the announced garbage rising in it.

use stackbout_engine::{Game, Garbage, Locked, Piece, Placement, Position, Rules};

/// The only width for which the network has inputs.
pub(crate) const WIDTH: usize = 10;

/// An empty hold counts as holding the current piece, with the first preview as the current one.
/// That offers the same choices, and lets all lines of a length be at the same place in the queue.
#[derive(Clone, Copy, Debug)]
pub(crate) struct State {
    pub(crate) position: Position,
    /// How many of the rows that were announced at the root have been cancelled or have risen.
    gone: u16,
}

/// What all lines share at one placement.
#[derive(Clone, Copy)]
pub(crate) struct Turn<'a> {
    pub(crate) rules: &'a Rules,
    /// As at the root.
    pub(crate) incoming: &'a [Garbage],
    /// How many of those rows an attack can meet now.
    pub(crate) cancellable: usize,
    /// The pieces that the game has placed before this one.
    pub(crate) placed: u64,
    pub(crate) current: Piece,
    pub(crate) next: Option<Piece>,
}

impl State {
    /// The game's state, and the pieces that come in it.
    pub(crate) fn of<'a>(rules: &Rules, game: &'a Game) -> (Self, &'a [Piece]) {
        let mut state = Self { position: Position::of(game), gone: 0 };
        match &game.queue[..] {
            [first, later @ ..] if rules.hold && game.hold.is_none() && !later.is_empty() => {
                state.position.hold = Some(*first);
                (state, later)
            }
            queue => (state, queue),
        }
    }

    #[inline(always)]
    pub(crate) fn waiting<'a>(&self, incoming: &'a [Garbage]) -> &'a [Garbage] {
        &incoming[usize::from(self.gone)..]
    }

    /// Places the current or the held piece, cancels, and lets garbage rise. Nothing if that loses.
    #[inline(always)]
    pub(crate) fn play(&mut self, turn: &Turn, placement: Placement) -> Option<Locked> {
        let rules = turn.rules;
        let placement = placement.with_hold(placement.piece() != turn.current);
        let mut locked = self.position.play(rules, turn.current, placement);
        if rules.cancel && locked.attack > 0 {
            locked.sent = self.cancel(turn, locked.attack);
        }
        let has_cleared = locked.cleared != 0;
        if self.has_lost(turn, has_cleared) {
            return None;
        }
        let may_rise = !(rules.combo_blocking && has_cleared);
        if may_rise && !self.waiting(turn.incoming).is_empty() {
            self.rise(turn);
            if self.has_lost(turn, has_cleared) {
                return None;
            }
        }
        Some(locked)
    }

    #[inline(always)]
    fn has_lost(&self, turn: &Turn, has_cleared: bool) -> bool {
        let board = &self.position.board;
        // Most pieces start on the cells of a T.
        let next = turn.next.unwrap_or(Piece::T);
        board.stack_height() + 2 > board.height()
            && (board.overflows() || turn.rules.is_blocked_out(board, next, has_cleared))
    }

    fn cancel(&mut self, turn: &Turn, attack: usize) -> usize {
        let waiting = turn.cancellable.saturating_sub(self.gone.into());
        let sent = attack.saturating_sub(waiting);
        let mut cancelling = attack;
        if turn.placed < turn.rules.opener_pieces.into() {
            let sent_before = &mut self.position.counters.opener_sent;
            if waiting >= usize::from(*sent_before) {
                cancelling *= 2;
            }
            *sent_before = sent_before.saturating_add(sent as u8);
        }
        self.gone += cancelling.min(waiting) as u16;
        sent
    }

    fn rise(&mut self, turn: &Turn) {
        let (rules, waiting) = (turn.rules, self.waiting(turn.incoming));
        let cap = rules.garbage_cap.map_or(usize::MAX, |cap| cap.get().into());
        let Position { board, counters, .. } = &mut self.position;
        for garbage in waiting.iter().take(cap) {
            if garbage.due > turn.placed.saturating_add(1) || board.overflows() {
                break;
            }
            board.raise_under(garbage.row, rules.overflow);
            if rules.attack_table.garbage_clear > 0 || rules.dig.is_some() {
                counters.garbage_rows = counters.garbage_rows.saturating_add(1);
            }
            self.gone += 1;
        }
    }

    #[inline(always)]
    pub(crate) fn columns(&self) -> [u64; WIDTH] {
        let columns = self.position.board.padded_columns();
        std::array::from_fn(|x| columns[x])
    }

    /// The same for transpositions, and on every machine.
    #[inline(always)]
    pub(crate) fn key(&self) -> u64 {
        const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
        let Position { hold, streak, counters, .. } = self.position;
        let mut key = hold.map_or(7, Piece::index) as u64
            | u64::from(streak.back_to_back) << 3
            | u64::from(streak.combo) << 8
            | u64::from(counters.back_to_backs) << 24
            | u64::from(self.gone) << 40;
        for [left, right] in self.columns().as_chunks().0 {
            key = (key.wrapping_mul(ODD).rotate_left(29) ^ left ^ right.rotate_left(32))
                .wrapping_mul(ODD);
            key ^= key >> 32;
        }
        key
    }
}

#[cfg(test)]
mod tests {
    use stackbout_bots::{Noisy, Weights, play};
    use stackbout_engine::{Board, GarbageRow, Preset, Stream};

    use super::*;

    /// The engine's own game after the placement, unless it loses.
    fn by_engine(rules: &Rules, game: &Game, placement: Placement) -> Option<(Locked, Game)> {
        let mut game = game.clone();
        let locked = game.place(rules, placement).unwrap();
        if !game.board.overflows() {
            game.rise_under(rules);
        }
        (!game.board.overflows()).then_some((locked, game))
    }

    #[test]
    fn it_cancels_rises_and_loses_as_the_engine_does() {
        let (mut stream, mut cancelled, mut lost) = (Stream::new(1, 0), 0, 0);
        for (seed, preset) in (0..).zip([Preset::Modern, Preset::League].repeat(4)) {
            let mut rules = preset.rules();
            (rules.max_pieces, rules.opener_pieces) = (40.try_into().ok(), 20 * (seed as u8 % 2));
            play(rules, seed, &mut [&mut Noisy::new(Weights::DELLACHERIE, 6.0)], |view, _| {
                let mut game = view.game().clone();
                (game.hold, game.streak.combo) = (Some(Piece::I), stream.below(4) as u16);
                let columns = game.board.columns().iter().map(|column| column << 5);
                let raised = columns.zip([0; 1].into_iter().chain([31; 9])).map(|it| it.0 | it.1);
                game.board = Board::from_columns(rules.size, raised);
                for late in 0..3 {
                    let row = GarbageRow::from_holes(rules.size, 1 << stream.below(10)).unwrap();
                    let garbage = Garbage { due: game.tally.pieces + late, row };
                    game.incoming.extend(vec![garbage; stream.below(8)]);
                }
                let (current, next) = (game.queue[0], Some(game.queue[1]));
                let (incoming, placed) = (&game.incoming[..], game.tally.pieces);
                let cancellable = incoming.len();
                let turn = Turn { rules: &rules, incoming, cancellable, placed, current, next };
                for placement in game.placements(&rules) {
                    let mut state = State::of(&rules, &game).0;
                    let ours = state.play(&turn, placement);
                    let ours = ours.map(|it| (it, state.position, state.waiting(incoming)));
                    let after = by_engine(&rules, &game, placement);
                    let theirs = after
                        .as_ref()
                        .map(|(locked, game)| (*locked, Position::of(game), &game.incoming[..]));
                    assert_eq!(ours, theirs, "{placement} in {game:?}");
                    cancelled += usize::from(ours.is_some_and(|it| it.0.sent < it.0.attack));
                    lost += usize::from(ours.is_none());
                }
            })
            .unwrap();
        }
        assert!(cancelled > 50 && lost > 50, "{cancelled} and {lost}");
    }
}
