use crate::{Board, Game, Locked, Piece, Placement, Rules, Streak};

/// What one placement hands to the next, without the queue and the garbage on its way. It is small
/// and `Copy`, for search.
///
/// ```
/// # use stackbout_engine::{Board, MoveList, Piece, Position, Rules, Size};
/// let rules = Rules::default();
/// let start = Position::new(Board::from_rows(Size::STANDARD, &["########..", "########.."])?);
/// let mut moves = MoveList::default();
/// moves.generate(&rules, &start.board, Piece::O);
/// let attack = |placement| { start }.play(&rules, Piece::O, placement).attack;
/// assert_eq!(moves.iter().map(attack).max(), Some(1));
/// # Ok::<(), stackbout_engine::BoardError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Position {
    pub board: Board,
    pub hold: Option<Piece>,
    pub streak: Streak,
    pub counters: Counters,
}

/// What some rules need to know of a game. Each stays 0 under rules that do not use it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Counters {
    /// The back-to-back clears in the current chain, for `surge_from`.
    pub back_to_backs: u16,
    /// How many rows at the bottom of the board are garbage, for `garbage_clear_rows` and `dig`.
    pub garbage_rows: u8,
    /// The rows sent during the first `opener_pieces`.
    pub opener_sent: u8,
}

impl Position {
    pub fn new(board: Board) -> Self {
        Self { board, hold: None, streak: Streak::default(), counters: Counters::default() }
    }

    pub fn of(game: &Game) -> Self {
        Self { board: game.board, hold: game.hold, streak: game.streak, counters: game.counters }
    }

    /// Plays a placement without judging it. `current` is the piece that a hold puts aside.
    ///
    /// The game is lost if the board then [overflows](Board::overflows), or if the next piece is
    /// [blocked out](Rules::is_blocked_out).
    #[inline]
    pub fn play(&mut self, rules: &Rules, current: Piece, placement: Placement) -> Locked {
        if placement.hold() {
            self.hold = Some(current);
        }
        lock(rules, &mut self.board, &mut self.streak, &mut self.counters, placement)
    }
}

/// Locks the piece, clears rows, and counts the attack, all of it as sent.
#[inline(always)]
pub(crate) fn lock(
    rules: &Rules,
    board: &mut Board,
    streak: &mut Streak,
    counters: &mut Counters,
    placement: Placement,
) -> Locked {
    let cleared = board.lock(placement, rules.overflow);
    if cleared == 0 {
        let clear = streak.clear(0, placement.spin(), false);
        streak.combo = 0;
        return Locked { cleared, attack: 0, sent: 0, clear };
    }
    let table = &rules.attack_table;
    let rows = cleared.count_ones() as usize;
    let mut clear = streak.clear(rows, placement.spin(), board.stack_height() == 0);
    let chains = clear.is_difficult() || (clear.perfect && table.perfect_back_to_back);
    clear.back_to_back = chains && streak.back_to_back;
    *streak = Streak { combo: streak.combo.saturating_add(1), back_to_back: chains };

    if !chains {
        clear.broken_chain = std::mem::take(&mut counters.back_to_backs).into();
    } else if clear.back_to_back && table.surge_from > 0 {
        counters.back_to_backs = counters.back_to_backs.saturating_add(1);
    }
    if counters.garbage_rows > 0 {
        let garbage = cleared & !u64::MAX.unbounded_shl(counters.garbage_rows.into());
        clear.garbage = garbage != 0;
        counters.garbage_rows -= garbage.count_ones() as u8;
    }
    let attack = table.rows(&clear);
    Locked { cleared, attack, sent: attack, clear }
}
