//! Playing near the top under [`Overflow::BlockOut`], where a high stack can keep a piece from some
//! columns, and the next piece from starting.

use stackbout_engine::{Board, Hand, Overflow, Placement, Rules};

/// Whether the stack is within an upright I of the lowest rows in which a piece may start.
#[inline(always)]
pub(crate) fn is_near_spawn(rules: &Rules, board: &Board) -> bool {
    rules.overflow == Overflow::BlockOut && board.stack_height() + 6 > board.height()
}

/// The legal placements of a piece, apart from those that keep the next from starting. If the next
/// is not known, they are those that let the most kinds start.
#[inline]
pub fn unblocking_placements(rules: &Rules, board: &Board, hand: Hand) -> Vec<Placement> {
    let mut placements = rules.placements(board, hand.piece);
    if is_near_spawn(rules, board) {
        let starters = |placement: &Placement| {
            let mut after = *board;
            let cleared = after.lock(*placement, rules.overflow) != 0;
            let starts = |piece: &_| !rules.is_blocked_out(&after, *piece, cleared);
            match hand.next {
                Some(next) => usize::from(starts(&next)),
                None => rules.pieces.iter().filter(starts).count(),
            }
        };
        let most = placements.iter().map(starters).max().unwrap_or(0).max(1);
        placements.retain(|placement| starters(placement) == most);
    }
    placements
}

/// What a bot that drops its pieces chooses from: the straight drops, or near the spawn the
/// [`unblocking_placements`].
#[inline]
pub fn usual_placements(
    rules: &Rules,
    board: &Board,
    hand: Hand,
) -> impl Iterator<Item = Placement> + Clone {
    let (drops, others) = match is_near_spawn(rules, board) {
        true => (None, unblocking_placements(rules, board, hand)),
        false => (Some(board.drops(hand.piece)), Vec::new()),
    };
    drops.into_iter().flatten().chain(others)
}
