//! The falling piece, with the fraction of a row that it has fallen and its lock delay.

use stackbout_engine::{Board, Falling};

use super::auto_shift::Direction;

/// After so many rotations beyond the lock resets, a piece is pulled down ever faster.
const SPARE_ROTATIONS: u32 = 15;

pub(super) struct ActivePiece {
    pub(super) falling: Falling,
    /// Its cells are in the row that this rounds down to. Only differences matter.
    height: f64,
    /// The lowest whole height so far. Falling below it gives the resets back.
    lowest: f64,
    /// The frames for which it has rested.
    resting: f64,
    most_resets: u32,
    resets: u32,
    /// Since it last reached a new row, and in all.
    recent_rotations: u32,
    rotations: u32,
    /// Whether the last shift was blocked.
    pub(super) is_at_wall: bool,
}

impl ActivePiece {
    pub(super) fn new(falling: Falling, most_resets: u32) -> Self {
        Self {
            falling,
            height: 22.04,
            lowest: 22.0,
            resting: 0.0,
            most_resets,
            resets: 0,
            recent_rotations: 0,
            rotations: 0,
            is_at_wall: false,
        }
    }

    fn has_resets(&self) -> bool {
        self.resets < self.most_resets
    }

    fn reset_lock_delay(&mut self) {
        self.resets = self.resets.saturating_add(1);
        if self.has_resets() {
            self.resting = 0.0;
        }
    }

    /// Returns whether it moved.
    pub(super) fn shift(&mut self, board: &Board, direction: Direction) -> bool {
        let moved = match direction {
            Direction::Left => self.falling.left(board),
            Direction::Right => self.falling.right(board),
        };
        self.is_at_wall = moved.is_none();
        if let Some(moved) = moved {
            self.falling = moved;
            self.reset_lock_delay();
        }
        !self.is_at_wall
    }

    /// Rotates by so many clockwise quarters, and returns whether it could.
    pub(super) fn rotate(&mut self, board: &Board, quarters: usize) -> bool {
        let Some((rotated, kick)) = self.falling.rotate_by(board, quarters) else { return false };
        if kick != (0, 0) && self.rotations <= self.most_resets + SPARE_ROTATIONS {
            self.height = self.height.ceil() - 0.1;
        }
        self.height += f64::from(kick.1);
        self.falling = rotated;
        self.rotations += 1;
        self.recent_rotations = (self.recent_rotations + 1).min(63);
        self.reset_lock_delay();
        true
    }

    /// Makes way for a garbage row that has risen into it.
    pub(super) fn ride_up(&mut self, board: &Board) {
        if !self.falling.fits(board) {
            self.falling = self.falling.lifted(1);
            self.height += 1.0;
        }
    }

    /// Falls by up to one row, unless it rests on something.
    fn descend(&mut self, board: &Board, rows: f64) -> bool {
        let Some(lower) = self.falling.down(board) else { return false };
        let mut height = (1e6 * (self.height - rows)).round() / 1e6;
        if height.fract() == 0.0 {
            height -= 1e-6;
        }
        if height.floor() < self.height.floor() {
            self.falling = lower;
        }
        if height < self.lowest {
            (self.lowest, self.resets, self.recent_rotations) = (height.floor(), 0, 0);
        }
        self.height = height;
        true
    }

    pub(super) fn drop_to_floor(&mut self, board: &Board) {
        while self.descend(board, 1.0) {}
    }

    /// Falls by `rows` in so many `frames`, and returns whether it then locks.
    pub(super) fn fall(
        &mut self,
        board: &Board,
        mut rows: f64,
        frames: f64,
        lock_frames: f64,
    ) -> bool {
        if !self.has_resets() && self.falling.down(board).is_none() {
            return true;
        }
        let stalling = self.recent_rotations.saturating_sub(self.most_resets + SPARE_ROTATIONS);
        rows += 0.5 * frames * f64::from(stalling);
        while rows > 0.0 {
            if !self.descend(board, rows.min(1.0)) {
                self.resting += frames;
                return self.resting > lock_frames || !self.has_resets();
            }
            rows -= rows.min(1.0);
        }
        false
    }
}
