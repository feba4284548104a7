//! What clearing rows earns: points, and attack rows.

use std::fmt;
use std::str::FromStr;

use crate::{Rules, Scoring, Spin};

/// What one placement cleared, and how.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Clear {
    /// From 0 to 4.
    pub rows: usize,
    pub spin: Spin,
    /// How many placements in a row cleared rows just before it.
    pub combo: usize,
    /// Whether it is [difficult](Clear::is_difficult), and the last clear was too.
    pub back_to_back: bool,
    /// Whether it leaves the board empty.
    pub perfect: bool,
}

impl Clear {
    /// Four rows, or any with a spin.
    pub fn is_difficult(&self) -> bool {
        self.rows >= 4 || (self.rows > 0 && self.spin != Spin::None)
    }
}

/// What a game's last placements mean for its next clear.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Streak {
    /// How many placements in a row have cleared rows.
    pub combo: u16,
    /// Whether the last clear was [difficult](Clear::is_difficult).
    pub back_to_back: bool,
}

impl Streak {
    /// The clear that these rows would now be.
    #[inline]
    pub fn clear(self, rows: usize, spin: Spin, perfect: bool) -> Clear {
        let clear = Clear { rows, spin, combo: self.combo.into(), back_to_back: false, perfect };
        Clear { back_to_back: self.back_to_back && clear.is_difficult(), ..clear }
    }

    #[inline]
    pub(crate) fn after(self, clear: &Clear) -> Self {
        match clear.rows {
            0 => Self { combo: 0, ..self },
            _ => Self { combo: self.combo.saturating_add(1), back_to_back: clear.is_difficult() },
        }
    }
}

/// Attack rows for the first case, the second and so on. The last number holds for all further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ladder([u8; Ladder::RUNGS]);

impl Ladder {
    const RUNGS: usize = 16;

    const fn of(rows: &[u8]) -> Self {
        let mut rungs = [rows[rows.len() - 1]; Self::RUNGS];
        rungs.split_at_mut(rows.len()).0.copy_from_slice(rows);
        Self(rungs)
    }

    /// Counted from 0.
    #[inline]
    fn rung(&self, index: usize) -> usize {
        self.0[index.min(Self::RUNGS - 1)].into()
    }
}

impl fmt::Display for Ladder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last_change = self.0.windows(2).rposition(|pair| pair[0] != pair[1]);
        let rungs = self.0[..last_change.map_or(1, |at| at + 2)].iter().map(u8::to_string);
        f.write_str(&rungs.collect::<Vec<_>>().join(" "))
    }
}

impl FromStr for Ladder {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let words = text.split([' ', ',', ';', '\t']).filter(|word| !word.is_empty());
        let number = |word: &str| word.parse().ok().filter(|rows| *rows <= AttackTable::MOST);
        let rows: Option<Vec<u8>> = words.take(Self::RUNGS + 1).map(number).collect();
        rows.filter(|rows| (1..=Self::RUNGS).contains(&rows.len()))
            .map(|rows| Self::of(&rows))
            .ok_or("give 1 to 16 whole numbers up to 40, such as \"0 1 2 4\"")
    }
}

/// How many attack rows each kind of clear earns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct AttackTable {
    /// By the rows that clear, from one.
    pub plain: Ladder,
    pub spin: Ladder,
    pub mini: Ladder,
    /// More, by the clears in a row so far, from the first.
    pub combo: Ladder,
    /// More, for a difficult clear after another.
    pub back_to_back: u8,
    /// More, for leaving the board empty.
    pub perfect: u8,
}

impl AttackTable {
    /// No placement earns more.
    pub const MOST: u8 = 40;

    pub(crate) const VERSUS: Self = Self {
        plain: Ladder::of(&[0, 1, 2, 3]),
        combo: Ladder::of(&[0]),
        back_to_back: 0,
        perfect: 0,
        ..Self::MODERN
    };

    pub(crate) const MODERN: Self = Self {
        plain: Ladder::of(&[0, 1, 2, 4]),
        spin: Ladder::of(&[2, 4, 6]),
        mini: Ladder::of(&[0, 1]),
        combo: Ladder::of(&[0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5]),
        back_to_back: 1,
        perfect: 10,
    };

    /// The attack rows that a clear earns.
    #[inline]
    pub fn rows(&self, clear: &Clear) -> usize {
        let Some(index) = clear.rows.checked_sub(1) else { return 0 };
        let ladder = match clear.spin {
            Spin::None => &self.plain,
            Spin::Mini => &self.mini,
            Spin::Full => &self.spin,
        };
        let rows = ladder.rung(index)
            + self.combo.rung(clear.combo)
            + usize::from(clear.back_to_back) * usize::from(self.back_to_back)
            + usize::from(clear.perfect) * usize::from(self.perfect);
        rows.min(Self::MOST.into())
    }
}

impl Rules {
    /// The points for a clear, for a player who had `lines` before.
    #[inline]
    pub fn points(&self, clear: &Clear, lines: u64) -> u64 {
        let rows = clear.rows.min(4);
        let base: u64 = match self.scoring {
            Scoring::Lines => return rows as u64,
            Scoring::Nes => [0, 40, 100, 300, 1200][rows],
            Scoring::Modern => {
                let own = match clear.spin {
                    Spin::None => [0, 100, 300, 500, 800],
                    Spin::Mini => [100, 200, 400, 400, 400],
                    Spin::Full => [400, 800, 1200, 1600, 1600],
                }[rows];
                let perfect = if clear.perfect { [0, 800, 1200, 1800, 2000][rows] } else { 0 };
                let combo = if rows > 0 { 50 * clear.combo as u64 } else { 0 };
                own + u64::from(clear.back_to_back) * own / 2 + combo + perfect
            }
        };
        base.saturating_mul(self.level_after(lines) + 1)
    }
}
