//! TETR.IO's delayed auto-shift. Times are in frames, and fractions of them count.

use super::options::Handling;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Left,
    Right,
}

#[derive(Clone, Copy, Default)]
struct KeyState {
    is_down: bool,
    /// How much of the first delay has passed.
    charge: f64,
    /// The time saved up towards the next repeat.
    saved: f64,
}

pub(super) struct AutoShift {
    handling: Handling,
    /// Left and right.
    keys: [KeyState; 2],
    /// Of two keys that are down, the later one moves the piece.
    latest: Direction,
}

impl AutoShift {
    pub(super) fn new(handling: Handling) -> Self {
        Self { handling, keys: Default::default(), latest: Direction::Left }
    }

    pub(super) fn press(&mut self, direction: Direction, held_before_start: bool) {
        let Handling { das, dcd, arr, .. } = self.handling;
        let charge = if held_before_start { das - dcd } else { 0.0 };
        self.keys[direction as usize] = KeyState { is_down: true, charge, saved: arr };
        self.latest = direction;
    }

    pub(super) fn release(&mut self, direction: Direction) {
        self.keys[direction as usize].is_down = false;
        let opposite =
            if direction == Direction::Left { Direction::Right } else { Direction::Left };
        let other = &mut self.keys[opposite as usize];
        if other.is_down {
            self.latest = opposite;
        }
        if self.handling.cancel {
            (other.charge, other.saved) = (0.0, self.handling.arr);
        }
    }

    /// Takes back some of the delay, so that a piece does not shoot off after a rotation or spawn.
    pub(super) fn cut(&mut self) {
        let Handling { das, dcd, arr, .. } = self.handling;
        if dcd != 0.0 {
            for key in &mut self.keys {
                (key.charge, key.saved) = (key.charge.min(das - dcd), arr);
            }
        }
    }

    /// Lets time pass, and returns the shifts that fall in it, up to `most`.
    pub(super) fn advance(&mut self, frames: f64, most: usize) -> (Direction, usize) {
        let (Handling { das, arr, .. }, key) =
            (self.handling, &mut self.keys[self.latest as usize]);
        if !key.is_down {
            return (self.latest, 0);
        }
        let repeating = (frames - (das - key.charge).max(0.0)).max(0.0);
        key.charge = (key.charge + frames).min(das);
        if key.charge < das {
            return (self.latest, 0);
        }
        key.saved += repeating;
        let shifts = if arr == 0.0 { most as f64 } else { (key.saved / arr).floor() };
        key.saved -= arr * shifts;
        (self.latest, (shifts as usize).min(most))
    }
}
