//! A study's tables as dots with their intervals: a band for each row, and a colour for each column.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::{Area, COLOURS, FONT, TITLE, svg, text};
use crate::measured::rounded;
use crate::{Findings, Table};

const WIDTH: i32 = 980;
const LEFT: i32 = 250;
const RIGHT: i32 = WIDTH - 50;
/// Above the bands, for the title and the legend; and below, for the axis.
const MARGINS: (i32, i32) = (66, 44);

/// A table's title, the columns to draw, and whether its axis is logarithmic.
pub(crate) type Chart<'a> = (&'static str, &'a [&'a str], bool);

fn band(columns: &[&str]) -> i32 {
    12 + 7 * columns.len() as i32
}

pub(crate) fn dots(findings: &Findings, charts: &[Chart]) -> anyhow::Result<String> {
    let tables = findings.tables();
    let with_table = |chart: &'_ Chart<'_>| tables.iter().find(|table| table.title == chart.0);
    let charts: Vec<_> =
        charts.iter().filter_map(|chart| Some((with_table(chart)?, chart))).collect();
    let height =
        |table: &Table, columns| MARGINS.0 + band(columns) * table.rows.len() as i32 + MARGINS.1;
    let whole: i32 = charts.iter().map(|(table, chart)| height(table, chart.1)).sum();
    svg((WIDTH as u32, whole as u32), |root| {
        let mut rest = root.clone();
        for (table, (_, columns, logarithmic)) in charts {
            let (area, below) = rest.split_vertically(height(table, columns));
            draw(&area, table, columns, *logarithmic)?;
            rest = below;
        }
        Ok(())
    })
}

/// Round values from the axis's start to just past `most`.
fn ticks(least: f64, most: f64, logarithmic: bool) -> Vec<f64> {
    if logarithmic {
        let first = least.max(1.0).log10().floor() as i32;
        let last = most.max(1.0).log10().ceil() as i32;
        return (first..=last.max(first + 1)).map(|power| 10f64.powi(power)).collect();
    }
    let unit = 10f64.powf((most.max(1.0) / 7.0).log10().floor());
    let steps = [1.0, 2.0, 5.0].map(|it| it * unit);
    let step = steps.into_iter().find(|step| 7.0 * step >= most).unwrap_or(10.0 * unit);
    (0..=(most / step).ceil().max(1.0) as i32).map(|tick| f64::from(tick) * step).collect()
}

fn draw(area: &Area, table: &Table, columns: &[&str], logarithmic: bool) -> anyhow::Result<()> {
    let figures = || table.figures.iter().filter(|it| columns.contains(&it.column.as_str()));
    let least = figures().map(|it| it.value).fold(f64::MAX, f64::min);
    let most = figures().map(|it| it.high.unwrap_or(it.value)).fold(0.0, f64::max);
    let ticks = ticks(least, most, logarithmic);
    let scale = |value: f64| if logarithmic { value.max(ticks[0]).ln() } else { value };
    let (start, end) = (scale(ticks[0]), scale(ticks[ticks.len() - 1]));
    let x = |value: f64| {
        LEFT + (f64::from(RIGHT - LEFT) * (scale(value) - start) / (end - start)) as i32
    };
    let top = |row: usize| MARGINS.0 + band(columns) * row as i32;

    text(area, table.title, (12, 20), TITLE, HPos::Left)?;
    for (index, row) in table.rows.iter().enumerate() {
        let shade = if index % 2 == 0 { RGBColor(243, 243, 243) } else { WHITE };
        area.draw(&Rectangle::new([(0, top(index)), (WIDTH, top(index + 1))], shade.filled()))?;
        text(area, row, (LEFT - 12, top(index) + band(columns) / 2), FONT, HPos::Right)?;
    }
    for &tick in &ticks {
        let bottom = top(table.rows.len());
        let line = [(x(tick), top(0)), (x(tick), bottom + 4)];
        area.draw(&PathElement::new(line, RGBColor(190, 190, 190)))?;
        text(area, &rounded(tick), (x(tick), bottom + 16), FONT, HPos::Center)?;
    }
    let mut legend = LEFT;
    for ((place, column), colour) in (0..).zip(columns).zip(COLOURS.into_iter().cycle()) {
        area.draw(&Circle::new((legend, 48), 4, colour.filled()))?;
        text(area, column, (legend + 9, 48), FONT, HPos::Left)?;
        legend += 34 + 7 * column.len() as i32;
        for (index, row) in table.rows.iter().enumerate() {
            let Some(figure) = table.at(row, column) else { continue };
            let y = top(index) + 9 + 7 * place;
            if let Some((low, high)) = figure.low.zip(figure.high) {
                area.draw(&PathElement::new([(x(low), y), (x(high), y)], colour.stroke_width(2)))?;
            }
            area.draw(&Circle::new((x(figure.value), y), 4, colour.filled()))?;
        }
    }
    Ok(())
}
