mod revision;
mod table;

use std::num::{NonZeroU8, NonZeroU32, NonZeroU64};
use std::time::Duration;

use crate::{AttackTable, Game, PieceSet, Randomizer, Rotation, Size, Spawn, word_enum};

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
        /// Today's online versus, as near to TETR.IO's as rules about placements can be.
        League = "league",
        /// The NES's levels, scoring, randomizer, spawn and gravity.
        Nes = "nes",
    }
}

word_enum! {
    /// Which placements are legal.
    #[non_exhaustive]
    pub enum Movement {
        /// Any that shifts, rotations and soft drops can reach.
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
        /// Never, up to row 40. The game ends when the next piece cannot start.
        BlockOut = "block-out",
    }
}

impl Overflow {
    /// The rows above the top of a standard board in which a player who is still in can have cells.
    #[inline]
    pub fn spare_rows(self) -> usize {
        self.ceiling(Size::STANDARD) - Size::STANDARD.height()
    }

    /// How high the stack of a player who is still in can be.
    #[inline]
    pub fn ceiling(self, size: Size) -> usize {
        match self {
            Self::Strict | Self::Lenient => size.height(),
            Self::Partial => size.height() + 3,
            Self::BlockOut => Size::MAX_HEIGHT,
        }
    }
}

word_enum! {
    /// When the level rises.
    #[non_exhaustive]
    pub enum Levels {
        /// After every ten lines. A clear scores at the level before it.
        EveryTen = "every-ten",
        /// Later the first time, the higher the start. A clear scores at the level after it.
        Nes = "nes",
    }
}

