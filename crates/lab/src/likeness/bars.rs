//! What an imitator has to achieve.

use stackbout_imitate::Figure::{self, *};

use super::games::Summary;
use crate::Findings;
use crate::measured::rounded;

/// A claim about one number, which must hold in every case.
pub(super) struct Bar {
    claim: &'static str,
    bound: Bound,
    /// A harder bound, which the evidence mentions.
    aim: Option<Bound>,
}

#[derive(Clone, Copy)]
enum Bound {
    AtMost(f64),
    Under(f64),
    AtLeast(f64),
    Over(f64),
    Between(f64, f64),
}
use Bound::*;

impl Bound {
    fn admits(self, value: f64) -> bool {
        match self {
            AtMost(most) => value <= most,
            Under(limit) => value < limit,
            AtLeast(least) => value >= least,
            Over(limit) => value > limit,
            Between(least, most) => (least..=most).contains(&value),
        }
    }

    fn text(self) -> String {
        match self {
            AtMost(most) => format!("at most {most}"),
            Under(limit) => format!("under {limit}"),
            AtLeast(least) => format!("at least {least}"),
            Over(limit) => format!("over {limit}"),
            Between(least, most) => format!("{least} to {most}"),
        }
    }
}

const fn bar(claim: &'static str, bound: Bound, aim: Option<Bound>) -> Bar {
    Bar { claim, bound, aim }
}

const fn at_most(claim: &'static str, most: f64, aim: f64) -> Bar {
    bar(claim, AtMost(most), Some(AtMost(aim)))
}

impl Bar {
    /// Makes no claim without cases. A case without a value misses the bar.
    pub(super) fn judge<'a>(
        &self,
        found: &mut Findings,
        cases: impl IntoIterator<Item = (&'a str, Option<f64>)>,
    ) {
        let cases: Vec<_> = cases.into_iter().collect();
        let met = |bound: Bound| {
            cases.iter().filter(|it| it.1.is_some_and(|value| bound.admits(value))).count()
        };
        let case = |(name, value): &(&str, Option<f64>)| {
            format!("{name}: {}", value.map_or("not measured".to_owned(), rounded))
        };
        let mut evidence = cases.iter().map(case).collect::<Vec<_>>().join("; ");
        if let Some(aim) = self.aim {
            evidence +=
                &format!(". The aim, {}, is met by {} of {}", aim.text(), met(aim), cases.len());
        }
        if !cases.is_empty() {
            found.claim(self.claim, met(self.bound) == cases.len(), evidence);
        }
    }
}

/// How far an imitator's figure lies from its teacher's: by a factor, in percent of the
/// teacher's, or in the figure's own unit.
pub(super) fn gap(figure: Figure, teacher: &Summary, imitator: &Summary) -> Option<f64> {
    let (teacher, imitator) = (teacher.get(figure)?, imitator.get(figure)?);
    Some(match figure {
        PiecesAGame => teacher.max(imitator) / teacher.min(imitator),
        _ if teacher == imitator => 0.0,
        NewHoles | TSpins | MedianThink if teacher == 0.0 => return None,
        NewHoles | TSpins | MedianThink => 100.0 * (imitator - teacher).abs() / teacher,
        _ => (imitator - teacher).abs(),
    })
}

pub(super) const FROM_MANY: [(Figure, Bar); 4] = [
    (
        PiecesAGame,
        at_most("From 2,000 placements, pieces a game are within a factor of 1.4", 1.4, 1.2),
    ),
    (NewHoles, at_most("From 2,000 placements, new holes are within 20%", 20.0, 10.0)),
    (Height, at_most("From 2,000 placements, the mean height is within 1.2 rows", 1.2, 0.6)),
    (Quads, at_most("From 2,000 placements, the share of quads is within 8 points", 8.0, 4.0)),
];
pub(super) const FROM_FEW: [(Figure, Bar); 2] = [
    (PiecesAGame, at_most("From 300 placements, pieces a game are within a factor of 2", 2.0, 1.4)),
    (NewHoles, at_most("From 300 placements, new holes are within 30%", 30.0, 20.0)),
];
pub(super) const WITHOUT_HOLD: [(Figure, Bar); 2] = [
    (Quads, at_most("For people without hold, the share of quads is within 8 points", 8.0, 3.0)),
    (NewHoles, at_most("For people without hold, new holes are within 20%", 20.0, 10.0)),
];
pub(super) const WITH_HOLD: [(Figure, Bar); 3] = [
    (
        TSpins,
        at_most("For people with hold, T-spins are within a third (33.3%)", 100.0 / 3.0, 10.0),
    ),
    (Holds, at_most("For people with hold, holds are within 5 points", 5.0, 2.0)),
    (MedianThink, at_most("For people with hold, median thinking time is within 10%", 10.0, 5.0)),
];
pub(super) const AGAINST_TEACHER: Bar = bar(
    "An imitator wins 35 to 65% against its teacher",
    Between(35.0, 65.0),
    Some(Between(45.0, 55.0)),
);
pub(super) const AGAINST_RIVAL: Bar =
    at_most("Its wins against a third bot are within 15 points of its teacher's", 15.0, 5.0);
pub(super) const LEARNING_TIME: Bar =
    at_most("Learning from 2,000 placements takes at most 20 s", 20.0, 5.0);
pub(super) const DECISION_TIME: Bar = at_most("A decision takes at most 2 ms", 2.0, 0.2);
pub(super) const ABOVE_RANK: Bar =
    bar("Held-out similarity is at least 4 points above that of `rank`", AtLeast(4.0), None);
pub(super) const SIMILARITY: Bar = bar("An aim: similarity is at least 60%", AtLeast(60.0), None);
pub(super) const NAMED: Bar =
    bar("An aim: 100 unseen placements name their player 90% of the time", AtLeast(90.0), None);
pub(super) const TOLD_APART: Bar =
    bar("An aim: a classifier tells person from imitator under 60% of the time", Under(60.0), None);
pub(super) const TIME_CORRELATION: Bar =
    bar("An aim: predicted and real thinking times correlate by 0.7", AtLeast(0.7), None);
pub(super) const STRONGER: Bar =
    bar("Each step of `stronger` wins more: the least gain, in points, is over 0", Over(0.0), None);
pub(super) const OPPONENTS: Bar =
    bar("Each opponent beats the one before it: its least wins are over 50%", Over(50.0), None);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bar_holds_only_if_every_case_is_measured_and_meets_it() {
        let mut found = Findings::default();
        AGAINST_TEACHER.judge(&mut found, []);
        for second in [Some(65.0), Some(65.5), None] {
            AGAINST_TEACHER.judge(&mut found, [("a", Some(50.0)), ("b", second)]);
        }
        assert_eq!(
            found.claims.iter().map(|it| it.holds).collect::<Vec<_>>(),
            [true, false, false]
        );
        assert_eq!(found.claims[0].evidence, "a: 50; b: 65. The aim, 45 to 55, is met by 1 of 2");
    }
}
