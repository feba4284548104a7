use std::fmt;
use std::str::FromStr;

/// One of the seven tetrominoes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Piece {
    I,
    O,
    T,
    S,
    Z,
    J,
    L,
}

/// Text that does not name a piece.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("pieces are the letters I, O, T, S, Z, J and L")]
pub struct PieceError;

impl Piece {
    /// Every piece, in the order of [`Piece::index`].
    pub const ALL: [Self; 7] = [Self::I, Self::O, Self::T, Self::S, Self::Z, Self::J, Self::L];

    /// The piece's number from 0 to 6. Seeds, files and messages depend on it.
    pub const fn index(self) -> usize {
        self as usize
    }

    pub fn from_index(index: usize) -> Option<Self> {
        Self::ALL.get(index).copied()
    }

    pub const fn letter(self) -> char {
        b"IOTSZJL"[self.index()] as char
    }

    /// The piece with this letter, in either case.
    pub fn from_letter(letter: char) -> Option<Self> {
        Self::ALL.into_iter().find(|piece| piece.letter().eq_ignore_ascii_case(&letter))
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.letter().fmt(f)
    }
}

impl FromStr for Piece {
    type Err = PieceError;

    fn from_str(text: &str) -> Result<Self, PieceError> {
        text.trim().parse().ok().and_then(Self::from_letter).ok_or(PieceError)
    }
}

/// The pieces that a game deals: at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PieceSet(u8);

impl PieceSet {
    pub const ALL: Self = Self(0x7f);

    /// The set of these pieces, unless there are none.
    pub fn new(pieces: impl IntoIterator<Item = Piece>) -> Option<Self> {
        let bits = pieces.into_iter().fold(0, |bits, piece| bits | 1 << piece.index());
        (bits != 0).then_some(Self(bits))
    }

    pub fn contains(self, piece: Piece) -> bool {
        self.0 >> piece.index() & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = Piece> {
        Piece::ALL.into_iter().filter(move |piece| self.contains(*piece))
    }
}

impl fmt::Display for PieceSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.iter().map(Piece::letter).collect::<String>())
    }
}

impl FromStr for PieceSet {
    type Err = PieceError;

    fn from_str(text: &str) -> Result<Self, PieceError> {
        let letters = text.chars().filter(|c| !matches!(c, ',' | '+' | ' '));
        let pieces: Option<Vec<_>> = letters.map(Piece::from_letter).collect();
        pieces.and_then(Self::new).ok_or(PieceError)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_is_the_same_however_it_is_typed() {
        for typed in ["ZIO", "ioz", "I+O+Z", "z, i, o, o"] {
            assert_eq!(typed.parse::<PieceSet>().unwrap().to_string(), "IOZ");
        }
        assert_eq!("".parse::<PieceSet>(), Err(PieceError));
        assert_eq!("IX".parse::<PieceSet>(), Err(PieceError));
    }
}
