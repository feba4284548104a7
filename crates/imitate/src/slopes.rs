//! How each adjustment changes the counts in an imitator's games, estimated from those games.
//!
//! This is a policy gradient. A draw that happened to go an adjustment's way is credited with how
//! much higher the following counts were than expected. What to expect of a position is learned
//! alongside, as a linear function, by least-squares temporal differences.

use std::time::Duration;

use linfa_linalg::qr::QRInto;
use ndarray::{Array1, Array2, ArrayViewMut1, Axis, s};
use stackbout_bots::{Bot, BotError, Seating};
use stackbout_engine::{Placement, View};

use crate::adjustments::Adjustment::*;
use crate::adjustments::Adjustments;
use crate::bot::Drawn;
use crate::choices::Choices;
use crate::conditions::Practice;
use crate::figures::Count;
use crate::inputs::{Context, UNIT};
use crate::{Figures, Imitator};

const ADJUSTMENTS: usize = Adjustments::COUNT;
/// The situation's inputs, three powers of its danger, and a constant.
const STATE: usize = Context::END + 4;
/// What a count is worth for each placement that it lies ahead.
const DISCOUNT: f32 = 0.98;
/// How fast a draw's credit for later surprises fades. Slower is less biased, and noisier.
const FADE: f32 = 0.75;

/// An imitator that notes its last position and draw.
struct Observed {
    imitator: Imitator,
    /// The state, and then each adjustment's slope of the logarithm of the draw's chance.
    noted: Array1<f32>,
}

impl Bot for Observed {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.imitator.start(seating)
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let choices = Choices::of(view.rules(), view.game());
        self.noted.fill(0.0);
        let (state, slopes) = self.noted.view_mut().split_at(Axis(0), STATE);
        note_state(state, &choices);
        let Some(drawn) = self.imitator.decide(&choices) else { return Ok(view.untouched()) };
        note_draw(slopes, &choices, &drawn, self.imitator.adjustments.sharpness(&choices));
        Ok(choices.candidates[drawn.placed].placement)
    }

    fn thinking_time(&self) -> Option<Duration> {
        self.imitator.thinking_time()
    }
}

fn note_state(mut state: ArrayViewMut1<f32>, choices: &Choices) {
    for &(number, value) in &choices.context {
        state[usize::from(number)] = UNIT * f32::from(value);
    }
    for power in 0..4 {
        state[Context::END + power] = choices.danger.powi(power as i32);
    }
}

fn note_draw(mut slopes: ArrayViewMut1<f32>, choices: &Choices, drawn: &Drawn, sharpness: f32) {
    let matters = |(index, chance): &(usize, &f32)| **chance > 1e-4 || *index == drawn.meant;
    let likely = || drawn.intentions.iter().enumerate().filter(matters);
    let total: f32 = likely().map(|it| it.1).sum();
    for (index, chance) in likely() {
        let weight = f32::from(index == drawn.meant) - chance / total;
        for (adjustment, value) in Adjustments::terms(choices, &choices.candidates[index]) {
            slopes[adjustment] += weight * sharpness * value;
        }
        slopes[Sharpness as usize] += weight * libm::logf(*chance);
    }
    slopes[Slips as usize] = f32::from(drawn.slipped) - (1.0 - drawn.rates.no_slip());
    for (always, in_danger) in [(Sharpness, SharpnessInDanger), (Slips, SlipsInDanger)] {
        slopes[in_danger as usize] = choices.danger * slopes[always as usize];
    }
}

/// An imitator's games, which go on from round to round so that long ones are seen whole.
pub(crate) struct Run<'a> {
    practice: Practice<'a>,
    bot: Observed,
    /// The fading sum of what was noted.
    trace: Array1<f32>,
    /// The last placement's state, and then its counts.
    last: Array1<f32>,
    counts: &'a [Count],
}

impl<'a> Run<'a> {
    pub(crate) fn new(practice: Practice<'a>, imitator: Imitator, counts: &'a [Count]) -> Self {
        let trace = Array1::zeros(STATE + ADJUSTMENTS);
        let (bot, last) =
            (Observed { imitator, noted: trace.clone() }, Array1::zeros(STATE + counts.len()));
        Self { practice, bot, trace, last, counts }
    }

