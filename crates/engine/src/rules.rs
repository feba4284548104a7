mod revision;
mod table;

use std::num::{NonZeroU32, NonZeroU64};
use std::time::Duration;

use crate::{AttackTable, PieceSet, Randomizer, Rotation, Size, Tally, word_enum};

word_enum! {
    /// A named set of defaults for every rule.
    #[non_exhaustive]
    pub enum Preset {
        /// The matches of the imitation paper.
        Versus = "versus",
        /// Solo play as on the NES.
        Classic = "classic",
        /// The simplified game of published benchmarks.
        Research = "research",
        /// Today's game, with hold, T-spins, combos and cancelling.
        Modern = "modern",
    }
}

word_enum! {
    /// Which placements are legal.
    #[non_exhaustive]
    pub enum Movement {
        /// Any that shifts, turns and soft drops can reach.
        Tucks = "tucks",
        /// Straight drops only.
        Drops = "drops",
        /// Wherever the piece fits and rests, as in games imported from other rotation systems.
        Anywhere = "anywhere",
    }
}

word_enum! {
    /// When a piece that sticks out above the top row loses.
    #[non_exhaustive]
    pub enum Overflow {
        /// Always, and it clears nothing.
        Strict = "strict",
        /// If something still sticks out once full rows have cleared.
        Lenient = "lenient",
        /// If no part of it is inside the board.
        Partial = "partial",
    }
}

impl Overflow {
    /// The rows above the top in which a player who is still in can have cells.
    #[inline]
    pub fn spare_rows(self) -> usize {
        if self == Self::Partial { 3 } else { 0 }
    }
}

word_enum! {
    /// What clearing rows is worth.
    #[non_exhaustive]
    pub enum Scoring {
        /// 40, 100, 300 or 1,200 points, times one more than the level before the clear.
        Nes = "nes",
        /// A point a row.
        Lines = "lines",
        /// 100, 300, 500 or 800, and more for spins, combos and the like, times the same.
        Modern = "modern",
    }
}

word_enum! {
    /// Where the rows of an attack have their holes.
    #[non_exhaustive]
    pub enum Holes {
        /// Each row has as many as the attack has rows, up to three, drawn anew.
        Spaced = "spaced",
        /// All its rows have the same one.
        Single = "single",
    }
}

word_enum! {
    /// How fast a person's piece falls. Bots are not bound by it.
    #[non_exhaustive]
    pub enum Gravity {
        /// The NES's speed for the current level.
        Nes = "nes",
        /// The NES's speed for the starting level.
        Steady = "steady",
        Off = "off",
    }
}

word_enum! {
    /// Whether players wait for each other.
    #[non_exhaustive]
    pub enum Pace {
        /// The next piece comes when everyone has placed.
        Synchronized = "synchronized",
        /// Everyone plays at their own speed.
        Free = "free",
    }
}

word_enum! {
    /// Who receives an attack.
    #[non_exhaustive]
    pub enum Target {
        All = "all",
        /// One opponent, drawn for each attack.
        Random = "random",
        /// The opponent who has attacked most; a tie is drawn.
        Leader = "leader",
        Nobody = "nobody",
    }
}

/// Everything that decides how a match is played. Start from a [`Preset`] or from [`Settings`].
///
/// [`Settings`]: crate::Settings
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Rules {
    /// Where the defaults came from.
    pub preset: Preset,
    pub size: Size,
    pub pieces: PieceSet,
    pub randomizer: Randomizer,
    /// How many coming pieces are shown; at most [`MAX_PREVIEWS`](crate::MAX_PREVIEWS) are.
    pub previews: u8,
    pub hold: bool,
    pub rotation: Rotation,
    pub movement: Movement,
    pub overflow: Overflow,
    pub scoring: Scoring,
    /// The starting level, which rises by one for every ten lines.
    pub level: u8,
    pub gravity: Gravity,
    /// Milliseconds for which a person may still move a piece that has landed.
    pub lock_delay: u16,
    pub pace: Pace,
    pub attack: Target,
    /// Whether T-spins count.
    pub spins: bool,
    pub attack_table: AttackTable,
    pub holes: Holes,
    /// How many more placements a victim makes before an attack rises.
    pub garbage_delay: u8,
    /// Whether attack rows first remove the attacker's own incoming garbage.
    pub cancel: bool,
    /// The round from which everyone gets garbage, ever more often.
    pub sudden_death: Option<NonZeroU32>,
    /// The match ends when a seat has placed this many pieces.
    pub max_pieces: Option<NonZeroU64>,
    /// The match ends when a seat has cleared this many lines.
    pub max_lines: Option<NonZeroU64>,
}

