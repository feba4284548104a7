//! What a clear is called, on every screen.

use std::fmt;

use stackbout_engine::{Clear, Piece, Rules, Spin};

/// Such as `B2B T-spin double ×3`. It is empty if nothing cleared or spun.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClearName {
    back_to_back: bool,
    /// The length of the chain that it breaks, if that sends garbage.
    surge: Option<usize>,
    spin: Option<(Piece, Spin)>,
    rows: usize,
    perfect: bool,
    /// The clears in a row before it.
    combo: usize,
}

impl ClearName {
    /// With only what earns something under the rules.
    pub fn of(rules: &Rules, clear: &Clear, piece: Piece) -> Self {
        let table = &rules.attack_table;
        Self {
            back_to_back: clear.back_to_back && table.back_to_back > 0,
            surge: (table.parts(clear).surge > 0).then_some(clear.broken_chain),
            perfect: clear.perfect && table.perfect > 0,
            combo: if rules.spins && clear.rows > 0 { clear.combo } else { 0 },
            ..Self::alone(clear, piece)
        }
    }

    /// Without what the placements before it add.
    pub fn alone(clear: &Clear, piece: Piece) -> Self {
        Self {
            back_to_back: false,
            surge: None,
            spin: (clear.spin != Spin::None).then_some((piece, clear.spin)),
            rows: clear.rows,
            perfect: clear.perfect,
            combo: 0,
        }
    }
}

impl fmt::Display for ClearName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spin = |spin| match spin {
            (Piece::T, Spin::Mini) => "mini T-spin".to_owned(),
            (piece, _) => format!("{piece}-spin"),
        };
        let rows = match self.rows {
            _ if self.perfect => Some("perfect clear"),
            0 => None,
            1 => Some("single"),
            2 => Some("double"),
            3 => Some("triple"),
            _ => Some("quad"),
        };
        let words = [
            self.back_to_back.then(|| "B2B".to_owned()),
            self.surge.map(|chain| format!("surge {chain}")),
            self.spin.map(spin),
            rows.map(str::to_owned),
            (self.combo > 0).then(|| format!("×{}", self.combo + 1)),
        ];
        f.pad(&words.into_iter().flatten().collect::<Vec<_>>().join(" "))
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Preset, Streak};

    use super::*;

    #[test]
    fn a_clear_is_named_with_what_the_rules_reward() {
        let clear = |rows, spin| Streak { combo: 2, back_to_back: true }.clear(rows, spin, false);
        let name = |preset: Preset, clear, piece| {
            ClearName::of(&preset.rules(), &clear, piece).to_string()
        };
        assert_eq!(name(Preset::League, clear(2, Spin::Mini), Piece::S), "B2B S-spin double ×3");
        assert_eq!(name(Preset::Modern, clear(0, Spin::Mini), Piece::T), "mini T-spin");
        assert_eq!(name(Preset::Versus, clear(4, Spin::None), Piece::I), "quad");
        let mut breaking = clear(1, Spin::None);
        breaking.broken_chain = 5;
        assert_eq!(name(Preset::League, breaking, Piece::I), "surge 5 single ×3");
        assert_eq!(ClearName::alone(&breaking, Piece::I).to_string(), "single");
    }
}