    pub(crate) fn play(
        &mut self,
        adjustments: Adjustments,
        placements: usize,
    ) -> Result<(Figures, Sums), BotError> {
        self.bot.imitator.adjustments = adjustments;
        let mut figures = Figures::default();
        let mut traces = Array2::zeros((placements, self.trace.len()));
        let mut changes = Array2::zeros((placements, self.last.len()));
        let mut draws = Array2::zeros((placements, ADJUSTMENTS));
        for step in 0..placements {
            let before: Array1<f64> = self.counts.iter().map(|it| figures.count(*it)).collect();
            self.practice.step(&mut self.bot, &mut figures, |_, _, _| ())?;
            let (state, draw) = self.bot.noted.view().split_at(Axis(0), STATE);
            // Only now is it known what the last placement led to.
            self.last.slice_mut(s![..STATE]).scaled_add(-DISCOUNT, &state);
            traces.row_mut(step).assign(&self.trace);
            changes.row_mut(step).assign(&self.last);
            draws.row_mut(step).assign(&draw);

            // The tiny term keeps an unused input's trace from becoming denormal, which is slow.
            self.trace.zip_mut_with(&self.bot.noted, |sum, now| *sum = FADE * *sum + now + 1e-9);
            self.last.slice_mut(s![..STATE]).assign(&state);
            for (index, count) in self.counts.iter().enumerate() {
                self.last[STATE + index] = (figures.count(*count) - before[index]) as f32;
            }
        }
        let sums = Sums {
            credit: traces.t().dot(&changes).mapv(f64::from),
            fisher: draws.t().dot(&draws).mapv(f64::from),
            placements: placements as f64,
        };
        Ok((figures, sums))
    }
}

/// Sums over placements.
pub(crate) struct Sums {
    /// Of the trace times the fall in the state and times the counts.
    credit: Array2<f64>,
    /// Of the draw's slopes times each other.
    fisher: Array2<f64>,
    placements: f64,
}

impl Sums {
    /// Adds `other`, of which `weight` still counts.
    pub(crate) fn plus(mut self, weight: f64, other: &Self) -> Self {
        self.credit.scaled_add(weight, &other.credit);
        self.fisher.scaled_add(weight, &other.fisher);
        self.placements += weight * other.placements;
        self
    }

    /// A row for each adjustment, with the slope of each count for a piece.
    pub(crate) fn slopes(&self) -> linfa_linalg::Result<Array2<f64>> {
        let (states, draws) = self.credit.view().split_at(Axis(0), STATE);
        let (falls, counts) = states.split_at(Axis(1), STATE);
        let values = (&falls + Array2::<f64>::eye(STATE)).qr_into()?.solve(&counts)?;
        let (falls, counts) = draws.split_at(Axis(1), STATE);
        Ok((&counts - falls.dot(&values)) / self.placements)
    }

    /// The Fisher information of a placement: how much a change of the adjustments changes the chances.
    pub(crate) fn fisher(&self) -> Array2<f64> {
        &self.fisher / self.placements
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::Rules;

    use super::*;
    use crate::conditions::Script;
    use crate::{Conditions, OPPONENTS};

    #[test]
    fn a_slope_is_about_what_the_adjustment_then_changes() {
        let script =
            Script { rules: Rules::default(), pieces: 200, died: false, garbage: Vec::new() };
        let (conditions, model) = (Conditions(vec![script]), OPPONENTS[1].model().unwrap());
        let play = |sharper: f32| {
            let mut adjustments = model.adjustments;
            adjustments[Sharpness] += sharper;
            let practice = Practice::new(&conditions, 1);
            Run::new(practice, model.imitator(), &[Count::NewHoles])
                .play(adjustments, 6000)
                .unwrap()
        };
        let holes = |sharper| play(sharper).0.per_piece(Count::NewHoles);
        let measured = (holes(0.4) - holes(-0.4)) / 0.8;
        let estimated = play(0.0).1.slopes().unwrap()[(Sharpness as usize, 0)];
        assert!(
            measured < 0.0 && (0.5..2.0).contains(&(estimated / measured)),
            "{estimated} {measured}"
        );
    }
}
