//! A rating's history as a picture that fills any width, while its text keeps its size.

use maud::{Markup, html};
use stackbout_ladder::Point;

use super::words::grouped;

/// Round ratings that enclose a range.
#[derive(Debug, PartialEq)]
struct Axis {
    low: f64,
    high: f64,
    step: f64,
}

impl Axis {
    fn around(low: f64, high: f64) -> Self {
        let steps = [25.0, 50.0, 100.0, 200.0, 500.0];
        let fitting = steps.into_iter().find(|step| (high - low) / step <= 4.0);
        let step = fitting.unwrap_or(((high - low) / 4000.0).ceil() * 1000.0);
        Self { low: (low / step).floor() * step, high: (high / step).floor() * step + step, step }
    }

    /// In percent, from the top.
    fn y(&self, rating: f64) -> f64 {
        (100.0 * (self.high - rating) / (self.high - self.low)).clamp(0.0, 100.0)
    }

    fn marks(&self) -> impl Iterator<Item = f64> {
        let count = ((self.high - self.low) / self.step).round() as u32;
        (0..=count).map(|index| self.low + f64::from(index) * self.step)
    }
}

/// None until there are two points to draw a line through.
pub(super) fn rating_plot(history: &[Point]) -> Option<Markup> {
    let [first, .., last] = history else { return None };
    let ratings = || history.iter().map(|point| point.rating);
    let (low, high) = (ratings().reduce(f64::min)?, ratings().reduce(f64::max)?);
    let axis = Axis::around(low - last.deviation, high + last.deviation);
    let games = last.game.saturating_sub(first.game).max(1) as f64;
    let x = |point: &Point| 100.0 * point.game.saturating_sub(first.game) as f64 / games;
    let vertex = |point: &Point, deviations: f64| {
        format!("{:.2},{:.2} ", x(point), axis.y(point.rating + deviations * point.deviation))
    };
    let line: String = history.iter().map(|point| vertex(point, 0.0)).collect();
    let upper = history.iter().map(|point| vertex(point, 1.0));
    let band: String = upper.chain(history.iter().rev().map(|point| vertex(point, -1.0))).collect();
    let new_versions = history.windows(2).filter(|pair| pair[0].version != pair[1].version);
    let new_versions: Vec<_> = new_versions.map(|pair| format!("{:.2}%", x(&pair[1]))).collect();
    let label = format!(
        "Rating from {:.0} to {:.0}, at best {high:.0} and at worst {low:.0}",
        first.rating, last.rating
    );
    Some(html! {
        figure.panel.plot {
            svg role="img" aria-label=(label) {
                @for mark in axis.marks() {
                    @let y = format!("{:.2}%", axis.y(mark));
                    line.grid x1="0" x2="100%" y1=(y) y2=(y) {}
                    text x="-8" y=(y) dy="4" text-anchor="end" { (mark as i64) }
                }
                @for x in &new_versions { line.version x1=(x) x2=(x) y1="0" y2="100%" {} }
                svg viewBox="0 0 100 100" preserveAspectRatio="none" {
                    polygon points=(band) {}
                    polyline points=(line) {}
                }
                circle cx="100%" cy=(format!("{:.2}%", axis.y(last.rating))) r="4" {}
                text x="0" y="100%" dy="20" { "game " (grouped(first.game)) }
                text x="100%" y="100%" dy="20" text-anchor="end" { "game " (grouped(last.game)) }
            }
            figcaption.hint {
                "The band is one standard deviation each way."
                @if !new_versions.is_empty() { " A dashed line marks a new version." }
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_has_a_few_round_marks_around_any_range() {
        let marks = |low, high| Axis::around(low, high).marks().collect::<Vec<_>>();
        assert_eq!(marks(1430.0, 1710.0), [1400.0, 1500.0, 1600.0, 1700.0, 1800.0]);
        assert_eq!(marks(1500.0, 1500.0), [1500.0, 1525.0]);
        assert_eq!(marks(-300.0, 7000.0), [-2000.0, 0.0, 2000.0, 4000.0, 6000.0, 8000.0]);
    }
}
