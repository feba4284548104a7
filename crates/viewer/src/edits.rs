//! A replay as edits to what is on the screen, which `timeline.js` reads.
//!
//! Each edit is its kind times eight plus its seat, and then its numbers. A number is written five
//! bits to a base64url digit, lowest first, with the sixth bit set on all digits but the last.

#[derive(Clone, Copy)]
pub(crate) enum Edit {
    /// The next move begins: the milliseconds since the last one.
    Move,
    /// The queue's first piece leaves it, and a shape locks: its index, x, y, and the microseconds
    /// of thinking.
    Place,
    /// A piece joins the queue.
    Deal,
    /// What a placement earned: a bit for each row that goes, its attack, its points, and
    /// the index of its name.
    Clear,
    /// The held piece, and how many more pieces leave the queue.
    Hold,
    /// The garbage rows on their way, and how many of them are due by the next placement.
    Incoming,
    /// A garbage row enters from the floor: a bit for each hole.
    Rise,
    /// The seat is out, or the match is over.
    Finish,
    /// A new board: the number of rows, and from the floor each cell's tile.
    Board,
    /// A new hold and queue: the held piece's tile, the queue's length, and its pieces.
    Pieces,
}

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

#[derive(Default)]
pub(crate) struct Edits(Vec<u8>);

impl Edits {
    pub(crate) fn push<const N: usize>(&mut self, edit: Edit, seat: usize, numbers: [u64; N]) {
        self.push_number(edit as u64 * 8 + seat as u64);
        for number in numbers {
            self.push_number(number);
        }
    }

    pub(crate) fn push_number(&mut self, mut number: u64) {
        while number >= 32 {
            self.0.push(DIGITS[32 + number as usize % 32]);
            number /= 32;
        }
        self.0.push(DIGITS[number as usize]);
    }

    pub(crate) fn into_text(self) -> String {
        // The digits are ASCII.
        String::from_utf8(self.0).unwrap_or_default()
    }
}