impl Preset {
    pub fn rules(self) -> Rules {
        let versus = Rules {
            preset: self,
            size: Size::STANDARD,
            pieces: PieceSet::ALL,
            randomizer: Randomizer::Uniform,
            previews: 1,
            hold: false,
            rotation: Rotation::Srs,
            movement: Movement::Tucks,
            overflow: Overflow::Strict,
            scoring: Scoring::Nes,
            level: 0,
            gravity: Gravity::Nes,
            lock_delay: 500,
            pace: Pace::Synchronized,
            attack: Target::All,
            spins: false,
            attack_table: AttackTable::VERSUS,
            holes: Holes::Spaced,
            garbage_delay: 0,
            cancel: false,
            sudden_death: NonZeroU32::new(500),
            max_pieces: None,
            max_lines: None,
        };
        match self {
            Self::Versus => versus,
            Self::Classic => Rules { rotation: Rotation::Nes, lock_delay: 0, ..versus },
            Self::Research => Rules {
                previews: 0,
                movement: Movement::Drops,
                scoring: Scoring::Lines,
                gravity: Gravity::Off,
                ..versus
            },
            Self::Modern => Rules {
                randomizer: Randomizer::Bag,
                previews: 5,
                hold: true,
                overflow: Overflow::Partial,
                scoring: Scoring::Modern,
                spins: true,
                attack_table: AttackTable::MODERN,
                holes: Holes::Single,
                garbage_delay: 1,
                cancel: true,
                ..versus
            },
        }
    }
}

impl Default for Rules {
    fn default() -> Self {
        Preset::Versus.rules()
    }
}

impl Rules {
    /// The level of a player who has cleared this many lines.
    pub fn level_after(&self, lines: u64) -> u64 {
        u64::from(self.level) + lines / 10
    }

    /// How long a person's piece takes to fall one row, if it falls at all.
    pub fn fall_time(&self, lines: u64) -> Option<Duration> {
        const FRAME: Duration = Duration::from_nanos(16_639_267); // the NES runs at 60.0988 Hz
        let level = match self.gravity {
            Gravity::Nes => self.level_after(lines),
            Gravity::Steady => self.level.into(),
            Gravity::Off => return None,
        };
        let frames = match level {
            0..=8 => 48 - 5 * level as u32,
            9 => 6,
            10..=12 => 5,
            13..=15 => 4,
            16..=18 => 3,
            19..=28 => 2,
            _ => 1,
        };
        Some(FRAME * frames)
    }

    #[inline]
    pub(crate) fn limit_reached(&self, tally: &Tally) -> bool {
        self.max_pieces.is_some_and(|limit| tally.pieces >= limit.get())
            || self.max_lines.is_some_and(|limit| tally.lines >= limit.get())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_use_the_level_before_the_clear() {
        let classic = Preset::Classic.rules();
        assert_eq!(
            [1, 2, 3, 4].map(|rows| classic
                .points(&crate::Streak::default().clear(rows, crate::Spin::None, false), 9)),
            [40, 100, 300, 1200]
        );
        assert_eq!(
            classic.points(&crate::Streak::default().clear(4, crate::Spin::None, false), 10),
            2400
        );
        assert_eq!(
            Preset::Research
                .rules()
                .points(&crate::Streak::default().clear(4, crate::Spin::None, false), 10),
            4
        );
    }

    #[test]
    fn gravity_follows_the_nes_table() {
        let millis = |lines| Preset::Classic.rules().fall_time(lines).unwrap().as_millis();
        assert_eq!([0, 80, 90, 180, 190, 290].map(millis), [798, 133, 99, 49, 33, 16]);
    }
}
