//! Pictures as SVG. plotters escapes their text.

mod dots;
mod likeness;

use plotters::coord::Shift;
use plotters::coord::ranged1d::{AsRangedCoord, ValueFormatter};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use stackbout_learner::{Generation, Style};

pub(crate) use self::dots::dots;
pub use self::likeness::likeness_picture;

pub(crate) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
pub(crate) const COLOURS: [RGBColor; 6] = [
    RGBColor(0, 114, 178),
    RGBColor(230, 159, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(213, 94, 0),
    BLACK,
];
const FONT: (&str, u32) = ("sans-serif", 15);
const TITLE: (&str, u32) = ("sans-serif", 18);

pub(crate) fn svg(
    size: (u32, u32),
    draw: impl FnOnce(&Area) -> anyhow::Result<()>,
) -> anyhow::Result<String> {
    let mut svg = String::new();
    {
        let root = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        root.fill(&WHITE)?;
        draw(&root)?;
        root.present()?;
    }
    Ok(svg)
}

/// Writes `words` with their middle at the height of `at`, and that `side` of them there.
fn text<'a>(
    area: &Area,
    words: &str,
    at: (i32, i32),
    font: impl Into<TextStyle<'a>>,
    side: HPos,
) -> anyhow::Result<()> {
    Ok(area.draw_text(words, &font.into().pos(Pos::new(side, VPos::Center)), at)?)
}

/// A curve with its name in the legend.
pub(crate) struct Curve {
    pub(crate) name: &'static str,
    pub(crate) colour: RGBColor,
    pub(crate) points: Vec<(f64, f64)>,
    /// Whether it is a figure to compare with, rather than a measurement.
    pub(crate) dashed: bool,
}

