use std::time::Duration;

use stackbout_engine::{Board, Falling};

/// One piece on its way down: when gravity pulls it, and when it locks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ActivePiece {
    falling: Falling,
    lock_delay: Duration,
    /// When the wait for the next row began.
    fell_at: Duration,
    /// When the lock delay began.
    landed_at: Option<Duration>,
    /// How often a move has restarted the lock delay since the piece reached `lowest`.
    resets: u8,
    lowest: usize,
}

impl ActivePiece {
    /// Enough for any spin, and too few to hold up a match.
    pub(crate) const MAX_RESETS: u8 = 15;

    pub(crate) fn new(
        falling: Falling,
        board: &Board,
        lock_delay: Duration,
        now: Duration,
    ) -> Self {
        let landed_at = falling.down(board).is_none().then_some(now);
        Self { falling, lock_delay, fell_at: now, landed_at, resets: 0, lowest: bottom(falling) }
    }

    pub(crate) fn falling(&self) -> Falling {
        self.falling
    }

    /// Takes the result of a shift or a rotation.
    pub(crate) fn move_to(&mut self, to: Falling, board: &Board, now: Duration) {
        if self.falling.down(board).is_none() {
            self.fell_at = now;
        }
        if self.landed_at.is_some() && self.resets < Self::MAX_RESETS && !self.lock_delay.is_zero()
        {
            self.resets += 1;
            self.landed_at = None;
        }
        self.arrive(to, board, now);
    }

    /// Goes down a row, unless the piece has landed.
    pub(crate) fn fall(&mut self, board: &Board, now: Duration) -> bool {
        let Some(lower) = self.falling.down(board) else { return false };
        self.fell_at = now;
        self.arrive(lower, board, now);
        true
    }

    /// When the piece next falls or, if it has landed, locks.
    pub(crate) fn due(&self, board: &Board, fall_time: Option<Duration>) -> Option<Duration> {
        match self.landed_at {
            None => Some(self.fell_at + fall_time?),
            Some(_) if self.falling.down(board).is_some() => Some(self.fell_at + fall_time?),
            // Without a lock delay a piece locks when it would have fallen again, as on the NES.
            Some(landed) if self.lock_delay.is_zero() => Some(landed + fall_time?),
            Some(landed) => Some(landed + self.lock_delay),
        }
    }

    fn arrive(&mut self, to: Falling, board: &Board, now: Duration) {
        self.falling = to;
        if bottom(to) < self.lowest {
            (self.lowest, self.resets, self.landed_at) = (bottom(to), 0, None);
        }
        if to.down(board).is_none() {
            self.landed_at.get_or_insert(now);
        }
    }
}

fn bottom(falling: Falling) -> usize {
    falling.cells().iter().map(|cell| cell.1).min().unwrap_or(0)
}
