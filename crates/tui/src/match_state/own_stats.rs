//! The stats beside the person's own board: those that matter in the kind of game being played.

use stackbout_engine::{Game, Gravity, Preset};
use stackbout_input::progress;

use super::MatchState;
use crate::draw::{Tone, race_time};

impl MatchState {
    pub(crate) fn is_solo(&self) -> bool {
        self.table.games().len() == 1
    }

    /// Whether quad rate, drought and burn matter more than speed.
    pub(crate) fn is_classic(&self) -> bool {
        self.is_solo() && matches!(self.rules.preset, Preset::Nes | Preset::Classic)
    }

    /// The rows of a race at which its time is shown: each quarter of it but the last.
    pub(crate) fn split_rows(&self) -> Vec<u64> {
        let mut rows =
            (1..4).filter_map(|part| Some((self.race? * part).div_ceil(4))).collect::<Vec<_>>();
        rows.dedup();
        rows
    }

    pub(super) fn own_stats(&self, seat: usize, game: &Game) -> Vec<(&'static str, String)> {
        let (rules, own, rates) = (&self.rules, &self.stats, self.rates(seat));
        let decimals = usize::from(self.has_running_clock());
        let clock = match rules.time_limit() {
            Some(limit) => {
                ("time left", race_time(limit.saturating_sub(self.own_time()), decimals))
            }
            None => ("time", race_time(self.own_time(), decimals)),
        };
        let score = ("score", game.tally.score.to_string());
        let lines = ("lines", game.tally.lines.to_string());
        let level = ("level", rules.level_after(game.tally.lines).to_string());
        let speed = ("PPS", rates.pps());
        let mut stats = match self.race {
            Some(rows) => {
                let left = rows.saturating_sub(progress(rules, game)).to_string();
                vec![
                    clock,
                    (if rules.dig.is_some() { "garbage left" } else { "lines left" }, left),
                    speed,
                ]
            }
            None if self.is_classic() => {
                return vec![
                    score,
                    lines,
                    level,
                    ("quad rate", format!("{}%", own.quad_rate())),
                    ("drought", own.drought.to_string()),
                    ("burn", own.burn.to_string()),
                ];
            }
            None if self.is_solo() && rules.gravity == Gravity::Nes => {
                vec![score, lines, level, clock, speed]
            }
            None if self.is_solo() => vec![clock, score, lines, speed],
            None => vec![
                clock,
                speed,
                ("APM", rates.apm.to_string()),
                ("sent", own.sent.to_string()),
                ("received", own.received.to_string()),
            ],
        };
        stats.push(("KPP", format!("{:.2}", own.keys_a_piece())));
        stats.push(("finesse", own.finesse_faults.to_string()));
        stats
    }

    /// The times of a race so far, and the gap to the best.
    pub(super) fn splits(&self) -> Vec<(Tone, String)> {
        let split = |rows: u64| match self.stats.splits.at(rows) {
            Some(time) => (Tone::Plain, format!("{rows:<2} {}", race_time(time, 1))),
            None => (Tone::Faint, format!("{rows:<2} -:--.-")),
        };
        let mut lines: Vec<_> = self.split_rows().into_iter().map(split).collect();
        if let (Some(_), Some(best)) = (self.race, &self.best_splits) {
            let gap = self.stats.splits.gap_to(best).map_or((Tone::Faint, "-".to_owned()), |gap| {
                let tone = if gap > 0 { Tone::Danger } else { Tone::Good };
                (tone, format!("{:+.2}", gap as f64 / 100.0))
            });
            lines.extend([(Tone::Faint, "vs best".to_owned()), gap]);
        }
        lines
    }
}
