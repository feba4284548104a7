use stackbout_engine::Rules;

/// What a key does to the falling piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Left,
    Right,
    SoftDrop,
    HardDrop,
    Clockwise,
    Anticlockwise,
    Rotate180,
    Hold,
}

impl Control {
    /// Whether it goes on for as long as its key is down.
    pub fn repeats(self) -> bool {
        matches!(self, Self::Left | Self::Right | Self::SoftDrop)
    }

    pub fn exists_under(self, rules: &Rules) -> bool {
        match self {
            Self::Rotate180 => rules.rotate_180,
            Self::Hold => rules.hold,
            _ => true,
        }
    }
}
