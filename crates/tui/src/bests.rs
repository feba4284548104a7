//! Personal bests, as read from recordings.

use std::time::Duration;

use jiff::civil::Date;
use stackbout_engine::Ending;
use stackbout_input::{Splits, progress};
use stackbout_record::{Origin, Recording, count};

use crate::draw::race_time;
use crate::modes::{Mode, day_played, race_length};

/// What a game is ranked by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Achieved {
    Time(Duration),
    Points(u64),
}

impl Achieved {
    /// How much better this is than `other`, in hundredths of a second or in points.
    pub(crate) fn lead_over(self, other: Self) -> i128 {
        self.merit() - other.merit()
    }

    fn merit(self) -> i128 {
        match self {
            Self::Time(time) => -(time.as_millis() as i128 / 10),
            Self::Points(points) => points.into(),
        }
    }

    /// A [lead](Self::lead_over) in words, without its sign.
    pub(crate) fn describe_lead(self, lead: i128) -> String {
        let lead = lead.unsigned_abs();
        match self {
            Self::Time(_) => format!("{}.{:02} s", lead / 100, lead % 100),
            Self::Points(_) => count(lead as u64, "point"),
        }
    }
}

impl std::fmt::Display for Achieved {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&match *self {
            Self::Time(time) => race_time(time, 2),
            Self::Points(points) => count(points, "point"),
        })
    }
}

/// A solo game that counts for the personal bests.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    pub(crate) mode: Mode,
    /// Of a daily game.
    pub(crate) day: Option<Date>,
    pub(crate) achieved: Achieved,
    /// Of a race.
    pub(crate) splits: Splits,
    pub(crate) started: Option<u64>,
}

impl Run {
    /// A race counts only if it was finished.
    pub(crate) fn of(recording: &Recording) -> Option<Self> {
        let (header, [game]) = (recording.header(), recording.last()) else { return None };
        let mode = Mode::played(recording).filter(|_| header.origin == Origin::Played)?;
        let mut splits = Splits::default();
        let achieved = match race_length(&header.rules) {
            Some(_) if game.finish?.ending == Ending::Survived => {
                let mut replay = recording.replay();
                while let Some(entry) = replay.step() {
                    // Until then the garbage to dig through is still being laid.
                    if replay.games()[0].tally.pieces > 0 {
                        splits.note(progress(&header.rules, &replay.games()[0]), entry.at);
                    }
                }
                Achieved::Time(recording.entries().last()?.at)
            }
            None if game.tally.score > 0 => Achieved::Points(game.tally.score),
            _ => return None,
        };
        let day = if mode == Mode::Daily { day_played(recording) } else { None };
        Some(Self { mode, day, achieved, splits, started: header.started })
    }
}

/// A mode that is being played, and the game to beat in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct BestToBeat {
    pub(crate) mode: Mode,
    /// A daily game competes only with those of its day.
    day: Option<Date>,
    pub(crate) best: Option<Run>,
}

impl BestToBeat {
    pub(crate) fn new(mode: Mode, today: Date, runs: &[Run]) -> Self {
        let day = (mode == Mode::Daily).then_some(today);
        let mut to_beat = Self { mode, day, best: None };
        to_beat.add(runs);
        to_beat
    }

    /// Of equal runs, the earlier stays the best.
    pub(crate) fn add(&mut self, runs: &[Run]) {
        for run in runs.iter().filter(|run| run.mode == self.mode && run.day == self.day) {
            if self.best.as_ref().is_none_or(|best| run.achieved.lead_over(best.achieved) > 0) {
                self.best = Some(run.clone());
            }
        }
    }
}

/// The best runs of a mode first; of equals, the earlier.
pub(crate) fn ranked(runs: &[Run], mode: Mode) -> Vec<&Run> {
    let mut ranked: Vec<_> = runs.iter().filter(|run| run.mode == mode).collect();
    ranked.sort_by_key(|run| -run.achieved.merit());
    ranked
}

