//! What clearing rows earns: points, and attack rows.

use std::fmt;
use std::str::FromStr;

use crate::{Levels, Rules, Scoring, Spin};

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
    /// The back-to-backs in the chain that it breaks, where the rules count them.
    pub broken_chain: usize,
    /// Whether one of its rows is garbage, where the rules ask.
    pub garbage: bool,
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
    /// The clear that these rows would now be, as far as a streak tells.
    /// [`Position::play`](crate::Position::play) knows the rest.
    #[inline]
    pub fn clear(self, rows: usize, spin: Spin, perfect: bool) -> Clear {
        let clear = Clear {
            rows,
            spin,
            combo: self.combo.into(),
            back_to_back: false,
            perfect,
            broken_chain: 0,
            garbage: false,
        };
        Clear { back_to_back: self.back_to_back && clear.is_difficult(), ..clear }
    }
}

/// Attack rows for the first case, the second and so on. The last number holds for all further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ladder([u8; Ladder::CASES]);

impl Ladder {
    const CASES: usize = 16;

    const fn of(rows: &[u8]) -> Self {
        let mut cases = [rows[rows.len() - 1]; Self::CASES];
        cases.split_at_mut(rows.len()).0.copy_from_slice(rows);
        Self(cases)
    }

    /// Counted from 0.
    #[inline]
    fn case(&self, index: usize) -> usize {
        self.0[index.min(Self::CASES - 1)].into()
    }
}

impl fmt::Display for Ladder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let last_change = self.0.windows(2).rposition(|pair| pair[0] != pair[1]);
        let cases = self.0[..last_change.map_or(1, |at| at + 2)].iter().map(u8::to_string);
        f.write_str(&cases.collect::<Vec<_>>().join(" "))
    }
}

impl FromStr for Ladder {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let words = text.split([' ', ',', ';', '\t']).filter(|word| !word.is_empty());
        let number = |word: &str| word.parse().ok().filter(|rows| *rows <= AttackTable::MOST);
        let rows: Option<Vec<u8>> = words.take(Self::CASES + 1).map(number).collect();
        rows.filter(|rows| (1..=Self::CASES).contains(&rows.len()))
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
    /// Whether each earlier clear of a combo adds a quarter. A long combo then earns at least
    /// ln(1 + 1.25 * combo) rows.
    pub multiply_combos: bool,
    /// Breaking a chain of at least this many back-to-backs earns a row for each; 0 for never.
    pub surge_from: u8,
    /// More, for a difficult clear that takes a garbage row.
    pub garbage_clear: u8,
    /// Whether a perfect clear earns `perfect` and nothing else.
    pub flat_perfect: bool,
    /// Whether a perfect clear counts for back-to-back as a difficult clear does.
    pub perfect_back_to_back: bool,
}

/// What a clear earns, part by part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AttackParts {
    /// For its rows, spin, back-to-back and combo, in quarters of a row.
    pub quarters: usize,
    pub surge: usize,
    pub garbage_clear: usize,
    pub perfect: usize,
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
        multiply_combos: false,
        surge_from: 0,
        garbage_clear: 0,
        flat_perfect: false,
        perfect_back_to_back: false,
    };

    pub(crate) const LEAGUE: Self = Self {
        mini: Ladder::of(&[0, 1, 2, 4]),
        combo: Ladder::of(&[0]),
        perfect: 5,
        multiply_combos: true,
        surge_from: 4,
        garbage_clear: 1,
        perfect_back_to_back: true,
        ..Self::MODERN
    };

    /// The combos from which ln(1 + 1.25 * combo) is 1, 2, 3 and 4, but for the first, which
    /// earns nothing.
    const COMBO_FLOORS: [usize; 4] = [2, 6, 16, 43];

    /// The attack rows that a clear earns.
    #[inline]
    pub fn rows(&self, clear: &Clear) -> usize {
        if clear.rows == 0 {
            return 0;
        }
        let AttackParts { quarters, surge, garbage_clear, perfect } = self.parts(clear);
        (quarters / 4 + surge + garbage_clear + perfect).min(Self::MOST.into())
    }

    /// The same before it is added up and rounded down.
    #[inline]
    pub fn parts(&self, clear: &Clear) -> AttackParts {
        let Some(index) = clear.rows.checked_sub(1) else { return AttackParts::default() };
        let perfect = usize::from(clear.perfect) * usize::from(self.perfect);
        if clear.perfect && self.flat_perfect {
            return AttackParts { perfect, ..AttackParts::default() };
        }
        let by_rows = match clear.spin {
            Spin::None => &self.plain,
            Spin::Mini => &self.mini,
            Spin::Full => &self.spin,
        };
        let own =
            by_rows.case(index) + usize::from(clear.back_to_back) * usize::from(self.back_to_back);
        let mut quarters = 4 * own;
        if self.multiply_combos {
            let least = Self::COMBO_FLOORS.iter().filter(|from| clear.combo >= **from).count();
            quarters = (own * (4 + clear.combo)).max(4 * least);
        }
        let surges = self.surge_from > 0 && clear.broken_chain >= self.surge_from.into();
        let digs = clear.garbage && clear.is_difficult();
        AttackParts {
            quarters: quarters + 4 * self.combo.case(clear.combo),
            surge: usize::from(surges) * clear.broken_chain,
            garbage_clear: usize::from(digs) * usize::from(self.garbage_clear),
            perfect,
        }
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
        if base == 0 {
            return 0;
        }
        let lines =
            if self.levels == Levels::Nes { lines.saturating_add(rows as u64) } else { lines };
        base.saturating_mul(self.level_after(lines) + 1)
    }
}
