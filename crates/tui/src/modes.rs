//! The solo modes, and what a game in each is played for.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, Zoned};
use stackbout_engine::{Gravity, Preset, Randomizer, Rules, Scoring, match_seed};
use stackbout_record::{Completion, Recording};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Marathon,
    Sprint,
    Ultra,
    Dig,
    /// A sprint whose seed is the date.
    Daily,
    Classic,
}

impl Mode {
    pub(crate) const ALL: [Self; 6] =
        [Self::Marathon, Self::Sprint, Self::Ultra, Self::Dig, Self::Daily, Self::Classic];

    /// The mode that has these rules, or had them in an earlier release. Only its seed tells a
    /// daily game from a sprint: see [`Mode::played`].
    pub(crate) fn of(rules: Rules) -> Option<Self> {
        let mut from_level_0 = rules;
        from_level_0.level = 0;
        Self::ALL.into_iter().find(|mode| {
            // A higher level multiplies the score, and in two minutes costs nothing.
            let rules = if *mode == Self::Ultra { rules } else { from_level_0 };
            mode.rules() == rules || mode.earlier_rules() == Some(rules)
        })
    }

    /// The mode of a solo game.
    pub(crate) fn played(recording: &Recording) -> Option<Self> {
        let header = recording.header();
        match Self::of(header.rules)? {
            _ if header.players.len() != 1 => None,
            Self::Sprint if day_played(recording).is_some() => Some(Self::Daily),
            mode => Some(mode),
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Marathon => "Marathon",
            Self::Sprint => "40 lines",
            Self::Ultra => "Ultra",
            Self::Dig => "Dig",
            Self::Daily => "Daily",
            Self::Classic => "Classic",
        }
    }

    pub(crate) fn about(self) -> &'static str {
        match self {
            Self::Marathon => "Score all you can in 150 lines, while the pieces fall ever faster",
            Self::Sprint => "The sprint: clear 40 lines as fast as you can",
            Self::Ultra => "Score all you can in two minutes. Quads, spins and combos pay most",
            Self::Dig => "Clear the ten rows of garbage as fast as you can",
            Self::Daily => {
                "40 lines with today's pieces, which are the same for everyone. Try as often as you like"
            }
            Self::Classic => "The NES game: one preview, no hold, no wall kicks and no end",
        }
    }

    /// Whether the person chooses its starting level.
    pub(crate) fn has_levels(self) -> bool {
        matches!(self, Self::Marathon | Self::Classic)
    }

    pub(crate) fn rules(self) -> Rules {
        let mut rules = Preset::League.rules();
        match self {
            Self::Marathon => {
                // The scoring of its earlier rules, so that old and new scores compare.
                (rules.scoring, rules.gravity) = (Scoring::Nes, Gravity::Nes);
                rules.max_lines = 150.try_into().ok();
            }
            Self::Sprint | Self::Daily => rules.max_lines = 40.try_into().ok(),
            Self::Ultra => rules.max_time = 120.try_into().ok(),
            Self::Dig => rules.dig = 10.try_into().ok(),
            Self::Classic => rules = Preset::Nes.rules(),
        }
        rules
    }

    /// Its rules in the first release, whose games still count.
    fn earlier_rules(self) -> Option<Rules> {
        let mut rules = Preset::Versus.rules();
        (rules.randomizer, rules.previews, rules.hold) = (Randomizer::Bag, 5, true);
        match self {
            Self::Marathon => rules.max_lines = 150.try_into().ok(),
            Self::Sprint => {
                (rules.max_lines, rules.gravity) = (40.try_into().ok(), Gravity::Steady)
            }
            Self::Classic => rules = Preset::Classic.rules(),
            Self::Ultra | Self::Dig | Self::Daily => return None,
        }
        Some(rules)
    }
}

/// The rows to clear, if a solo game under these rules is played for time and not for points.
pub(crate) fn race_length(rules: &Rules) -> Option<u64> {
    match (rules.dig, rules.max_lines) {
        (Some(rows), _) => Some(rows.get().into()),
        (_, Some(lines)) if Mode::of(*rules) != Some(Mode::Marathon) => Some(lines.get()),
        _ => None,
    }
}

/// By the person's own calendar.
pub(crate) fn today() -> Date {
    Zoned::now().date()
}

/// The `--seed` of a day's game, such as 20260131.
pub(crate) fn daily_seed(day: Date) -> u64 {
    let [year, month, day] =
        [day.year(), day.month().into(), day.day().into()].map(i16::unsigned_abs);
    u64::from(year) * 10_000 + u64::from(month) * 100 + u64::from(day)
}

/// The day whose pieces the game had. In any time zone that is within a day of its start in UTC.
pub(crate) fn day_played(recording: &Recording) -> Option<Date> {
    let Completion::Closed { seed: Some(seed) } = recording.completion() else { return None };
    let started = Timestamp::from_second(recording.header().started?.try_into().ok()?).ok()?;
    let day = started.to_zoned(TimeZone::UTC).date();
    let near = [day.yesterday(), Ok(day), day.tomorrow()];
    near.into_iter().flatten().find(|day| match_seed(daily_seed(*day), 0) == seed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::rules;

    #[test]
    fn games_of_the_first_release_keep_their_modes() {
        let modern = [("randomizer", "bag"), ("previews", "5"), ("hold", "on"), ("level", "7")];
        let mode = |more: &[(&str, &str)]| Mode::of(rules(&[&modern[..], more].concat()));
        assert_eq!(mode(&[("max_lines", "150")]), Some(Mode::Marathon));
        assert_eq!(mode(&[("max_lines", "40"), ("gravity", "steady")]), Some(Mode::Sprint));
        assert_eq!(mode(&[]), None);
        for preset in ["classic", "nes"] {
            assert_eq!(
                Mode::of(rules(&[("preset", preset), ("level", "18")])),
                Some(Mode::Classic)
            );
        }
    }

    #[test]
    fn sprints_and_dig_are_races() {
        let lengths = Mode::ALL.map(|mode| race_length(&mode.rules()));
        assert_eq!(lengths, [None, Some(40), None, Some(10), Some(40), None]);
    }
}
