//! Recognises a state that a search has met before.

use std::collections::HashMap;

use stackbout_engine::{Game, Placement, View};

use crate::BotError;

fn mix(key: u64, word: u64) -> u64 {
    let product = (key ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ (product >> 29)
}

/// A hash of all that can differ between two lines of one length and matters to what follows.
pub(crate) fn state_key(game: &Game) -> u64 {
    let Game { board, hold, streak, counters, incoming, .. } = game;
    let others = [
        hold.map_or(0, |piece| piece as u64 + 1),
        streak.combo.into(),
        streak.back_to_back.into(),
        counters.back_to_backs.into(),
        counters.garbage_rows.into(),
        counters.opener_sent.into(),
        incoming.len() as u64,
    ];
    board.columns().iter().copied().chain(others).fold(u64::MAX, mix)
}

/// The choices of a player who always makes the same one in the same game, under one set of rules.
#[derive(Default)]
pub(crate) struct Memo(HashMap<u64, (Game, Placement)>);

impl Memo {
    /// Some megabytes. The positions that recur most are among the first.
    const MOST: usize = 1 << 13;

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// The choice that was made in this game before, or else that of `choose`.
    pub(crate) fn get_or(
        &mut self,
        view: &View,
        choose: impl FnOnce() -> Result<Placement, BotError>,
    ) -> Result<Placement, BotError> {
        let game = view.game();
        let key = game.queue.iter().map(|piece| *piece as u64).fold(state_key(game), mix);
        if let Some((known, choice)) = self.0.get(&key)
            && known == game
        {
            return Ok(*choice);
        }
        let choice = choose()?;
        if self.0.len() < Self::MOST {
            self.0.insert(key, (game.clone(), choice));
        }
        Ok(choice)
    }
}