word_enum! {
    /// What clearing rows is worth.
    #[non_exhaustive]
    pub enum Scoring {
        /// 40, 100, 300 or 1,200 points, times one more than the level.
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
/// ```
/// # use stackbout_engine::Preset;
/// let mut rules = Preset::League.rules();
/// rules.previews = 3;
/// assert_eq!(rules.to_string(), "league, previews 3");
/// ```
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
    /// Whether one key rotates a piece by 180 degrees.
    pub rotate_180: bool,
    pub movement: Movement,
    pub overflow: Overflow,
    pub spawn: Spawn,
    /// Whether a piece whose spawn is blocked starts higher, if the last placement cleared rows.
    pub clutch: bool,
    pub scoring: Scoring,
    /// The starting level.
    pub level: u8,
    pub levels: Levels,
    pub gravity: Gravity,
    /// Milliseconds for which a person may still move a piece that has landed.
    pub lock_delay: u16,
    pub pace: Pace,
    pub attack: Target,
    /// Whether T-spins count.
    pub spins: bool,
    /// Whether, where spins count, any piece that is rotated to where it cannot move is a mini.
    pub all_spins: bool,
    pub attack_table: AttackTable,
    pub holes: Holes,
    /// How many more placements a victim makes before an attack rises.
    pub garbage_delay: u8,
    /// Whether attack rows first remove the attacker's own incoming garbage.
    pub cancel: bool,
    /// For this many pieces an attack cancels twice its rows, while as many wait as were sent.
    pub opener_pieces: u8,
    /// The most garbage rows that rise after one placement.
    pub garbage_cap: Option<NonZeroU8>,
    /// Whether garbage waits while placements clear rows.
    pub combo_blocking: bool,
    /// The round from which everyone gets garbage, ever more often.
    pub sudden_death: Option<NonZeroU32>,
    /// The match ends when a seat has placed this many pieces.
    pub max_pieces: Option<NonZeroU64>,
    /// The match ends when a seat has cleared this many lines.
    pub max_lines: Option<NonZeroU64>,
    /// The match ends after this many seconds, where someone keeps the time: see
    /// [`Match::end_by_time`](crate::Match::end_by_time).
    pub max_time: Option<NonZeroU32>,
    /// Each board starts with this many garbage rows, and the match ends when a seat has none left.
    pub dig: Option<NonZeroU8>,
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
            rotate_180: false,
            movement: Movement::Tucks,
            overflow: Overflow::Strict,
            spawn: Spawn::Above,
            clutch: false,
            scoring: Scoring::Nes,
            level: 0,
            levels: Levels::EveryTen,
            gravity: Gravity::Nes,
            lock_delay: 500,
            pace: Pace::Synchronized,
            attack: Target::All,
            spins: false,
            all_spins: false,
            attack_table: AttackTable::VERSUS,
            holes: Holes::Spaced,
            garbage_delay: 0,
            cancel: false,
            opener_pieces: 0,
            garbage_cap: None,
            combo_blocking: false,
            sudden_death: NonZeroU32::new(500),
            max_pieces: None,
            max_lines: None,
            max_time: None,
            dig: None,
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
            Self::League => Rules {
                preset: self,
                rotation: Rotation::SrsPlus,
                rotate_180: true,
                overflow: Overflow::BlockOut,
                spawn: Spawn::High,
                clutch: true,
                gravity: Gravity::Steady,
                pace: Pace::Free,
                all_spins: true,
                attack_table: AttackTable::LEAGUE,
                garbage_delay: 0,
                opener_pieces: 14,
                garbage_cap: NonZeroU8::new(8),
                combo_blocking: true,
                ..Self::Modern.rules()
            },
            Self::Nes => Rules {
                preset: self,
                randomizer: Randomizer::Nes,
                overflow: Overflow::BlockOut,
                spawn: Spawn::Inside,
                levels: Levels::Nes,
                ..Self::Classic.rules()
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
    #[inline]
    pub fn level_after(&self, lines: u64) -> u64 {
        let start = u64::from(self.level);
        let tens_to_first_rise = match self.levels {
            Levels::EveryTen => 1,
            // The NES waits until the tens of lines, read as a hexadecimal number, pass the level.
            Levels::Nes => (start + 1) / 16 * 10 + ((start + 1) % 16).min(10),
        };
        start + (lines / 10).saturating_sub(tens_to_first_rise - 1)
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

    /// `max_time` as a duration.
    pub fn time_limit(&self) -> Option<Duration> {
        self.max_time.map(|seconds| Duration::from_secs(seconds.get().into()))
    }

    /// These rules on an empty board, and with no limit of pieces, lines or time.
    #[must_use]
    pub fn without_goal(self) -> Self {
        Self { max_pieces: None, max_lines: None, max_time: None, dig: None, ..self }
    }

    #[inline]
    pub(crate) fn limit_reached(&self, game: &Game) -> bool {
        let tally = &game.tally;
        self.max_pieces.is_some_and(|limit| tally.pieces >= limit.get())
            || self.max_lines.is_some_and(|limit| tally.lines >= limit.get())
            || (self.dig.is_some() && game.counters.garbage_rows == 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Spin, Streak};

    fn points(rules: &Rules, rows: usize, lines: u64) -> u64 {
        rules.points(&Streak::default().clear(rows, Spin::None, false), lines)
    }

    #[test]
    fn points_use_the_level_before_the_clear_but_on_the_nes() {
        let classic = Preset::Classic.rules();
        assert_eq!([1, 2, 3, 4].map(|rows| points(&classic, rows, 9)), [40, 100, 300, 1200]);
        assert_eq!(points(&classic, 4, 10), 2400);
        assert_eq!(points(&Preset::Research.rules(), 4, 10), 4);
        let nes = Rules { level: 18, ..Preset::Nes.rules() };
        assert_eq!([125, 126].map(|lines| points(&nes, 4, lines)), [22_800, 24_000]);
    }

    #[test]
    fn the_first_level_on_the_nes_lasts_longer_the_higher_it_is() {
        let first_rise = |level| {
            let rules = Rules { level, ..Preset::Nes.rules() };
            let lines = (0..).find(|lines| rules.level_after(*lines) > level.into()).unwrap();
            assert_eq!(rules.level_after(lines + 29), u64::from(level) + 3);
            lines
        };
        let starts = [0, 5, 9, 12, 15, 16, 18, 19, 25, 29];
        assert_eq!(starts.map(first_rise), [10, 60, 100, 100, 100, 110, 130, 140, 200, 200]);
    }

    #[test]
    fn a_later_rule_is_written_only_where_it_is_used() {
        let keys = |rules: Rules| rules.settings().0.len();
        for preset in [Preset::Versus, Preset::Classic, Preset::Research, Preset::Modern] {
            assert_eq!((keys(preset.rules()), preset.rules().first_unknown_to(1)), (29, None));
        }
        let unknown =
            |rules: Rules| rules.first_unknown_to(1).map(|(key, value)| key + " " + &value);
        let flipping = Rules { rotate_180: true, ..Rules::default() };
        assert_eq!((keys(flipping), unknown(flipping).unwrap()), (30, "rotate_180 true".into()));
        let tall = Rules { overflow: Overflow::BlockOut, ..Rules::default() };
        assert_eq!(unknown(tall).unwrap(), "overflow block-out");
        assert_eq!(tall.first_unknown_to(Rules::REVISION), None);
        let uncapped = Rules { garbage_cap: None, ..Preset::League.rules() };
        assert_eq!(uncapped.settings().rules(), Ok(uncapped));
    }

    #[test]
    fn gravity_follows_the_nes_table() {
        let millis = |lines| Preset::Classic.rules().fall_time(lines).unwrap().as_millis();
        assert_eq!([0, 80, 90, 180, 190, 290].map(millis), [798, 133, 99, 49, 33, 16]);
    }
}
