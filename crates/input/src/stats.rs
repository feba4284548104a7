//! What a player's own game adds up to, beyond the engine's tally.

use std::time::Duration;

use stackbout_engine::{Game, Piece, Rules};

/// One piece that the person has placed.
#[derive(Clone, Copy, Debug)]
pub struct Placed {
    pub(crate) piece: Piece,
    pub(crate) rows: u64,
    pub(crate) keys: u64,
    pub(crate) faults: u64,
    /// The game's [`progress`] after it.
    pub(crate) progress: u64,
    pub(crate) at: Duration,
}

/// The rows that count towards the end of a game: garbage rows under `dig`, and otherwise lines.
pub fn progress(rules: &Rules, game: &Game) -> u64 {
    match rules.dig {
        Some(rows) => rows.get().saturating_sub(game.counters.garbage_rows).into(),
        None => game.tally.lines,
    }
}

/// When each row of [`progress`] was made.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Splits(Vec<Duration>);

impl Splits {
    pub fn note(&mut self, progress: u64, time: Duration) {
        // No race is longer, and a server could claim any number of lines.
        const MOST: u64 = 10_000;
        self.0.resize(self.0.len().max(progress.min(MOST) as usize), time);
    }

    /// The time at which this many rows were made.
    pub fn at(&self, progress: u64) -> Option<Duration> {
        self.0.get(usize::try_from(progress.checked_sub(1)?).ok()?).copied()
    }

    /// The hundredths of a second behind `best` at the last row that both have made; negative if ahead.
    pub fn gap_to(&self, best: &Self) -> Option<i128> {
        let (own, best) = self.0.iter().zip(&best.0).next_back()?;
        Some(own.as_millis() as i128 / 10 - best.as_millis() as i128 / 10)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pieces: u64,
    keys: u64,
    lines: u64,
    quad_lines: u64,
    /// Shifts and rotations beyond the fewest that would have done.
    pub finesse_faults: u64,
    /// Pieces since the last I.
    pub drought: u64,
    pub longest_drought: u64,
    /// Lines since the last quad.
    pub burn: u64,
    /// The attack that was left after cancelling incoming garbage.
    pub sent: u64,
    /// Garbage rows that have entered the board.
    pub received: u64,
    pub splits: Splits,
}

impl Stats {
    /// `started_at` is the playing time at which the game began.
    pub fn add(&mut self, placed: Placed, started_at: Duration) {
        self.pieces += 1;
        self.keys += placed.keys;
        self.finesse_faults += placed.faults;
        self.lines += placed.rows;
        self.drought = if placed.piece == Piece::I { 0 } else { self.drought + 1 };
        self.longest_drought = self.longest_drought.max(self.drought);
        if placed.rows == 4 {
            (self.quad_lines, self.burn) = (self.quad_lines + 4, 0);
        } else {
            self.burn += placed.rows;
        }
        self.splits.note(placed.progress, placed.at.saturating_sub(started_at));
    }

    pub fn keys_a_piece(&self) -> f64 {
        self.keys as f64 / self.pieces.max(1) as f64
    }

    /// The percentage of lines that quads cleared.
    pub fn quad_rate(&self) -> u64 {
        100 * self.quad_lines / self.lines.max(1)
    }

    /// All lines that no quad cleared.
    pub fn burned(&self) -> u64 {
        self.lines - self.quad_lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn played(pieces: &[(Piece, u64)], seconds_each: u64) -> Stats {
        let (mut stats, mut progress) = (Stats::default(), 0);
        for (number, &(piece, rows)) in (1..).zip(pieces) {
            progress += rows;
            let at = Duration::from_secs(100 + number * seconds_each);
            stats.add(
                Placed { piece, rows, keys: 3, faults: 0, progress, at },
                Duration::from_secs(100),
            );
        }
        stats
    }

    #[test]
    fn an_i_ends_a_drought_and_a_quad_a_burn() {
        let pieces = [(Piece::S, 1), (Piece::Z, 0), (Piece::O, 2), (Piece::I, 4), (Piece::T, 1)];
        let before = played(&pieces[..3], 1);
        assert_eq!((before.drought, before.burn, before.quad_rate()), (3, 3, 0));
        let after = played(&pieces, 1);
        assert_eq!((after.drought, after.burn, after.quad_rate()), (1, 1, 50));
        assert_eq!((after.longest_drought, after.burned()), (3, 4));
    }

    #[test]
    fn the_gap_is_taken_at_the_last_row_made() {
        let best = played(&[(Piece::I, 0), (Piece::I, 4), (Piece::I, 4)], 2).splits;
        assert_eq!(
            [0, 4, 5, 9].map(|rows| best.at(rows).map(|it| it.as_secs())),
            [None, Some(4), Some(6), None]
        );
        let gap = |pieces: &[(Piece, u64)]| played(pieces, 3).splits.gap_to(&best);
        assert_eq!(gap(&[(Piece::O, 0)]), None);
        assert_eq!(gap(&[(Piece::O, 2)]), Some(-100));
        assert_eq!(gap(&[(Piece::O, 2), (Piece::O, 2), (Piece::O, 1)]), Some(300));
    }
}
