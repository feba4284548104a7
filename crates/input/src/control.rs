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
    pub fn exists_under(self, rules: &Rules) -> bool {
        match self {
            Self::Rotate180 => rules.rotate_180,
            Self::Hold => rules.hold,
            _ => true,
        }
    }
}
