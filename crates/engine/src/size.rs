use std::fmt;

/// The columns and rows of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    width: u8,
    height: u8,
}

/// A width or height that no board has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SizeError {
    #[error("a board is {} to {} columns wide", Size::MIN_WIDTH, Size::MAX_WIDTH)]
    Width,
    #[error("a board is 1 to {} rows high", Size::MAX_HEIGHT)]
    Height,
}

impl Size {
    pub const STANDARD: Self = Self { width: 10, height: 20 };
    pub const MIN_WIDTH: usize = 4;
    pub const MAX_WIDTH: usize = 16;
    pub const MAX_HEIGHT: usize = 40;
    /// No cell is ever this high: the tallest board with a losing piece on top of it.
    pub(crate) const CEILING: usize = Self::MAX_HEIGHT + 4;

    pub fn new(width: usize, height: usize) -> Result<Self, SizeError> {
        if !(Self::MIN_WIDTH..=Self::MAX_WIDTH).contains(&width) {
            return Err(SizeError::Width);
        }
        if !(1..=Self::MAX_HEIGHT).contains(&height) {
            return Err(SizeError::Height);
        }
        Ok(Self { width: width as u8, height: height as u8 })
    }

    #[inline]
    pub fn width(self) -> usize {
        usize::from(self.width)
    }

    #[inline]
    pub fn height(self) -> usize {
        usize::from(self.height)
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}
