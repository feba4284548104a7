//! What is shown of a seat.

use std::time::Duration;

use stackbout_engine::{Game, Picture, Piece, Tally};
use stackbout_input::LocalPlayer;
use stackbout_protocol::Table;

use super::Tone;
use super::well::Sprite;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rates {
    /// Pieces in 100 seconds.
    pieces: u64,
    /// Attack per minute.
    pub(crate) apm: u64,
}

impl Rates {
    pub(crate) fn between(from: Tally, to: Tally, time: Duration) -> Self {
        let millis = u64::try_from(time.as_millis()).unwrap_or(u64::MAX).max(1000);
        let rate = |from: u64, to: u64, per| to.saturating_sub(from).saturating_mul(per) / millis;
        Self {
            pieces: rate(from.pieces, to.pieces, 100_000),
            apm: rate(from.attack, to.attack, 60_000),
        }
    }

    /// Pieces per second, in five columns at most below 100,000.
    pub(crate) fn pps(self) -> String {
        match (self.pieces / 100, self.pieces % 100) {
            (whole @ 100.., _) => whole.to_string(),
            (whole, hundredths) => format!("{whole}.{hundredths:02}"),
        }
    }
}

/// The seat that is drawn large. It may be ahead of the table.
pub(crate) struct Focus<'a> {
    pub(crate) seat: usize,
    pub(crate) picture: &'a Picture,
    pub(crate) tally: Tally,
    pub(crate) time: Duration,
    /// Garbage rows on their way.
    pub(crate) incoming: usize,
    /// Clears in a row.
    pub(crate) combo: u16,
    pub(crate) back_to_backs: u16,
    pub(crate) hold: Option<Piece>,
    pub(crate) hold_used: bool,
    pub(crate) next: &'a [Piece],
    pub(crate) falling: Option<Sprite>,
    pub(crate) ghost: Option<Sprite>,
    /// The seconds until the piece is dropped for lack of time.
    pub(crate) drops_in: Option<u128>,
    /// Stands under the board in place of the name.
    pub(crate) caption: Option<String>,
    /// Labels and values that replace the score, lines, level, time and rates.
    pub(crate) own_stats: Option<Vec<(&'static str, String)>>,
    /// Short lines under the coming pieces, where there is room.
    pub(crate) splits: Vec<(Tone, String)>,
    /// Labels and values that follow the usual ones.
    pub(crate) stats: Vec<(&'static str, String)>,
}

impl<'a> Focus<'a> {
    /// The seat as the table has it.
    pub(crate) fn on(table: &'a Table, seat: usize, time: Duration) -> Option<Self> {
        let (shown, game) = table.iter().nth(seat)?;
        Some(Self {
            seat,
            picture: &shown.picture,
            tally: game.tally,
            time,
            incoming: incoming(game),
            combo: game.streak.combo,
            back_to_backs: game.counters.back_to_backs,
            hold: game.hold,
            hold_used: false,
            next: &game.queue,
            falling: None,
            ghost: None,
            drops_in: None,
            caption: None,
            own_stats: None,
            splits: Vec::new(),
            stats: Vec::new(),
        })
    }

    /// With the game as the person's own keys have made it.
    pub(crate) fn steered_by(self, player: &'a LocalPlayer, has_ghost: bool) -> Self {
        let game = player.game();
        let (hold, next) = player.hold_and_next();
        let landing = player.falling().map(|falling| falling.landing(&game.board).into());
        Self {
            picture: player.picture(),
            tally: game.tally,
            combo: game.streak.combo,
            back_to_backs: game.counters.back_to_backs,
            hold,
            hold_used: player.has_swapped(),
            next,
            falling: player.falling().map(Into::into),
            ghost: if has_ghost { landing } else { None },
            drops_in: player.warning(),
            ..self
        }
    }

    /// With a piece taken from the queue or the hold, and shown on the board.
    pub(crate) fn with_piece(self, sprite: Option<Sprite>) -> Self {
        let (Some(sprite), Some(&first)) = (sprite, self.next.first()) else { return self };
        let hold_used = sprite.piece() != first;
        let taken = 1 + usize::from(hold_used && self.hold.is_none());
        Self {
            hold: if hold_used { Some(first) } else { self.hold },
            hold_used,
            next: self.next.get(taken..).unwrap_or_default(),
            falling: Some(sprite),
            ..self
        }
    }
}

pub(super) fn incoming(game: &Game) -> usize {
    if game.is_in() { game.incoming.len() } else { 0 }
}
