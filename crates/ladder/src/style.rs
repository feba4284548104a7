//! How someone plays, from sums that each match adds to.

use serde::{Deserialize, Serialize};
use stackbout_engine::Spin;
use stackbout_record::Recording;

/// Stored as JSON, so a later release may add to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct StyleSums {
    pieces: u64,
    attack: u64,
    think_ms: u64,
    heights: u64,
    holds: u64,
    spins: u64,
    /// The lines that were cleared one, two, three and four at a time.
    lines: [u64; 4],
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Style {
    pub pieces: u64,
    /// Pieces a second of thinking time. None for a bot that takes under 10 ms a piece.
    pub pps: Option<f64>,
    pub apm: Option<f64>,
    pub attack_per_piece: f64,
    /// The mean, in rows.
    pub stack_height: f64,
    /// The share of placements with a hold.
    pub holds: f64,
    /// The share of placements that cleared lines with a spin.
    pub spins: f64,
    /// The share of lines that were cleared one, two, three and four at a time.
    pub line_shares: [f64; 4],
}

impl StyleSums {
    /// By seat.
    pub(crate) fn of(recording: &Recording) -> Vec<Self> {
        let mut seats = vec![Self::default(); recording.last().len()];
        for decision in recording.decisions() {
            let sums = &mut seats[decision.seat];
            sums.pieces += 1;
            sums.attack += decision.attack;
            sums.think_ms += decision.think.as_millis() as u64;
            sums.heights += decision.game.board.stack_height() as u64;
            sums.holds += u64::from(decision.placement.hold());
            if decision.lines > 0 {
                sums.spins += u64::from(decision.placement.spin() != Spin::None);
                sums.lines[decision.lines.min(4) as usize - 1] += decision.lines;
            }
        }
        seats
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.pieces += other.pieces;
        self.attack += other.attack;
        self.think_ms += other.think_ms;
        self.heights += other.heights;
        self.holds += other.holds;
        self.spins += other.spins;
        for (own, more) in self.lines.iter_mut().zip(other.lines) {
            *own += more;
        }
    }

    pub(crate) fn style(&self) -> Style {
        let a_piece = |sum: u64| sum as f64 / self.pieces.max(1) as f64;
        let seconds = (a_piece(self.think_ms) >= 10.0).then_some(self.think_ms as f64 / 1000.0);
        let all_lines = self.lines.iter().sum::<u64>().max(1);
        Style {
            pieces: self.pieces,
            pps: seconds.map(|seconds| self.pieces as f64 / seconds),
            apm: seconds.map(|seconds| 60.0 * self.attack as f64 / seconds),
            attack_per_piece: a_piece(self.attack),
            stack_height: a_piece(self.heights),
            holds: a_piece(self.holds),
            spins: a_piece(self.spins),
            line_shares: self.lines.map(|lines| lines as f64 / all_lines as f64),
        }
    }
}