/// What the curves run over.
#[derive(Clone, Copy)]
pub(crate) enum Axis<'a> {
    Linear(&'a str),
    Logarithmic(&'a str),
}

/// Draws curves from 0 to `top`.
pub(crate) fn curves(
    area: &Area,
    title: &str,
    axis: Axis,
    top: f64,
    curves: &[Curve],
) -> anyhow::Result<()> {
    let xs = || curves.iter().flat_map(|curve| &curve.points).map(|point| point.0);
    let (low, high) = (xs().fold(f64::MAX, f64::min), xs().fold(1.0, f64::max));
    match axis {
        Axis::Linear(name) => {
            chart(area, title, (0.0..high, name), &|x| format!("{x}"), top, curves)
        }
        Axis::Logarithmic(name) => {
            // Ticks crowd together towards each power of ten, so only 1, 3, 10, 30 and so on are named.
            let is_named = |text: &String| high < 10.0 * low || text.starts_with(['1', '3']);
            let tick = |x: &f64| Some(format!("{x:.0}")).filter(is_named).unwrap_or_default();
            let range = (low * 0.9).min(high / 10.0)..high * 1.1;
            chart(area, title, (range.log_scale(), name), &tick, top, curves)
        }
    }
}

fn chart<X: AsRangedCoord<Value = f64, CoordDescType: ValueFormatter<f64>>>(
    area: &Area,
    title: &str,
    (range, name): (X, &str),
    tick: &dyn Fn(&f64) -> String,
    top: f64,
    curves: &[Curve],
) -> anyhow::Result<()> {
    // The legend has a strip of its own, where it covers no curve.
    let (area, legend) = area.split_vertically(area.dim_in_pixel().1 - 30);
    let mut builder = ChartBuilder::on(&area);
    let builder =
        builder.caption(title, TITLE).margin(12).x_label_area_size(40).y_label_area_size(62);
    let mut chart = builder.build_cartesian_2d(range, 0.0..top.max(1e-3))?;
    let decimals = usize::from(top < 10.0);
    let mut mesh = chart.configure_mesh();
    let mesh = mesh.max_light_lines(0).y_labels(6).label_style(FONT).x_desc(name);
    mesh.x_label_formatter(tick).y_label_formatter(&|y| format!("{y:.decimals$}")).draw()?;
    for (left, Curve { name, colour, points, dashed }) in (62..).step_by(100).zip(curves) {
        let (line, points) = (colour.stroke_width(2), points.iter().copied());
        match dashed {
            true => chart.draw_series(DashedLineSeries::new(points, 6, 5, line))?,
            false => chart.draw_series(LineSeries::new(points, line.filled()).point_size(3))?,
        };
        legend.draw(&PathElement::new([(left, 4), (left + 16, 4)], line))?;
        text(&legend, name, (left + 22, 4), FONT, HPos::Left)?;
    }
    Ok(())
}

/// The fitness of each generation of a tuning run.
pub fn learning_curve(objective: &str, history: &[Generation]) -> anyhow::Result<String> {
    type Measure = (&'static str, fn(&Generation) -> f64);
    let measures: [Measure; 3] =
        [("best", |it| it.best), ("elite", |it| it.elite), ("all", |it| it.mean)];
    let curve = |((name, measure), colour): (Measure, _)| Curve {
        name,
        colour,
        points: history.iter().map(|it| (it.generation as f64, measure(it))).collect(),
        dashed: false,
    };
    let lines: Vec<_> = measures.into_iter().zip(COLOURS).map(curve).collect();
    let top = history.iter().map(|it| it.best).fold(0.0, f64::max) * 1.05;
    let title = format!("Candidates in their training games: {objective}");
    svg((720, 420), |root| curves(root, &title, Axis::Linear("generation"), top, &lines))
}

const ROW: i32 = 28;
const HEAD: i32 = 56;
const NAMES: i32 = 220;
const BAR: i32 = 140;
const PANEL: i32 = BAR + 60;

/// Each player's attack, defence, risk and sizes of clear, as bars in a row.
pub fn style_picture(players: &[(String, Style)]) -> anyhow::Result<String> {
    type Measure = (&'static str, &'static str, fn(&Style) -> f64);
    let measures: [Measure; 3] = [
        ("Attack", "rows per 100 lines", Style::attack),
        ("Defence", "lines a game", Style::defence),
        ("Risk", "mean height of a piece", Style::risk),
    ];
    let size = ((NAMES + 4 * PANEL + 70) as u32, (HEAD + ROW * players.len() as i32 + 12) as u32);
    svg(size, |root| {
        let headings = measures.iter().map(|it| (it.0, it.1));
        let headings = headings.chain([("Lines", "share cleared 1, 2, 3 and 4 at once")]);
        for (left, (title, unit)) in (NAMES..).step_by(PANEL as usize).zip(headings) {
            text(root, title, (left, 16), TITLE, HPos::Left)?;
            text(
                root,
                unit,
                (left, 38),
                TextStyle::from(FONT).color(&RGBColor(90, 90, 90)),
                HPos::Left,
            )?;
        }
        for (y, (name, style)) in (HEAD + ROW / 2..).step_by(ROW as usize).zip(players) {
            let bar = |from, to, colour: RGBColor| {
                root.draw(&Rectangle::new([(from, y - 10), (to, y + 10)], colour.filled()))
            };
            text(root, &format!("{name:.28}"), (NAMES - 12, y), FONT, HPos::Right)?;
            for (left, (_, _, measure)) in (NAMES..).step_by(PANEL as usize).zip(measures) {
                let most = players.iter().map(|(_, style)| measure(style)).fold(1.0, f64::max);
                let right = left + (f64::from(BAR) * measure(style) / most) as i32;
                bar(left, right, COLOURS[0])?;
                text(root, &format!("{:.1}", measure(style)), (right + 5, y), FONT, HPos::Left)?;
            }
            let mut left = NAMES + 3 * PANEL;
            for ((share, colour), rows) in style.line_shares().into_iter().zip(COLOURS).zip(1..) {
                let right = left + (f64::from(PANEL + 50) * share) as i32;
                bar(left, right, colour)?;
                if right - left > 14 {
                    let white = TextStyle::from(FONT).color(&WHITE);
                    text(root, &rows.to_string(), ((left + right) / 2, y), white, HPos::Center)?;
                }
                left = right;
            }
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        let svg = style_picture(&[("<script>&".to_owned(), Style::default())]).unwrap();
        assert!(
            svg.contains("&lt;script&gt;&amp;") && !svg.contains("<script") && !svg.contains("NaN")
        );
    }
}
