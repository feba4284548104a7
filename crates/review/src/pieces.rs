//! The pieces that come after those which a position shows.

use stackbout_engine::{Game, Match, Piece, Queue, Rules, SeatCount, View};
use stackbout_record::Decision;

/// The game's queue, lengthened to `length` as the rules' randomizer might go on.
pub(crate) fn guessed(rules: &Rules, game: &Game, length: usize, seed: u64) -> Queue {
    let mut rules = rules.without_goal();
    rules.previews = length.saturating_sub(1) as u8;
    let guess = match View::solo(&rules, game) {
        Some(view) => Match::guess(&view, seed),
        None => Match::new(rules, SeatCount::SOLO, seed),
    };
    guess.games()[0].queue.clone()
}

/// Every piece that some consecutive decisions of one seat show, in the order of the deal.
pub(crate) fn dealt(decisions: &[Decision]) -> Vec<Piece> {
    let (mut pieces, mut already_shown) = (Vec::new(), 0);
    for Decision { game, placement, .. } in decisions {
        pieces.extend(game.queue.iter().skip(already_shown));
        let used = 1 + usize::from(placement.hold() && game.hold.is_none());
        already_shown = game.queue.len().max(already_shown).saturating_sub(used);
    }
    pieces
}
