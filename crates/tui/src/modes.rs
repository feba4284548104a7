//! The solo modes, and what counts as a best game in each.

use std::cmp::Reverse;
use std::time::Duration;

use stackbout_engine::{Ending, Gravity, Preset, Randomizer, Rules};
use stackbout_record::{Origin, Recording};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Marathon,
    Sprint,
    Classic,
    Nes,
}

/// A solo game that counts for the personal bests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Run {
    pub(super) mode: Mode,
    pub(super) score: u64,
    pub(super) lines: u64,
    pub(super) time: Duration,
    pub(super) started: Option<u64>,
}

impl Mode {
    pub(super) const ALL: [Self; 4] = [Self::Marathon, Self::Sprint, Self::Classic, Self::Nes];

    /// The mode with these rules, from any starting level.
    pub(super) fn of(mut rules: Rules) -> Option<Self> {
        rules.level = 0;
        Self::ALL.into_iter().find(|mode| mode.rules() == rules)
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Marathon => "Marathon",
            Self::Sprint => "40 lines",
            Self::Classic => "Classic",
            Self::Nes => "NES",
        }
    }

    pub(super) fn about(self) -> &'static str {
        match self {
            Self::Marathon => "Score all you can in 150 lines, while the pieces fall ever faster",
            Self::Sprint => "Clear 40 lines as fast as you can",
            Self::Classic => "One preview, no hold, no wall kicks and no end",
            Self::Nes => "Classic with the NES's own levels, scoring, randomizer and spawn",
        }
    }

    pub(super) fn rules(self) -> Rules {
        let mut rules = Preset::Versus.rules();
        (rules.randomizer, rules.previews, rules.hold) = (Randomizer::Bag, 5, true);
        match self {
            Self::Marathon => rules.max_lines = 150.try_into().ok(),
            Self::Sprint => {
                (rules.max_lines, rules.gravity) = (40.try_into().ok(), Gravity::Steady)
            }
            Self::Classic => rules = Preset::Classic.rules(),
            Self::Nes => rules = Preset::Nes.rules(),
        }
        rules
    }
}

impl Run {
    /// Any starting level counts, but only a mode's own pieces, and of 40 lines only all forty.
    pub(super) fn of(recording: &Recording) -> Option<Self> {
        let (header, [game]) = (recording.header(), recording.last()) else { return None };
        let mode = Mode::of(header.rules)?;
        let counts = match mode {
            _ if header.origin != Origin::Played => false,
            Mode::Sprint => game.finish?.ending == Ending::Survived,
            _ => game.tally.score > 0,
        };
        let time = recording.entries().last()?.at;
        counts.then_some(Self {
            mode,
            score: game.tally.score,
            lines: game.tally.lines,
            time,
            started: header.started,
        })
    }

    /// The best runs of a mode first; of equals, the earlier.
    pub(super) fn ranked(runs: &[Self], mode: Mode) -> Vec<Self> {
        let mut ranked: Vec<_> = runs.iter().copied().filter(|run| run.mode == mode).collect();
        match mode {
            Mode::Sprint => ranked.sort_by_key(|run| run.time.as_millis()),
            _ => ranked.sort_by_key(|run| Reverse(run.score)),
        }
        ranked
    }

    pub(super) fn result(&self) -> String {
        let (seconds, hundredths) = (self.time.as_secs(), self.time.subsec_millis() / 10);
        match self.mode {
            Mode::Sprint => format!("{}:{:02}.{hundredths:02}", seconds / 60, seconds % 60),
            _ => format!("{} points, {}", self.score, stackbout_record::count(self.lines, "line")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_is_the_fastest_sprint_and_otherwise_the_highest_score() {
        let run = |mode, score, millis| Run {
            mode,
            score,
            lines: 40,
            time: Duration::from_millis(millis),
            started: None,
        };
        let runs = [Mode::Sprint, Mode::Classic]
            .map(|mode| [run(mode, 900, 99_000), run(mode, 100, 61_509)])
            .concat();
        let best = |mode| Run::ranked(&runs, mode).first().map(Run::result);
        assert_eq!(
            Mode::ALL.map(best),
            [None, Some("1:01.50".into()), Some("900 points, 40 lines".into()), None]
        );
    }
}
