//! What is shown of a seat.

use std::time::Duration;

use stackbout_engine::{Clear, Game, Picture, Piece, Rules, Spin, Tally};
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
}

pub(super) fn incoming(game: &Game) -> usize {
    if game.is_in() { game.incoming.len() } else { 0 }
}

/// Names only what earns something under these rules, in the 22 columns under a board.
pub(crate) fn clear_name(rules: &Rules, clear: Clear, piece: Piece) -> String {
    let table = &rules.attack_table;
    if clear.perfect && table.perfect > 0 {
        return "PERFECT CLEAR".to_owned();
    }
    let mut words = Vec::new();
    if clear.back_to_back && table.back_to_back > 0 {
        words.push("B2B".to_owned());
    } else if table.parts(&clear).surge > 0 {
        words.push(format!("SURGE {}", clear.broken_chain));
    }
    match clear.spin {
        Spin::None => {}
        Spin::Mini if piece == Piece::T => words.push("mini".to_owned()),
        Spin::Mini | Spin::Full => words.push(format!("{}-spin", piece.letter())),
    }
    if clear.rows > 0 {
        words.push(["single", "double", "triple", "QUAD"][clear.rows.min(4) - 1].to_owned());
        if rules.spins && clear.combo > 0 {
            words.push(format!("x{}", clear.combo + 1));
        }
    }
    words.join(" ")
}