/// The days in a row with a finished daily game, up to today or, if that is still open, yesterday.
pub(crate) fn daily_streak(runs: &[Run], today: Date) -> usize {
    let days: std::collections::BTreeSet<_> = runs.iter().filter_map(|run| run.day).collect();
    let back = std::iter::successors(Some(today), |day| day.yesterday().ok());
    back.skip(usize::from(!days.contains(&today))).take_while(|day| days.contains(day)).count()
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;
    use stackbout_bots::{Bot, Linear, Search, Weights};
    use stackbout_engine::{Match, Name, SeatCount, match_seed};
    use stackbout_record::{Header, Player, Recorder};

    use super::*;
    use crate::modes::daily_seed;
    use crate::testing::ms;

    /// 23:30 on the last day of 2025, in UTC.
    const NEW_YEARS_EVE: u64 = 1_767_223_800;

    /// A game by a bot that takes `millis` for each piece, and leaves after `pieces` of them.
    fn played(mode: Mode, run_seed: u64, millis: u64, pieces: u64) -> Option<Run> {
        let players = vec![Player { name: Name::lossy("ada"), person: true }];
        let (rules, seed) = (mode.rules(), match_seed(run_seed, 0));
        let header =
            Header { rules, players, started: Some(NEW_YEARS_EVE), origin: Origin::Played };
        let mut playing = Match::new(rules, SeatCount::SOLO, seed);
        let mut recorder = Recorder::new(&header, &playing);
        let mut bot = Linear::new(Weights::DELLACHERIE, Search::ONE_PIECE);
        for piece in 1..=pieces {
            let Some(view) = playing.view(0) else { break };
            playing.place(0, bot.choose(&view).unwrap()).unwrap();
            recorder.step(&playing, ms(piece * millis), |_| Duration::ZERO);
        }
        let recording = Recording::from_bytes(&recorder.close(seed)).unwrap();
        recording.verify().unwrap();
        Run::of(&recording)
    }

    #[test]
    fn a_race_counts_once_it_is_finished_and_the_fastest_is_the_best() {
        for (mode, rows) in [(Mode::Sprint, 40), (Mode::Dig, 10)] {
            assert_eq!(played(mode, 1, 100, 5), None);
            let runs = [200, 100, 300].map(|millis| played(mode, 1, millis, 999).unwrap());
            let best = BestToBeat::new(mode, date(2026, 1, 1), &runs).best.unwrap();
            assert_eq!((&best, ranked(&runs, mode)[0]), (&runs[1], &runs[1]));
            assert_eq!(best.splits.at(rows).map(Achieved::Time), Some(best.achieved));
            assert!(
                best.splits.at(1) > Some(Duration::ZERO)
                    && best.splits.at(1) < best.splits.at(rows)
            );
        }
    }

    #[test]
    fn a_daily_game_is_known_by_its_seed_and_competes_only_within_its_day() {
        let (eve, new_year) = (date(2025, 12, 31), date(2026, 1, 1));
        assert_eq!(daily_seed(new_year), 20260101);
        let seeds = [(20251231, 100), (20260101, 200), (20250101, 50)];
        let runs = seeds.map(|(seed, millis)| played(Mode::Daily, seed, millis, 999).unwrap());
        let kinds = [(Mode::Daily, Some(eve)), (Mode::Daily, Some(new_year)), (Mode::Sprint, None)];
        assert_eq!(runs.clone().map(|run| (run.mode, run.day)), kinds);
        assert_eq!(BestToBeat::new(Mode::Daily, new_year, &runs).best.as_ref(), Some(&runs[1]));
        assert_eq!([1, 2, 3].map(|day| daily_streak(&runs, date(2026, 1, day))), [2, 2, 0]);
    }

    #[test]
    fn a_game_for_points_counts_even_if_it_was_left() {
        let runs = [20, 40].map(|pieces| played(Mode::Classic, 1, 100, pieces).unwrap());
        assert_eq!(ranked(&runs, Mode::Classic), [&runs[1], &runs[0]]);
    }
}
